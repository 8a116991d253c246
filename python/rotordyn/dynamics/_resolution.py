"""How fine the time stepper's mesh, reduction and step must be."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from rotordyn._checks import Array
from rotordyn.dynamics._laws import Laws, is_kinked
from rotordyn.dynamics._loads import MAX_ORDER, Load
from rotordyn.dynamics._recorder import BAND
from rotordyn.dynamics._reduced import ReducedModel
from rotordyn.dynamics._speed import extremes
from rotordyn.dynamics._structure import has_films
from rotordyn.model._excitations import BladePass
from rotordyn.model._faults import Fault, RubPulse
from rotordyn.model._rotor import Rotor

_STEPS_PER_TURN = 128
#: With oil films, whose forces are smooth.
_FILM_STEPS_PER_TURN = 96
#: With faults that are force laws, whose kinks alias at second order in the step.
_NONLINEAR_STEPS_PER_TURN = 768
#: Orders that the model resolves where there are force laws, whatever the recorder's band.
_NONLINEAR_ORDERS = 16
#: Steps in a period of the highest forced frequency. The error of holding a force over a step is
#: corrected for at one speed, so more are needed the further the speed ranges.
_STEPS_PER_WAVE, _STEPS_PER_WAVE_ON_FILMS, _STEPS_PER_WAVE_FROM_REST = 48, 14, 64
#: Steps in the period of a bounce, until that needs more than these in a turn and in a sample.
_STEPS_PER_BOUNCE = 48
_MOST_PER_TURN, _MOST_PER_SAMPLE = 8192, 16

MAX_STEPS = 2e10
MAX_SUBSTEPS = 100_000


class Resolution:
    """What one run needs, given its speed at each sample.

    Attributes
    ----------
    speeds : array
        The rpm between which the linear structure is interpolated; the first sample's is one.
    band : float
        Up to which the mesh and the modes must be good, in Hz.
    top_order : int
        Of a pulse's series.
    """

    def __init__(
        self,
        rotor: Rotor,
        faults: Sequence[Fault],
        rpm: Array,
        fs: float,
        *,
        steady: bool,
        refinement: int,
    ) -> None:
        self.speeds = _speed_grid(rotor, rpm[0], *extremes(rpm), fs)
        self._fs, self._n_samples, self._turn = fs, len(rpm), self.speeds[-1] / 60
        self._refinement = refinement
        self._on_films, self._kinked = has_films(rotor), any(map(is_kinked, faults))
        self.nonlinear = self._on_films or self._kinked

        recorded, orders = BAND * fs, _NONLINEAR_ORDERS * self._turn
        blades = [p.blades for p in (*faults, *rotor.excitations) if isinstance(p, BladePass)]
        pulsed = any(isinstance(fault, RubPulse) for fault in faults)
        self._forced = recorded if pulsed else min(recorded, max(blades, default=0) * self._turn)
        self.band = max(recorded, orders) if self.nonlinear else recorded
        if steady and not self.nonlinear and _is_straight(rpm):  # nothing stirs the fast modes
            self.band = min(recorded, 4 * max(self._forced, orders))
        # A pulse's orders beyond the recorder's band matter only to force laws.
        top = 4 * self.band if self.nonlinear else fs / 2
        self.top_order = int(min(60 * top / max(self.speeds[0], 1e-9), MAX_ORDER))
        self._substeps(0.0)  # refuses a run that is too long before it is set up

    def reduce(self, laws: Laws, loads: Sequence[Load]) -> tuple[ReducedModel, int]:
        """The model, and its time steps in a sample interval."""
        exact = [laws.weight[1], *laws.patterns, *(load.pattern for load in loads)]
        up_to = partial(
            ReducedModel, laws.structure, laws.healthy_stiffness, loads=exact, min_modes=4
        )
        model = up_to(frequency=2 * np.pi * max(1.25 * self.band, 4 * self._forced))
        bounce = self._bounce_frequency(model, laws)
        if 4 * np.pi * bounce > model.cutoff:
            model = up_to(frequency=4 * np.pi * bounce)
        return model, self._substeps(bounce)

    def _substeps(self, bounce: float) -> int:
        per_turn = _FILM_STEPS_PER_TURN if self._on_films else _STEPS_PER_TURN
        per_wave = _STEPS_PER_WAVE_ON_FILMS if self._on_films else _STEPS_PER_WAVE
        spread = math.sqrt(1 - (self.speeds[0] / self.speeds[-1]) ** 2) if self._turn else 0.0
        rate = max(
            (_NONLINEAR_STEPS_PER_TURN if self._kinked else per_turn) * self._turn,
            max(per_wave, _STEPS_PER_WAVE_FROM_REST * spread) * self._forced,
            _STEPS_PER_BOUNCE * bounce,
        )
        count = self._refinement * max(2.0, np.ceil(rate / self._fs - 1e-9))
        if count > MAX_SUBSTEPS or count * self._n_samples > MAX_STEPS:
            raise ValueError(
                f"the run needs {count:.3g} time steps for each of {self._n_samples} samples, over "
                f"the limit of {MAX_SUBSTEPS} a sample or {MAX_STEPS:.0e} in all; check rpm and fs"
            )
        return int(count)

    def _bounce_frequency(self, model: ReducedModel, laws: Laws) -> float:
        """How fast, in Hz, the hardest contact throws the rotor back.

        That is where the rotor's own inertia, seen at the contact, is as stiff as the contact.
        """
        highest = max(_MOST_PER_TURN * self._turn, _MOST_PER_SAMPLE * self._fs) / _STEPS_PER_BOUNCE
        fastest = 0.0
        for pattern, stiffness, damping in laws.contacts:
            trials = highest * 0.9 ** np.arange(80)
            rates, in_x = 2 * np.pi * trials, model.project(np.outer([1, 0], pattern))
            give = (1 / (model.frequencies**2 + rates[:, None] ** 2)) @ in_x**2
            fastest = max(fastest, trials[give * (stiffness + damping * rates) > 1].max(initial=0))
        return fastest


def _speed_grid(rotor: Rotor, first: float, lowest: float, highest: float, fs: float) -> Array:
    if lowest == highest:
        return np.array([lowest])
    # Interpolating the gyroscopics damps a mode by the step times the squared gap in speed.
    finer = 1 if rotor.speed_tables else max(1, 2 * fs * 60 / highest / _STEPS_PER_TURN)
    even = np.linspace(lowest, highest, 1 + math.ceil(16 * (1 - lowest / highest) / finer**0.5))
    kinks = [rpm for table in rotor.speed_tables for rpm in table]
    return np.unique([first, *even, *(rpm for rpm in kinks if lowest < rpm < highest)])


def _is_straight(rpm: Array) -> bool:
    checked = np.arange(0, len(rpm), 1 + len(rpm) // 10_000)
    line = np.interp(checked, [0, len(rpm) - 1], rpm[[0, -1]])
    return bool(np.allclose(rpm[checked], line, rtol=1e-9))
