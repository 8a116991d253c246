"""Analyses and time runs

The rotor is a steel shaft of 1.2 m by 40 mm with two disks, on bearings that differ in x and y.
Both sides build it anew for every call. Time runs last 2 s at 1,200 rpm with output at 10 kHz,
unless their input says otherwise. ROSS 3.2 gets the fastest of the options in the benchmark, which
for time runs include its reduction to 12 modes; we keep every mode up to 5 kHz.

The linear results are checked to agree. ROSS's rub and crack are other models, so there only the
times compare, and ours are checked to lie within 0.1 % of a run with a quarter of the step.
"""

import numpy as np
import pytest
from scipy import sparse

import rotordyn as rd


def meshes(*counts):
    return pytest.mark.parametrize("elements", counts, ids=[f"{n} elements" for n in counts])


REDUCED = {"model_reduction": {"num_modes": 12}}
RUB = rd.Rub(at=0.4, clearance=7e-5, stiffness=1e6, damping=40, friction=0.2)
CRACK = rd.Crack(at=0.6, depth_ratio=0.3)


def build(elements):
    return rd.Rotor(
        sections=[
            rd.Section(length=1.2 / elements, outer_diameter=0.04, elements=1)
            for _ in range(elements)
        ],
        disks=[
            rd.Disk(at=0.4, mass=15, polar_inertia=0.12, diametral_inertia=0.065),
            rd.Disk(at=0.8, mass=20, polar_inertia=0.2, diametral_inertia=0.105),
        ],
        bearings=[rd.LinearBearing(at=z, kxx=2e6, kyy=1.6e6, cxx=2e3) for z in (0, 1.2)],
        unbalances=[rd.Unbalance(at=0.4, magnitude=5e-4)],
        probes=[rd.Probe(at=0.4), rd.Probe(at=0.4, angle=np.pi / 2)],
    )


def run(elements, *faults, **change):
    options = {"rpm": 1200, "duration": 2, "fs": 10_000, "start": "rest"} | change
    return rd.simulate(build(elements), faults=faults, **options)


@pytest.fixture
def against_ross(race, ross, elements):
    """Races the fastest of ROSS's options, and returns our answer and that option's."""

    def start(ours, job, floor, options=({},)):
        timed = [ross("ross_rotor", job, elements=elements, **each) for each in options]
        theirs, seconds = min(timed, key=lambda pair: pair[1])
        return race(ours, "ROSS", seconds, floor=floor), theirs

    return start


def assert_close(ours, theirs, share):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=share * np.abs(theirs).max())


@meshes(6, 90)
def test_rotor(against_ross, elements):
    """Building a `Rotor`"""
    ours, theirs = against_ross(lambda: build(elements).mass, "mass", 2)
    assert ours == pytest.approx(theirs)


@meshes(6, 90)
def test_static(against_ross, elements):
    """`static`"""
    # ROSS makes the bearings rigid for this analysis, and has its own gravity.
    rigid = {"bearings.0.kyy": 1e15, "bearings.1.kyy": 1e15, "gravity": 9.8065}
    ours, theirs = against_ross(lambda: rd.static(build(elements).replace(rigid)), "static", 2)
    assert_close(ours.deflection[1], theirs, 1e-5)


@meshes(6, 90)
def test_modal(against_ross, elements):
    """`modal`"""
    ours, theirs = against_ross(
        lambda: rd.modal(build(elements), rpm=1200), "modal", 10, [{}, {"sparse": False}]
    )
    np.testing.assert_allclose(ours.frequencies[:2], theirs, rtol=1e-5)


@meshes(6, 90)
def test_campbell(against_ross, elements):
    """`campbell`, 50 speeds"""
    speeds = np.linspace(0, 6000, 50)
    ours, theirs = against_ross(lambda: rd.campbell(build(elements), rpm=speeds), "campbell", 10)
    np.testing.assert_allclose(ours.frequencies[-1, :2], np.sort(theirs), rtol=1e-5)


