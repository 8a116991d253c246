"""The shaft speed over a run."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn.model._base import Description, Rpm

RAD_PER_S = np.pi / 30  # one rpm
MAX_SPEEDS = 100_000
_PIECE = 2**20  # times that a function is given at once


class Ramp(Description):
    """A speed that changes linearly from ``start`` to ``end`` rpm over the run's duration."""

    start: Rpm
    end: Rpm

    def __init__(self, start: float, end: float) -> None:
        super().__init__(start=start, end=end)  # type: ignore[call-arg]


Speed: TypeAlias = float | Ramp | Callable[[Any], Any]


def one_speed(rpm: object, *, signed: bool = False) -> float:
    """A number, which may come as an array without axes."""
    value = rpm[()] if isinstance(rpm, np.ndarray) else rpm
    return _checks.finite("rpm", value) if signed else _checks.non_negative("rpm", value)


def sample_speed(rpm: Speed, duration: float, fs: float, n_samples: int) -> Array:
    """The rpm at each sample. A constant takes no memory."""
    if isinstance(rpm, Ramp):
        speeds = np.arange(n_samples, dtype=float)
        speeds *= (rpm.end - rpm.start) / (duration * fs)
        speeds += rpm.start
        return speeds
    if isinstance(rpm, tuple | list):
        raise TypeError(
            f"rpm must be a number, got {rpm!r:.60}; for a run-up give Ramp(start, end)"
        )
    if not callable(rpm):
        return np.broadcast_to(one_speed(rpm), n_samples)
    speeds = np.empty(n_samples)
    for first in range(0, n_samples, _PIECE):
        time = np.arange(first, min(first + _PIECE, n_samples)) / fs
        try:
            values = rpm(time)
        except (TypeError, ValueError):  # written for one time, with `if` or `math`
            values = np.array([rpm(t) for t in time.tolist()])
        if np.shape(values) not in ((), time.shape):
            raise ValueError(
                f"rpm(t) must give a speed for each of {len(time)} times, got {np.shape(values)}"
            )
        speeds[first : first + _PIECE] = _checks.finite_array("rpm(t)", values)
    _checks.non_negative("rpm(t)", speeds.min())
    return speeds


def extremes(speeds: Array) -> tuple[float, float]:
    """The lowest and the highest of `sample_speed`'s speeds."""
    return (speeds.min(), speeds.max()) if speeds.strides[0] else (speeds[0], speeds[0])


def speed_list(rpm: ArrayLike) -> Array:
    """The speeds of a sweep."""
    speeds = np.atleast_1d(rpm)
    if speeds.ndim > 1 or not 0 < speeds.size <= MAX_SPEEDS:
        raise ValueError(
            f"rpm must be a list of 1 to {MAX_SPEEDS} speeds, got shape {speeds.shape}"
        )
    speeds = _checks.finite_array("rpm", speeds)
    _checks.non_negative("rpm", speeds.min())
    return speeds.copy()
