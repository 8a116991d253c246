"""A rotor's oil films, whatever the mesh: how they tie journals and rings to the ground.

A *coordinate* is a displacement or rotation of the shaft at a film bearing or, after all those, of
a floating ring. A *port* is what a film feels of them. Each comes as an x and a y in turn.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.dynamics._film_core import core_bearing
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.model._film_bearings import FilmBearing, FloatingRingBearing
from rotordyn.model._rotor import Rotor


class FilmState(NamedTuple):
    """The films at a static equilibrium."""

    coordinates: Array
    forces: Array  #: of the films, on the coordinates
    matrices: tuple[Array, Array]  #: stiffness and damping, over the coordinates
    thinnest: float
    native: list[Any]  #: the core's state of each bearing


class FilmSupports:
    """The film bearings of a rotor.

    Attributes
    ----------
    indices : list
        Of the film bearings among the rotor's.
    places : list of (at, is_rotation)
        The shaft's coordinates, in one plane.
    inertias, weights : array
        Of the rings' coordinates, in one plane.
    ports : array, (ports, coordinates)
    healthy : dict
        From an rpm to the healthy rotor's state there, as far as it is known.
    """

    def __init__(self, rotor: Rotor) -> None:
        found = {i: b for i, b in enumerate(rotor.bearings) if isinstance(b, FilmBearing)}
        self.indices, self.bearings = list(found), list(found.values())
        self.healthy: dict[float, FilmState] = {}
        self.native = [core_bearing(bearing).native for bearing in self.bearings]
        own = [(b, turns) for b in self.bearings for turns in (False, True)[: 1 + b.tilt]]
        rings = [(b, turns) for b, turns in own if isinstance(b, FloatingRingBearing)]
        self.places = [(bearing.at, turns) for bearing, turns in own]
        self.inertias = np.array([b.diametral_inertia if t else b.ring_mass for b, t in rings])
        self.weights = np.array([0 if t else rotor.gravity * b.ring_mass for b, t in rings])
        self.ports = _ports(self.bearings, len(own) + len(rings), len(own))
        self.n_shaft = 2 * len(own)
        #: Which of the shaft's coordinates are a journal's x and y.
        self.journals = np.repeat([not turns for _, turns in own], 2).astype(bool)

    def balance(self, rpm: float, sag: Array, flexibility: Array, anchor: float) -> FilmState:
        """The equilibrium under a shaft that has been given an `anchor` spring at each journal.

        On those springs its coordinates would be ``sag + flexibility @ forces``.
        """
        n, to_coordinates = self.n_shaft, np.linalg.inv(self.ports)
        weights = np.kron(self.weights, [0, 1])
        by_position = np.zeros_like(self.ports)
        by_position[:n] = (np.eye(n) - flexibility * anchor * self.journals) @ to_coordinates[:n]
        by_force = np.vstack([-flexibility @ self.ports.T[:n], self.ports.T[n:] / anchor])
        target = np.concatenate([sag, weights / anchor])

        # The search starts from the loads that pinned journals would carry.
        pinned, held = np.zeros(n), self.journals
        pinned[held] = np.linalg.lstsq(flexibility[np.ix_(held, held)], -sag[held])[0]
        expected = to_coordinates.T @ np.concatenate([pinned, weights])
        support = core.film.Support(by_position, by_force, target, expected)
        try:
            found = core.film.equilibrium(self.native, rpm * RAD_PER_S, support, checkpoint)
        except ValueError as error:
            raise ValueError(f"at rpm={rpm:g}, {error}") from None

        positions, forces = np.zeros((2, len(self.ports)))
        stiffness, damping = np.zeros((2, *self.ports.shape))
        first = 0
        for bearing, steady in zip(self.bearings, found, strict=True):
            own, used = slice(first, first + len(steady.stiffness)), 4 if bearing.tilt else 2
            positions[own] = np.ravel(np.array(steady.state.position)[: len(bearing.films), :used])
            forces[own] = np.ravel([loads.force[:used] for loads in steady.loads])
            stiffness[own, own], damping[own, own] = steady.stiffness, steady.damping
            first = own.stop
        return FilmState(
            to_coordinates @ positions,
            self.ports.T @ forces,
            (self.ports.T @ stiffness @ self.ports, self.ports.T @ damping @ self.ports),
            min(min(steady.thinnest) for steady in found),
            [steady.state for steady in found],
        )

    def impedance(self, state: FilmState, frequencies: Array) -> Array:
        """What the shaft's coordinates feel at frequencies in rad/s, with the rings following."""
        n, w = self.n_shaft, frequencies[:, None, None]
        whole: Array = state.matrices[0] + 1j * w * state.matrices[1]
        if not self.inertias.size:
            return whole
        rings = whole[:, n:, n:] - w**2 * np.diag(np.repeat(self.inertias, 2))
        # An unloaded ring at rest has no stiffness to invert.
        through_rings = whole[:, :n, n:] @ np.linalg.pinv(rings) @ whole[:, n:, :n]
        return np.asarray(whole[:, :n, :n] - through_rings)


def _ports(bearings: Sequence[FilmBearing], n_coordinates: int, first_ring: int) -> Array:
    """Each film feels its inner surface less its outer one; a tilt counts as its edge's shift."""
    rows, unit = [], np.eye(n_coordinates)
    journal, ring = 0, first_ring
    for bearing in bearings:
        count = 1 + bearing.tilt
        surfaces = [unit[journal : journal + count]]
        journal += count
        if isinstance(bearing, FloatingRingBearing):
            surfaces.append(unit[ring : ring + count])
            ring += count
        for film, inner, outer in zip(
            bearing.films, surfaces, [*surfaces[1:], 0 * surfaces[0]], strict=True
        ):
            rows += list((inner - outer) * np.c_[[1, film.length / 2][:count]])
    return np.kron(np.reshape(rows, unit.shape), np.eye(2))