@meshes(6, 90)
def test_unbalance_response(against_ross, elements):
    """`unbalance_response`, 200 speeds"""
    speeds = np.linspace(30, 6000, 200)
    options = [{}, *[{"modes": list(range(12))}] * (elements == 6)]
    ours, theirs = against_ross(
        lambda: rd.unbalance_response(build(elements), rpm=speeds),
        "unbalance_response",
        100,
        options,
    )
    np.testing.assert_allclose(np.abs(ours.amplitudes[0]), theirs, rtol=1e-6)


@meshes(6, 90)
def test_linear_steady(against_ross, elements):
    """`simulate`, linear and steady"""
    ours, theirs = against_ross(lambda: run(elements, start="steady"), "steady", 2)
    assert_close(ours.signals[0], theirs, 1e-6)


@meshes(6, 90)
def test_linear_from_rest(against_ross, elements):
    """`simulate`, linear from rest"""
    options = [{"method": "newmark", **REDUCED}, *[{}] * (elements == 6)]
    ours, theirs = against_ross(lambda: run(elements), "linear", 30, options)
    assert_close(ours.signals[0], theirs, 0.02)


@meshes(6, 90)
def test_ramp(against_ross, elements):
    """`simulate`, a `Ramp` from rest at 1,200 to 3,000 rpm"""
    options = [{"acceleration": 30 * np.pi, "method": "newmark", **REDUCED}]
    ours, theirs = against_ross(
        lambda: run(elements, rpm=rd.Ramp(1200, 3000)), "linear", 10, options
    )
    assert_close(ours.signals[0], theirs, 0.02)


@meshes(6, 33, 90)
def test_rub(against_ross, elements):
    """`simulate`, `Rub` from rest"""
    options = [REDUCED, *[{}] * (elements == 6)]
    ours, _ = against_ross(lambda: run(elements, RUB), "rub", 300, options)
    assert ours.states["contact_force"].max() > 0
    assert_close(ours.signals, run(elements, RUB, step_refinement=4).signals, 1e-3)


@meshes(6, 33, 90)
def test_crack(against_ross, elements):
    """`simulate`, `Crack` from rest"""
    options = [REDUCED, *[{}] * (elements == 6)]
    ours, _ = against_ross(lambda: run(elements, CRACK), "crack", 300, options)
    assert ours.orders()[0, 1] > 1e-8
    assert_close(ours.signals, run(elements, CRACK, step_refinement=4).signals, 1e-3)


@pytest.mark.parametrize("duration", [2, 20], ids=["2 s", "20 s"])
def test_settled_faults(race, duration):
    """`simulate`, `Crack` and `Looseness` from the steady state"""
    faults = CRACK, rd.Looseness(at=0, clearance=2e-5)
    ours = race(lambda: run(33, *faults, start="steady", duration=duration), None, None)
    assert_close(ours.signals[:, :500], ours.signals[:, -500:], 1e-2)


@pytest.mark.parametrize("fs", [5_000, 50_000], ids=["5 kHz", "50 kHz"])
def test_cracked_ramp(race, fs):
    """`simulate`, `Crack` in a `Ramp` from 300 to 3,000 rpm"""
    ours = race(lambda: run(33, CRACK, rpm=rd.Ramp(300, 3000), fs=fs), None, None)
    coarse = run(33, CRACK, rpm=rd.Ramp(300, 3000), fs=1000)
    assert_close(ours.signals[:, :: fs // 1000], coarse.signals, 1e-2)


@pytest.mark.parametrize("masses", [1000, 30_000], ids=["2,000 coordinates", "60,000 coordinates"])
def test_craig_bampton(race, masses):
    """`Housing.from_matrices`"""
    chain = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(masses, masses))
    stiffness = 1e6 * (masses + 1) * sparse.kron(chain, np.diag([1, 2]))
    mass = sparse.eye_array(2 * masses) * 100 / (masses + 1)
    stations = {0: (masses // 2, masses // 2 + 1), 1.2: (masses, masses + 1)}
    ours = race(lambda: rd.Housing.from_matrices(mass, stiffness, stations=stations), None, None)
    assert ours.modes[0].frequency == pytest.approx(50, rel=1e-4)
