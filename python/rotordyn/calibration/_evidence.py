"""What was measured, and what a model would have read in its place."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from rotordyn._checks import Array, finite_array, non_negative
from rotordyn.calibration._compare import as_modelled
from rotordyn.calibration._harmonics import best_turns, harmonics, is_steady, rebuilt, speed_of
from rotordyn.calibration._parameters import Machine
from rotordyn.dynamics._arguments import chosen_probes
from rotordyn.dynamics._flow_noise import flow_noises
from rotordyn.dynamics._modal import modal
from rotordyn.dynamics._simulate import is_linear, simulate
from rotordyn.dynamics._unbalance_response import unbalance_response
from rotordyn.model._excitations import BladePass
from rotordyn.records._recording import Recording
from rotordyn.signal import order_phasors

_SAMPLES_PER_CYCLE = 16  # of the highest order, in a model's run
_STEADY_REVOLUTIONS = 16
# A run-up is read in pieces, each a measurement at its own speed.
_PIECE_REVOLUTIONS = 12
_MOST_PIECES = 60


class Prediction(NamedTuple):
    phasors: Array  # (pieces, channels, orders)
    frequencies: Array


class Evidence:
    """Order amplitudes of pieces of recordings, and natural frequencies."""

    def __init__(
        self,
        machine: Machine,
        recordings: Sequence[Recording],
        orders: Array,
        natural_frequencies: Any,
        frequency_uncertainty: float,
    ) -> None:
        self.orders = orders
        # A recording's own probes count, unless they are the rotor's, which may be fitted.
        own = machine.rotor.probes
        self._probes = [None if r.probes in ((), own) else r.probes for r in recordings]
        read_by = [chosen_probes(machine.rotor, probes) for probes in self._probes]
        self.recordings = recordings = [
            as_modelled(recording, [p.channel for p in probes], [p.unit for p in probes])
            for recording, probes in zip(recordings, read_by, strict=True)
        ]
        if len(units := {recording.units for recording in recordings}) > 1:
            raise ValueError(f"the recordings must have the same channels, got {sorted(units)}")
        self._cuts = [self._cut(recording) for recording in recordings]
        pieces = [
            rebuilt(recording, rpm=speed_of(recording)[cut], samples=cut)
            for recording, cuts in zip(recordings, self._cuts, strict=True)
            for cut in cuts
        ]
        self.rpm = np.array([speed_of(piece).mean() for piece in pieces])
        shape = len(pieces), len(pieces[0].signals) if pieces else 0, len(orders)
        # A run-up's amplitudes change within a piece, so it is windowed just as the model's is.
        steady = all(map(is_steady, recordings))
        found = [harmonics(piece, orders.max(), windowed=not steady) for piece in pieces]
        self.phasors = np.reshape([each.phasors[:, orders - 1] for each in found], shape)
        self.noise = np.reshape([each.noise[:, orders - 1] for each in found], shape)

        self._modes = _by_speed(natural_frequencies)
        self.frequencies = np.concatenate([np.empty(0), *self._modes.values()])
        self._frequency_uncertainty = frequency_uncertainty
        #: Whether the model needs no time stepping.
        self.is_exact = not recordings or (steady and is_linear(*machine))
        self._by_sweep = (
            self.is_exact
            and not machine.faults
            and not any(getattr(part, "blades", 0) == 1 for part in machine.rotor.excitations)
            and orders.tolist() == [1]
            and len(set(self._probes)) == 1
        )

    def predict(self, machine: Machine) -> Prediction:
        """Take the same measurements on a model."""
        if self._by_sweep:
            response = unbalance_response(machine.rotor, rpm=self.rpm, probes=self._probes[0])
            phasors = response.amplitudes.T[..., None]
        else:
            runs = (self._read_model(machine, index) for index in range(len(self.recordings)))
            phasors = np.reshape([piece for run in runs for piece in run], self.phasors.shape)
        matched = [_matching_modes(machine, rpm, wanted) for rpm, wanted in self._modes.items()]
        return Prediction(phasors, np.concatenate([np.empty(0), *matched]))

    def residuals(self, prediction: Prediction, locked: bool, model_error: float) -> Array:
        """Misfits in standard errors. Unless ``locked``, each piece is first turned to fit best.

        ``model_error`` is the share of a reading that the model is not expected to match.
        """
        levels = np.linalg.norm(self.phasors, axis=2, keepdims=True)
        errors, model = np.hypot(self.noise, model_error * levels), prediction.phasors
        if not locked:
            products = np.sum(model * self.phasors.conj() / errors**2, axis=1)
            model = (
                model
                * np.exp(1j * np.outer(best_turns(products, self.orders), self.orders))[:, None]
            )
        misfit = ((model - self.phasors) / errors).ravel()
        detuning = np.log(prediction.frequencies / self.frequencies)
        tolerance = np.hypot(self._frequency_uncertainty, model_error)
        return np.concatenate([misfit.real, misfit.imag, detuning / tolerance])

    def run(self, machine: Machine, index: int, fs: float, duration: float) -> Recording:
        """Simulate the run that one recording was taken from, without its random forces."""
        recording = self.recordings[index]
        rpm = speed_of(recording)
        rotor = machine.rotor
        if flow_noises(rotor):
            periodic = [part for part in rotor.excitations if isinstance(part, BladePass)]
            rotor = rotor.replace({"excitations": periodic})
        return simulate(
            rotor,
            rpm=rpm.mean() if is_steady(recording) else lambda t: np.interp(t, recording.time, rpm),
            duration=duration,
            fs=fs,
            faults=machine.faults,
            probes=self._probes[index],
            progress=False,
        )

    def _stride(self, recording: Recording) -> int:
        """How many measured samples go to one of the model's."""
        needed = _SAMPLES_PER_CYCLE * self.orders.max() * speed_of(recording).max() / 60
        return max(int(recording.fs / needed), 1)

    def _cut(self, recording: Recording) -> list[slice]:
        if is_steady(recording):
            return [slice(None)]
        angle, stride = recording.shaft_angle, self._stride(recording)
        n_pieces = np.clip(int(angle[-1] / (2 * np.pi * _PIECE_REVOLUTIONS)), 1, _MOST_PIECES)
        edges = np.searchsorted(angle, np.linspace(0, angle[-1], n_pieces + 1)) // stride * stride
        return [slice(*pair) for pair in pairwise(edges.tolist())]

    def _read_model(self, machine: Machine, index: int) -> list[Array]:
        recording, cuts = self.recordings[index], self._cuts[index]
        stride, duration = self._stride(recording), recording.duration
        if is_steady(recording):
            duration = _STEADY_REVOLUTIONS * 60 / speed_of(recording).mean()
        else:
            cuts = [slice(cut.start // stride, cut.stop // stride) for cut in cuts]
        run = self.run(machine, index, recording.fs / stride, duration)
        return [
            order_phasors(
                run.signals[:, cut],
                run.fs,
                orders=self.orders,
                rpm=speed_of(run)[cut],
                multichannel=True,
            )
            for cut in cuts
        ]


def _by_speed(natural_frequencies: Any) -> dict[float, Array]:
    if natural_frequencies is None:
        return {}
    given = (
        natural_frequencies
        if isinstance(natural_frequencies, Mapping)
        else {0: natural_frequencies}
    )
    found = {}
    for rpm, values in given.items():
        frequencies = np.atleast_1d(finite_array("natural_frequencies", values))
        if frequencies.ndim > 1 or not frequencies.size or frequencies.min() <= 0:
            raise ValueError(f"natural_frequencies must list positive values in Hz, got {values!r}")
        found[non_negative("the rpm of natural_frequencies", rpm)] = np.sort(frequencies)
    return found


def _matching_modes(machine: Machine, rpm: float, wanted: Array) -> Array:
    """The model's frequencies for the lowest measured ones, of which one may stand for a pair."""
    try:
        modes = modal(machine.rotor, rpm=rpm, n_modes=2 * len(wanted)).frequencies
    except ValueError:  # a coarse or heavily damped model has few modes
        modes = modal(machine.rotor, rpm=rpm, n_modes=len(wanted)).frequencies
    # The i-th measured mode is at most the model's (2 i + 1)-th: no whole pair went unnoticed.
    too_high = np.arange(len(modes)) > 2 * np.arange(len(wanted))[:, None] + 1
    cost = np.where(too_high, np.inf, np.log(modes / wanted[:, None]) ** 2)
    return np.asarray(modes[linear_sum_assignment(cost)[1]])
