"""The kinds of measured input that ``SimToRealClassifier`` takes, brought to one form."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from rotordyn._checks import Array, choice
from rotordyn._parallel import checkpoint
from rotordyn.datasets._family import QUANTITIES
from rotordyn.learn._waveforms import read_waveforms
from rotordyn.model._units import motion
from rotordyn.records._dataset import Dataset
from rotordyn.records._labels import order_by_name, speeds_for_each, unit_factor
from rotordyn.records._recording import Recording

# What the orders leave of a record's RMS is known to about this share of it.
_LEAKAGE = 0.1
_CACHED_SAMPLES = 2**15


class Measurements(NamedTuple):
    """Records of one length and rate, with whatever is known of their speeds and units."""

    signals: Array  # (records, channels, samples)
    fs: float
    rpm: Any
    channels: tuple[str, ...]
    units: tuple[str, ...]

    @property
    def duration(self) -> float:
        return float(self.signals.shape[-1] / self.fs)


def read_measurements(X: Any, fs: float | None, rpm_channel: int | None) -> list[Measurements]:
    """Split X into batches. A ``Dataset`` or ``Recording`` brings its own rate, speed and units."""
    if isinstance(X, Dataset):
        rpm = None if X.rpm is None else X.rpm[:, None]
        return [Measurements(X.X, X.fs, rpm, X.channels, X.units)]
    if isinstance(X, Recording):
        rpm = None if X.rpm is None else X.rpm[None]
        return [Measurements(X.signals[None], X.fs, rpm, X.channels, X.units)]
    if isinstance(X, list | tuple) and X and all(isinstance(x, Dataset | Recording) for x in X):
        return [batch for x in X for batch in read_measurements(x, fs, rpm_channel)]
    if isinstance(X, str | PathLike):
        raise TypeError(f"X is the path {X!r}; read it with rd.io.read_folder or read_recording")
    if fs is None:
        raise ValueError("fs is missing; give the sampling rate, or a Dataset or Recording as X")
    signals, rpm = read_waveforms(X, rpm_channel)
    blanks = ("",) * signals.shape[1]
    return [Measurements(signals, fs, rpm, blanks, blanks)]


def channel_quantities(
    units: Sequence[str], quantity: str | Sequence[str] | None
) -> tuple[str, ...]:
    """What each channel measures: by its unit where that tells, otherwise as ``quantity`` says."""
    stated = [quantity] * len(units) if quantity is None or isinstance(quantity, str) else quantity
    if len(stated) != len(units):
        raise ValueError(f"quantity has {len(stated)} entries, but X has {len(units)} channel(s)")
    found = []
    for unit, given in zip(units, stated, strict=True):
        choice("quantity", given, (*QUANTITIES, None))
        try:
            found.append(QUANTITIES[motion(unit)[0]] if unit else given)
        except ValueError:  # volts, counts and the like
            found.append(given)
        if found[-1] is None:
            cause = f"the unit {unit!r} does not tell it" if unit else "X has no units"
            raise ValueError(
                f"quantity is missing and {cause}; give one of {', '.join(QUANTITIES)}"
            )
    return tuple(map(str, found))


def conform(batch: Measurements, channels: Sequence[str], units: Sequence[str]) -> Measurements:
    """Give records a baseline's channels and units, or refuse them."""
    if (places := _places(batch.channels, channels)) != list(range(len(batch.channels))):
        own_units = tuple(batch.units[place] for place in places)
        batch = batch._replace(signals=batch.signals[:, places], units=own_units)
    if (flat := np.argwhere(np.ptp(batch.signals, axis=-1) == 0)).size:
        raise ValueError(
            f"channel {flat[0, 1]} of record {flat[0, 0]} is constant; leave out a dead sensor, "
            "and name a speed channel in rpm_channel"
        )
    factors = np.array(list(map(_conversion, batch.units, units)))[:, None]
    return batch if (factors == 1).all() else batch._replace(signals=batch.signals * factors)


def _places(new: Sequence[str], old: Sequence[str]) -> list[int]:
    """Where each of the baseline's channels is: by name if all are found, otherwise in turn."""
    if order := order_by_name(new, old):
        return order
    moved = (name and name != own and name in new for name, own in zip(old, new, strict=True))
    if len(new) != len(old) or any(moved):
        raise ValueError(f"X has {_listed(new)}, but the baseline has {_listed(old)}")
    return list(range(len(old)))


def _listed(channels: Sequence[str]) -> str:
    names = f" ({', '.join(map(repr, channels))})" if any(channels) else ""
    return f"{len(channels)} signal channel(s){names}"


def _conversion(new: str, old: str) -> float:
    if factor := unit_factor(new, old):
        return factor
    raise ValueError(
        f"X has a channel in {new!r}, where the baseline is in {old!r}; use .to({old!r})"
    )


def beside_the_orders(signals: Array, in_orders: Array) -> Array:
    """Each channel's RMS beyond the power ``in_orders``, and how peaky its steps are.

    A damaged rolling bearing, an oil whirl or cavitation shows there, and at no order.
    """
    taper = np.hanning(signals.shape[-1] + 2)[1:-1]
    taper /= taper.sum()
    power, kurtosis = np.empty((2, *in_orders.shape))
    for rows in gen_batches(len(signals), _CACHED_SAMPLES // signals[0].size + 1):
        checkpoint()
        centred = signals[rows] - (signals[rows] @ taper)[..., None]
        power[rows] = centred**2 @ taper
        steps = np.diff(centred) ** 2
        steps /= steps.sum(axis=-1, keepdims=True)
        kurtosis[rows] = np.einsum("rcs,rcs->rc", steps, steps) * steps.shape[-1]
    rest = np.maximum(power - in_orders, 0) + _LEAKAGE**2 * power
    return np.asarray(np.sqrt(np.stack([rest, kurtosis], axis=-1)))


def with_speeds(batches: Sequence[Measurements], rpm: Any) -> list[Measurements]:
    """Give the batches one speed, or one for each of their records."""
    ends = np.cumsum([len(batch.signals) for batch in batches])
    speeds = np.asarray(speeds_for_each(rpm, ends[-1], "record"))
    parts = np.split(speeds[:, None], ends[:-1])
    return [batch._replace(rpm=part) for batch, part in zip(batches, parts, strict=True)]
