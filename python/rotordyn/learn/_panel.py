"""Classifiers of growth whose probabilities are averaged.

A forest reads the fine shape of the spectrum, and is the better judge when the training records
are true to the machine. A linear model of three broad symptoms is the better one when they are not.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rotordyn._checks import Array
from rotordyn.datasets._recipes import Rng
from rotordyn.learn._growth import Growth
from rotordyn.learn._symptoms import broad_symptoms, by_channel, in_detail, symptoms
from rotordyn.learn._tradaboost import TrAdaBoostClassifier

#: Faults that share their broad symptom with a commoner one.
_LOOKALIKES = ("bow", "crack", "looseness", "wear")
_REPLAYS = 300
# For a class with one record: the mean and deviation of the log of a factor on all its growth, and
# the deviation of one on each order of each channel. They narrow as a power of the records' number.
_LOG_SEVERITY, _REBUILD, _NARROWING = (-0.15, 0.25), 0.5, 0.3
_BOOSTER_SOURCE = 1000


class Examples(NamedTuple):
    growth: Growth
    y: Array

    def of(self, label: Any) -> Growth:
        return self.growth.take(self.y == label)


class Member(NamedTuple):
    view: Callable[[Growth], Array]
    model: Any
    weight: float = 1.0


class Panel:
    """Members, each with its own view of the growth, fitted on ``examples``."""

    def __init__(self, members: Sequence[Member], examples: Examples) -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for view, model, _ in members:
                model.fit(view(examples.growth).astype(np.float32), examples.y)
        self.members = list(members)

    @classmethod
    def from_simulation(cls, simulated: Examples, placed: bool, rng: Rng) -> Self:
        """Learn from simulated records alone, by channel if their sensors are ``placed`` truly."""
        view = in_detail if placed else symptoms
        members = [
            Member(view, _forest(rng, 60, 8), 2),
            Member(broad_symptoms, LogisticRegression(tol=1e-3)),
        ]
        if np.isin(_LOOKALIKES, simulated.y).any():
            # They differ from their twins in proportions, which smooth models read best.
            network = MLPClassifier(
                32, solver="lbfgs", alpha=15.0, max_iter=70, random_state=rng.integers(2**31)
            )
            for model in network, LogisticRegression(C=0.3, tol=1e-3):
                members.append(Member(view, make_pipeline(StandardScaler(), model), 2.5))
        return cls(members, simulated)

    @classmethod
    def from_labels(cls, replayed: Examples, real: Examples, simulated: Examples, rng: Rng) -> Self:
        """Learn from the records of `replay`."""
        panel = cls([Member(in_detail, _forest(rng, 40, 4), 3)], replayed)
        # From two records a class on, the machine's own scatter can be learnt rather than assumed.
        if min(np.sum(real.y == label) for label in np.unique(replayed.y)) >= 2:
            source = slice(None, None, max(len(simulated.y) // _BOOSTER_SOURCE, 1))
            y = np.append(simulated.y[source], real.y)
            features = by_channel(Growth.join([simulated.growth.take(source), real.growth]))
            domain = np.repeat([1, -1], [len(y) - len(real.y), len(real.y)])
            booster = TrAdaBoostClassifier(random_state=int(rng.integers(2**31)))
            panel.members.append(Member(by_channel, booster.fit(features, y, domain)))
        return panel

    def predict_proba(self, growth: Growth, classes: Array) -> Array:
        """Return the probability of each of the sorted ``classes``."""
        probabilities = np.zeros((len(growth.orders), len(classes)))
        for view, model, weight in self.members:
            own = model.predict_proba(view(growth))
            probabilities[:, classes.searchsorted(model.classes_)] += weight * own
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))


def replay(real: Examples, simulated: Examples, healthy: Any, rng: Rng) -> Examples:
    """Equally many records of each class, made from its real ones if it has any.

    A real record is replayed at other severities, as if on another build, and under the simulated
    drift of a healthy machine, the more widely the fewer records its class has.
    """
    classes = np.union1d(real.y, simulated.y)
    n_rows = max(_REPLAYS, np.unique(real.y, return_counts=True)[1].max())

    def drawn(label: Any) -> Growth:
        return simulated.growth.take(rng.choice(np.flatnonzero(simulated.y == label), n_rows))

    parts = []
    for label in classes:
        if count := np.sum(real.y == label):
            spread = count**-_NARROWING
            severity = np.exp(spread * rng.normal(*_LOG_SEVERITY, (n_rows, 1, 1)))
            own = real.of(label).take(np.arange(n_rows) % count)
            *moved, spreads = own
            replays = (
                severity * part * rng.normal(1, spread * _REBUILD, part.shape) + spread * drift
                for part, drift in zip(moved, drawn(healthy)[:-1], strict=True)
            )
            parts.append(Growth._make([*replays, spreads]))
        else:
            parts.append(drawn(label))
    return Examples(Growth.join(parts), classes.repeat(n_rows))


class _Forest(ExtraTreesClassifier):
    def predict_proba(self, X: Array) -> Array:
        """The same mean, without the job for each tree that takes most of the time on few rows."""
        rows = np.ascontiguousarray(X, np.float32)
        votes = (tree.predict_proba(rows, check_input=False) for tree in self.estimators_)
        return np.asarray(sum(votes) / len(self.estimators_))


def _forest(rng: Rng, trees: int, leaf: int) -> _Forest:
    return _Forest(trees, min_samples_leaf=leaf, random_state=rng.integers(2**31))
