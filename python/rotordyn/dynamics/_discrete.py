"""The reduced linear structure, as exact steps under forces that are held constant."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.dynamics._eigen import eig
from rotordyn.dynamics._speed import RAD_PER_S

#: Faster modes are slowed to this many radians a step, where they cannot alias into the band.
_FASTEST = 0.8 * np.pi
_LEAST_DAMPING = 0.02  # of a slowed mode


class DiscreteSystem:
    """Steps of ``x' = A x + (0, forces)``, with one state matrix A for each of the rising speeds.

    At each speed the stepper's coordinates are complex modes, which do not interact. Towards the
    next speed, the step is interpolated, and that couples them.

    Parameters
    ----------
    scales : array
        The first half of ``x`` is the displacements times these.
    loads, ports, sensors : array, (count, displacements)
        The first load is constant.
    rate : float
        About how many steps a second will be taken.
    """

    def __init__(
        self,
        rpm: Array,
        matrices: Iterable[Array],
        scales: Array,
        loads: Array,
        ports: Array,
        sensors: Array,
        rate: float,
    ) -> None:
        width = 2 * len(scales) + len(loads) + len(ports) + len(sensors)
        _checks.output_size(
            200 * len(rpm) * len(scales) * width, "lower fs, or shorten the bearings' tables"
        )
        self._speeds, self._scales = rpm * RAD_PER_S, scales
        solved = [eig(matrix) for matrix in matrices]
        most = max(int(np.count_nonzero(values.imag >= 0)) for values, _ in solved)
        self._modes = [_Modes(*each, 8 * -(-most // 4), rate) for each in solved]
        self._forces = np.concatenate([ports, loads]).T
        self._readers = np.concatenate([ports, sensors]) / scales
        self._n_ports = len(ports)

    def roots(self, index: int) -> Array:
        return self._modes[index].roots

    def state(self, displacements: Array, index: int) -> Array:
        """Of the structure at rest, in the modes of one speed."""
        left = self._modes[index].left
        return np.asarray(left[:, : len(self._scales)] @ (self._scales * displacements))

    def install(self, stepper: Any, rate: float, index: int, *, alone: bool = False) -> None:
        """Gives the steps to a stepper whose state is at one speed; ``alone``, only its own."""
        chosen = slice(index, index + 1) if alone else slice(None)
        transitions, links = [], []
        below = None
        for modes in self._modes[chosen]:
            checkpoint()
            factors = np.exp(modes.roots / rate)
            gains = np.expm1(modes.roots / rate) / modes.true_roots
            added = modes.times(gains, modes.left[:, len(self._scales) :] @ self._forces)
            carried = modes.times(factors, added[:, : self._n_ports])
            readers = (self._readers @ modes.right[: len(self._scales)]).T
            moved = added[:, : self._n_ports].T @ readers
            pushes = self._pushes(added, carried, moved)
            laid_out = modes.lay_out(factors)
            transitions.append(core.dynamics.Transition(laid_out, _in_fours(readers), pushes))
            if below:
                lower, lower_factors = below
                up, down = modes.left @ lower.right, lower.left @ modes.right
                coupling = down @ modes.times(factors, up)
                coupling -= lower.times(lower_factors, np.eye(len(down)))
                pushes = self._pushes(down @ added, down @ carried, moved)
                links.append(core.dynamics.Link(coupling, pushes, up, down))
            below = modes, factors
        stepper.set_rate(rate, self._speeds[chosen], transitions, links, 0 if alone else index)

    def _pushes(self, added: Array, carried: Array, moved: Array) -> Any:
        n = self._n_ports
        inputs = _in_fours(np.concatenate([carried, added[:, n + 1 :]], axis=1))
        return core.dynamics.Pushes(added[:, n], added[:, :n], inputs, moved[:, :n].T, moved[:, n:])


class _Modes:
    """``A = right @ times(true_roots, left)``, with one root of each conjugate pair.

    The modes fill ``size`` rows, in the core's blocks: four real parts, then their four imaginary
    parts. In ``roots`` those that the step cannot follow are slowed. They keep their static
    flexibility, as if they had gained mass.
    """

    def __init__(self, values: Array, vectors: Array, size: int, rate: float) -> None:
        checkpoint()
        kept = values.imag >= 0
        mode = np.cumsum(kept) - 1
        slots = mode + mode // 4 * 4 + 4 * ~kept
        self.left, self.right = np.zeros((size, len(values))), np.zeros((len(values), size))
        self.right[:, slots] = basis = np.where(kept, vectors.real, vectors.imag)
        self.left[slots] = np.linalg.inv(basis)
        self._real, self._imaginary = slots[kept], slots[kept] + 4

        self.true_roots: Array = values[kept]
        fastest = _FASTEST * rate
        slowed = self.true_roots.real * (fastest / np.maximum(self.true_roots.imag, fastest))
        damped = np.minimum(slowed, -_LEAST_DAMPING * fastest) + 1j * fastest
        self.roots: Array = np.where(self.true_roots.imag > fastest, damped, self.true_roots)

    def lay_out(self, values: Array) -> Array:
        """A complex row for each mode, in the blocks."""
        rows = np.zeros((len(self.left), *values.shape[1:]))
        rows[self._real], rows[self._imaginary] = values.real, values.imag
        return rows

    def times(self, factors: Array, rows: Array) -> Array:
        """Rows in the blocks, with each mode's multiplied by its factor."""
        return self.lay_out(factors[:, None] * (rows[self._real] + 1j * rows[self._imaginary]))


def _in_fours(columns: Array) -> Array:
    padded = np.zeros((len(columns), max(4, -(-columns.shape[1] // 4) * 4)), order="F")
    padded[:, : columns.shape[1]] = columns
    return padded
