"""Data sets

Records hold 2,048 samples. The plain NumPy version is handed the rotor's matrices and each force's
Fourier series. It solves them densely for each order, sums the orders from a random angle by one
matrix product, and adds the noise. The stepped runs have no peer.
"""

import numpy as np
import pytest
from test_rotor import build

import rotordyn as rd
from rotordyn.dynamics._structure import Structure

RECORDER = {"rpm": 1000, "duration": 1.024, "fs": 2000}
SPEED = 1000 * np.pi / 30
ORDERS = np.arange(60)


def counts(*numbers):
    return pytest.mark.parametrize("n", numbers, ids=[f"{n:,} records" for n in numbers])


def pulse(force):
    """The series, (orders, x and y), of a triangle a quarter of a turn wide."""
    return np.outer(force / 4 * np.sinc(ORDERS / 8) ** 2 / (1 + (ORDERS == 0)), [1, 1])


def whirling(order, size):
    return np.outer(order == ORDERS, [1, -1j]) * size * SPEED**2


class Plain:
    def __init__(self, rotor):
        self.structure = structure = Structure(rotor, band=800, parts=rotor.probes)
        shaft, eye = structure.shaft, np.eye(structure.size)
        self.mass = np.kron(np.eye(2), shaft.mass @ eye)
        self.stiffness = np.kron(np.eye(2), shaft.stiffness @ eye)
        self.damping = SPEED * np.kron([[0, 1], [-1, 0]], shaft.polar_inertia @ eye)
        for bearing, place in zip(rotor.bearings, map(np.diag, structure.gaps), strict=True):
            self.stiffness += np.kron(np.diag([bearing.kxx, bearing.kyy]), place)
            self.damping += np.kron(np.diag([bearing.cxx, bearing.cyy]), place)
        self.probe = structure.sensors(rotor.probes).ravel()

    def records(self, loads, sizes, rng):
        """``loads`` are pairs of a place and a series."""
        forces = sum(np.kron(series, self.structure.point(at)) for at, series in loads)
        orders = ORDERS[forces.any(axis=1)]
        dynamic = (
            self.stiffness + 1j * w * self.damping - w**2 * self.mass for w in orders * SPEED
        )
        amplitudes = np.array(list(map(np.linalg.solve, dynamic, forces[orders]))) @ self.probe
        starts = np.exp(1j * np.outer(rng.uniform(0, 2 * np.pi, len(sizes)), orders))
        waves = np.exp(-1j * np.outer(np.arange(2048) / 2000 * SPEED, orders))
        records = (np.outer(sizes, amplitudes) * starts).view(float) @ waves.view(float).T
        levels = records.std(axis=1, keepdims=True) / 10**0.5
        return records + levels * rng.standard_normal(records.shape)


@counts(500, 5000)
def test_linear(race, n):
    """`make_dataset`, a `RubPulse` of its own size in each record"""
    rotor = build(33).replace({"probes": [rd.Probe(at=0.4)], "unbalances": []})
    peer = Plain(rotor)
    conditions = {"rub": lambda rng: [rd.RubPulse(at=0.8, force=rng.uniform(10, 90), width=0.25)]}

    def ours(n_jobs):
        return rd.datasets.make_dataset(
            rotor, conditions, n_per_class=n, snr_db=10, n_jobs=n_jobs, random_state=0, **RECORDER
        )

    def plain():
        rng = np.random.default_rng(0)
        return peer.records([(0.8, pulse(1))], rng.uniform(10, 90, n), rng)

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
    peer, healthy = Plain(rig), (0.5, whirling(1, rig.unbalances[0].magnitude))
    faults = [
        *((1.0, whirling(2, 1.8 * offset)) for offset in (1e-3, 1.5e-3, 2e-3)),
        *((0.5, pulse(force)) for force in (50, 70, 90)),
        *((0.5, whirling(1, size)) for size in (0.01, 0.02, 0.03, 0)),
    ]

    def plain():
        rng = np.random.default_rng(0)
        return np.array([peer.records([healthy, fault], np.ones(n // 10), rng) for fault in faults])

    ours = race(lambda: rd.datasets.turbine_faults(n_per_class=n // 10), "NumPy", plain)
    np.testing.assert_allclose(ours.X.reshape(10, -1).std(1), plain().std((1, 2)), rtol=0.01)


@pytest.mark.parametrize("rpm", [[60_000], [35_000, 40_000, 50_000]], ids=["20 runs", "60 runs"])
def test_turbocharger_faults(race, rpm):
    """`datasets.turbocharger_faults`"""
    options = {"rpm": rpm, "source_runs": 1, "target_runs": 1, "random_state": 0}
    source, target = race(lambda: rd.datasets.turbocharger_faults(**options), None, None)
    assert (len(source), len(target)) == (50 * len(rpm), 10 * len(rpm))
