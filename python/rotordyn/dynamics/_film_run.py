"""The oil films' part in one run of the time stepper."""

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.dynamics._eigen import eig
from rotordyn.dynamics._film_supports import FilmState, FilmSupports
from rotordyn.dynamics._reduced import ReducedModel
from rotordyn.dynamics._settling import Settling
from rotordyn.dynamics._speed import RAD_PER_S

#: The seed of an unstable rotor's whirl, as a share of its thinnest film.
_NUDGE = 0.01


class FilmRun:
    """The films' force law, which starts in `state` and whose ports begin at `first_port`."""

    def __init__(
        self,
        films: FilmSupports,
        state: FilmState,
        model: ReducedModel,
        rpm: float,
        first_port: int,
    ) -> None:
        self._films, self._state, self._model, self._rpm = films, state, model, rpm
        self.law = core.film.FilmLaw(
            films.native, state.native, rpm * RAD_PER_S, first_port, checkpoint
        )
        #: In the reduced coordinates.
        self.ports: Array = films.ports @ model.film_coordinates
        self.weight: Array = -np.kron(films.weights, [0, 1]) @ self._rings
        (stiffness,), (damping,) = model.structure.coefficients(np.array([rpm]))
        roots = eig(model.state_matrix(rpm, stiffness, damping, state.matrices))[0]
        # Forces that fade in smoothly do not stir the fast modes, however lightly damped.
        stirred = (abs(roots.imag) < 4 * rpm * RAD_PER_S) | (roots.real > 1e-6 * abs(roots))
        self._growth = float(roots.real[stirred].max(initial=-np.inf))

    @property
    def _rings(self) -> Array:
        return self._model.film_coordinates[self._films.n_shaft :]

    def anchors(self, stiffness: float) -> tuple[Array, Array]:
        """Stiffness and damping over the films' coordinates, of a spring at each port."""
        springs = stiffness * self._films.ports.T @ self._films.ports
        return springs, 0 * springs

    def start(self, motion: Array, *, nudged: bool) -> Array:
        """The reduced coordinates of the shaft's static motion, with the rings in their places."""
        if nudged and self._growth > 0:
            motion = motion.copy()
            motion[0, : self._model.structure.shaft_size : 2] += _NUDGE * self._state.thinnest
        rings = self._state.coordinates[self._films.n_shaft :] * np.repeat(self._films.inertias, 2)
        return np.asarray(self._model.amplitudes(motion) + rings @ self._rings)

    def settling(self) -> Settling:
        """Whirl is given its time, and the films bound it."""
        return Settling(
            period=1,
            fade=16,
            least=48,
            most=4000,
            growth=self._growth,
            scatter=0.1,
            hook=self._hurry,
        )

    def _hurry(self, turns: float) -> None:
        """Ring speeds and temperatures are slow, so while settling they follow a running mean."""
        self.law.memory = 60 / self._rpm * (1 + turns / 8)
