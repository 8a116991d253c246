"""Natural frequencies over speed."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.dynamics._modal import lowest, resolve
from rotordyn.dynamics._reduced import ReducedModel
from rotordyn.dynamics._roots import Roots, roots, whirl
from rotordyn.dynamics._speed import RAD_PER_S, speed_list
from rotordyn.model._rotor import Rotor

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Campbell(Result):
    """Modes followed over speed. A column keeps to one mode, also where two cross.

    Attributes
    ----------
    rpm : array
    frequencies, log_decrements, whirl : array, (speeds, modes)
        As in `Modes`. Where a mode has become overdamped they are zero and infinite.
    critical_speeds : array
        The rising speeds, in rpm, at which any mode is as fast as the shaft.
    critical_modes, critical_whirl : array
        The column of each, or -1 for a mode that has none, and its whirl. Unbalance excites a
        backward mode only on bearings that differ in x and y.
    """

    rpm: Array
    frequencies: Array
    log_decrements: Array
    whirl: Array
    critical_speeds: Array
    critical_modes: Array
    critical_whirl: Array

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the Campbell diagram, with the critical speeds and any instability."""
        from rotordyn.plot._analyses import draw_campbell

        return draw_campbell(
            ax,
            self.rpm,
            self.frequencies,
            self.log_decrements,
            self.whirl,
            self.critical_speeds,
            self.critical_modes >= 0,
        )


def campbell(rotor: Rotor, *, rpm: ArrayLike, n_modes: int = 6) -> Campbell:
    """Follows the modes that are lowest at the lowest speed, by their shapes.

    On oil films they are those of the highest speed, since a mode that ends as oil whirl is often
    overdamped at first.

    Parameters
    ----------
    rotor : Rotor
    rpm : sequence of float
        The critical speeds between them are solved for, so they need not be close together.
    n_modes : int
        How many to follow. The critical speeds of the others are found too.

    Returns
    -------
    Campbell
    """
    given = speed_list(rpm)
    if not np.ndim(rpm):
        raise ValueError(f"rpm must be several speeds, such as np.linspace(0, {given[0]:g}, 30)")
    speeds, order = np.unique(given, return_inverse=True)
    ends, fastest = speeds[[0, -1]], speeds[-1] * RAD_PER_S
    model, _ = resolve(rotor, ends, n_modes, lambda m: lowest(m, ends, n_modes), at_least=fastest)
    every: list[Array] = []

    def track(model: ReducedModel) -> list[Roots]:
        tracks, every[:] = _track(model, speeds, n_modes)
        return tracks

    model, tracks = resolve(rotor, speeds, n_modes, track, model)
    frequencies = np.array(every)
    above = frequencies > speeds[:, None] / 60
    solved = (
        (*_critical_speed(model, speeds[i : i + 2], tracks[i : i + 2], every[i : i + 2], j), j)
        for i, j in np.argwhere(above[:-1] != above[1:])
    )
    # A mode that is becoming overdamped falls through the shaft's frequency without resonating.
    critical = sorted(found for found in solved if found[1])
    return Campbell(
        rpm=given,
        frequencies=frequencies[order, :n_modes],
        log_decrements=np.array([modes.log_decrements for modes in tracks])[order],
        whirl=np.array([whirl(model.expand(modes.amplitudes)) for modes in tracks])[order],
        critical_speeds=np.array([speed for speed, _, _ in critical]),
        critical_modes=np.array([j if j < n_modes else -1 for _, _, j in critical], int),
        critical_whirl=np.array([sense for _, sense, _ in critical], str),
    )


def _track(model: ReducedModel, speeds: Array, n_modes: int) -> tuple[list[Roots], list[Array]]:
    """At each speed the followed modes, and the frequencies of `_follow`'s roots."""
    _checks.output_size(
        16 * len(speeds) * (n_modes + 2) * model.size, "give fewer speeds or modes", limit=2**30
    )
    direction = -1 if model.structure.films else 1
    speeds, tracks, every = speeds[::direction], [], []
    (known,) = lowest(model, speeds[:1], n_modes)
    for at in zip(speeds, *model.structure.coefficients(speeds), strict=True):
        found = _follow(model, known, roots(model, *at))
        tracks.append(known := found.take(np.arange(len(known.values))))
        every.append(np.zeros(2 * model.size))  # real roots come and go, so their number varies
        every[-1][: len(found.values)] = found.frequencies
    return tracks[::direction], every[::direction]


def _follow(model: ReducedModel, known: Roots, candidates: Roots) -> Roots:
    """The candidates that continue the known modes, then the others by falling frequency."""
    from scipy.optimize import linear_sum_assignment

    def states(modes: Roots) -> Array:
        # Displacement and velocity, weighted as in the energy: in that sense modes are orthogonal.
        q = modes.amplitudes
        both = np.concatenate([q * model.frequencies, q * modes.values[:, None]], axis=1)
        return np.asarray(both / np.sqrt(np.vecdot(both, both).real)[:, None])

    likeness = np.abs(states(known).conj() @ states(candidates).T) ** 2
    before = known.values[:, None]
    distance = np.abs(candidates.values - before) / (np.abs(candidates.values) + np.abs(before))
    chosen = linear_sum_assignment(0.1 * distance - likeness)[1].tolist()
    others = sorted(set(range(len(candidates.values))).difference(chosen), reverse=True)
    return candidates.take(np.array(chosen + others))


def _critical_speed(
    model: ReducedModel, ends: Array, tracks: list[Roots], frequencies: list[Array], index: int
) -> tuple[float, str]:
    """Where one of `_follow`'s roots meets the speed, and its whirl: empty if it does not swing."""
    from scipy.optimize import brentq

    followed = dict(zip(ends.tolist(), tracks, strict=True))
    at_ends = dict(zip(ends.tolist(), frequencies, strict=True))

    @cache
    def solve(rpm: float) -> Roots:
        (stiffness,), (damping,) = model.structure.coefficients(np.array([rpm]))
        nearest = followed[min(followed, key=lambda known: abs(known - rpm))]
        found = _follow(model, nearest, roots(model, rpm, stiffness, damping))
        followed[rpm] = found.take(slice(len(nearest.values)))
        return found.take(slice(index, index + 1))

    def excess(rpm: float) -> float:
        hz = at_ends[rpm][index] if rpm in at_ends else solve(rpm).frequencies.sum()
        return float(60 * hz - rpm)

    rpm = brentq(excess, *ends, rtol=1e-6)
    if abs(excess(rpm)) > 1e-3 * rpm:  # two modes changed places
        return rpm, ""
    return rpm, "".join(whirl(model.expand(solve(rpm).swinging(model).amplitudes)))
