"""Random machines, odd arrays, limits and Ctrl-C, over every call that takes a rotor."""

import _thread
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import rotordyn as rd
from film.machines import full_ring, journal, turbocharger
from rotors import mismatch, random_rotor, two_disks

RUB = rd.Rub(at=0.4, clearance=7e-5, stiffness=1e6, damping=40, friction=0.1)


def random_faults(rng, rotor):
    def size(low, high):
        return 10 ** rng.uniform(low, high)

    def at():
        return rng.uniform(0, rotor.length)

    contact = {"stiffness": size(4, 10), "damping": size(0, 3), "friction": rng.uniform(0, 0.3)}
    every = [
        rd.Unbalance(at=at(), magnitude=size(-6, -2), phase=rng.normal()),
        rd.Rub(at=at(), clearance=size(-6, -4), offset=(size(-6, -4), 0), **contact),
        rd.Crack(at=at(), depth_ratio=rng.uniform(0, 0.5), angle=rng.normal()),
        rd.Looseness(at=rotor.bearings[0].at, clearance=size(-7, -3)),
        rd.RubPulse(at=at(), force=size(0, 3), width=rng.uniform(0.01, 1)),
        rd.Bow(magnitude=size(-7, -4)),
        rd.CouplingMisalignment(at=0, tilt=(0, 1e-3), stiffness=size(4, 8), angular_stiffness=99),
    ]
    return [fault for fault in every if rng.random() < 0.4]


def random_machine(rng):
    rotor = random_rotor(rng)
    if rng.random() < 0.3:
        size = {"diameter": 0.04, "length": 0.02, "radial_clearance": 5e-5, "grid": (36, 7)}
        rotor = rotor.replace({"bearings.1": journal(at=rotor.bearings[1].at, **size)})
    if rng.random() < 0.3:
        pedestal = rd.Pedestal(
            at=rotor.bearings[0].at, mass=5, kxx=10 ** rng.uniform(6, 9), cxx=500
        )
        rotor = rotor.replace({"housing": rd.Housing(pedestals=[pedestal])})
    return rotor


@pytest.mark.parametrize("seed", range(4, 28))
def test_random_machines_give_finite_results_or_say_why_not(seed):
    rng = np.random.default_rng(seed)
    rotor = random_machine(rng)
    faults, (first, last) = random_faults(rng, rotor), rng.uniform(300, 9000, 2)
    assert np.isfinite(rd.static(rotor, rpm=first, faults=faults).deflection).all()
    assert np.isfinite(rd.unbalance_response(rotor, rpm=[0, first]).amplitudes).all()
    assert np.isfinite(rd.campbell(rotor, rpm=[first, last], n_modes=2).frequencies).all()
    options = {"duration": 0.1, "fs": rng.uniform(200, 3000), "faults": faults}
    speed, start = [(first, "steady"), (first, "rest"), (rd.Ramp(first, last), "rest")][seed % 3]
    with suppress(rd.DivergenceError):
        run = rd.simulate(rotor, rpm=speed, start=start, **options)
        assert all(np.isfinite(each).all() for each in (run.signals, *run.states.values()))


@pytest.mark.parametrize("seed", range(3))
def test_a_stepped_run_scales_with_its_loads_and_clearances_and_mirrors(seed):
    rotor = random_rotor(np.random.default_rng(seed), 3)

    def run(factor, mirrored):
        def place(at):
            return rotor.length - at if mirrored else at

        moved = {
            f"{group}.{index}.at": place(part.at)
            for group in ("disks", "bearings", "unbalances", "probes")
            for index, part in enumerate(getattr(rotor, group))
        }
        loads = {"gravity": 9.81 * factor, "unbalances.0.magnitude": 1e-4 * factor}
        sections = {"sections": rotor.sections[:: -1 if mirrored else 1]}
        faults = [
            rd.Crack(at=place(0.4 * rotor.length), depth_ratio=0.3),
            rd.Looseness(at=place(rotor.bearings[0].at), clearance=1e-6 * factor),
        ]
        machine = rotor.replace(moved | loads | sections)
        options = {"duration": 0.1, "fs": 2000, "start": "rest", "faults": faults}
        return rd.simulate(machine, rpm=rd.Ramp(1000, 2000), **options).signals / factor

    assert mismatch(run(4, False), run(1, False)) < 1e-6
    assert mismatch(run(1, True), run(1, False)) < 1e-4


