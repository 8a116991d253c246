"""Order features and transfer.

TrAdaBoost's peer is 20 rounds of the published equations, written plainly around a scikit-learn
learner, on ten classes with 40 target labels; both fit and predict. Around another's learner,
nearly all the time is that learner's. The records of `OrderFeatures` run up to 2 % off their
nominal speed, so both sides must refine it.
"""

import numpy as np
import pytest
from plain_features import plain_order_features
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from rotordyn.learn import HealthyBaseline, OrderFeatures, TargetKFold, TrAdaBoostClassifier

ROUNDS, CLASSES = 20, 10
SIZES = {"1,600 rows of 20": (160, 20), "16,000 rows of 20": (1600, 20)}
TREE = DecisionTreeClassifier(max_depth=6, random_state=0)


@pytest.mark.parametrize("n", [20, 1000], ids="{:,} records of 2 x 2,500".format)
def test_order_features(race, n):
    """`OrderFeatures`, five orders"""
    rng, orders = np.random.default_rng(0), np.arange(1, 6)
    angle = rng.uniform(1470, 1530, (n, 1, 1)) * np.pi / 30 * np.arange(2500) / 2000
    X = sum(np.cos(k * angle + k) / k for k in orders) + rng.normal(0, 0.1, (n, 2, 2500))

    def ours(n_jobs):
        return OrderFeatures(2000, orders, rpm=1500, n_jobs=n_jobs).fit_transform(X)

    def peer():
        return plain_order_features(X, 2000, 1500, orders)

    ours, theirs = (
        np.std(found[:, :-1] - np.tile(1 / orders, 2))
        for found in (race(ours, "NumPy", peer), peer())
    )
    assert ours < 1.05 * theirs


@pytest.mark.parametrize("n", [200, 50_000], ids="{:,} rows of 20".format)
def test_healthy_baseline(race, n):
    """`HealthyBaseline.fit_transform`, five speeds"""
    rng, speeds = np.random.default_rng(0), np.linspace(1000, 3000, 5)
    rpm, y = np.resize(speeds, n), np.resize(["normal", "rub"], n)
    growth = np.where(y == "rub", 1.0, 0.0)[:, None] + rng.normal(0, 0.05, (n, 20))
    X = np.column_stack([np.exp(growth) * rpm[:, None] ** 2, rpm])

    def peer():
        levels, healthy = np.log(X[:, :-1]), y == "normal"
        knots = np.unique(X[healthy, -1])
        usual = [np.median(levels[healthy & (X[:, -1] == knot)], axis=0) for knot in knots]
        at = np.log(X[:, -1])
        return levels - np.transpose([np.interp(at, np.log(knots), c) for c in np.transpose(usual)])

    ours = race(lambda: HealthyBaseline().fit_transform(X, y), "NumPy", peer)
    assert np.std(ours - growth) < 1.1 * np.std(peer() - growth) + 1e-3


@pytest.mark.parametrize("n", [1000, 100_000], ids="{:,} rows".format)
def test_target_k_fold(race, n):
    """`TargetKFold.split`, five folds"""
    y, domain = np.arange(n) % CLASSES, np.where(np.arange(n) < 0.9 * n, 1, -1)

    def peer():
        source, target = np.flatnonzero(domain >= 0), np.flatnonzero(domain < 0)
        folds = StratifiedKFold().split(target, y[target])
        return [(np.r_[source, target[train]], target[test]) for train, test in folds]

    ours = race(lambda: list(TargetKFold(sample_domain=domain).split(y, y)), "scikit-learn", peer)
    for (_, test), (_, theirs) in zip(ours, peer(), strict=True):
        np.testing.assert_array_equal(np.sort(y[test]), np.sort(y[theirs]))


def problem(n_per_class, size):
    """A source seen through other gains and offsets, 40 target labels, and target test rows."""
    rng = np.random.default_rng(0)
    means = rng.normal(size=(CLASSES, size)) * np.sqrt(14 / size)
    mixing = np.eye(size) + 0.5 * rng.normal(size=(size, size)) / np.sqrt(size)
    y = np.concatenate([np.repeat(np.arange(CLASSES), n) for n in (n_per_class, 4, 40)])
    X = means[y] + rng.normal(size=(len(y), size)) @ mixing
    n = CLASSES * n_per_class
    X[:n] = X[:n] * rng.lognormal(0, 0.3, size) + 0.5 * rng.normal(size=size)
    return X[:-400], y[:-400], np.where(np.arange(n + 40) < n, 1, -1), X[-400:], y[-400:]


def plain(learner, X, y, domain, X_test):
    source = domain >= 0
    weights = 1 / np.where(source, source.sum(), (~source).sum())
    gamma = 1 / (1 + np.sqrt(2 * np.log(source.sum()) / ROUNDS))
    tally = np.zeros((len(X_test), CLASSES))
    for step in range(1, ROUNDS + 1):
        model = clone(learner).fit(X, y, sample_weight=weights / weights.mean())
        wrong = model.predict(X) != y
        error = np.clip(np.average(wrong[~source], weights=weights[~source]), 0.0125, 0.899)
        beta = error / (1 - error) / (CLASSES - 1)
        weights = weights * np.where(source, gamma, 1 / beta) ** wrong
        if step >= ROUNDS / 2:
            tally[np.arange(len(X_test)), model.predict(X_test)] -= np.log(beta)
    return tally.argmax(axis=1)


@pytest.mark.parametrize("size", SIZES)
def test_default(race, size):
    """`TrAdaBoostClassifier`, by default"""
    X, y, domain, X_test, y_test = problem(*SIZES[size])
    learner = LogisticRegression(max_iter=1000)
    ours = race(
        lambda: TrAdaBoostClassifier(random_state=0).fit(X, y, domain).predict(X_test),
        "plain, logistic regression",
        lambda: plain(learner, X, y, domain, X_test),
    )
    assert np.mean(ours == y_test) >= np.mean(plain(learner, X, y, domain, X_test) == y_test)


@pytest.mark.parametrize("algorithm", ["validated", "paper"], ids='`"{}"`'.format)
@pytest.mark.parametrize("size", ["1,600 rows of 20"])
def test_depth_six_trees(race, size, algorithm):
    """`TrAdaBoostClassifier` with trees of depth 6"""
    X, y, domain, X_test, y_test = problem(*SIZES[size])
    model = TrAdaBoostClassifier(TREE, algorithm=algorithm, random_state=0)
    ours = race(
        lambda: model.fit(X, y, domain).predict(X_test),
        "plain, the same trees",
        lambda: plain(TREE, X, y, domain, X_test),
    )
    assert np.mean(ours == y_test) >= np.mean(plain(TREE, X, y, domain, X_test) == y_test) - 0.05
