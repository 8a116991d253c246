"""Calibration

Three parameters are fitted to nine simulated records. The peer is one local search by SciPy around
ROSS's unbalance response, which is handed the 1x amplitudes; by default `calibrate` makes 16. Both
come within 5 % of the truth.
"""

from functools import partial

import numpy as np
import pytest

import rotordyn as rd

RPM = np.linspace(600, 2200, 9)
KEYS = (
    "unbalances.0.magnitude",
    ("bearings.0.kxx", "bearings.1.kxx"),
    ("bearings.0.cxx", "bearings.1.cxx"),
)
TRUE, GUESS = [5e-4, 2e6, 2e3], [2e-4, 4e6, 1e3]
LOW, HIGH = [1e-5, 2e5, 1e2], [1e-2, 2e7, 1e5]


def rotor(elements, size, k, c):
    steel = rd.Material(density=7850, youngs_modulus=2.05e11, poisson_ratio=0.3)
    return rd.Rotor(
        sections=[rd.Section(length=1.2, outer_diameter=0.04, material=steel, elements=elements)],
        disks=[
            rd.Disk(at=0.4, mass=15, polar_inertia=0.12, diametral_inertia=0.065),
            rd.Disk(at=0.8, mass=20, polar_inertia=0.2, diametral_inertia=0.105),
        ],
        bearings=[rd.LinearBearing(at=z, kxx=k, cxx=c) for z in (0, 1.2)],
        unbalances=[rd.Unbalance(at=0.4, magnitude=size)],
        probes=[rd.Probe(at=0.4)],
    )


@pytest.mark.parametrize(
    "options", [{}, {"n_starts": 1, "phase_reference": True}], ids=["16 searches", "one search"]
)
@pytest.mark.parametrize("elements", [6, 60], ids=["6 elements", "60 elements"])
def test_calibrate(race, ross, elements, options):
    """`calibrate`"""
    truth = rotor(elements, *TRUE)
    runs = [
        rd.simulate(truth, rpm=rpm, duration=1, fs=2048, snr_db=30, random_state=i)
        for i, rpm in enumerate(RPM)
    ]
    first = np.ravel(
        [rd.signal.order_phasors(run.signals, 2048, orders=1, rpm=run.rpm) for run in runs]
    )
    theirs, seconds = ross(
        "ross_calibration",
        "fit",
        elements=elements,
        rpm=RPM.tolist(),
        real=first.real.tolist(),
        imaginary=first.imag.tolist(),
        guess=GUESS,
        low=LOW,
        high=HIGH,
    )
    bounds = dict(zip(KEYS, zip(LOW, HIGH, strict=True), strict=True))
    ours = race(
        lambda: rd.calibrate(rotor(elements, *GUESS), runs, parameters=bounds, **options),
        "ROSS with SciPy",
        seconds,
    )
    np.testing.assert_allclose([list(ours.parameters.values()), theirs], [TRUE] * 2, rtol=0.05)


@pytest.mark.parametrize("duration", [1, 50], ids=["2,048 samples", "102,400 samples"])
def test_compare(race, duration):
    """`compare`"""
    record = partial(rd.simulate, rotor(6, *TRUE), rpm=1500, duration=duration, fs=2048)
    simulated, measured = record(), record(snr_db=10, random_state=0)
    check = race(lambda: rd.compare(simulated, measured), None, None)
    assert check.cosine_similarity[0] == pytest.approx(1.1**-0.5, abs=0.005)
