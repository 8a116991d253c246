"""The finite-element model of a rotor: its mesh, its matrices and the vectors of its places.

A *planar* vector holds displacement and section rotation for each node in turn, and then for
each *seat*: a place where the housing, if there is one, is pushed or read. Motions and
forces are (2, planar): the x plane, then the y plane.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn.dynamics._crack import crack_span
from rotordyn.dynamics._film_supports import FilmSupports
from rotordyn.dynamics._housing import HousingModel
from rotordyn.dynamics._mesh import Geometry
from rotordyn.model._base import Part, PlacedPart
from rotordyn.model._bearings import LinearBearing
from rotordyn.model._excitations import FlowForce
from rotordyn.model._faults import Crack, Rub
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import SAME_PLACE, Rotor

#: Of disks, bearings, unbalances, excitations, probes and faults together.
MAX_PARTS = 1000
#: Each part has vectors as long as the mesh.
MAX_PARTS_TIMES_NODES = 2_000_000


class Structure:
    """The meshed shaft on its bearings, good up to ``band`` Hz, with nodes for ``parts`` too.

    ``films`` may come from another mesh of the same rotor, with the equilibria that it has found.
    """

    def __init__(
        self,
        rotor: Rotor,
        *,
        band: float,
        parts: Iterable[Part] = (),
        films: FilmSupports | None = None,
    ) -> None:
        self.rotor = rotor
        self.films = films or (FilmSupports(rotor) if has_films(rotor) else None)
        self.geometry = Geometry(rotor)
        self._places: list[float] = []
        parts = (*rotor.disks, *rotor.bearings, *rotor.unbalances, *rotor.excitations, *parts)
        for part in parts:
            if isinstance(part, Crack):
                self._places += crack_span(self.geometry, part)
            elif isinstance(part, PlacedPart):
                self._places.append(part.at)
        if len(parts) > MAX_PARTS:
            raise ValueError(
                f"there are {len(parts)} parts, probes and faults, over the limit of {MAX_PARTS}; "
                "merge neighbouring disks, or read fewer probes at a time"
            )
        self.nodes = self.geometry.nodes(self._places, band)
        if len(parts) * len(self.nodes) > MAX_PARTS_TIMES_NODES:
            raise ValueError(
                f"{len(parts)} parts, probes and faults times {len(self.nodes)} nodes is over the "
                f"limit of {MAX_PARTS_TIMES_NODES}; give the sections fewer elements"
            )
        self.bearing_nodes = [self.node(bearing.at) for bearing in rotor.bearings]
        self.housing: HousingModel | None = None
        #: The nodes that have a seat beside them.
        self.seats: list[int] = []
        if rotor.housing:
            others = (p.at for p in parts if isinstance(p, PlacedPart) and _meets_housing(p))
            self.seats = sorted({*self.bearing_nodes, *map(self.node, others)})
            tolerance = 2 * SAME_PLACE * self.geometry.length
            self.housing = HousingModel(rotor.housing, self.nodes[self.seats].tolist(), tolerance)
        self.shaft_size = 2 * len(self.nodes)
        self.size = self.shaft_size + 2 * len(self.seats)
        disks = [
            (self.node(d.at), d.mass, d.polar_inertia, d.diametral_inertia) for d in rotor.disks
        ]
        self.shaft = core.rotor.Shaft(
            self.nodes.tolist(), self.geometry.layers, disks, rotor.shaft_damping
        )

    @cached_property
    def softness(self) -> float:
        """A stiffness in N/m below any of the shaft's own."""
        return float(self.geometry.section_properties()[1].min() / self.geometry.length**3)

    def resolves(self, band: float) -> bool:
        """Whether the mesh is as fine as it would be for that band."""
        return len(self.geometry.nodes(self._places, band)) <= len(self.nodes)

    def node(self, at: float) -> int:
        return int(np.abs(self.nodes - at).argmin())

    def point(self, at: float, *, rotation: bool = False, on: str = "shaft") -> Array:
        """The planar vector of a unit force, or a unit moment, at a place.

        It is ``on`` the "shaft", on the "housing", or across the "gap" between the two.
        """
        vector, node = np.zeros(self.size), self.node(at)
        vector[2 * node + rotation] = on != "housing"
        if self.housing and on != "shaft":
            seat = self.shaft_size + 2 * self.seats.index(node)
            vector[seat + rotation] = 1 if on == "housing" else -1
        return vector

    def directed(self, at: float, angle: float, on: str) -> Array:
        """A unit force in one direction, (2, planar)."""
        return np.outer([math.cos(angle), math.sin(angle)], self.point(at, on=on))

    def sensors(self, probes: Sequence[Probe]) -> Array:
        """What each probe reads of a motion, (probes, 2, planar)."""
        return np.array(
            [self.directed(p.at, p.angle, "gap" if p.relative else p.on) for p in probes]
        )

    @cached_property
    def gaps(self) -> Array:
        """The planar vector of each bearing."""
        return np.array([self.point(bearing.at, on="gap") for bearing in self.rotor.bearings])

    def times(self, matrix: Any, motion: Array) -> Array:
        """One of the shaft's matrices times a planar motion of its nodes."""
        product = np.zeros(self.size)
        product[: self.shaft_size] = (matrix @ motion[: self.shaft_size])[:, 0]
        return product

    def weight(self) -> Array:
        """The load of gravity on the rotor, (2, planar)."""
        load = np.zeros((2, self.size))
        load[1, ::2] = -self.rotor.gravity
        load[1] = self.times(self.shaft.mass, load[1])
        return load

    def displacements(self, motion: Array) -> tuple[Array, Array]:
        """Those of the nodes, and those of the seats."""
        return motion[..., : self.shaft_size : 2], motion[..., self.shaft_size :: 2]

    def coefficients(self, rpm: Array) -> tuple[Array, Array]:
        """The linear bearings' stiffness and damping, both (speeds, bearings, 2, 2).

        Those of film bearings are zero; see `_response.film_state`.
        """
        stiffness, damping = np.zeros((2, len(rpm), len(self.rotor.bearings), 2, 2))
        for index, bearing in enumerate(self.rotor.bearings):
            if isinstance(bearing, LinearBearing):
                stiffness[:, index], damping[:, index] = bearing.coefficients(rpm)
        return stiffness, damping

    @cached_property
    def film_patterns(self) -> Array:
        """The planar vectors of the shaft's coordinates at the films."""
        places = self.films.places if self.films else ()
        return np.array([self.point(at, rotation=turns, on="gap") for at, turns in places])


def _meets_housing(part: PlacedPart) -> bool:
    if isinstance(part, Probe) and part.relative:
        return True
    return isinstance(part, Rub) or (isinstance(part, Probe | FlowForce) and part.on == "housing")


def has_films(rotor: Rotor) -> bool:
    return not all(isinstance(bearing, LinearBearing) for bearing in rotor.bearings)


def flat(vectors: Array) -> Array:
    """One row for each of the leading axis's entries."""
    return vectors.reshape(len(vectors), math.prod(vectors.shape[1:]))


def in_both_planes(patterns: Array) -> Array:
    """Each planar vector in the x plane and then in the y plane: (2 * patterns, 2, planar)."""
    vectors = np.zeros((len(patterns), 2, 2, patterns.shape[-1]))
    vectors[:, 0, 0] = vectors[:, 1, 1] = patterns
    return vectors.reshape(-1, 2, patterns.shape[-1])
