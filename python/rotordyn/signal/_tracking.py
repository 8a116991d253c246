"""Tracking a shaft's speed from its vibration. Speeds here are in revolutions per sample.

Each strong line is a guess at 1x, 2x or 3x. A guess is locked on to its line's phase, and then
judged by the harmonics that turn in step with it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from rotordyn._checks import Array, output_size, positive
from rotordyn._parallel import checkpoint
from rotordyn.signal._batch import read_records, read_signals, run_all, stretches
from rotordyn.signal._envelopes import Envelopes, envelopes, shaft_turns
from rotordyn.signal._filter_bank import cwt
from rotordyn.signal._ridges import best_path, lobe
from rotordyn.signal._smoothing import speed_between_marks
from rotordyn.signal._speed import read_speed_range

_ROWS_PER_OCTAVE = 24
_HARMONICS = np.arange(1.0, 11.0)
_RIDGES = {1: 3, 2: 2, 3: 1}  # how many lines to try as each order
_CHANCE = 1.8  # the mean contrast, in natural logarithms of power, that a path through noise lacks
_FEWEST_REVOLUTIONS = 3


def track_speed(
    x: ArrayLike,
    fs: float,
    *,
    rpm_range: tuple[float, float],
    multichannel: bool = False,
    n_jobs: int | None = None,
) -> Array:
    """The rpm at every sample, from the vibration alone.

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Real signals in which 1x, 2x or 3x stands out of the noise.
    fs : float
        Sampling rate in Hz.
    rpm_range : (float, float)
        The lowest and highest speed that the shaft may have.
    multichannel : bool, default False
        Whether the last axis but one holds channels of one machine. The result then lacks it.
    n_jobs : int, optional
        Threads; -1 uses every core.
    """
    fs = positive("fs", fs)
    records, batch = read_records(read_signals(x), multichannel)
    low, high = read_speed_range(rpm_range, fs)
    output_size(8 * records[:, 0].size, "pass fewer records at a time")
    speeds = np.empty((len(records), records.shape[-1]))

    def part(rows: slice) -> None:
        for record, speed in zip(records[rows], speeds[rows], strict=True):
            for stretch in stretches(len(speed)):
                speed[stretch] = track(record[:, stretch], low, high) * (60 * fs)

    run_all(part, len(records), 200 * records[0].size, n_jobs)
    return speeds.reshape(*batch, -1)


def track(record: Array, low: float, high: float) -> Array:
    """The speed at each sample of (channels, samples)."""
    samples = record.shape[-1]
    if high * samples < _FEWEST_REVOLUTIONS:
        raise ValueError(
            f"tracking needs {_FEWEST_REVOLUTIONS} revolutions, but at the top of rpm_range "
            f"{samples} samples span {high * samples:.3g}; give rpm or a longer record"
        )
    record = _normalised(record)
    low = max(low, _FEWEST_REVOLUTIONS / samples)
    guesses = [
        _judge(record, _lock(record, _lock(record, speed, order), order), order)
        for speed, order in _lines(record, low, high)
    ]
    guesses += [  # a guess that lacks its own 1x may be a fraction of the truth
        _judge(record, guess.speed * order, 1)
        for guess in guesses
        for order, evidence in zip((2, 3), guess.evidence[1:], strict=False)
        if guess.evidence[0] < 1 < evidence and np.median(guess.speed) * order < high
    ]
    merit = partial(_merit, rivals=guesses, low=low, high=high)
    best = max(guesses, key=merit)
    if np.median(best.speed) > 2 * low:  # its 1x may have been too faint to be tried
        best = max(best, _judge(record, best.speed / 2, 2), key=merit)
    return _lock(record, best.speed, best.clearest).clip(0.9 * low, min(1.1 * high, 0.4999))


def track_wander(record: Array, mean: float) -> Array:
    """The speed at each sample of (channels, samples), where it stays close to a known mean."""
    record, speed = _normalised(record), np.full(record.shape[-1], mean)
    orders = _HARMONICS[_HARMONICS * mean < 0.5]
    channels = _demodulate(record, speed, orders)[1]
    clarity = np.max([e.amplitudes**2 / (e.noise + 1e-3) for e in channels], axis=0)
    order = int(orders[clarity.argmax()])
    guess = _judge(record, _lock(record, _lock(record, speed, order), order), order)
    return _lock(record, guess.speed, guess.clearest)


def _normalised(record: Array) -> Array:
    """The channels that are alive, without their means and with peaks of 1."""
    alive: Array = record[np.ptp(record, axis=-1) > 0]
    if alive.size == 0:
        raise ValueError("a constant signal has no speed to track; give rpm")
    alive -= alive.mean(axis=-1, keepdims=True)
    alive /= abs(alive).max(axis=-1, keepdims=True)
    return alive


def _lines(record: Array, low: float, high: float) -> Iterator[tuple[Array, int]]:
    """Rough speeds from the ridges of a wavelet picture, each with the order that it follows."""
    samples = record.shape[-1]
    octaves = np.arange(-0.5, math.log2(min(4 * high, 0.5) / low), 1 / _ROWS_PER_OCTAVE)
    rows = low * 2**octaves
    columns = max(4, int(samples * math.sqrt(max(low, high / 8) * high)))  # about one a revolution
    picture = cwt(
        record.astype(np.float32),
        1,
        frequencies=rows,
        n_times=columns,
        omega0=3 * np.pi,
        output="magnitude",
    )
    power = picture.values**2
    levels = (power / power.mean(axis=(1, 2), keepdims=True)).sum(axis=0)
    levels = np.log(levels + 1e-5 * levels.max())
    # Contrast with the rows around, so that the loud end of coloured noise is no line.
    around = uniform_filter1d(levels.mean(axis=1), 2 * _ROWS_PER_OCTAVE + 1, mode="reflect")
    contrast = levels - around[:, None]

    found = []
    for order, ridges in _RIDGES.items():
        inside = np.flatnonzero((rows > order * low / 1.03) & (rows < order * high * 1.03))
        scores = contrast[inside]
        for _ in range(ridges if len(inside) else 0):
            checkpoint()
            path = best_path(scores, 1.5)
            strength = scores[path, np.arange(columns)].mean()
            found.append((strength, order, np.log(rows[inside[path]] / order)))
            taken = lobe(levels[inside], path)
            scores[taken] = np.minimum(scores[taken], 0)

    tried: list[Array] = []
    for strength, order, path in sorted(found, key=lambda line: -line[0]):
        if tried and (strength < _CHANCE or any(np.median(abs(path - t)) < 0.02 for t in tried)):
            continue
        tried.append(path)
        padded = np.pad(path, 6, "reflect", reflect_type="odd")
        smooth = np.exp(gaussian_filter1d(padded, 1.5)[6:-6])
        yield np.interp(np.arange(samples), picture.times, smooth), order


def _demodulate(record: Array, speed: Array, orders: Array) -> tuple[Array, list[Envelopes]]:
    checkpoint()
    turns = shaft_turns(speed)
    width = 4 if turns[-1] >= 8 else 2
    return turns, [envelopes(x, speed, turns, orders, width) for x in record]


def _lock(record: Array, speed: Array, order: int) -> Array:
    """Corrects a speed so that the phase of ``order`` stands still in its clearest channel."""
    turns, channels = _demodulate(record, speed, np.array([float(order)]))
    found = max(channels, key=lambda e: e.amplitudes[0] ** 2 / (e.noise[0] + 1e-12))
    centres = found.centres
    if len(centres) < 2 or found.amplitudes[0] == 0:
        return speed
    steps = np.angle(found.values[0, 1:] * found.values[0, :-1].conj()) / (2 * np.pi * order)
    spacing = centres[1] - centres[0]
    steps = steps.clip(-0.4 * spacing, 0.4 * spacing)
    true_centres = centres + np.append(0, np.cumsum(steps))
    marks = np.linspace(true_centres[0], true_centres[-1], len(centres))
    times = np.interp(np.interp(marks, true_centres, centres), turns, np.arange(len(turns)))
    # The envelope's noise fills 0.53 of its band, and half of it lies in the phase.
    jitter = found.noise[0] / (1.06 * (found.amplitudes[0] * 2 * np.pi * order * spacing) ** 2)
    return speed_between_marks(times, marks[1] - marks[0], len(speed), jitter=jitter, shortest=5)


@dataclass(frozen=True)
class _Guess:
    speed: Array
    evidence: Array  # for each harmonic, from 0 to about 3
    clearest: int  # the order that pins the angle best


def _judge(record: Array, speed: Array, locked_on: int) -> _Guess:
    orders = _HARMONICS[(_HARMONICS * speed.max() < 0.5) | (locked_on >= _HARMONICS)]
    channels = _demodulate(record, speed, orders)[1]
    values, noise = np.array([e.values for e in channels]), np.array([e.noise for e in channels])
    windows = values.shape[-1]
    power = np.mean(abs(values) ** 2, axis=-1)
    if not noise.any():  # too few windows to show it, so the emptier harmonics stand in
        noise = np.quantile(power, 0.3, axis=-1, keepdims=True) * (len(orders) > 3)
    # Windows that do not overlap share only what is locked to the shaft.
    lags = range(min(4, windows // 2), min(12, windows // 2) + 1)
    locked = np.mean(
        [(values[..., k:] * values[..., : windows - k].conj()).real.mean(axis=-1) for k in lags],
        axis=0,
    ).clip(0)
    share = locked / (power + 1e-30)
    floor = 1e-4 * record.var(axis=-1, keepdims=True)
    # Averaging lowers the noise, except for the order whose noise the lock has followed.
    chance = noise * np.where(orders == locked_on, 1, min(1, 3 / math.sqrt(windows)))
    height = np.log1p(locked / (chance + floor))
    in_step = np.minimum(locked / (np.maximum(power - noise, 0.1 * noise) + 1e-30), 1)
    evidence = (in_step * (np.minimum(height, 3) + 0.02 * height)).max(axis=0)
    precision = (orders**2 * locked / (noise + floor) * ((share > 0.85) & (height > 2))).max(axis=0)
    return _Guess(
        speed, evidence, int(orders[precision.argmax()]) if precision.any() else locked_on
    )


def _merit(guess: _Guess, rivals: list[_Guess], low: float, high: float) -> float:
    merit = float(guess.evidence @ _HARMONICS[: len(guess.evidence)] ** -0.6)
    merit *= float(np.mean((guess.speed > low / 1.02) & (guess.speed < high * 1.02))) ** 4
    for rival in rivals:
        multiple = np.median(rival.speed / np.maximum(guess.speed, low))
        is_harmonic = abs(multiple / max(round(multiple), 1) - 1) < 0.007
        if 2 < multiple < 3.3 and not is_harmonic and rival.evidence[0] > 0.5 * guess.evidence[0]:
            return 0.6 * merit  # just under half of another line: oil whirl
    return merit