def read_only(values):
    values.flags.writeable = False
    return values


FORMS = {
    "strided": lambda values: np.repeat(values, 3, axis=-1)[..., ::3],
    "reversed": lambda values: values[..., ::-1].copy()[..., ::-1],
    "read-only": read_only,
    "integer": lambda values: values.astype(np.int32),
    "big-endian": lambda values: values.astype(">f4"),
}
SPEEDS = np.array([1000.0, 2000, 3000])
CALLS = {
    "campbell": lambda form: rd.campbell(two_disks(), rpm=form(SPEEDS.copy())).frequencies,
    "response": lambda form: rd.unbalance_response(two_disks(), rpm=form(SPEEDS.copy())).amplitudes,
    "table": lambda form: (
        rd.modal(two_disks(rpm=form(SPEEDS.copy()), cxx=form(SPEEDS / 2)), rpm=1500).frequencies
    ),
    "speed": lambda form: (
        (
            rd.simulate(
                two_disks(), rpm=lambda t: form(900 + (t * 1e3).round()), duration=0.1, fs=1000
            )
        ).signals
    ),
    "slope": lambda form: (
        rd.bearing_equilibrium(journal(), load=5e3, rpm=3000, slope=form(np.zeros(2))).stiffness
    ),
    "matrices": lambda form: [
        mode.frequency
        for mode in rd.Housing.from_matrices(
            form(np.eye(3)), form(np.eye(3) + 1), stations={0: (0, 1)}
        ).modes
    ],
    "data set": lambda form: (
        rd.datasets.make_dataset(
            two_disks(),
            {"a": []},
            n_per_class=3,
            rpm=form(SPEEDS.copy()),
            duration=0.1,
            fs=1000,
            random_state=0,
        ).X
    ),
    "compare": lambda form: (
        rd.compare(
            run := rd.simulate(two_disks(), rpm=1200, duration=1, fs=1000),
            rd.Recording(form((run.signals * 1e7).round()), 1000, rpm=1200),
            orders=form(np.array([1.0, 2])),
            bands=form(np.array([[10.0, 30]])),
        ).band_errors
    ),
    "calibrate": lambda form: (
        rd.calibrate(
            two_disks(),
            parameters={"fan.mass": form(np.array([5.0, 50]))},
            natural_frequencies=form(np.array([20.0])),
            n_starts=1,
        ).fitted_frequencies
    ),
}


@pytest.mark.parametrize("call", CALLS)
def test_arrays_of_any_layout_or_type_give_the_same_result(call):
    expected = CALLS[call](np.array)
    for form in FORMS.values():
        np.testing.assert_allclose(CALLS[call](form), expected, rtol=1e-6)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "form",
    [lambda v: v[..., :0], lambda v: v * np.nan, lambda v: v[None, None] + 1j],
    ids=["empty", "nan", "complex"],
)
def test_useless_arrays_are_refused(call, form):
    with pytest.raises((ValueError, TypeError)):
        CALLS[call](form)


def test_a_speed_may_be_an_array_without_axes():
    for solve in (
        lambda rpm: rd.modal(two_disks(), rpm=rpm).frequencies,
        lambda rpm: rd.static(two_disks(), rpm=rpm).deflection,
        lambda rpm: rd.simulate(two_disks(), rpm=rpm, duration=0.1, fs=1000).signals,
        lambda rpm: rd.bearing_equilibrium(journal(), load=1e3, rpm=rpm).stiffness,
    ):
        np.testing.assert_array_equal(solve(np.array(1000)), solve(1000))


