"""Driving the core's stepper, and explaining its failures."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.dynamics._recorder import REACH, kernel
from rotordyn.dynamics._speed import RAD_PER_S

_CHUNK_STEPS = 2**14
_NOTHING = np.empty((0, 0))
#: By the core's Stepper::Failure; motion that grows too large has many.
_CAUSES = {
    2: "no forces of the contacts or oil films balance the step; they may be overloaded",
    3: "an oil film collapsed under its load; reduce the unbalance, or enlarge the bearing",
}


class DivergenceError(ValueError):
    """A simulated motion grew without bound, or broke through an oil film."""


class Driver:
    """Runs a stepper. ``cause`` explains a motion that grows too large."""

    def __init__(self, stepper: Any, cause: Callable[[], str]) -> None:
        self.stepper, self._cause = stepper, cause

    def turn(self, rpm: float, steps: int, until: float) -> Array:
        """Steps on to the time ``until`` without recording, and returns the state."""
        if failure := self._advance(np.array([rpm, rpm]), steps, _NOTHING, _NOTHING)[1]:
            self.fail(f"while settling, before t = {until:.3g} s", failure)
        return np.asarray(self.stepper.state)

    def record(
        self,
        rpm: Array,
        fs: float,
        substeps: int,
        *,
        lead: int,
        initial: Array,
        origin: Array,
        derivatives: Sequence[int],
        n_states: int,
        progress: Callable[[int], object],
    ) -> tuple[Array, Array]:
        """Signals and states from sample zero on, starting ``lead`` samples before it.

        Before that the sensors read ``initial``. Both that and the signals count from ``origin``.
        """
        n_samples, history = len(rpm), 2 * REACH * substeps + 1
        chunk = min(max(_CHUNK_STEPS // substeps, 2 * REACH), lead + n_samples + REACH)
        width = history + chunk * substeps
        _checks.output_size(8 * len(origin) * width, "raise fs, or use fewer probes", limit=2**30)
        signals, states = np.empty((len(origin), n_samples)), np.empty((n_states, n_samples))
        readings, reports = np.empty((len(origin), width)), np.empty((n_states, chunk))
        kernels = {d: kernel(substeps, d) * (substeps * fs) ** d for d in set(derivatives)}
        readings[:, :history] = initial[:, None]
        # The filter looks ahead, so the run goes on for its reach.
        for first in range(-lead, n_samples + REACH, chunk):
            count = min(chunk, n_samples + REACH - first)
            fresh = readings[:, history : history + count * substeps]
            done, failure = self._advance(_speeds(rpm, first, count), substeps, fresh, reports)
            if failure:
                self.fail(f"at t = {np.clip(first + done, 0, n_samples) / fs:.4g} s", failure)
            fresh -= origin[:, None]

            begin, end = (min(max(edge, 0), n_samples) for edge in (first, first + count))
            states[:, begin:end] = reports[:, begin - first : end - first]
            begin, end = max(first - REACH, 0), max(first + count - REACH, 0)
            for row, derivative, signal in zip(readings, derivatives, signals, strict=True):
                window = row[(begin - first + REACH) * substeps :]
                core.dynamics.decimate(window, kernels[derivative], substeps, signal[begin:end])
            readings[:, :history] = readings[:, count * substeps : count * substeps + history]
            progress(end - begin)
        return signals, states

    def fail(self, when: str, failure: int = 1) -> NoReturn:
        cause = _CAUSES.get(failure) or self._cause()
        raise DivergenceError(f"the run diverged {when}. Likely cause: {cause}")

    def _advance(self, rpm: Array, substeps: int, readings: Array, reports: Array) -> Any:
        checkpoint()
        reports = reports if reports.size else _NOTHING
        return self.stepper.advance(rpm * RAD_PER_S, substeps, readings, reports)


def _speeds(rpm: Array, first: int, count: int) -> Array:
    """``count + 1`` speeds. Before the run the first holds; after it the last trend goes on."""
    if not rpm.strides[0]:
        return np.full(count + 1, rpm[0])
    samples = np.arange(first, first + count + 1)
    beyond = np.maximum(samples - len(rpm) + 1, 0) * (rpm[-1] - rpm[-min(2, len(rpm))])
    return np.asarray(np.maximum(rpm[np.clip(samples, 0, len(rpm) - 1)] + beyond, 0))
