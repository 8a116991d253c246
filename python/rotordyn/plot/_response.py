"""Bode and polar plots of the unbalance response."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from rotordyn._checks import Array
from rotordyn.plot._axes import axes, literal, panels
from rotordyn.plot._units import display_unit


def draw_bode(
    ax: Sequence[Axes] | None,
    rpm: Array,
    amplitudes: Array,
    channels: Sequence[str],
    units: Sequence[str],
    peaks: Sequence[Array],
) -> list[Axes]:
    """``peaks`` holds rows of speed, amplification factor and height for each channel."""
    size, phase = found = panels(ax, 2, 1, size=(7.5, 5.5 + 0.35 * len(channels)))
    order = np.argsort(rpm)
    order = order[rpm[order] > 0]
    scales, labels, unit = _scaled(amplitudes, channels, units)
    for values, own, scale, label in zip(amplitudes[:, order], peaks, scales, labels, strict=True):
        factors = ", ".join(f"{factor:.1f} at {speed:.0f} rpm" for speed, factor, _ in own)
        label += f"\namplification {factors}" if factors else ""
        (line,) = size.semilogy(rpm[order], scale * np.abs(values), label=label)
        size.plot(own[:, 0], scale * own[:, 2], "o", color=line.get_color(), mfc="none")
        phase.plot(rpm[order], np.degrees(np.unwrap(np.angle(values))), color=line.get_color())
    size.set(ylabel=f"Amplitude{unit}")
    size.set_ylim(bottom=max(size.get_ylim()[0], 1e-4 * size.get_ylim()[1]))
    size.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize="small")
    phase.sharex(size)
    phase.set(xlabel="Speed (rpm)", ylabel="Phase (degrees)")
    return found


def draw_polar(
    ax: Axes | None, rpm: Array, amplitudes: Array, channels: Sequence[str], units: Sequence[str]
) -> Axes:
    ax = axes(ax, size=(6, 6.5), polar=True)
    scales, labels, unit = _scaled(amplitudes, channels, units)
    for values, scale, label in zip(amplitudes, scales, labels, strict=True):
        path, top = scale * values[np.argsort(rpm)], np.abs(values).argmax()
        label += f", largest at {rpm[top]:.0f} rpm"
        (line,) = ax.plot(np.angle(path), np.abs(path), label=label)
        ax.plot(np.angle(values[top]), scale * abs(values[top]), "o", color=line.get_color())
    ax.set_title(f"Amplitude{unit} and phase")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), frameon=False, fontsize="small")
    return ax


def _scaled(
    amplitudes: Array, channels: Sequence[str], units: Sequence[str]
) -> tuple[list[float], list[str], str]:
    """Each channel's factor and label, and the axis's unit if they all share one."""
    shown = [display_unit(unit, amplitudes[np.equal(units, unit)]) for unit in units]
    common = shown[0][1] if len(set(units)) == 1 else ""
    labels = [
        literal(channel) + ("" if common else unit)
        for channel, (_, unit) in zip(channels, shown, strict=True)
    ]
    return [scale for scale, _ in shown], labels, common
