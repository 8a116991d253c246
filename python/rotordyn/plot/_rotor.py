"""The rotor, drawn to scale."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rotordyn.plot._axes import axes


class HousingOutline(NamedTuple):
    """The axial positions of a housing's parts."""

    mounts: Sequence[float]
    pedestals: Sequence[float]
    stations: Sequence[float]
    probes: Sequence[float]


def draw_rotor(
    ax: Axes | None,
    *,
    sections: Sequence[tuple[float, Sequence[Sequence[float]]]],
    disks: Sequence[tuple[float, float, float, float]],
    bearings: Sequence[float],
    unbalances: Sequence[float],
    probes: Sequence[float],
    housing: HousingOutline | None,
) -> Axes:
    """A section is its length and its tubes' diameters: outer at both ends, then inner."""
    ax = axes(ax, size=(8, 4))
    edges = np.cumsum([0, *(length for length, _ in sections)])
    for left, right, (_, tubes) in zip(edges, edges[1:], sections, strict=False):
        for layer, diameters in enumerate(tubes):
            a, b, c, d = np.divide(diameters, 2)
            walls = [[a, b, d, c], [-a, -b, -d, -c]] if c or d else [[a, b, -b, -a]]
            for wall in walls:
                colour = "tan" if layer else "0.78"
                ax.fill([left, right, right, left], wall, fc=colour, ec="0.25", lw=0.7, zorder=2)
    outline = np.array([np.max(tubes, axis=0)[:2] / 2 for _, tubes in sections])

    def radius(at: float) -> float:
        return float(np.interp(at, np.repeat(edges, 2)[1:-1], outline.ravel()))

    length = edges[-1]
    tops = {}
    for index, (at, mass, polar, diametral) in enumerate(disks):
        # The solid cylinder with these inertias, kept large enough to see.
        rim = max(np.sqrt(2 * polar / mass) if mass else 0, 1.5 * radius(at))
        width = np.sqrt(12 * max(diametral - polar / 2, 0) / mass) if mass else 0
        half = np.clip(width, length / 80, length / 6) / 2
        corners = at + half * np.array([-1, 1, 1, -1]), rim * np.array([1, 1, -1, -1])
        ax.fill(*corners, fc="C0", ec="0.25", lw=0.7, label="" if index else "disk")
        tops[at] = rim
    size = length / 40
    for index, at in enumerate(bearings):
        corners = at + size * np.array([0, 0.7, -0.7]), -radius(at) - size * np.array([0, 1.2, 1.2])
        ax.fill(*corners, fc="C2", ec="0.25", lw=0.7, label="" if index else "bearing")
    for places, style, label, gap in (
        (unbalances, "oC3", "unbalance", 0.6),
        (probes, "vC1", "probe", 1.6),
    ):
        if places:
            heights = [tops.get(at, radius(at)) + gap * size for at in places]
            ax.plot(places, heights, style, label=label)
    if housing:
        feet = {at: -radius(at) - 1.2 * size for at in bearings}
        _draw_housing(ax, housing, feet, -max([outline.max(), *tops.values()]), size)
    ax.axhline(0, color="0.3", lw=0.6, ls="-.", zorder=3)
    ax.set(aspect="equal", xlabel="Axial position (m)", ylabel="Radius (m)")
    ax.margins(0.04, 0.12)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    return ax


def _draw_housing(
    ax: Axes, housing: HousingOutline, feet: dict[float, float], lowest: float, size: float
) -> None:
    """A bar below the rotor, with a post or a sprung block under the foot of each bearing."""
    top = min(lowest - size, min(feet.values()) - 3 * size)
    places = [*feet, *housing.mounts, *housing.stations, *housing.probes]
    left, right = min(places) - size, max(places) + size
    edge: dict[str, Any] = {"ec": "0.25", "lw": 0.7}

    def block(left: float, right: float, top: float, **style: Any) -> None:
        ax.fill([left, right, right, left], [top, top, top - size, top - size], **edge | style)

    def spring(at: float, start: float, end: float, label: str = "") -> None:
        zigzag = at + 0.4 * size * np.array([0, 0, 1, -1, 1, -1, 0, 0])
        ax.plot(zigzag, np.linspace(start, end, 8), color="0.25", lw=0.9, label=label)

    if housing.mounts or housing.stations:
        block(left, right, top, fc="C4", label="housing")
    else:
        ax.plot([left, right], [top, top], color="0.25")
    for index, at in enumerate(housing.mounts):
        spring(at, top - size, top - 3 * size, "" if index else "mount")
        ax.plot([at - size, at + size], [top - 3 * size] * 2, color="0.25")
    seats = {}
    for index, at in enumerate(housing.pedestals):
        seats[at] = feet.pop(min(feet, key=lambda place: abs(place - at)))
        block(at - size, at + size, seats[at], fc="C9", label="" if index else "pedestal")
        spring(at, seats[at] - size, top)
    for at, foot in feet.items():
        ax.plot([at, at], [foot, top], color="C4", lw=3, solid_capstyle="butt", zorder=1)
    if housing.probes:
        heights = [seats.get(at, top) - size / 2 for at in housing.probes]
        ax.plot(housing.probes, heights, "DC1", mec="k", ms=5, label="probe on the housing")
