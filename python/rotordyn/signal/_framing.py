"""The frames of the short-time transforms."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import scipy.fft

from rotordyn._checks import Array, count, finite_array

#: A name or tuple for ``scipy.signal.get_window``.
WindowName: TypeAlias = str | tuple[Any, ...]

MAX_FFT = 2**20


@dataclass(frozen=True)
class Framing:
    """Column j is centred on sample ``first + j * hop`` and averages ``per_column`` frames."""

    length: int
    n_fft: int
    two_sided: bool
    columns: int
    hop: float
    first: float = 0
    per_column: int = 1

    @property
    def rows(self) -> int:
        return self.n_fft if self.two_sided else self.n_fft // 2 + 1

    @cached_property
    def native(self) -> tuple[int, int, float, float]:
        step = self.hop / self.per_column
        return self.length, self.n_fft, self.first + (step - self.hop) / 2, step

    @cached_property
    def cycles_per_sample(self) -> Array:
        lowest = -(self.n_fft // 2) if self.two_sided else 0
        return np.arange(lowest, lowest + self.rows) / self.n_fft

    def times(self, fs: float) -> Array:
        samples = np.arange(self.columns, dtype=float)
        samples *= self.hop / fs
        return samples + self.first / fs if self.first else samples


def read_fft_length(n_fft: int | None, length: int, default: int) -> int:
    size = default if n_fft is None else count("n_fft", n_fft)
    if size < length:
        raise ValueError(f"n_fft must be at least the window's {length} samples, got {n_fft}")
    if size > MAX_FFT:
        raise ValueError(f"the window and n_fft may have at most {MAX_FFT} samples, got {size}")
    if size > MAX_FFT // 4 and (fast := scipy.fft.next_fast_len(size)) != size:
        raise ValueError(f"an FFT of {size} points is too slow to interrupt; give n_fft={fast}")
    return size


def read_hop(hop: int | None, default: int, samples: int, length: int) -> int:
    if hop is not None and count("hop", hop) > max(samples, length):
        raise ValueError(f"hop must not exceed the record's {samples} samples, got {hop}")
    return default if hop is None else int(hop)


def read_window(window: object) -> WindowName:
    if not isinstance(window, str | tuple):
        raise TypeError(
            f"window must be a name or tuple such as ('kaiser', 8), got {type(window).__name__}"
        )
    return window


def make_window(name: WindowName, length: int) -> Array:
    from scipy.signal import get_window  # slow to import

    try:
        window = finite_array("window", get_window(name, length))
    except ValueError as error:
        raise ValueError(
            f"window={name!r} is not one of scipy.signal.get_window's: {error}"
        ) from error
    return window


def half_band(sigma: float, n_fft: int) -> int:
    """The bins either side of a component that hold it, under a window ``sigma`` samples wide."""
    return max(1, round(3 * n_fft / (2 * math.pi * sigma)))


def spread(window: Array) -> float:
    """A window's standard deviation, in samples."""
    offsets = np.arange(len(window)) - len(window) // 2
    return max(math.sqrt(np.average(offsets**2, weights=abs(window))), 0.5)


def chirps(window: Array, rates: Array) -> Array:
    """The window demodulated at each rate, in radians per sample squared: (rates, samples)."""
    offsets = np.arange(len(window)) - len(window) // 2
    demodulated: Array = window * np.exp(-0.5j * rates[:, None] * offsets**2)
    return demodulated


def by_size(largest: int) -> Array:
    """0, -1, 1, -2, 2, ...: rates in the order in which ties are settled."""
    return np.array(sorted(range(-largest, largest + 1), key=abs), dtype=float)
