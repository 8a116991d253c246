"""Between displacement, velocity and acceleration."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._parallel import checkpoint
from rotordyn.model._units import motion
from rotordyn.records._waterfall import hann_spectra

_MAX_WINDOW = 2**23
_MARGIN = 96  # samples predicted beyond each end
_DEGREE = 5  # of the local polynomials that follow the drift
_CYCLES = 3.33  # their window, in periods of the frequency that they halve in power


def convert(
    signals: Array,
    fs: float,
    rpm: Array | None,
    channels: Sequence[str],
    units: Sequence[str],
    targets: Sequence[str],
    high_pass: float | None,
) -> Array:
    """(..., channels, samples) in other units."""
    if high_pass is None:
        turn = 0 if rpm is None else float(rpm.mean()) / 60
        high_pass = min(5, 0.2 * turn or 5, fs / 100)
    elif _checks.positive("high_pass", high_pass) > fs / 8:
        raise ValueError(
            f"high_pass={high_pass:g} Hz is too near the rate; keep it below {fs / 8:g}"
        )
    _checks.output_size(8 * signals.size, "convert fewer records or channels at a time")
    converted = np.empty(signals.shape)
    for index, (name, unit, target) in enumerate(zip(channels, units, targets, strict=True)):
        x, out = (np.atleast_2d(array[..., index, :]) for array in (signals, converted))
        if unit == target:
            out[:] = x
            continue
        (after, size), (before, own_size) = motion(target), _motion_of(name, unit)
        factor = own_size / size * fs ** (after - before)
        if after == before:
            np.multiply(x, factor, out=out)
            continue
        for rows, kept, read in _stretches(len(x), x.shape[-1], fs / high_pass):
            checkpoint()
            part = _differentiate(x[rows, read], after - before)
            if after < before:
                part = _high_pass(part, fs / high_pass, before - after)
            out[rows, kept] = factor * part[:, kept.start - read.start : kept.stop - read.start]
    return converted


def _stretches(records: int, samples: int, period: float) -> Iterator[tuple[slice, slice, slice]]:
    """Some records, the samples to convert, and those to read, which cover the filter's reach."""
    from rotordyn.signal._batch import pieces, stretches

    reach = 4096 + 4 * period
    if min(samples, reach) > _MAX_WINDOW / 4:
        raise ValueError("high_pass is too low for so long a record; raise it, or cut the record")
    for rows in pieces(records, 4 * samples):
        for kept in stretches(samples):
            yield (
                rows,
                kept,
                slice(int(max(kept.start - reach, 0)), int(min(kept.stop + reach, samples))),
            )


