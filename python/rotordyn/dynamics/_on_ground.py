"""The exact response of the shaft on linear bearings that stand on rigid ground."""

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.dynamics._structure import Structure, flat


def receptances(
    structure: Structure,
    rpm: Array,
    frequencies: Array,
    impedances: Array,
    forces: Array,
    sensors: Array,
) -> Array:
    """(solves, sensors, forces), on bearings of dynamic stiffness (solves, bearings, 2, 2)."""
    # A bearing's force on the housing and on its film is the same one on the shaft.
    rows = flat(forces)
    known: dict[bytes, int] = {}
    first_alike = [known.setdefault(row.tobytes(), index) for index, row in enumerate(rows)]
    distinct = list(known.values())
    found = core.rotor.receptances(
        structure.shaft,
        rpm * RAD_PER_S,
        frequencies,
        structure.bearing_nodes,
        flat(impedances),
        rows[distinct],
        flat(sensors),
    )
    found = np.reshape(found, (len(rpm), len(sensors), len(distinct)))
    return found[..., np.searchsorted(distinct, first_alike)]


def deflections(structure: Structure, stiffness: Array, forces: Array) -> Array:
    """The static motion under each of ``forces``."""
    check_support(structure, stiffness)
    motion = core.rotor.deflections(
        structure.shaft, structure.bearing_nodes, stiffness.reshape(1, -1), flat(forces)
    )
    return np.asarray(motion).real.reshape(forces.shape)


def check_support(structure: Structure, stiffness: Array) -> None:
    """Raises unless bearings of this stiffness resist every rigid motion of the shaft."""
    along = structure.nodes[structure.bearing_nodes] / structure.geometry.length
    levers = np.array([1 - along, along])
    rigid = np.einsum("ib,jb,bxy->ixjy", levers, levers, stiffness).reshape(4, 4)
    strengths = np.linalg.svd(rigid, compute_uv=False)
    if strengths[-1] <= 1e-14 * strengths[0]:
        raise ValueError(
            "the bearings do not hold the rotor: it needs stiffness in x and in y "
            "(kxx and kyy) at two or more places"
        )
