"""A model over a measurement. Arrays hold the two along their first axis, the measurement first."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from rotordyn._checks import Array
from rotordyn.plot._axes import literal, panels
from rotordyn.plot._units import display_unit

_STYLES: tuple[dict[str, Any], ...] = (
    {"label": "Measured", "color": "0.55", "lw": 0.9},
    {"label": "Model", "color": "C3", "lw": 1.2},
)
_REVOLUTIONS = 5
_ORDERS = 10.5
_NOTHING = np.empty(0)


def draw_comparison(
    ax: Sequence[Axes] | None,
    *,
    time: Array,
    signals: Array,
    spectra: tuple[Array, Array],
    orbits: Array | None,
    shaft_frequency: float,
    channels: Sequence[str],
    units: Sequence[str],
    similarity: Array,
) -> list[Axes]:
    """A row of waveform and spectrum for each channel, and the orbit beside them."""
    found = _grid(ax, len(channels), 2, orbits is not None)
    frequencies, amplitudes = spectra
    shown = frequencies <= _ORDERS * shaft_frequency
    for row, (channel, unit) in enumerate(zip(channels, units, strict=True)):
        waveform, spectrum = found[2 * row : 2 * row + 2]
        _waveforms(waveform, time, signals[:, row], shaft_frequency, channel, unit, similarity[row])
        scale, symbol = display_unit(unit, signals[:, row])
        for levels, style in zip(scale * amplitudes[:, row, shown], _STYLES, strict=True):
            spectrum.plot(frequencies[shown], levels, **style)
        peak = scale * amplitudes[:, row].max()
        spectrum.set(xlabel="Frequency (Hz)", ylabel=f"Amplitude{symbol}", title="Spectrum")
        spectrum.set(yscale="log", ylim=(1e-3 * peak, 3 * peak), xmargin=0)
        spectrum.legend(loc="upper right", fontsize="small")
    if orbits is not None:
        scale, symbol = display_unit("m", orbits)
        for orbit, style in zip(scale * orbits, _STYLES, strict=True):
            found[-1].plot(*orbit[:, time <= _REVOLUTIONS / shaft_frequency], **style)
        found[-1].set(xlabel=f"x{symbol}", ylabel=f"y{symbol}", title="Orbit")
        found[-1].set_aspect("equal", adjustable="datalim")
    return found


def draw_calibration(
    ax: Sequence[Axes] | None,
    *,
    frequencies: Array,
    time: Array = _NOTHING,
    signals: Array = _NOTHING,
    shaft_frequency: float = 0.0,
    channels: Sequence[str] = (),
    units: Sequence[str] = (),
    similarity: Array = _NOTHING,
    rpm: Array = _NOTHING,
    order: int = 1,
    amplitudes: Array = _NOTHING,
) -> list[Axes]:
    """For each channel a waveform, and an order over speed; then the natural frequencies."""
    columns = 2 if len(np.unique(rpm)) > 1 else 1
    found = _grid(ax, len(channels), columns, frequencies.size > 0)
    rising = np.argsort(rpm)
    for row, (channel, unit) in enumerate(zip(channels, units, strict=True)):
        waveform, *sweep = found[columns * row : columns * (row + 1)]
        _waveforms(waveform, time, signals[:, row], shaft_frequency, channel, unit, similarity[row])
        waveform.set_ylim(top=np.dot(waveform.get_ylim(), [-0.2, 1.2]))  # room for the legend
        waveform.legend(loc="upper right", fontsize="small", ncols=2)
        for each in sweep:
            scale, symbol = display_unit(unit, amplitudes[..., row])
            measured, fitted = scale * amplitudes[:, rising, row]
            each.plot(rpm[rising], measured, "o", **_STYLES[0])
            each.plot(rpm[rising], fitted, ".-", **_STYLES[1])
            each.set(xlabel="Speed (rpm)", ylabel=f"Amplitude{symbol}", title=f"{order}x")
            each.set_ylim(bottom=0)
    if frequencies.size:
        modes = np.arange(1, frequencies.shape[1] + 1)
        for values, marker, style in zip(frequencies, "o+", _STYLES, strict=True):
            found[-1].plot(modes, values, marker, ms=9, **style)
        found[-1].set(xticks=modes, xlabel="Measured mode", ylabel="Frequency (Hz)", xmargin=0.2)
        found[-1].set(title="Natural frequencies", ylim=(0, 1.1 * frequencies.max()))
        found[-1].legend(loc="lower right", fontsize="small")
    return found


def _grid(ax: Sequence[Axes] | None, rows: int, columns: int, side: bool) -> list[Axes]:
    """Axes row by row, then one that runs down beside them all."""
    if ax is None:
        cells = np.arange(rows * columns).reshape(rows, columns).tolist() or [[]]
        layout: Any = [[*row, *[rows * columns] * side] for row in cells]
        size = (max(4.6 * len(layout[0]), 7), 0.8 + 2.6 * len(layout))
        _, numbered = plt.subplot_mosaic(layout, figsize=size, layout="constrained")
        ax = [numbered[number] for number in sorted(numbered)]
    return panels(ax, 1, rows * columns + side, size=(0, 0))


def _waveforms(
    ax: Axes,
    time: Array,
    pair: Array,
    shaft_frequency: float,
    channel: str,
    unit: str,
    similarity: float,
) -> None:
    shown = time <= _REVOLUTIONS / shaft_frequency
    scale, symbol = display_unit(unit, pair)
    for signal, style in zip(scale * pair[:, shown], _STYLES, strict=True):
        ax.plot(time[shown], signal, **style)
    ax.set(xlabel="Time (s)", ylabel=f"Signal{symbol}", xmargin=0)
    ax.set_title(f"{literal(channel)}: similarity {similarity:.3f}")
