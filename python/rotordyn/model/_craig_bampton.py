"""From a large finite-element model to a few modes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from rotordyn import _checks
from rotordyn._checks import Array

_NOT_HELD = "stiffness does not hold the housing to the ground; include its mounts or supports"


def craig_bampton(
    mass: Any, stiffness: Any, stations: Sequence[Sequence[int]], n_modes: int
) -> tuple[Array, Array]:
    """Frequencies in Hz, and shapes of unit modal mass at the stations: (modes, stations, 2)."""
    mass, stiffness = _symmetric("mass", mass), _symmetric("stiffness", stiffness)
    size = mass.shape[0]
    if stiffness.shape != mass.shape:
        raise ValueError(f"mass is {mass.shape} but stiffness is {stiffness.shape}")
    pairs = [[_checks.count("an index in stations", i, minimum=0) for i in s] for s in stations]
    boundary = [index for pair in pairs for index in pair]
    distinct = {index for index in boundary if index < size}
    if {len(pair) for pair in pairs} != {2} or len(distinct) < len(boundary):
        raise ValueError(f"each station needs its own x and y index below {size}, got {pairs}")
    if _checks.count("n_modes", n_modes, minimum=0) > 300:
        raise ValueError(f"n_modes={n_modes} is over the limit of 300")
    if len(boundary) > 100:
        raise ValueError(f"there are {len(pairs)} stations, over the limit of 50")
    _checks.output_size(32 * size * (len(boundary) + n_modes), "lower n_modes")

    interior = np.setdiff1d(np.arange(size), boundary)
    basis = np.zeros((size, len(boundary) + min(n_modes, len(interior))))
    basis[boundary, range(len(boundary))] = 1
    if interior.size:
        inner_stiffness = stiffness[interior][:, interior]
        try:
            solve = splu(inner_stiffness).solve
        except RuntimeError:
            raise ValueError(_NOT_HELD) from None
        basis[interior, : len(boundary)] = -solve(stiffness[interior][:, boundary].toarray())
        basis[interior, len(boundary) :] = _clamped_modes(
            mass[interior][:, interior], inner_stiffness, solve, n_modes
        )

    reduced = basis.T @ (stiffness @ basis)
    scales = np.sqrt(np.einsum("ij,i,ij->j", basis, np.abs(stiffness.diagonal()), basis))
    if not scales.all() or linalg.eigvalsh(reduced / np.outer(scales, scales))[0] < 1e-14:
        raise ValueError(_NOT_HELD)
    # Solving for 1 / frequency² allows coordinates without mass; they become very fast modes.
    slowness, vectors = linalg.eigh(basis.T @ (mass @ basis), reduced)
    if slowness[0] < -1e-9 * slowness[-1] or slowness[-1] <= 0:
        raise ValueError("mass must be positive semi-definite, and not zero")
    rates = np.maximum(slowness[::-1], 1e-12 * slowness[-1]) ** -0.5
    shapes = (vectors[: len(boundary), ::-1] * rates).T
    return rates / (2 * np.pi), shapes.reshape(len(rates), -1, 2)


def _clamped_modes(mass: Any, stiffness: Any, solve: Any, count: int) -> Array:
    size = mass.shape[0]
    if size <= max(4 * count, 50):
        return np.asarray(linalg.eigh(mass.toarray(), stiffness.toarray())[1][:, ::-1][:, :count])
    if count == 0:
        return np.empty((size, 0))
    inverse, start = LinearOperator(mass.shape, solve, dtype=float), np.sin(np.arange(size) ** 2.0)
    return np.asarray(eigsh(mass, count, stiffness, Minv=inverse, which="LA", v0=start)[1])


def _symmetric(name: str, given: Any) -> Any:
    matrix = sparse.csc_array(
        given if sparse.issparse(given) else _checks.finite_array(name, given)
    )
    matrix.data = _checks.finite_array(name, matrix.data)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be square, got shape {matrix.shape}")
    if abs(matrix - matrix.T).max() > 1e-8 * abs(matrix).max():
        raise ValueError(f"{name} must be symmetric; if it holds one triangle, add the other")
    return matrix
