"""Ridges: one component followed through a time-frequency plane."""

import math
from dataclasses import dataclass

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._result import Result
from rotordyn.signal._batch import pieces


@dataclass(frozen=True, eq=False, repr=False)
class Ridge(Result):
    """One component of a signal.

    Attributes
    ----------
    times : ndarray, shape (times,)
        In seconds.
    frequencies : ndarray, shape (..., times)
        In Hz, refined between the rows.
    values : ndarray, shape (..., times)
        The component's analytic signal; from a real plane, the height of the ridge.
    """

    times: Array
    frequencies: Array
    values: Array

    @property
    def waveform(self) -> Array:
        """The component at ``times``. Use a hop of 1 to have it at every sample."""
        if self.values.dtype.kind != "c":
            raise ValueError("a waveform needs phase; use a transform with output='complex'")
        return self.values.real

    @property
    def rms(self) -> Array:
        """Taken from the envelope, so it is right at any hop."""
        return np.asarray(np.sqrt(np.mean(abs(self.values).astype(float) ** 2, axis=-1) / 2))[()]


def best_path(scores: Array, penalty: float) -> Array:
    """The rows of (rows, times) with the largest sum, less ``penalty`` times each squared jump."""
    max_jump = min(math.ceil(math.sqrt(30 / penalty)), 127, len(scores))
    by_time = np.ascontiguousarray(scores.T, dtype=np.float32)
    path: Array = core.signal.best_path(by_time, penalty, max_jump)
    return path


def log_power(heights: Array) -> Array:
    """Floored 40 dB below the peak, so that a path may cross a gap."""
    scores, peak = np.empty(heights.shape, np.float32, order="F"), heights.max() or 1
    for columns in column_pieces(heights):
        relative = heights[:, columns] / peak
        np.log(relative * relative + 1e-4, out=scores[:, columns])
    return scores


def column_pieces(plane: Array) -> list[slice]:
    """Runs of columns that stay in the cache."""
    return pieces(plane.shape[1], 32 * len(plane))


def largest_near(plane: Array, frequencies: Array, curve: Array, within: float) -> Array:
    """The row of each column's largest cell near ``curve``; the nearest row if there is none."""
    rising = np.argsort(frequencies, kind="stable")
    hertz = frequencies[rising]
    first, end = (
        np.searchsorted(hertz, curve - within),
        np.searchsorted(hertz, curve + within, "right"),
    )
    places = first + np.arange(max(1, (end - first).max()))[:, None]
    rows, columns = rising.take(places, mode="clip"), np.arange(len(curve))
    heights = abs(plane[rows, columns]) * (places < end)
    nearest = rising[np.searchsorted((hertz[1:] + hertz[:-1]) / 2, curve)]
    return np.where(heights.any(axis=0), rows[heights.argmax(axis=0), columns], nearest)


def lobe(heights: Array, path: Array) -> Array:
    """Marks the cells of (rows, times) from the valley below ``path`` to the one above it."""
    valleys = np.zeros(heights.shape, bool)
    valleys[1:-1] = (heights[1:-1] < heights[:-2]) & (heights[1:-1] <= heights[2:])
    numbers = valleys.cumsum(axis=0, dtype=np.int32)
    inside: Array = numbers == numbers[path, np.arange(len(path))]
    return inside


def around(plane: Array, path: Array, half_width: int) -> Array:
    """The cells within ``half_width`` rows of ``path``, as (offsets, times); zero off the plane."""
    rows = path + np.arange(-half_width, half_width + 1)[:, None]
    inside = rows.clip(0, len(plane) - 1)
    return np.where(rows == inside, plane[inside, np.arange(len(path))], 0)


def vertex(plane: Array, path: Array) -> tuple[Array, Array]:
    """Offset in rows and gain of the Gaussian through each cell of ``path`` and its neighbours."""
    cells = abs(around(plane, path, 1)).astype(float)
    is_peak = (cells > 0).all(axis=0) & (cells[1] >= cells.max(axis=0))
    below, here, above = np.log(np.where(is_peak, cells, 1))
    offset = (above - below) / (2 * np.maximum(2 * here - below - above, 1e-12))
    return offset, np.exp(offset * (above - below) / 4)
