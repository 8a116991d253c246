"""The short-time Fourier transform, the chirplet transform and synchrosqueezing."""

import math
from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from rotordyn._checks import Array, count, finite, positive
from rotordyn.signal._batch import kernels, read_signals
from rotordyn.signal._framed_results import ShortTime, Squeezed
from rotordyn.signal._framing import (
    Framing,
    WindowName,
    by_size,
    chirps,
    half_band,
    make_window,
    read_fft_length,
    read_hop,
    read_window,
    spread,
)
from rotordyn.signal._planes import Output, fill, is_magnitude, new_planes
from rotordyn.signal._time_frequency import TimeFrequency

_SMALLER = "raise hop or lower n_fft"


def stft(
    x: ArrayLike,
    fs: float,
    *,
    window_length: int | None = None,
    hop: int | None = None,
    n_fft: int | None = None,
    window: WindowName = "hann",
    n_times: int | None = None,
    output: Output = "complex",
    n_jobs: int | None = None,
) -> TimeFrequency:
    """The short-time Fourier transform, scaled so that a unit tone reads 1.

    Frames are centred on samples 0, ``hop``, ... until one is on or past the last sample. Phase
    is referred to each centre, and the record is zero outside its ends.

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Complex signals, such as an orbit ``x + 1j * y``, give both signs of frequency.
    fs : float
        Sampling rate in Hz.
    window_length : int, optional
        In samples; 256 unless the record is shorter.
    hop : int, optional
        Samples between columns; a quarter of the window by default.
    n_fft : int, optional
        At least ``window_length``, which is the default.
    window : str or tuple, default "hann"
        As for ``scipy.signal.get_window``.
    n_times : int, optional
        For magnitudes, in place of ``hop``: this many columns divide the record evenly.
    output : {"complex", "magnitude"}
        Magnitudes average the power over columns so wide that an impact could fall between them.
    n_jobs : int, optional
        Threads; -1 uses every core.

    Returns
    -------
    TimeFrequency
        Its ``reconstruct()`` is the inverse.
    """
    x, fs, magnitude = read_signals(x, allow_complex=True), positive("fs", fs), is_magnitude(output)
    if n_times is not None and (hop is not None or not magnitude):
        raise ValueError(f"n_times={n_times} replaces hop, and needs output='magnitude'")
    framing = _frame(
        x.shape[-1], x.dtype.kind == "c", window_length, hop, n_fft, n_times, magnitude
    )
    weights = _tone_window(read_window(window), framing.length, framing.two_sided)
    return _transform(x, fs, "stft", framing, weights, None, magnitude, n_jobs)


def chirplet(
    x: ArrayLike,
    fs: float,
    *,
    rate: float | None = None,
    window_length: int | None = None,
    hop: int | None = None,
    n_fft: int | None = None,
    window: WindowName = "hann",
    output: Output = "complex",
    n_jobs: int | None = None,
) -> TimeFrequency:
    """The linear chirplet transform: ``stft`` with each frame's sweep taken out.

    A unit chirp that matches the rate is as sharp as a tone, and reads 1.

    Parameters
    ----------
    rate : float, optional
        The sweep in Hz/s. By default each frame takes the one of 15 rates that concentrates it
        most; a complex result lists them as ``rates``.
    x, fs, window_length, hop, n_fft, window, output, n_jobs
        As for ``stft``.

    Returns
    -------
    TimeFrequency
        Its ``reconstruct()`` is the inverse.
    """
    x, fs, magnitude = read_signals(x, allow_complex=True), positive("fs", fs), is_magnitude(output)
    framing = _frame(x.shape[-1], x.dtype.kind == "c", window_length, hop, n_fft, None, magnitude)
    weights = _tone_window(read_window(window), framing.length, framing.two_sided)
    if rate is None:
        rates = by_size(7) / spread(weights.real) ** 2
    elif abs(finite("rate", rate)) > fs * fs:
        raise ValueError(f"rate={rate:g} Hz/s sweeps past fs within a sample; lower it")
    else:
        rates = np.array([2 * math.pi * rate / fs**2])
    return _transform(x, fs, "chirplet", framing, weights, rates, magnitude, n_jobs)


