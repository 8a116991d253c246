"""Reading waveform input, and the speed that goes with it, for estimators."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from rotordyn._checks import Array, count
from rotordyn.records._dataset import Dataset
from rotordyn.signal._batch import read_signals


def read_waveforms(X: ArrayLike, rpm_channel: int | None = None) -> tuple[Array, Array | None]:
    """Splits X into signals (records, channels, samples) and, if it has one, rpm by sample."""
    if issparse(X):
        raise TypeError("X must be dense waveforms, got a sparse matrix; use X.toarray()")
    if isinstance(X, Dataset):
        raise TypeError("X must be an array, got a Dataset; give data.X, or data.with_speed()")
    signals = np.asarray(X)
    if signals.ndim not in (2, 3):
        raise ValueError(
            "X must have shape (records, samples) or (records, channels, samples), "
            f"got {signals.shape}; a single record is X[None]"
        )
    signals = read_signals(signals, name="X")
    signals = signals.reshape(len(signals), -1, signals.shape[-1])
    if rpm_channel is None:
        return signals, None
    channels = signals.shape[1]
    index = count("rpm_channel", rpm_channel, minimum=-max(channels, 2))
    if channels < 2 or index >= channels:
        raise ValueError(
            f"rpm_channel={rpm_channel} needs a speed channel beside the signals, but X has "
            f"{channels} channel(s); Dataset.with_speed() appends one"
        )
    if (slowest := (rpm := signals[:, index].astype(float)).min()) < 0:
        raise ValueError(
            f"rpm_channel={rpm_channel} names a channel that falls to {slowest:.3g}, so it is no "
            "speed; Dataset.with_speed() appends one"
        )
    return np.delete(signals, index, axis=1), rpm


def check_one_speed(**sources: Any) -> None:
    """Exactly one of the named arguments must say where the speed comes from."""
    given = [name for name, value in sources.items() if value is not None]
    if len(given) != 1:
        found = " and ".join(given) or "none: the speed is never assumed"
        raise ValueError(f"give exactly one of {', '.join(sources)}; got {found}")


def check_channels(signals: Array, fitted: int) -> None:
    if signals.shape[1] != fitted:
        raise ValueError(f"X has {signals.shape[1]} signal channel(s), but fit was given {fitted}")
