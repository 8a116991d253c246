import tracemalloc

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import rotordyn as rd
from rotordyn._native import core
from rotordyn.dynamics import _laws
from rotordyn.dynamics._recorder import gain, kernel
from rotors import Jeffcott, from_reference, mismatch, phasors, random_rotor, two_disks, xy

#: Never touches, but sends a run through the stepper.
FAR_STATOR = rd.Rub(at=0, clearance=1, stiffness=1, damping=0, friction=0)
QUANTITIES = ("displacement", "velocity", "acceleration")


def jeffcott_ode(run, speed, acceleration, unbalance):
    def rates(t, state):
        w = speed + acceleration * t
        force = unbalance * (w**2 - 1j * acceleration) * np.exp(1j * (speed + w) / 2 * t)
        pull = Jeffcott.stiffness * state[0] + Jeffcott.damping * state[1]
        return [state[1], (force - pull) / Jeffcott.mass]

    span = (0, run.duration)
    z = solve_ivp(rates, span, [0j, 0j], "DOP853", run.time, rtol=1e-9, atol=1e-14).y[0]
    return np.array([z.real, z.imag])


@pytest.mark.parametrize(("first", "last"), [(900, 900), (0, 2000), (2000, 200)])
def test_runs_from_rest_match_a_plain_integration(first, last):
    run = rd.simulate(
        Jeffcott.rotor(1e-3), rpm=rd.Ramp(first, last), duration=1, fs=2000, start="rest"
    )
    expected = jeffcott_ode(run, first * np.pi / 30, (last - first) * np.pi / 30, 1e-3)
    assert mismatch(run.signals, expected) < 3e-4
    assert run.shaft_angle[1000] == pytest.approx((3 * first + last) / 8 * np.pi / 30)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("route", ["law", "ramp"])
def test_the_stepper_agrees_with_the_harmonic_solve_up_to_the_band_edge(seed, route):
    rotor = random_rotor(np.random.default_rng(seed), 8).replace({"shaft_damping": 2e-6})
    at = rotor.length / 3
    faults = [
        rd.RubPulse(at=at, force=50, width=0.023, phase=1),
        rd.Misalignment(at=rotor.length, offset=1e-4, coupling_mass=1),
        rd.Bow(magnitude=1e-6),
    ]
    probes = [rd.Probe(at=at, angle=1, quantity=quantity) for quantity in QUANTITIES]
    options = {"duration": 0.4, "fs": 2000, "probes": probes}
    exact = rd.simulate(rotor, rpm=2850, faults=faults, **options)
    if route == "law":
        stepped = rd.simulate(rotor, rpm=2850, faults=[*faults, FAR_STATOR], **options)
    else:
        stepped = rd.simulate(rotor, rpm=rd.Ramp(2850, 2850.00001), faults=faults, **options)
    assert mismatch(stepped.signals, exact.signals) < 3e-3
    in_band = np.arange(1, 17)
    assert mismatch(phasors(stepped, in_band), phasors(exact, in_band)) < 1e-3


@pytest.mark.parametrize("substeps", [2, 3, 8, 50])
@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_the_filter_is_flat_without_phase_shift_and_stops_aliases(substeps, derivative):
    weights = kernel(substeps, derivative)
    frequencies = np.linspace(0.002, substeps / 2, 1500)
    turn = 2 * np.pi * frequencies / substeps
    steps = np.arange(len(weights)) - len(weights) // 2
    response = np.exp(1j * np.outer(turn, steps)) @ weights / (1j * turn) ** derivative
    assert np.abs(response[frequencies <= 0.4] - 1).max() < 5e-4
    assert np.abs(response[frequencies >= 0.5]).max() < 1e-4
    assert np.abs(response - gain(frequencies)).max() < 5e-3


def test_a_slow_ramp_follows_the_unbalance_response():
    rotor = two_disks(rpm=[0, 3000, 6000], kxx=[1e6, 2e6, 2.2e6], cxx=[9e3, 8e3, 6e3])
    run = rd.simulate(rotor, rpm=rd.Ramp(500, 6000), duration=150, fs=500)
    chosen = slice(None, None, 37)
    amplitudes = rd.unbalance_response(rotor, rpm=run.rpm[chosen]).amplitudes
    steady = (amplitudes * np.exp(1j * run.shaft_angle[chosen])).real
    assert mismatch(run.signals[:, chosen], steady) < 0.1
    away = run.rpm[chosen] > 2000
    assert mismatch(run.signals[:, chosen][:, away], steady[:, away]) < 0.01


