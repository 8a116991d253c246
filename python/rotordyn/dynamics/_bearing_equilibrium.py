"""The steady state of one oil-film bearing under a load."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, finite_array, non_negative
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn._result import Result
from rotordyn.dynamics._film_core import core_bearing
from rotordyn.dynamics._film_grid import AxialRule
from rotordyn.dynamics._speed import RAD_PER_S, one_speed
from rotordyn.model._film_bearings import FilmBearing, FloatingRingBearing, JournalBearing

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class FilmEquilibrium(Result):
    """One film's steady state, with the load along -y.

    Attributes
    ----------
    eccentricity_ratio : float
    attitude_angle : float
        From the load line to the line of centres, in the sense of rotation, rad.
    position : ndarray (2,)
        Of the inner surface's centre relative to the outer's, m.
    stiffness, damping : ndarray (2, 2)
        The film pushes with ``-(stiffness @ q + damping @ q')``, N/m and N s/m.
    min_film_thickness : float
        m.
    friction_loss : float
        W.
    side_flow : float
        Out of both ends, m^3/s.
    temperature : float
        K.
    asperity_load : float
        The sum of the contact pressure over the surface, N.
    moment : ndarray (2,)
        On the slopes dx/dz and dy/dz, N m; zero without `tilt`.
    pressure : ndarray (z, angles)
        Of the oil, above ambient, Pa.
    z, angles : ndarray
        From the bearing's middle, m, and from +x towards +y, rad.
    """

    eccentricity_ratio: float
    attitude_angle: float
    position: Array
    stiffness: Array
    damping: Array
    min_film_thickness: float
    friction_loss: float
    side_flow: float
    temperature: float
    asperity_load: float
    moment: Array
    pressure: Array
    z: Array
    angles: Array

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draws the pressure over the unrolled film."""
        from rotordyn.plot._film import pressure_map

        return pressure_map(self.angles, self.z, self.pressure, self.position, ax=ax)


@dataclass(frozen=True, eq=False, repr=False)
class RingEquilibrium(Result):
    """A floating ring's steady state, as the mean over the angles of its holes.

    Attributes
    ----------
    eccentricity_ratio, attitude_angle : float
        Of the journal in the housing, over the sum of the clearances.
    stiffness, damping : ndarray (2, 2)
        Of both films and the ring's mass together, for an orbit at the speed of the shaft.
    ring_speed_ratio : float
    min_film_thickness, friction_loss, side_flow : float
        The thinner film's, and the sums of both.
    inner, outer : FilmEquilibrium
        Their pressures are those with a hole at angle zero.
    """

    eccentricity_ratio: float
    attitude_angle: float
    stiffness: Array
    damping: Array
    ring_speed_ratio: float
    min_film_thickness: float
    friction_loss: float
    side_flow: float
    inner: FilmEquilibrium = field(repr=False)
    outer: FilmEquilibrium = field(repr=False)

    def plot(self, ax: Sequence[Axes] | None = None) -> list[Axes]:
        """Draws the pressures of the inner and the outer film on two axes."""
        from rotordyn.plot._axes import panels

        found = panels(ax, 2, 1, size=(7, 6))
        self.inner.plot(found[0]).set_title("Inner film")
        self.outer.plot(found[1]).set_title("Outer film")
        return found


@overload
def bearing_equilibrium(
    bearing: JournalBearing, *, load: float, rpm: float, slope: ArrayLike = ...
) -> FilmEquilibrium: ...
@overload
def bearing_equilibrium(
    bearing: FloatingRingBearing, *, load: float, rpm: float, slope: ArrayLike = ...
) -> RingEquilibrium: ...
def bearing_equilibrium(
    bearing: FilmBearing, *, load: float, rpm: float, slope: ArrayLike = (0.0, 0.0)
) -> FilmEquilibrium | RingEquilibrium:
    """Finds where a journal runs under a steady load, and the film's coefficients there.

    Parameters
    ----------
    bearing : JournalBearing or FloatingRingBearing
    load : float
        On the journal, along -y, N. A ring's own weight is left out.
    rpm : float
    slope : (float, float), default (0, 0)
        The journal's dx/dz and dy/dz in a bearing with ``tilt=True``.

    Returns
    -------
    FilmEquilibrium or RingEquilibrium

    Raises
    ------
    ValueError
        If the film cannot carry the load. A rough bearing may rest on its asperities.
    """
    if not isinstance(bearing, JournalBearing | FloatingRingBearing):
        raise TypeError(f"bearing must be a JournalBearing or FloatingRingBearing, got {bearing!r}")
    load, speed = non_negative("load", load), one_speed(rpm, signed=True) * RAD_PER_S
    if np.shape(slope) != (2,):
        raise ValueError(f"slope must be the pair (dx/dz, dy/dz), got shape {np.shape(slope)}")
    slope = finite_array("slope", slope)
    if slope.any() and not bearing.tilt:
        raise ValueError(f"slope={slope} needs a bearing with tilt=True")

    native, rules = core_bearing(bearing)
    try:
        (steady,) = core.film.equilibrium(
            [native], speed, _support(bearing, load, slope), checkpoint
        )
    except ValueError as error:
        raise ValueError(f"at load={load:g} N and rpm={rpm:g}, {error}") from None
    films = [_film(bearing, steady, index, rule, speed) for index, rule in enumerate(rules)]
    if steady.grounded:
        raise ValueError(
            f"the oil film cannot carry load={load:g} N at rpm={rpm:g}: it would be thinner than "
            "0.5 % of the clearance. Reduce the load or the slope, raise the speed, or give the "
            "surfaces a roughness so that their contact is modelled"
        )
    if isinstance(bearing, JournalBearing):
        return films[0]
    return _ring(bearing, steady, films[0], films[1], speed)


def _support(bearing: FilmBearing, load: float, slope: Array) -> Any:
    """Each film carries the load. The films' slopes add up, and a ring passes its moment on."""
    ports, films = 4 if bearing.tilt else 2, len(bearing.films)
    forces = np.array([0.0, load, 0.0, 0.0][:ports] * films)
    by_position, by_force = np.zeros((forces.size, forces.size)), np.eye(forces.size)
    target = forces.copy()
    if bearing.tilt:
        arms = np.array([film.length / 2 for film in bearing.films])
        by_position[2:4] = np.kron(1 / arms, np.eye(4)[2:])
        by_force[2:4] = 0
        by_force[6:, 2:4] = -np.eye(2)[: 2 * (films - 1)] * arms[0] / arms[-1]
        target[2:4] = slope
    return core.film.Support(by_position, by_force, target, forces)


def _attitude(position: Array, speed: float) -> float:
    """An unloaded film's is the limit of a vanishing load."""
    x, y = position
    return math.atan2(x if speed >= 0 else -x, -y) if x or y else math.pi / 2


def _film(
    bearing: FilmBearing, steady: Any, index: int, rule: AxialRule, speed: float
) -> FilmEquilibrium:
    film, loads = bearing.films[index], steady.loads[index]
    position = steady.state.position[index][:2].copy()
    first = index * (4 if bearing.tilt else 2)
    own = np.s_[first : first + 2, first : first + 2]
    return FilmEquilibrium(
        eccentricity_ratio=math.hypot(*position) / film.clearance,
        attitude_angle=_attitude(position, speed),
        position=position,
        stiffness=steady.stiffness[own].copy(),
        damping=steady.damping[own].copy(),
        min_film_thickness=steady.thinnest[index],
        friction_loss=loads.power,
        side_flow=loads.side_flow,
        temperature=bearing.inlet_temperature + steady.state.heating[index],
        asperity_load=loads.asperity_load,
        moment=loads.force[2:] * (film.length / 2),
        pressure=rule.spread @ steady.pressure[index].T,
        z=rule.across * (film.length / 2),
        angles=np.arange(bearing.grid[0]) * (2 * math.pi / bearing.grid[0]),
    )


def _ring(
    bearing: FloatingRingBearing,
    steady: Any,
    inner: FilmEquilibrium,
    outer: FilmEquilibrium,
    speed: float,
) -> RingEquilibrium:
    frequency = abs(speed) or 1.0
    moves = np.r_[0:2, 4:6] if bearing.tilt else np.r_[0:4]
    films = (steady.stiffness + 1j * frequency * steady.damping)[np.ix_(moves, moves)]
    ports = np.kron([[1, -1], [0, 1]], np.eye(2))  # of the films, from the journal and the ring
    both = ports.T @ films @ ports
    ring = both[2:, 2:] - frequency**2 * bearing.ring_mass * np.eye(2)
    journal = both[:2, :2] - both[:2, 2:] @ np.linalg.solve(ring, both[2:, :2])
    position = inner.position + outer.position
    clearance = bearing.inner_clearance + bearing.outer_clearance
    return RingEquilibrium(
        eccentricity_ratio=math.hypot(*position) / clearance,
        attitude_angle=_attitude(position, speed),
        stiffness=journal.real.copy(),
        damping=journal.imag / frequency,
        ring_speed_ratio=steady.state.ring_speed / speed if speed else 0.0,
        min_film_thickness=min(inner.min_film_thickness, outer.min_film_thickness),
        friction_loss=inner.friction_loss + outer.friction_loss,
        side_flow=inner.side_flow + outer.side_flow,
        inner=inner,
        outer=outer,
    )
