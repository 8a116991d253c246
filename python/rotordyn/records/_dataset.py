"""Many labelled records of equal length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.records import _motion
from rotordyn.records._labels import finite_signals, one_for_each, speeds_for_each
from rotordyn.records._recording import Recording


class FailedRun(NamedTuple):
    """A run that `make_dataset` could not simulate, with its parameters by path."""

    label: Any
    rpm: float
    parameters: dict[str, float]
    error: str


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Dataset(Result):
    """Records with their labels, speeds and groups.

    Parameters
    ----------
    X : array_like, (records, channels, samples) or (records, samples)
    y : array_like
        A label for each record.
    fs : float
        Sampling rate in Hz.
    rpm : float or array_like, optional
        The mean speed of each record.
    groups : array_like, optional
        Equal for records cut from one run. By default each record is its own group.
    channels, units
        As for `Recording`.
    parameters : mapping, optional
        From a parameter path to its value in each record, NaN where a record lacks that part.
    seed : int, optional
        The ``random_state`` with which `make_dataset` makes these records again.
    failures : sequence of FailedRun
        The runs whose records are missing.
    """

    X: Array
    y: Array
    fs: float
    rpm: Array | None
    groups: Array
    channels: tuple[str, ...]
    units: tuple[str, ...]
    parameters: dict[str, Array] = field(repr=False)
    seed: int | None = field(repr=False)
    failures: tuple[FailedRun, ...] = field(repr=False)

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        fs: float,
        rpm: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        channels: Sequence[str] | None = None,
        units: str | Sequence[str] | None = None,
        parameters: Mapping[str, ArrayLike] | None = None,
        seed: int | None = None,
        failures: Sequence[FailedRun] = (),
    ) -> None:
        # Checking a memory map would read the whole file.
        X = X if isinstance(X, np.memmap) and X.dtype == float else finite_signals("X", X)
        if X.ndim not in (2, 3) or X.size == 0:
            raise ValueError(f"X must be (records, channels, samples), got shape {X.shape}")
        X = X[:, np.newaxis] if X.ndim == 2 else X
        n_records, n_channels, _ = X.shape

        def column(name: str, values: ArrayLike) -> Array:
            if np.shape(values) != (n_records,):
                raise ValueError(
                    f"{name} must have one entry for each of the {n_records} records, "
                    f"got shape {np.shape(values)}"
                )
            return np.asarray(values)

        vars(self).update(
            X=X,
            y=column("y", y),
            fs=_checks.positive("fs", fs),
            rpm=speeds_for_each(rpm, n_records, "record"),
            groups=column("groups", np.arange(n_records) if groups is None else groups),
            channels=one_for_each("channels", channels, n_channels),
            units=one_for_each("units", units, n_channels),
            parameters={path: column(path, values) for path, values in (parameters or {}).items()},
            seed=seed,
            failures=tuple(failures),
        )

    @classmethod
    def from_recording(
        cls, recording: Recording, duration: float, *, overlap: float = 0.0, label: Any = ""
    ) -> "Dataset":
        """Cuts a recording into records, all of one group, each with its mean speed.

        Parameters
        ----------
        recording : Recording
        duration : float
            Of each record, in seconds. What is left at the end is dropped.
        overlap : float
            The share of a record that the next one repeats, from 0 to below 1.
        label : optional
            For every record.
        """
        if not isinstance(recording, Recording):
            raise TypeError(f"recording must be a Recording, got {type(recording).__name__}")
        length = round(_checks.positive("duration", duration) * recording.fs)
        if not 1 <= length <= recording.signals.shape[-1]:
            raise ValueError(
                "duration must lie between one sample and the recording's "
                f"{recording.duration:g} s, got {duration:g}"
            )
        if _checks.non_negative("overlap", overlap) >= 1:
            raise ValueError(f"overlap is a share of a record, below 1; got {overlap}")
        X, rpm = cut_records(recording, length, max(1, round(length * (1 - overlap))))
        return cls(
            X.copy(),
            np.full(len(X), label),
            fs=recording.fs,
            rpm=rpm,
            groups=np.zeros(len(X), int),
            channels=recording.channels,
            units=recording.units,
        )

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, index: int | slice | ArrayLike) -> "Dataset":
        """The records chosen by a slice, a mask or indices."""
        rows = np.atleast_1d(np.arange(len(self))[index])  # type: ignore[index]
        return Dataset(self.X[rows], **select_rows(self.description(), rows))

    def description(self) -> dict[str, Any]:
        """The constructor's arguments, other than ``X``."""
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "X"}

    def to(self, unit: str | Sequence[str], *, high_pass: float | None = None) -> "Dataset":
        """Every record in another ``unit``. That and ``high_pass`` are as in `Recording.to`."""
        units = one_for_each("units", unit, len(self.units))
        slowest = None if self.rpm is None else self.rpm.min(keepdims=True)
        X = _motion.convert(self.X, self.fs, slowest, self.channels, self.units, units, high_pass)
        description: dict[str, Any] = self.description() | {"units": units}
        return Dataset(X, **description)

    def recording(self, index: int) -> Recording:
        """The record at ``index``, to plot or inspect."""
        rpm = None if self.rpm is None else self.rpm[index]
        return Recording(self.X[index], self.fs, rpm=rpm, channels=self.channels, units=self.units)

    def with_speed(self) -> Array:
        """``X`` with the speed as a last channel, for estimators given ``rpm_channel=-1``."""
        if self.rpm is None:
            raise ValueError("this data set has no speeds; give rpm when making it")
        speed = np.broadcast_to(self.rpm[:, None, None], (len(self), 1, self.X.shape[-1]))
        return np.concatenate([self.X, speed], axis=1)


def cut_records(recording: Recording, length: int, hop: int) -> tuple[Array, Array | None]:
    """A view of the signals as (records, channels, samples), and each record's mean speed."""
    X = sliding_window_view(recording.signals, length, axis=-1)[:, ::hop].swapaxes(0, 1)
    _checks.output_size(X.nbytes, "lower overlap")
    if (rpm := recording.rpm) is None:
        return X, None
    if rpm.strides == (0,):  # one speed, which a mean would round
        return X, np.full(len(X), rpm[0])
    return X, sliding_window_view(rpm, length)[::hop].mean(axis=-1)


def select_rows(description: Mapping[str, Any], rows: Array) -> dict[str, Any]:
    """A data set's description, for some of its records."""
    columns = [name for name in ("y", "rpm", "groups") if description[name] is not None]
    return {
        **description,
        **{name: description[name][rows] for name in columns},
        "parameters": {path: values[rows] for path, values in description["parameters"].items()},
    }
