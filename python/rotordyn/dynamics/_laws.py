"""Faults whose force depends on the motion, as force laws of the core."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn.dynamics import _response
from rotordyn.dynamics._crack import crack_span, softening
from rotordyn.dynamics._film_supports import FilmSupports
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.dynamics._structure import Structure, flat, in_both_planes
from rotordyn.model._faults import BearingWear, Crack, Fault, Looseness, Rub
from rotordyn.model._film_bearings import FilmBearing, JournalBearing
from rotordyn.model._rotor import Rotor


class Laws:
    """The force laws of one run, with the ports at which they act.

    Once the healthy position is known, any wear is put on the structure's films.

    Attributes
    ----------
    origin : array, (2, planar)
        The healthy rotor's equilibrium at the first speed.
    film_state : FilmState or None
        At the origin, and then at the last `equilibrium`.
    stiffness, damping : array, (speeds, bearings, 2, 2)
        What the linear structure keeps of the bearings.
    patterns : list of planar vectors
        Pattern i makes port 2i in the x plane and port 2i + 1 in the y plane.
    freed : dict
        From a bearing whose springs became a law to its first port.
    plays : dict
        From a loose bearing to its play.
    contacts : list of (pattern, stiffness, damping)
        What strikes the rotor, and so limits the step.
    """

    def __init__(
        self, structure: Structure, faults: Sequence[Fault], speeds: Array, first: int = 0
    ) -> None:
        self.structure, self.speeds, self.first = structure, speeds, first
        self.stiffness, self.damping = structure.coefficients(speeds)
        self.healthy_stiffness = self.stiffness[first].copy()
        self.weight = structure.weight()
        self.origin, self.film_state = _response.rest(
            structure, speeds[first], self.healthy_stiffness, self.weight
        )
        wear = [fault for fault in faults if isinstance(fault, BearingWear)]
        self._worn = bool(wear)
        if wear:
            structure.films = FilmSupports(_worn(structure, wear))
        self.patterns: list[Array] = []
        self.freed: dict[int, int] = {}
        self.plays: dict[int, float] = {}
        self.contacts: list[tuple[Array, float, float]] = []
        self.native = [
            make(self, alike)
            for kind, make in _MAKERS.items()
            if (alike := [fault for fault in faults if isinstance(fault, kind)])
        ]

    def port(self, pattern: Array) -> int:
        """The first of a pattern's two ports. Laws at one place share them."""
        for index, known in enumerate(self.patterns):
            if np.array_equal(known, pattern):
                return 2 * index
        self.patterns.append(pattern)
        return 2 * len(self.patterns) - 2

    def ports(self) -> Array:
        """(ports, 2, planar)"""
        return in_both_planes(np.reshape(self.patterns, (-1, self.structure.size)))

    def anchored(self, anchor: float) -> Array:
        """``stiffness`` with a spring for each freed bearing, so that nothing floats."""
        stiffness = self.stiffness.copy()
        for bearing in self.freed:
            stiffness[:, bearing] += anchor * np.eye(2)
        return stiffness

    def bearing_loads(self, motion: Array) -> Array:
        """What a static motion puts on each bearing, (bearings, 2)."""
        journals = self.structure.gaps @ motion.T
        for bearing, play in self.plays.items():
            journals[bearing] *= 1 - play / max(np.hypot(*journals[bearing]), play)
        loads: Array = np.einsum("bij,bj->bi", self.healthy_stiffness, journals)
        if (films := self.structure.films) and self.film_state:
            on_journals = self.film_state.forces[: films.n_shaft][films.journals]
            loads[films.indices] = -on_journals.reshape(-1, 2)
        return loads

    def equilibrium(self, preload: Array) -> Array:
        """The static motion at the first speed."""
        structure = self.structure
        if not (self._worn or preload.any() or self.freed or self._acts_at_origin()):
            return self.origin
        anchor = 1e-2 * min(structure.softness, np.abs(self.healthy_stiffness).max() or np.inf)
        ports, stiffness = self.ports(), self.anchored(anchor)[self.first]
        anchors = np.zeros(len(ports))
        for port in self.freed.values():
            anchors[port : port + 2] += anchor

        # Anchors move to each solution in turn. That carries a loose journal across its gap,
        # where Newton's method alone would find no stiffness.
        speed = self.speeds[self.first] * RAD_PER_S
        position = np.einsum("ipn,pn->i", ports, self.origin)
        forces, pushes = np.zeros((2, len(ports)))
        tolerance = 1e-5 if structure.films else 1e-9
        for iteration in range(2000):
            if iteration == 0 or structure.films:
                motions = self._linearise(stiffness, self.weight + preload, ports, pushes)
                readings = np.einsum("ipn,jpn->ij", ports, motions)
                unloaded, flexibility = readings[:, 0], readings[:, 1:]
            pull = anchors * position
            if self.native:
                forces = core.dynamics.static_forces(
                    self.native, speed, position, unloaded + flexibility @ pull, flexibility
                )
            if forces is None:
                break
            pushes = forces + pull
            previous, position = position, unloaded + flexibility @ pushes
            if np.linalg.norm(position - previous) <= tolerance * np.linalg.norm(position):
                return np.asarray(motions[0] + np.tensordot(pushes, motions[1:], 1))
        raise ValueError(
            "the rotor finds no static position under these faults; "
            "check that the stators of its rubs leave it room"
        )

    def _acts_at_origin(self) -> bool:
        if not self.native:
            return False
        position, n = flat(self.ports()) @ self.origin.ravel(), 2 * len(self.patterns)
        speed = self.speeds[self.first] * RAD_PER_S
        forces = core.dynamics.static_forces(
            self.native, speed, position, position, np.zeros((n, n))
        )
        return forces is None or bool(forces.any())

    def _linearise(self, stiffness: Array, load: Array, ports: Array, pushes: Array) -> Array:
        """The motion under a load, then under a unit force at each port; exact at `pushes`."""
        structure = self.structure
        if not structure.films:
            return _response.deflections(structure, stiffness, np.concatenate([[load], ports]))
        pushed = load + np.tensordot(pushes, ports, 1)
        motion, self.film_state = _response.rest(
            structure, self.speeds[self.first], stiffness, pushed
        )
        slopes = _response.deflections(structure, stiffness, ports, self.film_state)
        return np.concatenate([[motion - np.tensordot(pushes, slopes, 1)], slopes])