def velocity_rms(
    signals: Array, fs: float, channels: Sequence[str], units: Sequence[str], band: Sequence[float]
) -> Array:
    """In m/s, for each channel. The band is cut from the spectrum, so nothing is integrated."""
    if np.shape(band) != (2,) or not 0 < band[0] < band[1]:
        raise ValueError(f"band must be two rising frequencies above 0 Hz, got {band!r}")
    (low, high), n_samples = band, signals.shape[-1]
    if high > fs / 2 * (1 + 1e-3):
        raise ValueError(
            f"the band reaches {high:g} Hz, but at fs={fs:g} the signals end at {fs / 2:g} Hz; "
            f"give band=({low:g}, {fs / 2:g}) for the part that they hold"
        )
    if n_samples * low < 2 * fs:
        raise ValueError(
            f"{n_samples / fs:g} s is too short to measure from {low:g} Hz; "
            f"record {2 / low:g} s or more, or raise band"
        )
    derivatives, sizes = np.transpose(list(map(_motion_of, channels, units)))
    length = min(n_samples, round(40 * fs / low))
    if length > _MAX_WINDOW:
        raise ValueError(
            f"band starts too low for fs={fs:g}; raise it to {40 * fs / _MAX_WINDOW:.2g} Hz"
        )
    hop = (n_samples - length) // math.ceil(4 * (n_samples - length) / length or 1) or length
    starts, width = np.arange(0, n_samples - length + 1, hop), fs / length
    hertz = np.arange(1, length // 2 + 1) * width
    inside = np.clip(hertz + width / 2, low, high) - np.clip(hertz - width / 2, low, high)
    weights = inside * (2 * np.pi * hertz) ** (2 - 2 * derivatives[:, None])
    power = np.zeros(len(signals))
    for rows, _, amplitudes in hann_spectra(signals, starts, length, length, remove_slope=True):
        power[rows] += np.vecdot(np.square(amplitudes[..., 1:]).sum(axis=1), weights[rows])
    # A mean square is half the squared amplitude, and a Hann window passes 1.5 bins of noise.
    return np.asarray(sizes * np.sqrt(power / (3 * width * len(starts))))


def _motion_of(channel: str, unit: str) -> tuple[int, float]:
    if not unit:
        raise ValueError(f"{channel!r} has no unit; give units= when reading or making it")
    try:
        return motion(unit)
    except ValueError as error:
        raise ValueError(f"{channel!r} cannot be converted: {error}") from None


def _differentiate(x: Array, times: int) -> Array:
    """Per sample, exactly for every frequency. An integral is right up to a polynomial."""
    from scipy import fft, special

    n_samples = x.shape[-1]
    if n_samples < 8:
        raise ValueError(f"{n_samples} samples are too few to integrate or differentiate")
    x = x - x.mean(axis=-1, keepdims=True)
    # The FFT takes the record as periodic, so each end is carried on and faded out.
    fade = special.erfc(np.linspace(-4.5, 4.5, _MARGIN)) / 2
    length = fft.next_fast_len(n_samples + 2 * _MARGIN, real=True)
    padded = np.zeros((*x.shape[:-1], length))
    padded[..., :n_samples] = x
    padded[..., n_samples : n_samples + _MARGIN] = fade * _predict(x)
    padded[..., : -_MARGIN - 1 : -1] = fade * _predict(x[..., ::-1])
    spectrum = fft.rfft(padded)
    spectrum[..., 0] = 0
    spectrum[..., 1:] *= 1j**times * (2 * np.pi * fft.rfftfreq(length)[1:]) ** float(times)
    return np.asarray(fft.irfft(spectrum, length)[..., :n_samples])


def _predict(x: Array) -> Array:
    """The samples that would follow, by Burg's linear prediction, which cannot grow."""
    x = x[..., -512:]
    order = min(24, x.shape[-1] // 3)
    forward = backward = x / np.maximum(np.abs(x).max(axis=-1, keepdims=True), 1e-300)
    weights = np.zeros((*x.shape[:-1], order + 1))
    weights[..., 0] = 1
    for stage in range(1, order + 1):
        forward, backward = forward[..., 1:], backward[..., :-1]
        power = np.vecdot(forward, forward) + np.vecdot(backward, backward) + 1e-12
        reflection = (-2 * np.vecdot(forward, backward) / power)[..., None]
        forward, backward = forward + reflection * backward, backward + reflection * forward
        weights[..., : stage + 1] += reflection * weights[..., stage::-1]
    series = np.concatenate([x[..., -order:], np.empty((*x.shape[:-1], _MARGIN))], axis=-1)
    for i in range(_MARGIN):
        series[..., order + i] = -np.vecdot(series[..., i : order + i], weights[..., :0:-1])
    return series[..., order:]


def _high_pass(x: Array, period: float, degree: int) -> Array:
    """Removes the polynomial that integration leaves, and waves over ``period`` samples long.

    The slow part is found on a coarse grid. There prediction can carry it past the ends by the
    filter's whole reach, so the filter does not ring at them.
    """
    from scipy.interpolate import make_interp_spline
    from scipy.signal import oaconvolve

    def smooth(values: Array, half: int) -> Array:
        basis, fit = _polynomial_fit(2 * half + 1, _DEGREE)
        kernel = np.expand_dims(basis[half] @ fit, tuple(range(x.ndim - 1)))
        return np.asarray(oaconvolve(values, kernel, "valid", axes=-1))

    n_samples = x.shape[-1]
    if n_samples < 2 * period:
        basis, fit = _polynomial_fit(n_samples, degree)
        return np.asarray(x - x @ fit.T @ basis.T)
    step = max(int(period / 15), 1)
    first = 4 * step if step > 1 else 0
    coarse = smooth(x, first)[..., ::step] if first else x
    before, after = (_carry_on(coarse[..., ::way], degree + 1) for way in (-1, 1))
    coarse = np.concatenate([before[..., ::-1], coarse, after], axis=-1)
    reach = round(_CYCLES * period / step / 2 - 1)
    slow = smooth(coarse, reach)
    places = first + step * (np.arange(slow.shape[-1]) + reach - _MARGIN)
    return np.asarray(x - make_interp_spline(places, slow, k=5, axis=-1)(np.arange(n_samples)))


def _carry_on(x: Array, differences: int) -> Array:
    """Predicts differences, in which a drift does not dwarf the vibration, and sums them."""
    if not differences:
        return _predict(x)
    return np.asarray(x[..., -1:] + _carry_on(np.diff(x), differences - 1).cumsum(axis=-1))


def _polynomial_fit(length: int, degree: int) -> tuple[Array, Array]:
    """A basis, and the matrix that gives its coefficients. The taper keeps tones out of the fit."""
    place = np.linspace(-1, 1, length + 2)[1:-1]
    basis = np.polynomial.legendre.legvander(place, degree)
    weighted = basis.T * np.square(np.cos(np.pi / 2 * place) ** 2)
    return basis, np.linalg.inv(weighted @ basis) @ weighted
