"""Data sets

Records hold 2,048 samples. The plain NumPy version is handed one revolution of each condition's
signal, so it solves nothing: it only reads that from a random angle, scales it and adds the noise.
The stepped runs have no peer.
"""

import numpy as np
import pytest
from test_rotor import build

import rotordyn as rd

RECORDER = {"rpm": 1000, "duration": 1.024, "fs": 2000}
SAMPLES_A_TURN = 120


def counts(*numbers):
    return pytest.mark.parametrize("n", numbers, ids=[f"{n:,} records" for n in numbers])


def plain_records(turn, sizes, rng):
    places = rng.uniform(0, SAMPLES_A_TURN, (len(sizes), 1)) + np.arange(2048)
    records = sizes[:, None] * np.interp(places, np.arange(len(turn)), turn)
    return records + records.std(axis=1, keepdims=True) / 10**0.5 * rng.normal(size=records.shape)


def long_record(rotor, faults):
    return rd.simulate(rotor, faults=faults, **RECORDER | {"duration": 1.1}).signals[0]


@counts(500, 5000)
def test_linear(race, n):
    """`make_dataset`, a `RubPulse` of its own size in each record"""
    rotor = build(33).replace({"probes": [rd.Probe(at=0.4)], "unbalances": []})
    turn = long_record(rotor, [rd.RubPulse(at=0.6, force=1, width=0.25)])
    conditions = {"rub": lambda rng: [rd.RubPulse(at=0.6, force=rng.uniform(10, 90), width=0.25)]}

    def ours(n_jobs):
        return rd.datasets.make_dataset(
            rotor, conditions, n_per_class=n, snr_db=10, n_jobs=n_jobs, random_state=0, **RECORDER
        )

    def plain():
        rng = np.random.default_rng(0)
        return plain_records(turn, rng.uniform(10, 90, n), rng)

    assert race(ours, "NumPy", plain).X.std() == pytest.approx(plain().std(), rel=0.05)


@counts(8, 80)
def test_stepped(race, n):
    """`make_dataset`, a `Crack` of its own depth in each record"""
    rotor = build(33)
    conditions = {"crack": lambda rng: [rd.Crack(at=0.6, depth_ratio=rng.uniform(0.1, 0.5))]}

    def ours(n_jobs):
        return rd.datasets.make_dataset(
            rotor, conditions, n_per_class=n, n_jobs=n_jobs, random_state=0, **RECORDER
        )

    assert race(ours, None, None).X.shape == (n, 2, 2048)


@counts(500, 5000)
def test_turbine_faults(race, n):
    """`datasets.turbine_faults`"""
    rig = rd.presets.turbine_rig()
    turn = long_record(rig, [])
    ours = race(
        lambda: rd.datasets.turbine_faults(n_per_class=n // 10, random_state=0),
        "NumPy",
        plain := lambda: plain_records(turn, np.ones(n), np.random.default_rng(0)),
    )
    assert ours.X[ours.y == 9].std() == pytest.approx(plain().std(), rel=0.02)


@pytest.mark.parametrize("rpm", [[60_000], [35_000, 40_000, 50_000]], ids=["20 runs", "60 runs"])
def test_turbocharger_faults(race, rpm):
    """`datasets.turbocharger_faults`"""
    options = {"rpm": rpm, "source_runs": 1, "target_runs": 1, "random_state": 0}
    source, target = race(lambda: rd.datasets.turbocharger_faults(**options), None, None)
    assert (len(source), len(target)) == (50 * len(rpm), 10 * len(rpm))
