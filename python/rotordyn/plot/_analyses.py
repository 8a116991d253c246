"""Static deflection, mode shapes and the Campbell diagram."""

import numpy as np
from matplotlib.axes import Axes

from rotordyn._checks import Array
from rotordyn.plot._axes import axes
from rotordyn.plot._units import display_unit


def draw_static(
    ax: Axes | None, positions: Array, deflection: Array, bearings: Array, loads: Array
) -> Axes:
    ax = axes(ax)
    scale, unit = display_unit("m", deflection)
    ax.axhline(0, color="0.6", lw=0.6)
    ax.plot(positions, scale * deflection[1], label="y (up)")
    ax.plot(positions, scale * deflection[0], label="x", ls="--")
    heights = scale * np.interp(bearings, positions, deflection[1])
    ax.plot(bearings, heights, "^", color="C2", ms=9, label="bearing and its load")
    for at, height, load in zip(bearings, heights, np.hypot(*loads.T), strict=True):
        where = {"xytext": (0, 9), "textcoords": "offset points", "ha": "center"}
        ax.annotate(f"{load:.4g} N", (at, height), **where)  # type: ignore[arg-type]
    ax.margins(0.07, 0.12)
    ax.set(xlabel="Axial position (m)", ylabel=f"Deflection{unit}")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return ax


def draw_modes(
    ax: Axes | None,
    shaft: tuple[Array, Array],
    housing: tuple[Array, Array],
    frequencies: Array,
    log_decrements: Array,
    whirl: Array,
    rpm: float,
) -> Axes:
    """``shaft`` and ``housing`` are positions, and the shapes there."""
    ax = axes(ax, size=(9, 4))
    ax.axhline(0, color="0.6", lw=0.6)
    modes = zip(shaft[1], housing[1], frequencies, log_decrements, whirl, strict=True)
    for shape, seats, hz, decrement, sense in modes:
        plane = np.abs(np.hstack([shape, seats])).max(axis=1).argmax()
        (line,) = ax.plot(
            shaft[0],
            shape[plane].real,
            ls={"forward": "-", "backward": "--", "mixed": ":"}[sense],
            label=f"{hz:.4g} Hz, {sense}, log dec. {round(decrement, 4) + 0:.3g}",
        )
        if seats.size:
            ax.plot(housing[0], seats[plane].real, "s", color=line.get_color(), mfc="none")
    ax.set(xlabel="Axial position (m)", ylabel="Relative deflection", title=f"Modes at {rpm:g} rpm")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    return ax


def draw_campbell(
    ax: Axes | None,
    rpm: Array,
    frequencies: Array,
    log_decrements: Array,
    whirl: Array,
    critical_speeds: Array,
    followed: Array,
) -> Axes:
    ax = axes(ax, size=(7.5, 5))
    order = np.argsort(rpm)
    ax.plot(rpm[order], frequencies[order], color="0.7", lw=0.8)
    speeds = np.broadcast_to(rpm[:, None], frequencies.shape)
    for label, chosen, style in (
        ("forward", whirl == "forward", "^C0"),
        ("backward", whirl == "backward", "vC1"),
        ("mixed", whirl == "mixed", "oC2"),
        ("unstable", log_decrements < -1e-6, "xC3"),
    ):
        if chosen.any():
            size = 7 if label == "unstable" else 3.5
            ax.plot(speeds[chosen], frequencies[chosen], style, ms=size, label=label)
    ax.plot(rpm[order], rpm[order] / 60, "k--", lw=0.9, label="1x")
    for chosen, style, label in (
        (followed, "ko", "critical speed"),
        (~followed, "ks", "that of another mode"),
    ):
        if (found := critical_speeds[chosen]).size:
            ax.plot(found, found / 60, style, mfc="none", ms=9, label=label)
    ax.set(xlabel="Speed (rpm)", ylabel="Damped natural frequency (Hz)")
    ax.set_ylim(0, 1.06 * max(frequencies.max(), critical_speeds.max(initial=0) / 60))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, fontsize="small")
    return ax
