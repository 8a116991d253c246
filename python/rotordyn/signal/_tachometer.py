"""Speed from a tachometer."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter

from rotordyn._checks import Array, count, finite, finite_array, output_size, positive
from rotordyn.signal._batch import read_signals, stretches
from rotordyn.signal._smoothing import estimate_jitter, speed_between_marks

_MAX_PULSES = 2**24
_LONGEST_GAP = 1000  # pulses that may be missed in a row


def tachometer_speed(
    pulses: ArrayLike, fs: float, *, pulses_per_revolution: int = 1, threshold: float | None = None
) -> Array:
    """The rpm at every sample of a tachometer's signal.

    Pulses may point either way. Missed and spurious ones are mended, and the jitter of sampled
    edges is smoothed away.

    Parameters
    ----------
    pulses : array_like, shape (..., samples)
    fs : float
        Sampling rate in Hz.
    pulses_per_revolution : int, default 1
    threshold : float, optional
        The level at which an edge is timed; halfway between the two levels by default.
    """
    given = np.asarray(pulses)
    given = given.view(np.int8) if given.dtype == bool else given
    signals, fs = read_signals(given, name="pulses"), positive("fs", fs)
    level = None if threshold is None else finite("threshold", threshold)
    output_size(8 * signals.size, "pass fewer records at a time")
    samples = signals.shape[-1]
    speeds = [
        pulse_speed(
            _rising_edges(x, level) / fs,
            fs,
            samples=samples,
            pulses_per_revolution=pulses_per_revolution,
        )
        for x in signals.reshape(-1, samples)
    ]
    return np.reshape(speeds if len(speeds) > 1 else speeds[0], signals.shape)


def pulse_speed(
    times: ArrayLike, fs: float, *, samples: int, pulses_per_revolution: int = 1
) -> Array:
    """The rpm at every sample, from the times of a tachometer's pulses.

    Parameters
    ----------
    times : array_like
        Rising, in seconds from the first sample.
    fs : float
        Sampling rate in Hz.
    samples : int
        The length of the record.
    pulses_per_revolution : int, default 1
    """
    fs, teeth = positive("fs", fs), count("pulses_per_revolution", pulses_per_revolution)
    output_size(8 * count("samples", samples), "lower samples")
    _check_pulses(np.size(times))
    marks = finite_array("times", times) * fs
    if marks.ndim != 1 or (np.diff(marks) <= 0).any():
        raise ValueError("times must be a rising list of seconds")
    if len(marks) < 2:
        raise ValueError(
            f"a speed needs two pulses, found {len(marks)}; check the channel and threshold"
        )
    marks, spacing = _mend(marks), 1 / teeth
    if len(marks) > 8 * teeth:  # whole revolutions do not depend on how evenly the teeth are cut
        marks, spacing = marks[: len(marks) // teeth * teeth].reshape(-1, teeth).mean(axis=1), 1
    speed = speed_between_marks(marks, spacing, samples, jitter=estimate_jitter(marks), shortest=3)
    speed *= 60 * fs
    return speed


def _check_pulses(number: float) -> None:
    if number > _MAX_PULSES:
        raise ValueError(
            f"{number:.0f} pulses are over the limit of {_MAX_PULSES}; cut the record shorter"
        )


def _rising_edges(x: Array, threshold: float | None) -> Array:
    """In samples. An edge counts once the signal has crossed a band around the threshold."""
    low, high = _levels(max((x[stretch] for stretch in stretches(len(x))), key=np.ptp))
    threshold = (low + high) / 2 if threshold is None else threshold
    rises = _entries(x > threshold + 0.4 * max(high - threshold, 0))
    falls = _entries(x < threshold - 0.4 * max(threshold - low, 0))
    arrivals = rises[np.diff(np.searchsorted(falls, rises), prepend=0) > 0]
    crossings = _entries(x > threshold) - 1
    last = crossings[np.searchsorted(crossings, arrivals) - 1]
    edges: Array = last + (threshold - x[last].astype(float)) / (x[last + 1] - x[last])
    return edges


def _entries(inside: Array) -> Array:
    """Where each run of true values starts."""
    inside[1:] &= ~inside[:-1]
    _check_pulses(int(np.count_nonzero(inside)))
    return np.flatnonzero(inside)


def _levels(x: Array) -> tuple[float, float]:
    """The typical low and high values, from the second extremes so that one spike is ignored."""
    inner = np.delete(x, [x.argmin(), x.argmax()]) if len(x) >= 4 else x
    low, high = float(inner.min()), float(inner.max())
    if low == high:
        return low, high
    is_low = x < (low + high) / 2
    lower, upper = (np.median(part[:: len(part) // 1000 + 1]) for part in (x[is_low], x[~is_low]))
    return float(lower), float(upper)


def _mend(marks: Array) -> Array:
    """Drops pulses that split an interval, and fills intervals that are a multiple too long."""
    if len(marks) < 6:
        return marks
    intervals, usual = np.diff(marks), _usual_intervals(marks)
    joined = np.full(len(marks), np.inf)
    joined[1:-1] = (intervals[1:] + intervals[:-1]) / usual[1:]
    spurious = joined < 1.25
    spurious[1:-1] &= (joined[1:-1] <= joined[:-2]) & (joined[1:-1] < joined[2:])
    marks = marks[~spurious]
    steps = np.floor(np.diff(marks) / _usual_intervals(marks) + 0.3).clip(1, _LONGEST_GAP)
    steps[[0, -1]] = 1  # there a long interval may be the start from rest, or the stop
    numbers = np.append(0, np.cumsum(steps))
    _check_pulses(numbers[-1])
    return np.asarray(np.interp(np.arange(numbers[-1] + 1), numbers, marks))


def _usual_intervals(marks: Array) -> Array:
    return np.asarray(median_filter(np.diff(marks), 7, mode="mirror"))
