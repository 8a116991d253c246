"""Between displacement, velocity and acceleration."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._parallel import checkpoint
from rotordyn.model._units import motion
from rotordyn.records._calculus import differentiate, remove_drift
from rotordyn.records._waterfall import hann_spectra

_MAX_WINDOW = 2**23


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
            part = differentiate(x[rows, read], after - before)
            if after < before:
                part = remove_drift(part, fs / high_pass, before - after)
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
