"""The complex order amplitudes of a recording, their noise, and the turn that aligns two sets."""

from typing import NamedTuple

import numpy as np
from scipy.signal import periodogram

from rotordyn._checks import Array
from rotordyn.dynamics._recorder import BAND
from rotordyn.records._recording import Recording
from rotordyn.signal import measure_orders, order_phasors

_HARMONICS = 10
_STEADY = 0.01  # the most that a steady record's speed may vary
_NOISE_BINS = 96
# No model is trusted beyond this share of a channel's RMS, however clean the record.
_LEAST_NOISE = 1e-5
# A refined speed replaces the stated one if it explains this many standard errors more.
_SPEED_EVIDENCE = 4.0


class Harmonics(NamedTuple):
    """Orders 1, 2, 3 ... of each channel, with the shaft's angle zero at the first sample."""

    phasors: Array  # (channels, orders)
    noise: Array  # the standard error of a phasor's real or imaginary part


def check_recording(name: str, recording: object) -> Recording:
    """Refuse what has no orders to read."""
    if not isinstance(recording, Recording):
        raise TypeError(f"{name} must be a Recording, got {type(recording).__name__}")
    if recording.rpm is None or not recording.rpm.any():
        raise ValueError(f"{name} has no speed; give rpm when making it")
    if (flat := np.flatnonzero(np.ptp(recording.signals, axis=1) == 0)).size:
        raise ValueError(f"channel {flat[0]} of {name} is constant; there is nothing to match")
    return recording


def speed_of(recording: Recording) -> Array:
    assert recording.rpm is not None
    return recording.rpm


def highest_order(recording: Recording) -> int:
    """The last whole order in the band where a recorder is flat; at least the first."""
    return max(int(BAND * recording.fs * 60 / speed_of(recording).max()), 1)


def is_steady(recording: Recording) -> bool:
    rpm = speed_of(recording)
    return bool(np.ptp(rpm) <= _STEADY * rpm.mean())


def harmonics(recording: Recording, n_orders: int = 1, *, windowed: bool = False) -> Harmonics:
    """Measure at least ``n_orders`` orders, and the noise left around each.

    A Hann window keeps other tones out, but lets in half as much noise power again. Unless
    ``windowed``, it is taken off wherever the spectrum shows that to be the better bargain.
    """
    signals, turn = recording.signals, np.exp(1j * recording.shaft_angle)
    orders = np.arange(1, max(min(highest_order(recording), _HARMONICS), n_orders) + 1)
    phasors = order_phasors(
        signals, recording.fs, orders=orders, rpm=speed_of(recording), multichannel=True
    )
    rest = signals.copy()
    for order, phasor in zip(orders, phasors.T, strict=True):
        rest -= np.outer(phasor, turn**order).real
    rest -= rest.mean(axis=1, keepdims=True)
    noise = np.sqrt(1.5) * _noise(rest, recording, orders, "hann")
    if not windowed:
        plain = _noise(rest, recording, orders, "boxcar")
        left = np.column_stack([rest @ turn**-order for order in orders]) * (2 / len(turn))
        phasors, noise = phasors + (plain < noise) * left, np.minimum(plain, noise)
    return Harmonics(phasors, np.hypot(noise, _LEAST_NOISE * signals.std(axis=1, keepdims=True)))


def _noise(rest: Array, recording: Recording, orders: Array, window: str) -> Array:
    """The standard error that noise as dense as that around each order gives a plain average."""
    frequencies, density = periodogram(rest, recording.fs, window=window)
    places = frequencies * 60 / speed_of(recording).mean()
    # Taking the orders out took the noise of their own bins too.
    clear = np.abs(places - np.minimum(places.round(), orders[-1])) >= min(1.5 * places[1], 0.25)
    places, density = places[clear], density[:, clear]
    levels = []
    for centre in np.searchsorted(places, orders):
        first = max(min(centre - _NOISE_BINS // 2, len(places) - _NOISE_BINS), 0)
        # The median ignores other machines' tones; it is ln 2 of the mean of noise alone.
        levels.append(np.median(density[:, first : first + _NOISE_BINS], axis=1) / np.log(2))
    return np.asarray(np.sqrt(np.transpose(levels) / recording.duration))


def with_true_speed(recording: Recording) -> Recording:
    """Replace a constant, nominal speed by the one in the signals, if that clearly differs."""
    rpm = speed_of(recording)
    if np.ptp(rpm) > 0:
        return recording
    found = measure_orders(recording.signals, recording.fs, orders=1, rpm=rpm[0], multichannel=True)
    refined = rebuilt(recording, rpm=found.rpm)
    stated, better = harmonics(recording, windowed=True), harmonics(refined, windowed=True)
    shared = slice(min(stated.phasors.shape[1], better.phasors.shape[1]))
    gain = np.abs(better.phasors[:, shared]) ** 2 - np.abs(stated.phasors[:, shared]) ** 2
    return (
        refined if np.sum(gain / better.noise[:, shared] ** 2) > _SPEED_EVIDENCE**2 else recording
    )


def rebuilt(recording: Recording, *, rpm: Array, samples: slice = slice(None)) -> Recording:
    """Some samples of a recording, at another speed."""
    return Recording(
        recording.signals[:, samples],
        recording.fs,
        rpm=rpm,
        channels=recording.channels,
        units=recording.units,
        probes=recording.probes,
    )


def best_turns(products: Array, orders: Array) -> Array:
    """For each row, the angle that maximises ``Re sum(products exp(i orders angle))``."""
    if len(orders) == 1:
        return np.asarray(-np.angle(products[:, 0]) / orders[0])
    grid = np.linspace(-np.pi, np.pi, 64 * int(orders.max()), endpoint=False)
    angles = grid[(products @ np.exp(1j * np.outer(orders, grid))).real.argmax(axis=1)]
    for _ in range(3):  # Newton's method
        terms = products * np.exp(1j * np.outer(angles, orders))
        angles = angles - terms.imag @ orders / np.maximum(terms.real @ orders**2, 1e-300)
    return np.asarray(angles)
