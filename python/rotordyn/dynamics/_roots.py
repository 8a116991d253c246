"""The free vibrations of a reduced model."""

from typing import NamedTuple

import numpy as np

from rotordyn._checks import Array
from rotordyn.dynamics._eigen import eig
from rotordyn.dynamics._on_ground import check_support
from rotordyn.dynamics._reduced import ReducedModel
from rotordyn.dynamics._response import film_state
from rotordyn.dynamics._structure import Structure

#: Roots with a higher damping ratio (a log decrement over 2 pi) hardly swing, and are not modes.
MAX_DAMPING_RATIO = 0.5**0.5


class Roots(NamedTuple):
    """Motions ``Re(amplitudes exp(values t))``, by rising frequency, one of each conjugate pair."""

    values: Array
    amplitudes: Array  # (roots, reduced coordinates)

    def take(self, index: Array | slice) -> "Roots":
        return Roots(self.values[index], self.amplitudes[index])

    def swinging(self, model: ReducedModel) -> "Roots":
        """Without nearly overdamped roots, and those of a rigid motion that nothing resists."""
        size = np.abs(self.values)
        swings = (-self.values.real <= MAX_DAMPING_RATIO * size) & (self.values.imag > 0)
        return self.take(swings & (size > 1e-4 * model.frequencies[0]))

    @property
    def frequencies(self) -> Array:
        return np.asarray(self.values.imag / (2 * np.pi))

    @property
    def log_decrements(self) -> Array:
        with np.errstate(divide="ignore"):  # infinite where a root does not swing
            return np.asarray(-self.values.real / self.frequencies)


def roots(model: ReducedModel, rpm: float, stiffness: Array, damping: Array) -> Roots:
    films = film_state(model.structure, rpm)
    # A trace of speed parts a round rotor's equal roots into backward and forward whirl.
    rpm = max(rpm, 1e-5 * model.frequencies[0])
    values, vectors = eig(
        model.state_matrix(rpm, stiffness, damping, films.matrices if films else None)
    )
    order = np.argsort(values.imag)
    order = order[values.imag[order] >= 0]
    amplitudes = vectors[: model.size, order].T / model.frequencies
    return Roots(values[order], amplitudes)


def whirl(motions: Array) -> Array:
    """Names the sense in which each motion, (motions, 2, planar), takes the nodes round."""
    x, y = motions[:, 0, ::2], motions[:, 1, ::2]
    forward, backward = np.abs(x + 1j * y) ** 2, np.abs(x - 1j * y) ** 2
    share = forward.sum(axis=1) / (forward + backward).sum(axis=1)
    return np.where(share > 0.55, "forward", np.where(share < 0.45, "backward", "mixed"))


def require_stable(structure: Structure, rpm: float) -> None:
    """Refuses a linear rotor whose free vibration grows."""
    (stiffness,), (damping,) = structure.coefficients(np.array([rpm]))
    check_support(structure, stiffness)
    if _dissipates(stiffness, damping):
        return
    model = ReducedModel(structure, stiffness, min_modes=12)
    found = roots(model, rpm, stiffness, damping)
    size = np.abs(found.values)
    growth = found.values.real - 1e-9 * size - 1e-13 * size.max()  # less rounding
    if growth.max() <= 0:
        return
    worst = found.take(np.argmax(growth / size, keepdims=True))
    if worst.values.imag[0] == 0:
        culprit = "a mode at 0 Hz drifts away without swinging"
    else:
        number = np.searchsorted(found.swinging(model).frequencies, worst.frequencies[0]) + 1
        culprit = (
            f"mode {number} at {worst.frequencies[0]:.4g} Hz "
            f"({whirl(model.expand(worst.amplitudes))[0]} whirl) "
            f"has a log decrement of {worst.log_decrements[0]:.3g}"
        )
    raise ValueError(
        f"the rotor is unstable at rpm={rpm:g}, so it has no steady state: {culprit}. "
        'Check the bearings\' cross-coupling and signs, or watch it grow with start="rest"'
    )


def _dissipates(stiffness: Array, damping: Array) -> bool:
    """With symmetric, positive springs and dampers that only take energy, no motion can grow."""
    both = np.concatenate([stiffness, damping])
    xx, yy, xy = both[:, 0, 0], both[:, 1, 1], (both[:, 0, 1] + both[:, 1, 0]) / 2
    symmetric = (stiffness[:, 0, 1] == stiffness[:, 1, 0]).all()
    return bool(symmetric and ((xx + yy >= 0) & (xx * yy >= xy**2)).all())
