"""Diagnosis.

A simulated fan with four accelerometers, in records of 2,048 samples. A process simulates the
broad family's faults only once, so the first `fit` is timed in a new interpreter, imports included.
No peer trains on healthy records alone. The peer of `predict` is what one writes with labels in
hand: ten order amplitudes in NumPy, and a scikit-learn forest trained on the same records.
"""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from plain_features import plain_order_features
from sklearn.ensemble import RandomForestClassifier

import rotordyn as rd

FAULTS, ORDERS, RPM = ("unbalance", "misalignment", "rub"), np.arange(1, 11), 1500
PER_CLASS = 30
FIRST_FIT = """
import pickle, sys, rotordyn as rd
healthy, unseen, faults = pickle.load(sys.stdin.buffer)
model = rd.learn.SimToRealClassifier(faults=faults, n_jobs=int(sys.argv[1]), random_state=0)
print(*model.fit(healthy).predict(unseen))
"""
few_and_many = pytest.mark.parametrize("n", [20, 1000], ids="{:,} records".format)
FAN = rd.Rotor(
    sections=[rd.Section(length=0.8, outer_diameter=0.045)],
    disks=[rd.Disk(at=0.8, mass=14, polar_inertia=0.17, diametral_inertia=0.09)],
    bearings=[rd.LinearBearing(at=z, kxx=2e7, kyy=3e7, cxx=1e4) for z in (0.1, 0.6)],
    unbalances=[rd.Unbalance(at=0.8, magnitude=3e-4)],
    probes=[
        rd.Probe(at=z, angle=angle, quantity="acceleration")
        for z in (0.1, 0.6)
        for angle in (0, np.pi / 2)
    ],
)
CONDITIONS = {
    "normal": [],
    "unbalance": lambda rng: [rd.Unbalance(at=0.8, magnitude=rng.uniform(2e-4, 1e-3))],
    "misalignment": lambda rng: [
        rd.Misalignment(at=0, offset=rng.uniform(1e-4, 5e-4), coupling_mass=1)
    ],
    "rub": lambda rng: [rd.RubPulse(at=0.8, force=rng.uniform(5, 30), width=0.1)],
}


@pytest.fixture(scope="module")
def data():
    recorder = {"rpm": RPM, "duration": 1, "fs": 2048, "noise_rms": 4e-3, "random_state": 0}
    data = rd.datasets.make_dataset(FAN, CONDITIONS, n_per_class=PER_CLASS, **recorder)
    classifier().fit(data[:6])  # so that the fits in this process are later ones
    return data


def first(data, per_class):
    return data[np.arange(len(data)) % PER_CLASS < per_class]


def unseen(data, n=20):
    """From the last five records of each class, on which nothing trains."""
    return data[np.resize(np.flatnonzero(np.arange(len(data)) % PER_CLASS >= PER_CLASS - 5), n)]


def features(data):
    return rd.learn.OrderFeatures(data.fs, ORDERS, rpm=RPM).fit_transform(data.X)


def classifier(**options):
    return rd.learn.SimToRealClassifier(random_state=0, **options)


@pytest.mark.parametrize(
    "faults", [FAULTS, (*FAULTS, "crack", "looseness", "bow")], ids=["3 faults", "6 faults"]
)
def test_first_fit(race, data, faults):
    """`SimToRealClassifier.fit`, the first in a process"""
    given = pickle.dumps((data[:6], data[6:11], faults))

    def ours(n_jobs=1):
        return subprocess.check_output([sys.executable, "-c", FIRST_FIT, str(n_jobs)], input=given)

    # Two threads would add two more of the slowest runs.
    labels = race(ours if faults == FAULTS else lambda: ours(), None, None).split()
    assert labels.count(b"normal") >= 4


@pytest.mark.parametrize("per_class", [0, 25], ids=["6 healthy records", "100 labelled records"])
def test_later_fit(race, data, per_class):
    """`SimToRealClassifier.fit`, later ones"""
    known, test = first(data, per_class) if per_class else data[:6], unseen(data)
    model = race(lambda n_jobs: classifier(n_jobs=n_jobs).fit(known), None, None)
    assert model.score(test, test.y) > 0.6


@pytest.mark.parametrize("faults", [FAULTS], ids=["3 faults"])
def test_fit_around_a_rotor(race, data, faults):
    """`SimToRealClassifier.fit` with `rotor=`"""

    def ours(n_jobs):
        return classifier(rotor=FAN, faults=faults, n_jobs=n_jobs).fit(data[:6])

    assert race(ours, None, None).score(unseen(data), unseen(data).y) > 0.6


@few_and_many
@pytest.mark.parametrize("method", ["predict", "diagnose"], ids="`{}`".format)
def test_answers(race, data, method, n):
    """`SimToRealClassifier`'s answers"""
    known, test = first(data, 5), unseen(data, n)
    model = classifier().fit(known)
    forest = RandomForestClassifier(random_state=0)
    forest.fit(plain_order_features(known.X, data.fs, RPM, ORDERS), known.y)

    def ours(n_jobs):
        model.n_jobs = n_jobs
        if method == "predict":
            return model.predict(test)
        return model.diagnose(test, groups=np.arange(n)).labels

    def peer():
        return forest.predict(plain_order_features(test.X, data.fs, RPM, ORDERS))

    labels = race(ours, "NumPy and a forest", peer)
    assert np.mean(labels == test.y) >= np.mean(peer() == test.y) - 0.1


def order_classifier(**options):
    return rd.learn.OrderClassifier(ORDERS, quantity="acceleration", random_state=0, **options)


@pytest.mark.parametrize("per_class", [0, 25], ids=["6 healthy rows", "100 labelled rows"])
def test_order_classifier_fit(race, data, per_class):
    """`OrderClassifier.fit`, later ones"""
    known, test = first(data, per_class) if per_class else data[:6], unseen(data)
    X = features(known)
    model = race(lambda n_jobs: order_classifier(n_jobs=n_jobs).fit(X, known.y), None, None)
    assert model.score(features(test), test.y) > 0.6


@pytest.mark.parametrize("n", [20, 10_000], ids="{:,} rows".format)
def test_order_classifier_predict(race, data, n):
    """`OrderClassifier.predict`"""
    known, rows = first(data, 5), np.arange(n) % 20
    X, y = features(unseen(data))[rows], unseen(data).y[rows]
    model = order_classifier().fit(features(known), known.y)
    forest = RandomForestClassifier(random_state=0).fit(features(known), known.y)
    labels = race(lambda: model.predict(X), "a scikit-learn forest", lambda: forest.predict(X))
    assert np.mean(labels == y) >= forest.score(X, y) - 0.1


@pytest.mark.parametrize("per_class", [6, 30], ids=["24 records", "120 records"])
def test_compare_transfer(race, data, per_class):
    """`compare_transfer`, one draw with 0 and 2 labels"""
    options = {"n_labels": (0, 2), "n_draws": 1, "random_state": 0}
    result = race(lambda: rd.learn.compare_transfer(first(data, per_class), **options), None, None)
    assert result.accuracy["rotordyn"].mean() > 0.6
