"""The phases of a machine's harmonics, compared between records that start at any shaft angle.

There is no key phasor. The harmonics themselves, run-out above all, mark the shaft.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rotordyn._checks import Array
from rotordyn.learn._speed_curve import SpeedCurve

_ANGLES = np.linspace(0, 2 * np.pi, 128, endpoint=False)
_NEAR_SPEED = 0.04  # as a log ratio
_NEIGHBOURS = 16
_LEAST_COHERENCE = 1e-4


def turned(harmonics: Array, weights: Array) -> Array:
    """Turn each record's shaft until its phases, (channels, orders 1, 2 ...), are nearest zero."""
    turns = np.exp(-1j * np.outer(_ANGLES, np.arange(1, harmonics.shape[-1] + 1)))
    best = (np.sum(harmonics * weights, axis=1) @ turns.T).real.argmax(axis=1)
    return np.asarray(harmonics * turns[best, None])


@dataclass(frozen=True)
class PhaseCurve:
    """The healthy phases over speed, as curves of their cosines and sines."""

    curve: SpeedCurve
    shape: tuple[int, ...]

    @classmethod
    def fit(cls, rpm: Array, harmonics: Array, weights: Array) -> Self:
        """Turn each record to agree with those just slower than it, then with all near it."""
        rising = np.argsort(rpm)
        rpm, harmonics, weights = rpm[rising], harmonics[rising], weights[rising]
        for faster in 0, _NEIGHBOURS:
            for row in range(len(rpm)):
                others = np.r_[max(row - _NEIGHBOURS, 0) : row, row + 1 : row + 1 + faster]
                others = others[others < len(rpm)]
                nearness = np.exp(-np.abs(np.log(rpm[others] / rpm[row])) / _NEAR_SPEED)
                usual = _unit(np.tensordot(nearness, _unit(harmonics[others]), 1))
                harmonics[row] = turned(harmonics[[row]] / usual, weights[row])[0] * usual
        directions = _unit(harmonics).reshape(len(rpm), -1)
        return cls(SpeedCurve.fit(rpm, directions.view(float)), harmonics.shape[1:])

    def __call__(self, rpm: Array) -> Array:
        """Return the phases at each speed, as complex numbers of size one."""
        return _unit(self.curve(rpm).view(complex)).reshape(-1, *self.shape)

    def uncertainty(self, rpm: Array) -> Array:
        """Return the deviation in radians of a normal angle that would scatter as they do."""
        chords = np.abs(self.curve.uncertainty(rpm).view(complex)).reshape(-1, *self.shape)
        return np.asarray(np.sqrt(-np.log(np.maximum(1 - chords**2, _LEAST_COHERENCE))))


def _unit(values: Array) -> Array:
    size = np.abs(values)
    return np.asarray(np.divide(values, size, out=np.ones_like(values), where=size > 0))
