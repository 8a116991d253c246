"""The rotor in a few shapes: its lowest modes, and the exact static deflection at loaded places."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.dynamics._structure import Structure, in_both_planes

#: In each plane. Higher modes respond statically.
MAX_MODES = 200


class ReducedModel:
    """``q'' + (C + W G) q' + K q = f`` for the shapes' amplitudes in the x plane, then in y.

    Floating rings come first in each plane, with shapes that leave the shaft still. A housing's
    coordinates come last.
    The state is ``(frequencies * q, q')``, whose squared length is nearly twice the energy. That
    keeps eigenvectors well conditioned.

    Parameters
    ----------
    stiffness : array, (bearings, 2, 2)
        Typical bearing stiffness. It only guides the choice of shapes.
    loads : planar vectors
        Forces whose static response must be exact. Those of bearings and tilting disks always are.
    min_modes, frequency
        At least that many modes are kept in each plane, and all below that many rad/s.
    """

    def __init__(
        self,
        structure: Structure,
        stiffness: Array,
        *,
        loads: Iterable[Array] = (),
        min_modes: int,
        frequency: float = 0.0,
    ) -> None:
        self.structure = structure
        rotor = structure.rotor
        supported = 2 * np.array(structure.bearing_nodes)
        # The shapes are those of the shaft on round springs, stiff enough to hold it.
        grounding = np.maximum((stiffness[:, 0, 0] + stiffness[:, 1, 1]) / 2, structure.softness)
        exact = [
            *(structure.point(bearing.at) for bearing in rotor.bearings),
            *(structure.point(d.at, rotation=True) for d in rotor.disks if d.polar_inertia),
            *structure.film_patterns,
            *loads,
        ]
        basis = core.dynamics.reduce(
            structure.shaft,
            np.bincount(supported, grounding, structure.shaft_size),
            np.transpose(exact)[: structure.shaft_size],
            frequency,
            min(min_modes, MAX_MODES),
            MAX_MODES,
            checkpoint,
        )
        rings = structure.films.inertias if structure.films else np.empty(0)
        shapes = np.hstack([np.zeros((structure.shaft_size, len(rings))), basis.shapes])
        housing, half = structure.housing, shapes.shape[1]
        self.cutoff: float = basis.cutoff
        planar = [*[basis.frequencies[0]] * len(rings), *basis.frequencies]
        self.frequencies = np.array([*planar, *planar, *(housing.frequencies if housing else ())])
        self.size = len(self.frequencies)
        x, y, self._housed = slice(half), slice(half, 2 * half), slice(2 * half, None)

        elastic = np.diag([*[0] * len(rings), *basis.frequencies**2])
        elastic -= shapes[supported].T * grounding @ shapes[supported]
        polar = shapes.T @ (structure.shaft.polar_inertia @ shapes)
        self._elastic, self._gyroscopic = np.zeros((2, self.size, self.size))
        self._elastic[x, x] = self._elastic[y, y] = elastic
        self._gyroscopic[x, y], self._gyroscopic[y, x] = polar, -polar
        self._damping = rotor.shaft_damping * self._elastic
        on_mesh = np.zeros((2, structure.size, self.size))
        on_mesh[0, : structure.shaft_size, x] = on_mesh[1, : structure.shaft_size, y] = shapes
        if housing:
            self._elastic[self._housed, self._housed] = housing.stiffness
            self._damping[self._housed, self._housed] = housing.damping
            seats = housing.rows.reshape(2, -1, housing.size)
            on_mesh[:, structure.shaft_size :, self._housed] = seats
        self._shapes = on_mesh.reshape(-1, self.size)
        self._gaps = self.project(in_both_planes(structure.gaps))

    @cached_property
    def film_coordinates(self) -> Array:
        """(the films' coordinates, size)"""
        structure = self.structure
        inertias = structure.films.inertias if structure.films else np.empty(0)
        rings = np.zeros((len(inertias), 2, self.size))
        for index, inertia in enumerate(inertias):
            rings[index, [0, 1], [index, index + self._housed.start // 2]] = inertia**-0.5
        shaft = self.project(in_both_planes(structure.film_patterns))
        return np.vstack([shaft, rings.reshape(-1, self.size)])

    def project(self, vectors: Array) -> Array:
        """Forces or sensors, (..., 2, planar), in the reduced coordinates."""
        return np.asarray(vectors.reshape(*vectors.shape[:-2], len(self._shapes)) @ self._shapes)

    def amplitudes(self, motion: Array) -> Array:
        """The reduced coordinates of a static motion, (2, planar), that the shapes can make."""
        structure = self.structure
        found = self.project(np.array([structure.times(structure.shaft.mass, m) for m in motion]))
        if structure.housing:
            seats = motion[:, structure.shaft_size :].ravel()
            found[self._housed] = structure.housing.coordinates(seats)
        return found

    def expand(self, amplitudes: Array) -> Array:
        """Reduced motions, (..., size), on the mesh."""
        motions: Array = amplitudes @ self._shapes.T
        return motions.reshape(*amplitudes.shape[:-1], 2, self.structure.size)

    def stiffness(self, bearing_stiffness: Array) -> Array:
        return np.asarray(self._elastic + self._from_bearings(bearing_stiffness))

    def state_matrix(
        self,
        rpm: float,
        bearing_stiffness: Array,
        bearing_damping: Array,
        films: tuple[Array, Array] | None = None,
    ) -> Array:
        """``films`` are a stiffness and a damping over the films' coordinates."""
        n = self.size
        matrix = np.zeros((2 * n, 2 * n))
        np.fill_diagonal(matrix[:n, n:], self.frequencies)
        matrix[n:, :n] = -self.stiffness(bearing_stiffness) / self.frequencies
        matrix[n:, n:] = -(
            self._damping
            + rpm * RAD_PER_S * self._gyroscopic
            + self._from_bearings(bearing_damping)
        )
        if films:
            rows = self.film_coordinates
            matrix[n:, :n] -= rows.T @ films[0] @ rows / self.frequencies
            matrix[n:, n:] -= rows.T @ films[1] @ rows
        return matrix

    def _from_bearings(self, coefficients: Array) -> Array:
        pushed = coefficients @ self._gaps.reshape(-1, 2, self.size)
        return np.asarray(self._gaps.T @ pushed.reshape(self._gaps.shape))
