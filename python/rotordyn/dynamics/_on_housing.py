"""The responses of `_on_ground`, with the bearings on the housing if there is one."""

import numpy as np

from rotordyn._checks import Array
from rotordyn.dynamics import _on_ground
from rotordyn.dynamics._structure import Structure, flat, in_both_planes


def receptances(
    structure: Structure,
    rpm: Array,
    frequencies: Array,
    impedances: Array,
    forces: Array,
    sensors: Array,
) -> Array:
    if not structure.housing:
        return _on_ground.receptances(structure, rpm, frequencies, impedances, forces, sensors)
    shaft_forces, seat_forces = _with_bearings(structure, forces)
    shaft_sensors, seat_sensors = _with_bearings(structure, sensors)
    return _join(
        _on_ground.receptances(
            structure, rpm, frequencies, impedances, shaft_forces, shaft_sensors
        ),
        structure.housing.receptances(frequencies, flat(seat_forces), flat(seat_sensors)),
        impedances,
    )


def deflections(structure: Structure, stiffness: Array, forces: Array) -> Array:
    if not (housing := structure.housing):
        return _on_ground.deflections(structure, stiffness, forces)
    shaft_forces, seat_forces = _with_bearings(structure, forces)
    shaft, seats = np.zeros((2, len(shaft_forces), 2, structure.size))
    shaft[..., : structure.shaft_size] = _on_ground.deflections(structure, stiffness, shaft_forces)
    moved = housing.receptances(np.zeros(1), flat(seat_forces), np.eye(len(housing.rows)))
    seats[..., structure.shaft_size :] = moved[0].real.T.reshape(seat_forces.shape)
    sides = flat(_sides(structure))
    parts = (np.vstack([flat(part).T, sides @ flat(part).T])[None] for part in (shaft, seats))
    return _join(next(parts), next(parts), stiffness[None]).T.reshape(forces.shape)


def _sides(structure: Structure) -> Array:
    """A unit force in x and in y on both sides of each bearing."""
    return np.abs(in_both_planes(structure.gaps))


def _with_bearings(structure: Structure, vectors: Array) -> list[Array]:
    """The shaft's and the housing's parts, each followed by its side of the bearings."""
    return np.split(np.concatenate([vectors, _sides(structure)]), [structure.shaft_size], axis=-1)


def _join(shaft: Array, housing: Array, bearings: Array) -> Array:
    """The receptances, (solves, sensors, forces), of a shaft whose bearings stand on a housing.

    ``shaft`` holds those with the bearings on the ground, and ``housing`` those of the housing
    alone. Both end with a row and a column for the x and y of each bearing, whose dynamic
    stiffness is ``bearings``, (solves, bearings, 2, 2).
    """
    n = 2 * bearings.shape[1]
    z = np.einsum("kbij,bc->kbicj", bearings, np.eye(n // 2)).reshape(-1, n, n)
    # The force on the seats is `blocked + per_motion @ motion`.
    blocked, per_motion = z @ shaft[:, -n:, :-n], z @ shaft[:, -n:, -n:] @ z - z
    give = housing[:, -n:, -n:]
    motion = np.linalg.solve(np.eye(n) - give @ per_motion, housing[:, -n:, :-n] + give @ blocked)
    through_shaft = shaft[:, :-n, :-n] + shaft[:, :-n, -n:] @ z @ motion
    through_housing = housing[:, :-n, :-n] + housing[:, :-n, -n:] @ (blocked + per_motion @ motion)
    return np.asarray(through_shaft + through_housing)
