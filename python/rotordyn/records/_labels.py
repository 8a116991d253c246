"""Checks of what recordings and data sets say about their signals."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn.model._units import motion


def finite_signals(name: str, values: ArrayLike) -> Array:
    """As float64. An array that is too large is refused, unless it can be kept as it is."""
    array = np.asarray(values)
    if array.dtype != float or not array.flags.forc:
        _checks.output_size(8 * array.size, f"give {name} as contiguous float64, or in parts")
    return _checks.finite_array(name, array)


def one_for_each(
    name: Literal["channels", "units"], given: str | Sequence[str] | None, n_channels: int
) -> tuple[str, ...]:
    if not given:
        return tuple(f"channel {i}" if name == "channels" else "" for i in range(n_channels))
    if isinstance(given, str):
        given = [given] * (n_channels if name == "units" else 1)
    if len(given) != n_channels:
        raise ValueError(
            f"{name} has {len(given)} entries for {n_channels} channels; time is the last axis"
        )
    return tuple(given)


def order_by_name(names: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """The place of each wanted channel, if both sides have the same distinct names."""
    if sorted(names) == sorted(wanted) and len(set(names)) == len(names):
        return [names.index(name) for name in wanted]
    return None


def unit_factor(unit: str, wanted: str) -> float | None:
    """From one unit to another of the same quantity. A missing unit is taken to be the other."""
    if not unit or not wanted or unit == wanted:
        return 1.0
    with suppress(ValueError):  # volts, counts and the like
        (derivative, size), (wanted_derivative, wanted_size) = motion(unit), motion(wanted)
        if derivative == wanted_derivative:
            return size / wanted_size
    return None


def speeds_for_each(rpm: ArrayLike | None, count: int, what: str) -> Array | None:
    if rpm is None:
        return None
    speeds = np.asarray(rpm)
    if speeds.shape not in ((), (count,)):
        raise ValueError(
            f"rpm must be a number or one for each {what} ({count}), got shape {speeds.shape}"
        )
    speeds = _checks.finite_array("rpm", speeds[:1] if speeds.strides == (0,) else speeds)
    _checks.non_negative("rpm", speeds.min())
    return np.broadcast_to(speeds, count)
