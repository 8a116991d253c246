"""One member of a family: a rotor with the blemishes of a real machine and of its sensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rotordyn._checks import Array, RandomState, choice, non_negative
from rotordyn._parallel import Progress
from rotordyn._result import Result
from rotordyn.datasets._make import make_dataset
from rotordyn.datasets._recipes import RECIPES, Rng, fault_names, possible_faults
from rotordyn.dynamics._recorder import BAND
from rotordyn.model._bearings import LinearBearing
from rotordyn.model._faults import Fault
from rotordyn.model._rotor import Rotor
from rotordyn.records._dataset import Dataset
from rotordyn.signal import order_phasors


@dataclass(frozen=True, eq=False, repr=False)
class Machine(Result):
    """A machine drawn by `MachineFamily.sample`.

    Attributes
    ----------
    rotor : Rotor
        With its residual unbalance and a probe for each channel.
    rpm : float
        The speed that it was built for.
    blemishes : tuple of faults
        What it has when healthy: a coupling's preload, and in some machines play in a bearing.
    drift : float
        How much load and reassembly shift its state between runs, as a deviation of logarithms.
    gains : ndarray, (channels,)
    harmonics : ndarray, (channels, orders 1 to 10)
        Run-out and other complex amplitudes that no fault changes, over the healthy 1x.
    noise : ndarray, (channels,)
        The RMS of the noise floor over the healthy 1x. It is the same under every fault.
    """

    rotor: Rotor = field(repr=False)
    rpm: float
    blemishes: tuple[Fault, ...] = field(repr=False)
    drift: float
    gains: Array
    harmonics: Array
    noise: Array

    def fault(
        self, name: str, *, severity: float | None = None, random_state: RandomState = None
    ) -> list[Fault]:
        """Draw the fault ``name`` at a ``severity`` from 0 (slight) to 1 (severe), or at any."""
        rng = np.random.default_rng(random_state)
        severity = rng.random() if severity is None else non_negative("severity", severity)
        if severity > 1:
            raise ValueError(f"severity runs from 0 to 1, got {severity}")
        return RECIPES[choice("name", name, possible_faults(self.rotor))](
            rng, self.rotor, self.rpm, severity
        )

    def make_dataset(
        self,
        faults: Sequence[str] | None = None,
        *,
        n_per_class: int,
        duration: float,
        fs: float,
        rpm: Any = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        progress: Progress = "auto",
    ) -> Dataset:
        """Record the machine through its sensors, "normal" and with each of ``faults`` (or all).

        It is reassembled for every record. ``n_per_class``, ``duration`` and the other options are
        those of `datasets.make_dataset`, and ``rpm`` is by default the machine's own.
        """
        rng = np.random.default_rng(random_state)
        names = possible_faults(self.rotor) if faults is None else fault_names(faults, self.rotor)
        conditions = {name: partial(self._condition, name) for name in ["normal", *names]}
        data = make_dataset(
            self._reassembled,
            conditions,
            n_per_class=n_per_class,
            rpm=self.rpm if rpm is None else rpm,
            duration=duration,
            fs=fs,
            n_jobs=n_jobs,
            random_state=rng,
            progress=progress,
        )
        assert data.rpm is not None
        first = order_phasors(data.X, fs, orders=[1], rpm=data.rpm[:, None])
        level = np.median(np.abs(first[data.y == "normal"]), axis=0)
        # Without a key phasor the first channel's 1x is the only mark on the shaft.
        angle = np.outer(data.rpm, np.arange(data.X.shape[-1])) * (np.pi / 30 / fs)
        turning = np.exp(1j * (angle[:, None] + np.angle(first[:, :1])))
        added = self.noise[:, None] * rng.normal(size=data.X.shape)
        for order, harmonic in enumerate(self.harmonics.T, start=1):
            audible = order * data.rpm[:, None, None] / 60 < BAND * fs
            added += audible * (harmonic[:, None] * turning**order).real
        data.X[:] = self.gains[:, None] * (data.X + level * added)
        return data

    def _condition(self, name: str, rng: Rng) -> list[Fault]:
        return [*self.blemishes, *([] if name == "normal" else self.fault(name, random_state=rng))]

    def _reassembled(self, rng: Rng) -> Rotor:
        changes = scattered_supports(rng, self.rotor, self.drift / 2)
        for index, unbalance in enumerate(self.rotor.unbalances):
            magnitude = unbalance.magnitude * rng.lognormal(0, self.drift)
            changes[f"unbalances.{index}.magnitude"] = magnitude
        return self.rotor.replace(changes)


def scattered_supports(rng: Rng, rotor: Rotor, deviation: float) -> dict[str, Any]:
    """Changes for `Rotor.replace` that scale each linear bearing at random."""
    changes: dict[str, Any] = {}
    for index, bearing in enumerate(rotor.bearings):
        if isinstance(bearing, LinearBearing):
            # Damping scales at least as the cross-coupling does, so a stable rotor stays stable.
            spring = rng.lognormal(0, deviation)
            factors = {"k": spring, "c": spring * (1 + rng.exponential(deviation))}
            for name in ("kxx", "kxy", "kyx", "kyy", "cxx", "cxy", "cyx", "cyy"):
                value = np.multiply(getattr(bearing, name), factors[name[0]])
                changes[f"bearings.{index}.{name}"] = value.tolist()
            if bearing.rpm:  # a measured speed may lie just past a table that ends at the nominal
                first, *inner, last = bearing.rpm
                changes[f"bearings.{index}.rpm"] = [0.97 * first, *inner, 1.03 * last]
    return changes