def synchrosqueeze(
    x: ArrayLike,
    fs: float,
    *,
    window_length: int | None = None,
    hop: int | None = None,
    n_fft: int | None = None,
    window: WindowName = "hann",
    n_jobs: int | None = None,
) -> Squeezed:
    """The synchrosqueezed STFT: each coefficient moves to the row of its instantaneous frequency.

    A unit tone reads 1 on one row, and each column sums to the signal at its time. The window
    must fall smoothly to zero. The frames are those of ``stft``.

    Parameters
    ----------
    x, fs, window_length, hop, n_fft, window, n_jobs
        As for ``stft``.

    Returns
    -------
    Squeezed
    """
    x, fs = read_signals(x, allow_complex=True), positive("fs", fs)
    framing = _frame(x.shape[-1], x.dtype.kind == "c", window_length, hop, n_fft, None, False)
    weights, sigma = _window_and_slope(read_window(window), framing.length)
    records = x.reshape(-1, x.shape[-1])
    out = new_planes(x, framing.rows, framing.columns, real=False, remedy=_SMALLER)
    kernel = kernels(x).synchrosqueeze
    fill(
        lambda rows, columns: kernel(records[rows], out[rows], columns, framing.native, weights),
        len(records),
        framing.columns,
        2 * framing.n_fft,
        n_jobs,
    )
    return Squeezed(
        out.reshape(x.shape[:-1] + out.shape[1:]),
        framing.cycles_per_sample * fs,
        framing.times(fs),
        "synchrosqueeze",
        framing,
        half_band(sigma, framing.n_fft),
    )


def _transform(
    x: Array,
    fs: float,
    method: str,
    framing: Framing,
    window: Array,
    rates: Array | None,
    magnitude: bool,
    n_jobs: int | None,
) -> TimeFrequency:
    records = x.reshape(-1, x.shape[-1])
    out = new_planes(x, framing.rows, framing.columns, real=magnitude, remedy=_SMALLER)
    windows = window if rates is None else chirps(window, rates)
    chosen = None if rates is None else np.empty((len(out), framing.columns), np.int8)
    kernel = kernels(x).short_time

    def part(rows: slice, columns: tuple[int, int]) -> None:
        choices = None if chosen is None else chosen[rows]
        kernel(
            records[rows], out[rows], columns, framing.native, windows, framing.per_column, choices
        )

    cells = framing.n_fft * framing.per_column * (windows.size // framing.length)
    fill(part, len(records), framing.columns, cells, n_jobs)
    values = out.reshape(x.shape[:-1] + out.shape[1:])
    frequencies, times = framing.cycles_per_sample * fs, framing.times(fs)
    if magnitude:
        return TimeFrequency(values, frequencies, times, method)
    sweeps = None
    if rates is not None:
        sweeps = (rates * fs**2 / (2 * math.pi))[chosen].reshape(*x.shape[:-1], -1)
    return ShortTime(
        values, frequencies, times, method, framing, sweeps, window.real, fs, x.shape[-1]
    )


@lru_cache(maxsize=16, typed=True)
def _frame(
    samples: int,
    two_sided: bool,
    window_length: int | None,
    hop: int | None,
    n_fft: int | None,
    n_times: int | None,
    magnitude: bool,
) -> Framing:
    length = (
        min(256, samples)
        if window_length is None
        else count("window_length", window_length, minimum=2)
    )
    n_fft = read_fft_length(n_fft, length, length)
    if n_times is not None:
        width = samples / count("n_times", n_times)
        frames = math.ceil(3 * width / length)  # a third apart, Hann windows weigh power evenly
        return Framing(length, n_fft, two_sided, n_times, width, (width - 1) / 2, frames)
    hop = read_hop(hop, max(1, length // 4), samples, length)
    frames = math.ceil(3 * hop / length) if magnitude and hop > 0.75 * length else 1
    return Framing(length, n_fft, two_sided, math.ceil((samples - 1) / hop) + 1, hop, 0, frames)


@lru_cache(maxsize=8)
def _tone_window(name: WindowName, length: int, two_sided: bool) -> Array:
    window = make_window(name, length)
    scaled: Array = (window * ((1 if two_sided else 2) / window.sum())).astype(complex)
    return scaled


@lru_cache(maxsize=8)
def _window_and_slope(name: WindowName, length: int) -> tuple[Array, float]:
    window = make_window(name, length)
    if abs(window[0]) > 0.02 * window.max():
        raise ValueError(
            f"synchrosqueeze needs a window that falls to zero, got {name!r}; use 'hann'"
        )
    spectrum = scipy.fft.rfft(window)
    slope = scipy.fft.irfft(1j * np.arange(len(spectrum)) * spectrum, length)
    return window + 1j * slope, spread(window)
