"""The static and harmonic response of the whole machine: that of `_on_housing`, plus oil films.

The banded solvers hold each journal by an *anchor* spring, which the films then replace.
"""

import numpy as np

from rotordyn._checks import Array
from rotordyn._parallel import checkpoint
from rotordyn.dynamics import _on_housing
from rotordyn.dynamics._film_supports import FilmState, FilmSupports
from rotordyn.dynamics._structure import Structure, flat, in_both_planes

#: Harmonic solves are made in batches of about this many numbers.
_BATCH = 1_000_000
#: A trace of each anchor stays, so that an unloaded film at rest leaves nothing singular.
_RELEASED = 1 - 1e-9


def receptances(
    structure: Structure, rpm: Array, frequencies: Array, forces: Array, sensors: Array
) -> Array:
    """The exact harmonic response, (solves, sensors, forces), at frequencies in rad/s."""
    found = np.empty((len(rpm), len(sensors), len(forces)), complex)
    joints = 4 * len(structure.bearing_nodes) + (structure.housing.size if structure.housing else 0)
    each = structure.size * (4 + len(forces)) + (joints + len(sensors)) * (joints + len(forces))
    batch = 1 + _BATCH // each
    for first in range(0, len(rpm), batch):
        checkpoint()
        rows = slice(first, first + batch)
        with np.errstate(divide="ignore", invalid="ignore"):
            found[rows] = _receptances(structure, rpm[rows], frequencies[rows], forces, sensors)
        if not np.isfinite(found[rows]).all():
            raise ValueError("the rotor is driven exactly at an undamped resonance; add damping")
    return found


def deflections(
    structure: Structure, stiffness: Array, forces: Array, state: FilmState | None = None
) -> Array:
    """The static motion under each of ``forces``, on bearings of the given stiffness.

    Films are linearised in the given state.
    """
    if not (structure.films and state):
        return _on_housing.deflections(structure, stiffness, forces)
    films = structure.films
    motions, readings = _on_anchors(structure, films, stiffness, forces)
    anchors = np.diag(_RELEASED * _anchor(structure) * films.journals)
    change = films.impedance(state, np.zeros(1))[0].real - anchors
    return _with_springs(flat(motions), readings, change).reshape(forces.shape)


def rest(
    structure: Structure, rpm: float, stiffness: Array, load: Array
) -> tuple[Array, FilmState | None]:
    """The static motion under a load, and the state of any films."""
    if not (films := structure.films):
        return _on_housing.deflections(structure, stiffness, load[None])[0], None
    motions, readings = _on_anchors(structure, films, stiffness, load[None])
    state = films.balance(rpm, readings[0], readings[1:].T, _anchor(structure))
    released = _anchor(structure) * films.journals * state.coordinates[: films.n_shaft]
    forces = state.forces[: films.n_shaft] + released
    return motions[0] + np.tensordot(forces, motions[1:], 1), state


def film_state(structure: Structure, rpm: float) -> FilmState | None:
    """The films under the healthy rotor's weight, if it has any."""
    if not (films := structure.films):
        return None
    if rpm not in films.healthy:
        checkpoint()
        (stiffness,), _ = structure.coefficients(np.array([rpm]))
        _, state = rest(structure, rpm, stiffness, structure.weight())
        assert state
        films.healthy[rpm] = state
    return films.healthy[rpm]


def _receptances(
    structure: Structure, rpm: Array, frequencies: Array, forces: Array, sensors: Array
) -> Array:
    stiffness, damping = structure.coefficients(rpm)
    impedances = stiffness + 1j * frequencies[:, None, None, None] * damping
    if not (films := structure.films):
        return _on_housing.receptances(structure, rpm, frequencies, impedances, forces, sensors)
    # The anchors have losses, so that the shaft has no resonance on them.
    coordinates, anchor = in_both_planes(structure.film_patterns), (1 + 1j) * _anchor(structure)
    impedances[:, films.indices] += anchor * np.eye(2)
    on_anchors = _on_housing.receptances(
        structure,
        rpm,
        frequencies,
        impedances,
        np.concatenate([forces, coordinates]),
        np.concatenate([sensors, coordinates]),
    )
    anchors = np.diag(_RELEASED * anchor * films.journals)
    found = np.empty((len(rpm), len(forces), len(sensors)), complex)
    for speed in np.unique(rpm):
        rows, state = rpm == speed, film_state(structure, speed)
        assert state
        change = films.impedance(state, frequencies[rows]) - anchors
        anywhere, at_films = np.split(on_anchors[rows].mT, [len(sensors)], axis=-1)
        found[rows] = _with_springs(anywhere, at_films, change)
    return found.mT


def _anchor(structure: Structure) -> float:
    return 100 * structure.softness


def _on_anchors(
    structure: Structure, films: FilmSupports, stiffness: Array, forces: Array
) -> tuple[Array, Array]:
    """The motions under ``forces`` and then under a unit force on each of the films' coordinates.

    Also what those coordinates read of each.
    """
    coordinates, anchored = in_both_planes(structure.film_patterns), stiffness.copy()
    anchored[films.indices] += _anchor(structure) * np.eye(2)
    motions = _on_housing.deflections(structure, anchored, np.concatenate([forces, coordinates]))
    return motions, flat(motions) @ flat(coordinates).T


def _with_springs(on_anchors: Array, at_coordinates: Array, change: Array) -> Array:
    """Responses after the dynamic stiffness at the shaft's coordinates has grown by `change`.

    Each row of both arrays is the response to one force, anywhere and at the coordinates. The last
    rows are those to a unit force on each coordinate, and are used up.
    """
    n = change.shape[-1]
    flexibility, unchanged = at_coordinates[..., -n:, :].mT, at_coordinates[..., :-n, :].mT
    reactions = np.linalg.solve(np.eye(n) + change @ flexibility, change @ unchanged)
    return np.asarray(on_anchors[..., :-n, :] - reactions.mT @ on_anchors[..., -n:, :])
