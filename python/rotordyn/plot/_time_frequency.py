"""Pictures of frequency against time."""

import math

import numpy as np
from matplotlib.axes import Axes

from rotordyn._checks import Array
from rotordyn.plot._axes import axes, literal

_MAX_CELLS = (260, 500)  # fewer than the pixels of a default figure, so no thin line is dropped


def draw_time_frequency(
    values: Array,
    frequencies: Array,
    times: Array,
    ax: Axes | None,
    *,
    title: str,
    is_power: bool,
    dynamic_range: float | None,
) -> Axes:
    """Draws the modulus of (frequencies, times). Logarithmic rows get a logarithmic axis."""
    ax = axes(ax)
    rising = np.argsort(frequencies)
    frequencies = frequencies[rising]
    logarithmic = _is_geometric(frequencies)
    row_edges = np.exp(_edges(np.log(frequencies))) if logarithmic else _edges(frequencies)
    heights, column_edges = _pool(abs(values), _edges(times), axis=1)
    heights, row_edges = _pool(heights[rising], row_edges, axis=0)

    label = "Power density (unit²/Hz)" if is_power else "Amplitude (signal's unit)"
    lowest, highest = 0.0, float(heights.max()) or 1.0
    if dynamic_range is not None:
        heights = (10 if is_power else 20) * np.log10(np.maximum(heights / highest, 1e-30))
        label, lowest, highest = "Level below the peak (dB)", -dynamic_range, 0.0
    mesh = ax.pcolormesh(
        column_edges, row_edges, heights, vmin=lowest, vmax=highest, rasterized=True
    )
    ax.figure.colorbar(mesh, ax=ax, label=label)
    ax.set(xlabel="Time (s)", ylabel="Frequency (Hz)", title=literal(title))
    if logarithmic:
        ax.set_yscale("log")
    return ax


def _is_geometric(values: Array) -> bool:
    if len(values) < 3 or values[0] <= 0 or values[-1] < 2 * values[0]:
        return False
    return bool(np.allclose(values[1:] / values[:-1], values[1] / values[0]))


def _edges(centres: Array) -> Array:
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    edges: Array = (padded[1:] + padded[:-1]) / 2
    return edges


def _pool(heights: Array, edges: Array, *, axis: int) -> tuple[Array, Array]:
    """Keeps the largest of neighbouring cells where there are more than a picture can show."""
    size = heights.shape[axis]
    starts = np.arange(0, size, math.ceil(size / _MAX_CELLS[axis]))
    return np.maximum.reduceat(heights, starts, axis=axis), edges[[*starts, size]]