LIMITS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
import numpy as np, pytest, rotordyn as rd
from film.machines import journal, turbocharger
from rotors import two_disks

rotor, huge = two_disks(), np.broadcast_to(1000.0, 10**11)
probes = [rd.Probe(at=0.4)]

def run(rotor=rotor, **change):
    return rd.simulate(rotor, **{"rpm": 1200, "duration": 1, "fs": 1000} | change)

def data(rotor=rotor, **change):
    options = {"n_per_class": 1, "rpm": 1200, "duration": 0.01, "fs": 1000} | change
    return rd.datasets.make_dataset(rotor, {"normal": []}, **options)

for refused in [
    lambda: rd.modal(two_disks(10**12), rpm=0),
    lambda: rd.modal(rotor, rpm=0, n_modes=10**6),
    lambda: rd.campbell(rotor, rpm=huge),
    lambda: rd.campbell(two_disks(60), rpm=np.arange(100_000), n_modes=40),
    lambda: rd.unbalance_response(rotor, rpm=huge),
    lambda: rd.unbalance_response(rotor, rpm=np.arange(100_000), probes=probes * 900),
    lambda: run(duration=1e12),
    lambda: run(duration=1.3e5, rpm=rd.Ramp(0, 100)),
    lambda: run(turbocharger(), duration=1e5),
    lambda: run(rpm=1e300, start="rest"),
    lambda: run(step_refinement=10**30, start="rest"),
    lambda: run(probes=probes * 2000),
    lambda: run(two_disks(19_000), probes=probes * 200),
    lambda: run(rpm=30_000, fs=1, start="rest", probes=probes * 100),
    lambda: data(n_per_class=10**12),
    lambda: data(n_per_class=2 * 10**6),
    lambda: data(lambda rng: rotor, n_per_class=2 * 10**5),
    lambda: data(n_per_class=1000, duration=1000),
    lambda: rd.calibrate(rotor, run(), parameters={"fan.mass": (1, 30)}, n_starts=10**9),
    lambda: rd.calibrate(rotor, run(), parameters={"fan.mass": (1, 30)}, orders=[10**9]),
    lambda: journal(grid=(10**6, 7)),
    lambda: rotor.replace({"bearings": rotor.bearings * 100}),
    lambda: rd.bearing_equilibrium(journal(), load=1, rpm=1, slope=huge),
]:
    with pytest.raises(ValueError, match="limit|up to|at most|less than|must be"):
        refused()

assert len(rd.modal(two_disks(19_998), rpm=1000).positions) == 19_999
assert run(probes=probes * 990, start="rest").signals.shape == (990, 1000)
"""


@pytest.mark.unsanitized
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_limits_hold_under_a_memory_cap():
    paths = [str(Path(__file__).parents[1]), *sys.path]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", LIMITS], env=environment, check=True)


#: Each would run for many seconds.
LONG_CALLS = {
    "rub": lambda: rd.simulate(two_disks(), rpm=60_000, duration=1e4, fs=100, faults=[RUB]),
    "films": lambda: rd.simulate(turbocharger(), rpm=60_000, duration=100, fs=1000),
    "modal": lambda: rd.modal(two_disks(15_000), rpm=0, n_modes=200),
    "campbell": lambda: rd.campbell(two_disks(), rpm=np.arange(100_000)),
    "response": lambda: rd.unbalance_response(two_disks(2000), rpm=np.arange(100_000)),
    "equilibrium": lambda: rd.bearing_equilibrium(
        full_ring(grid=(512, 31), tilt=True), load=6, rpm=60_000
    ),
    "threads": lambda: rd.datasets.make_dataset(
        turbocharger(), {"a": []}, n_per_class=4, rpm=60_000, duration=100, fs=1000, n_jobs=2
    ),
}


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c_arrives(call):
    timer = threading.Timer(0.2, _thread.interrupt_main)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_CALLS[call]()
    finally:
        timer.cancel()