def is_kinked(fault: Fault) -> bool:
    """Whether it is a force law, whose stiffness jumps."""
    return type(fault) in _MAKERS


def state_counts(rotor: Rotor, faults: Sequence[Fault]) -> dict[str, int]:
    """From the name of each state that a run reports to its number of parts, in order."""
    films = [len(bearing.films) for bearing in rotor.bearings if isinstance(bearing, FilmBearing)]
    counts = {
        "contact_force": sum(isinstance(fault, Rub) for fault in faults),
        "min_film_thickness": len(films),
        "ring_speed_ratio": sum(films) - len(films),
        "film_temperature": sum(films),
        "asperity_load": sum(films),
    }
    return {name: count for name, count in counts.items() if count}


def _worn(structure: Structure, faults: Sequence[BearingWear]) -> Rotor:
    rotor = structure.rotor
    films = {i: b for i, b in enumerate(rotor.bearings) if isinstance(b, FilmBearing)}
    for wear in faults:
        found = [i for i in films if structure.bearing_nodes[i] == structure.node(wear.at)]
        if not found:
            raise ValueError(
                f"BearingWear with at={wear.at} is at no oil-film bearing; "
                f"they are at {[bearing.at for bearing in films.values()]}"
            )
        plain = isinstance(films[found[0]], JournalBearing)
        fields = (
            ("radial_clearance", "roughness") if plain else ("inner_clearance", "inner_roughness")
        )
        growths = zip(fields, (wear.clearance, wear.roughness), strict=True)
        paths = {f"bearings.{found[0]}.{field}": growth for field, growth in growths}
        rotor = rotor.replace({path: rotor.get(path) + growth for path, growth in paths.items()})
    return rotor


def _rubs(laws: Laws, faults: Sequence[Rub]) -> Any:
    structure, rows = laws.structure, []
    for rub in faults:
        place = structure.point(rub.at, on="gap")
        laws.contacts.append((place, rub.stiffness, rub.damping))
        centre = laws.origin @ place + rub.offset
        radius = rub.radius or structure.geometry.surface_radius(rub.at)
        contact = rub.clearance, rub.stiffness, rub.damping, rub.friction
        rows.append((laws.port(place), centre, *contact, radius))
    return core.dynamics.rubs(rows)


def _cracks(laws: Laws, faults: Sequence[Crack]) -> Any:
    structure, rows = laws.structure, []
    spans = [crack_span(structure.geometry, crack) for crack in faults]
    for crack, (left, right) in zip(faults, spans, strict=True):
        if sum(a < right - 1e-9 and left + 1e-9 < b for a, b in spans) > 1:
            raise ValueError(
                f"the Crack at {crack.at} m is within half a diameter of another; move them apart"
            )
        bend = structure.point(right, rotation=True) - structure.point(left, rotation=True)
        nodes = structure.nodes[structure.node(left) : structure.node(right) + 1]
        mouth = np.cos(crack.angle), np.sin(crack.angle)
        rows.append((laws.port(bend), mouth, softening(structure.geometry, crack, nodes)))
    return core.dynamics.cracks(rows)


def _loose_bearings(laws: Laws, faults: Sequence[Looseness]) -> Any:
    structure, plays = laws.structure, laws.plays
    for fault in faults:
        places = [bearing.at for bearing in structure.rotor.bearings]
        found = np.flatnonzero(np.equal(structure.bearing_nodes, structure.node(fault.at)))
        if not found.size:
            raise ValueError(f"Looseness with at={fault.at} is at no bearing; they are at {places}")
        for bearing in found.tolist():
            if structure.films and bearing in structure.films.indices:
                raise ValueError(
                    f"Looseness with at={fault.at} is at an oil film; widen its clearance instead"
                )
            plays[bearing] = plays.get(bearing, 0.0) + fault.clearance
    rows = []
    for bearing, play in plays.items():
        place = structure.gaps[bearing]
        stiffness = laws.stiffness[:, bearing].copy()
        laws.stiffness[:, bearing] = 0
        laws.freed[bearing] = laws.port(place)
        laws.contacts.append((place, np.abs(stiffness).max(), 0.0))
        rows.append((laws.port(place), play, laws.speeds * RAD_PER_S, list(stiffness)))
    return core.dynamics.loose_bearings(rows)


_MAKERS: dict[type, Callable[[Laws, Any], Any]] = {
    Rub: _rubs,
    Crack: _cracks,
    Looseness: _loose_bearings,
}
