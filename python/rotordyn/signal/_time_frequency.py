"""The result of every time-frequency transform."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rotordyn import _checks as checks
from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.signal._batch import pieces
from rotordyn.signal._ridges import (
    Ridge,
    around,
    best_path,
    column_pieces,
    largest_near,
    lobe,
    log_power,
    vertex,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class TimeFrequency(Result):
    """A signal spread over frequency and time.

    Attributes
    ----------
    values : ndarray, shape (..., frequencies, times)
        In the signal's unit, zero to peak; for "wvd", in that unit squared per Hz.
    frequencies : ndarray
        Of each row, in Hz.
    times : ndarray
        Of each column, in seconds from the first sample.
    method : str
        The name of the transform.
    """

    values: Array
    frequencies: Array
    times: Array
    method: str

    def band(self, low: float, high: float) -> "TimeFrequency":
        """The rows from ``low`` to ``high`` Hz."""
        rows = self._rows_between(low, high)
        return TimeFrequency(
            self.values[..., rows, :], self.frequencies[rows], self.times, self.method
        )

    def ridges(
        self,
        count: int = 1,
        *,
        frequency_range: tuple[float, float] | None = None,
        penalty: float = 0.1,
    ) -> list[Ridge]:
        """The strongest components, strongest first.

        Parameters
        ----------
        count : int, default 1
        frequency_range : (float, float), optional
            Where to look, in Hz.
        penalty : float, default 0.1
            What a jump of one row between columns costs, in natural logarithms of power. It grows
            with the square of the jump.
        """
        if checks.count("count", count) > len(self.frequencies):
            raise ValueError(f"count must not exceed the {len(self.frequencies)} rows, got {count}")
        penalty = checks.positive("penalty", penalty)
        rows = self._rows_between(*(frequency_range or (-np.inf, np.inf)))
        paths = np.empty((count, len(self._planes), len(self.times)), int)
        for record, plane in enumerate(self._planes):
            heights = np.empty((len(rows), len(self.times)), plane.real.dtype)
            for columns in column_pieces(heights):
                heights[:, columns] = abs(plane[rows, columns])
            for number in range(count):
                path = best_path(log_power(heights), penalty)
                paths[number, record] = rows[path]
                for columns in column_pieces(heights) if number < count - 1 else ():
                    part = heights[:, columns]
                    part[self._occupied(part, path[columns])] = 0
        return [self._ridge(by_record) for by_record in paths]

    def ridge_near(self, frequencies: ArrayLike, *, within: float) -> Ridge:
        """The largest cell of each column ``within`` some Hz of a known curve, such as an order.

        Parameters
        ----------
        frequencies : float or array_like
            The curve in Hz: one value, or one for each column.
        within : float
            In Hz.
        """
        guide, within = (
            checks.finite_array("frequencies", frequencies),
            checks.positive("within", within),
        )
        shape = (*self.values.shape[:-2], len(self.times))
        if guide.shape not in [shape[axis:] for axis in range(len(shape) + 1)]:
            raise ValueError(f"frequencies must be a number or end like {shape}, got {guide.shape}")
        guides = np.broadcast_to(guide, shape).reshape(-1, shape[-1])
        paths = np.empty(guides.shape, int)
        for path, plane, curve in zip(paths, self._planes, guides, strict=True):
            for columns in pieces(len(path), 4 * len(plane)):
                path[columns] = largest_near(
                    plane[:, columns], self.frequencies, curve[columns], within
                )
        return self._ridge(paths)

    def reconstruct(self) -> Array:
        """The signal again, from ``stft``, ``chirplet``, ``synchrosqueeze`` or ``momssct``."""
        raise ValueError(
            f"this {self.method} has no inverse; use the whole complex output of stft, chirplet, "
            "synchrosqueeze or momssct"
        )

    def plot(
        self, ax: "Axes | None" = None, *, record: int = 0, dynamic_range: float | None = None
    ) -> "Axes":
        """Draws the magnitude and returns the axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
        record : int, default 0
            Which of a batch, counted along its flattened leading axes.
        dynamic_range : float, optional
            Shows this many decibels below the peak, in place of a linear scale.
        """
        from rotordyn.plot._time_frequency import draw_time_frequency

        if checks.count("record", record, minimum=0) >= len(self._planes):
            raise ValueError(f"record must be below {len(self._planes)}, got {record}")
        if dynamic_range is not None:
            checks.positive("dynamic_range", dynamic_range)
        return draw_time_frequency(
            self._planes[record],
            self.frequencies,
            self.times,
            ax,
            title=self.method,
            is_power=self.method == "wvd",
            dynamic_range=dynamic_range,
        )

    @property
    def _planes(self) -> Array:
        return self.values.reshape(-1, *self.values.shape[-2:])

    def _rows_between(self, low: float, high: float) -> Array:
        rows = np.flatnonzero((self.frequencies >= low) & (self.frequencies <= high))
        if rows.size == 0:
            raise ValueError(
                f"no row lies from {low} to {high} Hz; they span {self.frequencies.min():g} "
                f"to {self.frequencies.max():g} Hz"
            )
        return rows

    def _ridge(self, paths: Array) -> Ridge:
        rows, values = zip(*(self._read(r, path) for r, path in enumerate(paths)), strict=True)
        shape = (*self.values.shape[:-2], len(self.times))
        frequencies = np.interp(rows, np.arange(len(self.frequencies)), self.frequencies)
        return Ridge(
            self.times,
            frequencies.reshape(shape),
            np.array(values, self.values.dtype).reshape(shape),
        )

    def _occupied(self, heights: Array, path: Array) -> Array:
        """Marks the cells that belong to the component on ``path``."""
        return lobe(heights, path)

    def _read(self, record: int, path: Array) -> tuple[Array, Array]:
        """The refined rows and the values of the component on ``path``."""
        plane = self._planes[record]
        offset, gain = vertex(plane, path)
        values = around(plane, path, 0)[0] * gain
        if self.method == "gst" and values.dtype.kind == "c":  # its phase is referred to time zero
            values *= np.exp(2j * np.pi * self.frequencies[path] * self.times)
        return path + offset, values
