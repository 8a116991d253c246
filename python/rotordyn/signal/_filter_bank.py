"""The Morlet wavelet transform and the generalised S-transform: two banks of Gaussian filters."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, count, finite_array, positive
from rotordyn.signal._batch import kernels, read_signals
from rotordyn.signal._planes import Output, column_centres, fill, is_magnitude, new_planes
from rotordyn.signal._time_frequency import TimeFrequency

_DEFAULT_ROWS = 128
_MAX_ROWS = 2**16
_MAX_POINTS = 2**22  # in the inverse FFT of one row
_MAX_BLOCK = 2**23  # samples that are transformed at once
_MOST_OCTAVES = 11  # of the default rows
_TOP = 0.4  # of fs: above it, a row also hears a real tone's mirror image about Nyquist
_NARROWEST = 0.25  # samples
_WIDEST = 64  # records
_SMALLER = "lower n_times or give fewer frequencies"


def cwt(
    x: ArrayLike,
    fs: float,
    *,
    frequencies: ArrayLike | None = None,
    n_times: int | None = None,
    omega0: float = 6.0,
    output: Output = "complex",
    n_jobs: int | None = None,
) -> TimeFrequency:
    """The continuous Morlet wavelet transform, scaled so that a unit tone reads 1.

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Zero outside its ends. Complex signals have both signs of frequency.
    fs : float
        Sampling rate in Hz.
    frequencies : array_like or int, optional
        Of the rows, in Hz; or their number, 128 by default, spaced logarithmically from four
        cycles a record to 0.4 ``fs``, over 11 octaves at most.
    n_times : int, optional
        This many columns divide the record evenly; one for each sample by default.
    omega0 : float, default 6
        The wavelet at f has a standard deviation of ``omega0 / (2 pi f)`` seconds.
    output : {"complex", "magnitude"}
        Complex values are taken at the middle of each column. Magnitudes average the power over
        it, where it is wider than the wavelet, so an impact shows wherever it falls.
    n_jobs : int, optional
        Threads; -1 uses every core.

    Returns
    -------
    TimeFrequency
    """
    sharpness = 2 * math.pi / positive("omega0", omega0)
    return _transform("cwt", x, fs, frequencies, n_times, sharpness, 1.0, output, n_jobs)


def gst(
    x: ArrayLike,
    fs: float,
    *,
    frequencies: ArrayLike | None = None,
    n_times: int | None = None,
    lam: float = 1.0,
    p: float = 1.0,
    output: Output = "complex",
    n_jobs: int | None = None,
) -> TimeFrequency:
    """The generalised S-transform, scaled so that a unit tone reads 1.

    Phase is referred to the first sample. A row at 0 Hz holds the record's mean.

    Parameters
    ----------
    frequencies : array_like or int, optional
        Of the rows, in Hz; or their number, 128 by default, spaced evenly up to 0.4 ``fs``.
    lam, p : float, default 1
        The window at f Hz has a standard deviation of ``1 / (lam |f|**p)`` seconds. The defaults
        give Stockwell's transform.
    x, fs, n_times, output, n_jobs
        As for ``cwt``.

    Returns
    -------
    TimeFrequency
    """
    lam, p = positive("lam", lam), positive("p", p)
    return _transform("gst", x, fs, frequencies, n_times, lam, p, output, n_jobs)


def _transform(
    method: str,
    x: ArrayLike,
    fs: float,
    frequencies: ArrayLike | None,
    n_times: int | None,
    lam: float,
    p: float,
    output: Output,
    n_jobs: int | None,
) -> TimeFrequency:
    x, fs, magnitude = read_signals(x, allow_complex=True), positive("fs", fs), is_magnitude(output)
    samples, two_sided = x.shape[-1], x.dtype.kind == "c"
    columns = samples if n_times is None else count("n_times", n_times)
    if frequencies is None or isinstance(frequencies, int | np.integer):
        number = _check_rows(
            count("frequencies", _DEFAULT_ROWS if frequencies is None else frequencies)
        )
        hertz = fs * _default_rows(method, number, samples, two_sided)
    else:
        hertz = np.asarray(frequencies)
        if hertz.ndim != 1 or hertz.size == 0 or hertz.dtype.kind not in "fiu":
            raise ValueError(f"frequencies must be a list of Hz or a count, got {frequencies!r}")
        _check_rows(len(hertz))
        hertz = hertz.astype(float)
    out = new_planes(x, len(hertz), columns, real=magnitude, remedy=_SMALLER)
    bank, mean_rows, times = _plan(
        kernels(x).FilterBank,
        method,
        samples,
        columns,
        fs,
        hertz.tobytes(),
        lam,
        p,
        two_sided,
        magnitude,
    )

    records = x.reshape(-1, samples)
    cells = 8 * max(samples, columns)
    # Each call transforms the record anew, so only threads share out its groups.
    together = bank.groups if n_jobs is None else max(1, 2**26 // cells)
    fill(
        lambda rows, groups: bank(records[rows], out[rows], groups),
        len(records),
        bank.groups,
        cells,
        n_jobs,
        together,
    )
    if mean_rows:
        mean = records.mean(axis=-1)[:, None, None]
        out[:, mean_rows] = abs(mean) if magnitude else mean
    return TimeFrequency(out.reshape(x.shape[:-1] + out.shape[1:]), hertz, times.copy(), method)


def _check_rows(number: int) -> int:
    if number > _MAX_ROWS:
        raise ValueError(
            f"at most {_MAX_ROWS} rows can be computed, got {number}; give fewer frequencies"
        )
    return number


@lru_cache(maxsize=8)
def _default_rows(method: str, number: int, samples: int, two_sided: bool) -> Array:
    """In cycles per sample."""
    if two_sided:
        half = _default_rows(method, math.ceil(number / 2), samples, False)
        return np.concatenate([-half[::-1], half])[-number:]
    if method == "cwt":
        return np.geomspace(np.clip(4 / samples, _TOP / 2**_MOST_OCTAVES, _TOP / 4), _TOP, number)
    return np.linspace(max(_TOP / number, min(1 / samples, _TOP / 4)), _TOP, number)


@lru_cache(maxsize=4)
def _plan(
    make_bank: Any,
    method: str,
    samples: int,
    columns: int,
    fs: float,
    frequencies: bytes,
    lam: float,
    p: float,
    two_sided: bool,
    magnitude: bool,
) -> tuple[Any, list[int], Array]:
    hertz = finite_array("frequencies", np.frombuffer(frequencies))
    lowest = -fs / 2 if two_sided else 0
    wrong = (hertz < lowest) | (hertz > fs / 2) | ((hertz == 0) & (method == "cwt"))
    if wrong.any():
        raise ValueError(
            f"frequencies must lie from {lowest:g} to the Nyquist frequency, {fs / 2:g} Hz"
            f"{', and not at zero' if method == 'cwt' else ''}; got {hertz[wrong][0]:g}"
        )
    with np.errstate(over="ignore", divide="ignore"):
        sigmas = np.where(hertz == 0, samples, fs / (lam * abs(hertz) ** p))
    wrong = (sigmas < _NARROWEST) | (sigmas > _WIDEST * samples)
    if wrong.any():
        raise ValueError(
            f"the window at {hertz[wrong][0]:g} Hz is {sigmas[wrong][0]:.3g} samples wide, outside "
            f"{_NARROWEST} to {_WIDEST} times the record's {samples}; change frequencies or "
            f"{'omega0' if method == 'cwt' else 'lam and p'}"
        )
    reach = 7.5 * sigmas.max()
    block = min(samples + reach, 16 * reach + 4400)
    if min(samples, block) > _MAX_BLOCK or block * columns / samples > _MAX_POINTS:
        raise ValueError(
            f"the window at {hertz[sigmas.argmax()]:g} Hz spans too many samples or columns; "
            "raise the lowest of the frequencies, lower n_times or cut the record"
        )
    gain = 1.0 if two_sided else 2.0
    bank = make_bank(samples, columns, hertz / fs, sigmas, gain, magnitude, method == "gst")
    return bank, np.flatnonzero(hertz == 0).tolist(), column_centres(samples, columns) / fs