def test_a_softening_bearing_lets_the_rotor_sink_from_its_first_position():
    rotor = two_disks(unbalance=0, rpm=[0, 2000], kyy=[2e6, 1e6])
    run = rd.simulate(rotor, rpm=rd.Ramp(0, 2000), duration=20, fs=200)
    before, after = (rd.static(rotor, rpm=rpm).deflection[1, 2] for rpm in run.rpm[[0, -100]])
    assert run.signals[1, -100] == pytest.approx(after - before, rel=1e-3)


def test_speed_may_be_any_function_of_time():
    options = {"duration": 1, "fs": 1000}
    ramp = rd.simulate(two_disks(), rpm=rd.Ramp(500, 2500), **options)
    for function in (lambda t: 500 + 2000 * t, lambda t: 500 + 2000 * t if t > 0 else 500):
        assert (
            mismatch(rd.simulate(two_disks(), rpm=function, **options).signals, ramp.signals) < 1e-8
        )
    stopped = rd.simulate(two_disks(), rpm=lambda t: np.maximum(900 - 2000 * t, 0), **options)
    assert np.ptp(stopped.shaft_angle[500:]) == 0


def test_a_free_rotor_held_only_by_stiff_laws_runs_up_like_one_on_bearings(monkeypatch):
    stiffness, damping = 1e10, 1e7
    rotor = two_disks(12, kxx=stiffness, kyy=stiffness, cxx=damping).replace(
        {"shaft_damping": 1e-4}
    )
    options = {"rpm": rd.Ramp(300, 3000), "duration": 1, "fs": 2000, "start": "rest"}
    expected = rd.simulate(rotor, **options)

    def bearings_as_laws(laws, _):
        laws.stiffness[:] = laws.damping[:] = 0
        for index, bearing in enumerate(rotor.bearings):
            laws.freed[index] = laws.port(laws.structure.point(bearing.at))
        return core.dynamics.springs([(port, stiffness, damping) for port in laws.freed.values()])

    monkeypatch.setitem(_laws._MAKERS, rd.Rub, bearings_as_laws)
    assert (
        mismatch(rd.simulate(rotor, faults=[FAR_STATOR], **options).signals, expected.signals)
        < 1e-3
    )


def test_a_diverging_run_names_the_time_and_the_cause(reference):
    rotor = from_reference(reference("rotors.json")["cases"][1])
    options = {"rpm": 5000, "fs": 2000, "start": "rest"}
    growing = np.abs(rd.simulate(rotor, duration=0.6, **options).signals[0])
    assert growing[-100:].max() > 30 * growing[:100].max()
    with pytest.raises(rd.DivergenceError, match=r"at t = 1\.\d+ s.*unstable.*47\.9\d Hz"):
        rd.simulate(rotor, duration=10, **options)
    with pytest.raises(rd.DivergenceError, match=r"while settling.*unstable"):
        rd.simulate(rotor, rpm=5000, duration=1, fs=2000, faults=[FAR_STATOR])


def test_a_lightly_damped_rotor_settles(reference):
    rotor = from_reference(reference("rotors.json")["cases"][2])
    options = {"rpm": 3000, "duration": 0.2, "fs": 2000}
    stepped = rd.simulate(rotor, faults=[FAR_STATOR], **options)
    assert mismatch(stepped.signals, rd.simulate(rotor, **options).signals) < 1e-3


@pytest.mark.parametrize("n_samples", [1, 2, 31, 9000])
def test_a_shorter_run_is_the_start_of_a_longer_one(n_samples):
    options = {"rpm": 1000, "fs": 1000, "start": "rest", "probes": xy(0.4, "acceleration")}
    short, long = (rd.simulate(two_disks(), duration=d, **options) for d in (n_samples / 1000, 12))
    np.testing.assert_allclose(short.signals, long.signals[:, :n_samples], atol=1e-9)


def test_a_long_run_needs_little_memory_beyond_its_output():
    options = {"rpm": 1200, "fs": 10_000, "start": "rest", "faults": [FAR_STATOR]}
    rd.simulate(two_disks(), duration=0.1, **options)
    tracemalloc.start()
    run = rd.simulate(two_disks(), duration=60, **options)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.25 * (run.signals.nbytes + run.states["contact_force"].nbytes)
