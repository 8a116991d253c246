"""Natural frequencies and mode shapes at one speed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.dynamics import _arguments
from rotordyn.dynamics._reduced import MAX_MODES, ReducedModel
from rotordyn.dynamics._roots import Roots, roots, whirl
from rotordyn.dynamics._speed import one_speed
from rotordyn.dynamics._structure import Structure
from rotordyn.model._rotor import Rotor

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A reduced model is trusted for roots this many times below the first mode that it leaves out.
_MARGIN = 4.0


@dataclass(frozen=True, eq=False, repr=False)
class Modes(Result):
    """The lowest modes at one speed.

    Attributes
    ----------
    frequencies : array
        Damped natural frequencies in Hz, rising.
    log_decrements : array
        Negative for an unstable mode.
    whirl : array of str
        "forward" or "backward", or "mixed" where neither holds over 55 % of the motion.
    shapes : complex array, (modes, 2, nodes)
        In x and y, scaled so that the largest entry is 1.
    positions : array
        Of the nodes, in metres.
    housing_shapes, housing_positions : array
        The same for a housing, at the bearings and on the same scale.
    """

    rpm: float
    frequencies: Array
    log_decrements: Array
    whirl: Array
    shapes: Array
    positions: Array
    housing_shapes: Array = field(repr=False)
    housing_positions: Array = field(repr=False)

    @property
    def damping_ratios(self) -> Array:
        """As shares of critical damping; negative for an unstable mode."""
        return np.asarray(self.log_decrements / np.hypot(self.log_decrements, 2 * np.pi))

    @property
    def undamped_frequencies(self) -> Array:
        """The sizes of the roots, in Hz."""
        return np.asarray(self.frequencies * np.hypot(self.log_decrements / (2 * np.pi), 1))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws each shape, in the direction and at the instant of its largest entry.

        Squares mark the housing.
        """
        from rotordyn.plot._analyses import draw_modes

        return draw_modes(
            ax,
            (self.positions, self.shapes),
            (self.housing_positions, self.housing_shapes),
            self.frequencies,
            self.log_decrements,
            self.whirl,
            self.rpm,
        )


def modal(rotor: Rotor, *, rpm: float, n_modes: int = 6) -> Modes:
    """Finds the lowest damped modes of lateral vibration.

    Roots with a damping ratio over 0.707 hardly swing and are left out. Oil films are linearised
    about the static equilibrium at that speed.

    Parameters
    ----------
    rotor : Rotor
    rpm : float
    n_modes : int
        Up to 200. Backward and forward whirl count as two.

    Returns
    -------
    Modes
    """
    speed = np.array([one_speed(rpm)])
    model, (found,) = resolve(rotor, speed, n_modes, lambda model: lowest(model, speed, n_modes))
    motions = model.expand(found.amplitudes)
    entries = motions[..., ::2].reshape(n_modes, -1)
    largest = entries[range(n_modes), np.abs(entries).argmax(axis=1)]
    shapes, seats = model.structure.displacements(motions / largest[:, None, None])
    return Modes(
        rpm=float(rpm),
        frequencies=found.frequencies,
        log_decrements=found.log_decrements,
        whirl=whirl(motions),
        shapes=shapes,
        positions=model.structure.nodes,
        housing_shapes=seats,
        housing_positions=model.structure.nodes[model.structure.seats],
    )


def lowest(model: ReducedModel, rpm: Array, n_modes: int) -> list[Roots]:
    """Up to ``n_modes`` modes at each speed."""
    each = zip(rpm, *model.structure.coefficients(rpm), strict=True)
    return [roots(model, *at).swinging(model).take(slice(n_modes)) for at in each]


def resolve(
    rotor: Rotor,
    rpm: Array,
    n_modes: int,
    solve: Callable[[ReducedModel], list[Roots]],
    model: ReducedModel | None = None,
    at_least: float = 0.0,
) -> tuple[ReducedModel, list[Roots]]:
    """Refines the mesh and the reduction until they are good for all the roots of ``solve``.

    They are also made good for roots of ``at_least`` rad/s.
    """
    if _checks.count("n_modes", n_modes) > MAX_MODES:
        raise ValueError(f"n_modes={n_modes} is over the limit of {MAX_MODES}")
    structure = model.structure if model else Structure(_arguments.check_rotor(rotor), band=0)
    stiffness = structure.coefficients(rpm)[0].mean(axis=0)
    model = model or ReducedModel(structure, stiffness, min_modes=n_modes // 2 + 3)
    while True:
        found = solve(model)
        count = min(len(each.values) for each in found)
        top = max(np.abs(each.values).max(initial=at_least) for each in found)
        if count < n_modes:
            top = max(top, model.frequencies.max())
        coarse = not structure.resolves(top / (2 * np.pi))
        if not coarse and (_MARGIN * top < model.cutoff or model.size >= 2 * MAX_MODES):
            break
        if coarse:
            structure = Structure(rotor, band=1.1 * top / (2 * np.pi), films=structure.films)
        model = ReducedModel(structure, stiffness, min_modes=1, frequency=1.1 * _MARGIN * top)
    if count < n_modes:
        raise ValueError(
            f"n_modes={n_modes}, but this rotor has only {count} modes that swing; "
            "ask for fewer, or give its sections more elements"
        )
    return model, found
