"""From measured spectra to a diagnosis: what `SimToRealClassifier` and `OrderClassifier` share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from rotordyn._checks import Array, RandomState
from rotordyn._parallel import Progress
from rotordyn.datasets._family import MachineFamily
from rotordyn.datasets._recipes import Rng, fault_names
from rotordyn.datasets._signatures import Signatures, fault_signatures
from rotordyn.learn._diagnosis import Diagnosis, summarise
from rotordyn.learn._growth import Growth, Spectra
from rotordyn.learn._novelty import Novelty
from rotordyn.learn._panel import Examples, Panel, replay
from rotordyn.learn._reference import Reference
from rotordyn.model._rotor import Rotor

_RECORDS_PER_CLASS = 840
_RECORDS_AT_ONCE = 1000
_MOST_CHANNELS = 128
_WORTH = 4.0  # labels of each fault, for a simulation that foresees them perfectly
_UNTESTED = 0.5  # its say in a class that no label has tested
_DOUBT = 0.02  # so that neither panel can veto a class
_SHARPNESS = 1.3  # two panels that agree are surer than either


class Diagnoser(ClassifierMixin, BaseEstimator):
    """A subclass turns its input into `Spectra`, and names its channels and quantities."""

    rotor: Rotor | None
    faults: Sequence[str]
    healthy_label: Any
    n_jobs: int | None
    random_state: RandomState
    progress: Progress
    channels_: tuple[str, ...]
    quantities_: tuple[str, ...]

    def _spectra(self, X: Any, rpm: Any = None, *, reset: bool = False) -> Spectra:
        raise NotImplementedError

    def _checked_faults(self) -> list[str]:
        faults = fault_names(self.faults, MachineFamily(self.rotor).rotor)
        if self.healthy_label in faults:
            raise ValueError(f"healthy_label={self.healthy_label!r} is also one of faults")
        return faults

    def _checked_labels(self, y: Any, n_records: int) -> Array:
        if y is None:
            raise ValueError(
                f"y is missing; label each record, healthy ones {self.healthy_label!r}"
            )
        given = np.atleast_1d(y)
        if given.shape != (n_records,):
            raise ValueError(f"y has shape {given.shape}, but X holds {n_records} record(s)")
        if self._checked_faults() and not all(isinstance(label, str) for label in given):
            raise ValueError(
                f"y holds {given.dtype} labels; use names, as the simulated faults {self.faults} do"
            )
        return np.array(given.tolist())

    def _learn(self, spectra: Spectra, y: Any) -> None:
        if (n_channels := len(self.quantities_)) > _MOST_CHANNELS:
            raise ValueError(
                f"X has {n_channels} channels, over the limit of {_MOST_CHANNELS}; time is the "
                "last axis, and channels of different machines need a classifier each"
            )
        labels = self._checked_labels(y, len(spectra.rpm))
        rng = np.random.default_rng(self.random_state)
        self._reference = Reference(spectra, labels, self.healthy_label, self.quantities_)
        self.baseline_ = self._reference.baseline
        signatures = self._signatures(spectra.rpm[labels == self.healthy_label], rng)
        simulated = self._simulate(signatures, rng)
        self._learn_simulation(simulated, signatures, rng)
        self._learn_labels(Examples(self._reference.growth(spectra), labels), simulated, rng)

    def _signatures(self, rpm: Array, rng: Rng) -> Signatures | None:
        if not (faults := self._checked_faults()):
            return None
        return fault_signatures(
            MachineFamily(self.rotor),
            faults,
            rpm=rpm,
            quantities=self.quantities_,
            rng=rng,
            n_jobs=self.n_jobs,
            progress=self.progress,
        )

    def _simulate(self, signatures: Signatures | None, rng: Rng) -> Examples:
        """Return simulated records of this machine, healthy and with each fault."""
        growth = self._reference.simulate(signatures, _RECORDS_PER_CLASS, rng)
        labels = [self.healthy_label, *self._checked_faults()]
        return Examples(growth, np.repeat(labels, _RECORDS_PER_CLASS))

    def _learn_simulation(
        self, simulated: Examples, signatures: Signatures | None, rng: Rng
    ) -> None:
        self._by_simulation = signatures and Panel.from_simulation(
            simulated, signatures.placed, rng
        )

    def _learn_labels(self, real: Examples, simulated: Examples, rng: Rng) -> None:
        self.classes_ = np.union1d(real.y, simulated.y)
        if len(self.classes_) < 2:
            raise ValueError("there is nothing to tell apart; name faults, or label some in y")
        self._by_labels, self.simulation_weight_ = None, 1.0
        known = [real.growth]
        if labelled := set(real.y.tolist()) - {self.healthy_label}:
            self._weights = self._trust(real, np.isin(self.classes_, simulated.y))
            is_labelled = np.isin(self.classes_, list(labelled))
            self.simulation_weight_ = float(self._weights[is_labelled].mean())
            replayed = replay(real, simulated, self.healthy_label, rng)
            self._by_labels = Panel.from_labels(replayed, real, simulated, rng)
            known.append(replayed.growth.take(np.isin(replayed.y, list(labelled))))
        healthy = Growth.join([simulated.of(self.healthy_label), real.of(self.healthy_label)])
        self._novelty = Novelty(simulated.growth, Growth.join(known), healthy)

    def _trust(self, real: Examples, is_simulated: Array) -> Array:
        """The simulation's say in each class, which is greater the better it foresaw the labels."""
        if not self._by_simulation:
            return np.zeros(len(self.classes_))
        foreseen = self._by_simulation.predict_proba(real.growth, self.classes_)
        members = real.y[:, None] == self.classes_
        counts, is_healthy = members.sum(axis=0), self.classes_ == self.healthy_label
        tested = is_simulated & ~is_healthy & (counts > 0)
        weights = np.where(is_simulated, _UNTESTED, 0.0)
        if tested.any():
            members, counts, chance = members[:, tested], counts[tested], 1 / is_simulated.sum()
            overall = np.mean(np.sum(members * foreseen[:, tested], axis=0) / counts)
            skill = max(overall - chance, 0) / (1 - chance)
            # A lone record that looks healthy may be a slight case; several are a blind spot.
            excused = foreseen[:, tested] + foreseen[:, is_healthy] / (1 + counts)
            near = np.minimum(excused / foreseen.max(axis=1, keepdims=True), 1)
            worth = _WORTH * skill * np.sum(members * near, axis=0) / counts
            weights[tested] = worth / (worth + counts)
            weights[is_healthy] = weights[tested].mean()
        return weights

    def _probabilities(self, growth: Growth) -> Array:
        panels = self._by_simulation, self._by_labels
        found = [panel.predict_proba(growth, self.classes_) for panel in panels if panel]
        if len(found) == 1:
            return found[0]
        by_simulation, by_labels = np.log(np.add(found, _DOUBT))
        scores = self._weights * by_simulation + (1 - self._weights) * by_labels
        return np.asarray(softmax(_SHARPNESS * scores, axis=1))

    def _predict_proba(self, X: Any, rpm: Any = None) -> Array:
        check_is_fitted(self, "simulation_weight_")
        spectra = self._spectra(X, rpm)
        self._reference.warn_if_far(spectra.rpm)
        return np.concatenate([self._probabilities(growth) for growth in self._growths(spectra)])

    def _growths(self, spectra: Spectra) -> Iterator[Growth]:
        for rows in gen_batches(len(spectra.rpm), _RECORDS_AT_ONCE):
            yield self._reference.growth(spectra.take(rows))

    def _diagnose(self, X: Any, rpm: Any, groups: Any) -> Diagnosis:
        check_is_fitted(self, "simulation_weight_")
        spectra = self._spectra(X, rpm)
        measured = self._reference.measured
        parts = []
        for growth in self._growths(spectra):
            odds = self._probabilities(growth)
            seems_healthy = self.classes_[odds.argmax(axis=1)] == self.healthy_label
            parts.append((odds, self._novelty.is_strange(growth, seems_healthy), growth.orders))
        probabilities, is_strange, orders = map(np.concatenate, zip(*parts, strict=True))
        return summarise(
            groups,
            classes=self.classes_,
            probabilities=probabilities,
            is_strange=is_strange,
            is_far=self._reference.is_far(spectra.rpm),
            orders=(np.flatnonzero(measured) + 1) / 2,
            growth=orders[..., measured],
            rpm=spectra.rpm,
            channels=self.channels_,
        )
