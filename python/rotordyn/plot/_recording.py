"""Waveforms, spectra, orbits and waterfalls."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from rotordyn._checks import Array
from rotordyn.plot._axes import axes, literal, panels
from rotordyn.plot._units import display_unit


def draw_recording(
    ax: Sequence[Axes] | None,
    *,
    time: Array,
    signals: Array,
    spectrum: tuple[Array, Array],
    channels: Sequence[str],
    units: Sequence[str],
    orbit: Array | None,
) -> list[Axes]:
    """A row of waveform and spectrum for each unit, and the orbit beside them."""
    kinds = list(dict.fromkeys(units))
    if ax is None:
        layout: Any = [
            [f"w{i}", f"s{i}", *["orbit"] * (orbit is not None)] for i in range(len(kinds))
        ]
        size = (4.2 * len(layout[0]), 0.8 + 2.7 * len(kinds))
        _, named = plt.subplot_mosaic(layout, figsize=size, layout="constrained")
        ax = sorted(named.values(), key=lambda each: each is named.get("orbit"))
    found = panels(ax, 1, 2 * len(kinds) + (orbit is not None), size=(0, 0))
    for unit, waveform in zip(kinds, found[::2], strict=False):
        rows = [row for row, own in enumerate(units) if own == unit]
        scale, shown = display_unit(unit, signals[rows])
        for row in rows:
            waveform.plot(time, scale * signals[row], lw=0.8, color=f"C{row}")
        waveform.set(xlabel="Time (s)", ylabel=f"Signal{shown}", title="Waveform")
        waveform.margins(x=0)
    draw_spectra(found[1::2], *spectrum, channels, units)
    if orbit is not None:
        scale, shown = display_unit("m", orbit)
        found[-1].plot(*(scale * orbit), lw=0.6)
        found[-1].set(xlabel=f"x{shown}", ylabel=f"y{shown}", title="Orbit")
        found[-1].set_aspect("equal", adjustable="datalim")
    return found


def draw_spectra(
    ax: Sequence[Axes] | None,
    frequencies: Array,
    amplitudes: Array,
    channels: Sequence[str],
    units: Sequence[str],
) -> list[Axes]:
    """One axes for each unit."""
    kinds = list(dict.fromkeys(units))
    found = panels(ax, len(kinds), 1, size=(7, 1 + 3 * len(kinds)))
    for unit, lines in zip(kinds, found, strict=True):
        rows = [row for row, own in enumerate(units) if own == unit]
        scale, shown = display_unit(unit, amplitudes[rows])
        for row in rows:
            label = literal(channels[row])
            lines.plot(frequencies, scale * amplitudes[row], lw=0.8, color=f"C{row}", label=label)
        lines.set(xlabel="Frequency (Hz)", ylabel=f"Amplitude{shown}", title="Spectrum")
        lines.set_xlim(0, frequencies[-1])
        if peak := scale * amplitudes[rows].max():
            lines.set(yscale="log", ylim=(1e-5 * peak, 5 * peak))
        lines.legend(loc="upper right", fontsize="small")
    return found


def draw_waterfall(
    ax: Axes | None,
    *,
    frequencies: Array,
    amplitudes: Array,
    levels: Array,
    by_speed: bool,
    channel: str,
    unit: str,
    f_max: float | None,
) -> Axes:
    """Each spectrum stands on its level, a speed or a time, and hides those behind it."""
    ax = axes(ax, size=(7.5, 5))
    peak = amplitudes.max() or 1.0
    if f_max is None:
        visible = frequencies[amplitudes.max(axis=0) >= 0.01 * amplitudes.max()]
        f_max = min(frequencies[-1], max(1.5 * visible[-1], by_speed * 4 * levels.max() / 60))
    shown = frequencies <= f_max
    height = 0.2 * (np.ptp(levels) or 1.0)
    for rank, row in enumerate(np.argsort(-levels)):
        curve = levels[row] + height / peak * amplitudes[row, shown]
        depth = 1 + rank / len(levels)
        ax.fill_between(frequencies[shown], levels[row], curve, fc="white", lw=0, zorder=depth)
        ax.plot(frequencies[shown], curve, color="C0", lw=0.7, zorder=depth)
    ends = np.array([levels.min(), levels.max() + height])  # the labels clear the last peaks
    for order in (1, 2, 3) if by_speed else ():
        ax.plot(order * ends / 60, ends, color="0.4", lw=0.6, ls=":", zorder=3)
        ax.annotate(f" {order}x", (order * ends[1] / 60, ends[1]), color="0.3")
    scale, symbol = display_unit(unit, amplitudes)
    ax.set(xlim=(0, f_max), xlabel="Frequency (Hz)")
    ax.set_ylabel("Speed (rpm)" if by_speed else "Time (s)")
    highest = f"{scale * amplitudes.max():.3g} {symbol[2:-1]}"
    ax.set_title(f"{literal(channel)}: highest peak {highest}".strip())
    return ax
