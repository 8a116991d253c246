import pickle

import numpy as np
import pytest

import rotordyn as rd

SIZE, PHASE = "residual.magnitude", "residual.phase"
STIFFNESS, DAMPING = ("left.kxx", "right.kxx"), ("left.cxx", "right.cxx")
TRUE = {SIZE: 0.4e-3 * 33.78, PHASE: 1.0, STIFFNESS: 2e6, DAMPING: 2e3}
GUESS = {SIZE: 0.005, PHASE: -2.0, STIFFNESS: 9e6, DAMPING: 300.0}
BOUNDS = {SIZE: (1e-3, 0.1), PHASE: (-np.pi, np.pi), STIFFNESS: (2e5, 2e7), DAMPING: (1e2, 1e5)}
ROTOR = rd.Rotor(
    sections=[rd.Section(length=1.0, outer_diameter=0.065)],
    disks=[rd.Disk(at=0.5, mass=33.78, polar_inertia=0.4, diametral_inertia=0.21, name="disk")],
    bearings=[
        rd.LinearBearing(at=z, kxx=2e6, cxx=2e3, name=name)
        for z, name in enumerate(["left", "right"])
    ],
    unbalances=[rd.Unbalance(at=0.5, magnitude=TRUE[SIZE], phase=1.0, name="residual")],
    probes=[rd.Probe(at=0.56)],
)
SWEEP = np.linspace(1200, 3200, 6)  # the critical speed is near 2150 rpm


def records(speeds, seed=0, *, triggered=True, rotor=ROTOR, snr_db=10, stated=1.0, **options):
    rng = np.random.default_rng(seed)
    found = []
    for rpm in speeds:
        run = rd.simulate(
            rotor, rpm=rpm, duration=1.1, fs=2000, snr_db=snr_db, random_state=rng, **options
        )
        first = 0 if triggered else rng.integers(10, 110)
        found.append(rd.Recording(run.signals[:, first : first + 2048], 2000, rpm=rpm * stated))
    return found


def fit(recordings, keys, **options):
    guess = {path: GUESS[key] for key in keys for path in np.atleast_1d(key)}
    bounds = {key: BOUNDS[key] for key in keys}
    return rd.calibrate(ROTOR.replace(guess), recordings, parameters=bounds, **options)


def errors(fits, key):
    return np.array([each.parameters[key] / TRUE[key] - 1 for each in fits])


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("triggered", [True, False])
def test_eccentricity_from_one_noisy_record(triggered):
    fits = [fit(records([1000], s, triggered=triggered)[0], [SIZE], n_starts=1) for s in range(20)]
    assert rms(errors(fits, SIZE)) < 0.01
    # The Cramer-Rao bound for a tone's amplitude, and the cosine of a tone with itself plus noise.
    stated = np.mean([each.uncertainties[SIZE] / TRUE[SIZE] for each in fits])
    assert stated == pytest.approx(np.sqrt(0.1 / 2048), rel=0.1)
    assert fits[0].cosine_similarity == pytest.approx([1.1**-0.5], abs=0.005)
    assert fits[0].residual == pytest.approx([11**-0.5], abs=0.015)


@pytest.mark.parametrize("triggered", [True, False])
def test_bearings_from_records_across_a_critical_speed(triggered):
    keys = [SIZE, STIFFNESS, DAMPING]
    options = {"phase_reference": triggered, "n_starts": 2}
    fits = [fit(records(SWEEP, s, triggered=triggered), keys, **options) for s in range(20)]
    for key in keys:
        assert rms(errors(fits, key)) < 0.05
        stated = [each.uncertainties[key] / TRUE[key] for each in fits]
        assert 0.6 < rms(errors(fits, key) / stated) < 1.5
    assert fits[0].rotor.get("right.kyy") == fits[0].parameters[STIFFNESS]


def test_a_phase_reference_is_recognised_and_gives_the_phase():
    result = fit(records(SWEEP), list(TRUE))
    assert result.phase_reference
    assert result.parameters == pytest.approx(TRUE, rel=0.03)
    assert fit(records([1000]), [SIZE, PHASE]).parameters[PHASE] == pytest.approx(1, abs=0.03)


def test_without_a_reference_the_phase_is_named_and_a_nominal_speed_refined():
    with pytest.warns(UserWarning, match="cannot determine 'residual.phase'"):
        result = fit(records(SWEEP, triggered=False, stated=1.02), list(TRUE))
    assert (result.phase_reference, result.unidentifiable) == (False, (PHASE,))
    assert result.uncertainties[PHASE] == np.inf
    assert "residual.phase: not determined" in str(result)
    assert abs(errors([result], STIFFNESS)) < 0.02
    assert result.cosine_similarity > 0.94


@pytest.mark.parametrize("snr_db", [10, None])
def test_one_amplitude_cannot_tell_unbalance_from_stiffness(snr_db):
    with pytest.warns(UserWarning, match="cannot determine"):
        result = fit(records([1000], triggered=False, snr_db=snr_db), [SIZE, STIFFNESS])
    assert set(result.unidentifiable) == {SIZE, STIFFNESS}


def test_two_unbalances_in_one_place_are_named_but_the_bearings_are_still_found():
    twins = [rd.Unbalance(at=0.5, magnitude=0.004, phase=1.0, name=name) for name in "ab"]
    bounds = {"a.magnitude": (0, 0.02), "b.magnitude": (0, 2.0), STIFFNESS: BOUNDS[STIFFNESS]}
    with pytest.warns(UserWarning, match="cannot determine"):
        result = rd.calibrate(
            ROTOR.replace({"unbalances": twins}), records(SWEEP), parameters=bounds, n_starts=1
        )
    assert result.unidentifiable == ("a.magnitude", "b.magnitude")
    assert abs(errors([result], STIFFNESS)) < 0.02


def test_two_separate_answers_are_named():
    """One amplitude is met both below and above the resonance."""
    with pytest.warns(UserWarning, match="cannot determine"):
        result = fit(records([1900]), [STIFFNESS], phase_reference=False)
    assert result.unidentifiable == (STIFFNESS,)


@pytest.mark.parametrize("modes", [slice(4), slice(0, 4, 2)])
def test_natural_frequencies_alone_whether_or_not_pairs_are_listed(modes):
    frequencies = rd.modal(ROTOR, rpm=0).frequencies[modes]
    result = fit([], [STIFFNESS], natural_frequencies=frequencies, n_starts=3)
    assert abs(errors([result], STIFFNESS)) < 1e-3
    np.testing.assert_allclose(result.fitted_frequencies, frequencies, rtol=1e-3)
    assert len(result.plot()) == 1


def test_a_natural_frequency_tells_unbalance_from_stiffness():
    at_speed = {3000: rd.modal(ROTOR, rpm=3000).frequencies[:2]}
    result = fit(
        records([1000], triggered=False),
        [SIZE, STIFFNESS],
        natural_frequencies=at_speed,
        n_starts=2,
    )
    assert result.parameters == pytest.approx(
        {key: TRUE[key] for key in result.parameters}, rel=0.03
    )


def test_a_run_up():
    run = rd.simulate(
        ROTOR, rpm=rd.Ramp(1200, 3200), duration=4, fs=2000, snr_db=10, random_state=0
    )
    result = fit(run, [SIZE, STIFFNESS, DAMPING], phase_reference=True)
    assert result.parameters == pytest.approx(
        {key: TRUE[key] for key in result.parameters}, rel=0.05
    )
    assert result.cosine_similarity > 0.94


def test_faults_are_fitted_from_their_own_orders():
    faults = [
        rd.Misalignment(at=1.0, offset=2e-3, coupling_mass=1.8),
        rd.RubPulse(at=0.5, force=200, width=0.2, name="seal"),
    ]
    measured = records([1000], triggered=False, snr_db=30, faults=faults)
    guess = [
        faults[0].model_copy(update={"offset": 1e-4}),
        faults[1].model_copy(update={"force": 9.0}),
    ]
    bounds = {"faults.0.offset": (0, 0.01), "seal.force": (0, 1000)}
    result = rd.calibrate(ROTOR, measured, parameters=bounds, faults=guess, n_starts=2)
    assert (result.faults[0].offset, result.faults[1].force) == pytest.approx((2e-3, 200), rel=0.05)


def test_a_nonlinear_rotor():
    crack = rd.Crack(at=0.45, depth_ratio=0.4)
    measured = records([1000], snr_db=None, faults=[crack])
    guess, bounds = [rd.Crack(at=0.45, depth_ratio=0.2)], {"faults.0.depth_ratio": (0.1, 0.5)}
    result = rd.calibrate(
        ROTOR, measured, parameters=bounds, faults=guess, phase_reference=True, n_starts=1
    )
    assert result.faults[0].depth_ratio == pytest.approx(0.4, rel=0.01)


def test_a_model_that_cannot_fit_says_so_and_widens_its_uncertainty():
    other = ROTOR.replace({"left.kxx": 1.6e6, "right.kxx": 1.6e6})
    result = fit(records(SWEEP, rotor=other, snr_db=40), [SIZE], phase_reference=False)
    assert result.model_error > 0.05
    assert result.uncertainties[SIZE] > 0.02 * result.parameters[SIZE]


def test_a_bound_that_holds_the_fit_back_is_named():
    result = rd.calibrate(ROTOR, records([1000]), parameters={SIZE: (0.001, 0.012)})
    assert result.at_bounds == (SIZE,)


def test_a_dataset_of_mixed_sensors_and_the_plot():
    rotor = ROTOR.replace(
        {"probes": [rd.Probe(at=0.3), rd.Probe(at=0.0, quantity="acceleration", name="$a")]}
    )
    options = {"n_per_class": 4, "rpm": [1000, 1500], "duration": 0.5, "fs": 2000, "snr_db": 20}
    data = rd.datasets.make_dataset(rotor, {"normal": []}, **options, random_state=0)
    result = pickle.loads(pickle.dumps(rd.calibrate(rotor, data, parameters={SIZE: (0, 1)})))
    assert abs(errors([result], SIZE)) < 0.005
    assert result.cosine_similarity.shape == result.residual.shape == (2,)
    axes = result.plot()
    axes[0].figure.canvas.draw()
    assert [len(each.lines) for each in axes] == [2, 2, 2, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {}}, "must map paths"),
        ({"parameters": {"left.kx": (1, 2)}}, "leads nowhere at 'kx'"),
        ({"parameters": {"left": (1, 2)}}, "only real numbers"),
        ({"parameters": {SIZE: (2, 1)}}, "low < high"),
        ({"parameters": {SIZE: (0, np.inf)}}, "infinite"),
        ({"parameters": {"left.kxx": (1, 2), STIFFNESS: (1, 2)}}, "stands twice"),
        ({"parameters": {"disk.mass": (-2, -1)}}, "(?s)no rotor within the bounds.*mass"),
        ({"recordings": []}, "nothing to fit to"),
        ({"recordings": rd.Recording(np.sin(np.arange(999)), 2000)}, "has no speed"),
        ({"recordings": rd.Recording(np.ones(999), 2000, rpm=900)}, "is constant"),
        ({"recordings": rd.Recording(np.eye(2, 999), 2000, rpm=900)}, "one probe for each"),
        (
            {"recordings": rd.Recording(np.eye(1, 999), 2000, rpm=900, units="g")},
            "probe's quantity",
        ),
        ({"natural_frequencies": [-3]}, "positive values"),
        ({"orders": [70]}, "Nyquist"),
        ({"phase_reference": "yes"}, "phase_reference must be one of"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    options = {"recordings": records([1000]), "parameters": {SIZE: (0, 1)}} | options
    with pytest.raises(ValueError, match=message):
        rd.calibrate(ROTOR, **options)


def test_flow_noise_counts_as_noise_and_a_blade_pass_is_fitted():
    flow = [
        rd.BladePass(name="blades", at=0.5, blades=7, force=400, rpm=1000),
        rd.FlowNoise(at=0.5, rms=30, rpm=1000, band=(5, 400)),
    ]
    truth = rd.presets.turbine_rig().replace({"excitations": flow})
    run = rd.simulate(truth, rpm=1000, duration=4, fs=2000, random_state=0)
    guess = truth.replace({"blades.force": 100, "residual_unbalance.magnitude": 0.01})
    bounds = {"blades.force": ("10 N", "2 kN"), "residual_unbalance.magnitude": (1e-3, 0.1)}
    fit, again = (rd.calibrate(guess, run, parameters=bounds, n_starts=2) for _ in range(2))
    assert fit.parameters == again.parameters
    for path, value in fit.parameters.items():
        assert abs(value - truth.get(path)) < 4 * fit.uncertainties[path] < 0.05 * value
    assert fit.rotor.excitations[1] == flow[1]


def test_channels_are_matched_by_name_and_a_hopeless_fit_warns():
    probes = [rd.Probe(at=0.1, name="end"), rd.Probe(at=0.5, angle=1, name="middle")]
    truth = rd.presets.turbine_rig().replace({"probes": probes})
    signals = rd.simulate(truth, rpm=1000, duration=1, fs=2000, snr_db=30, random_state=0).signals
    swapped = rd.Recording(signals[::-1], 2000, rpm=1000, channels=["middle", "end"])
    fit = rd.calibrate(truth, swapped, parameters={"disk.mass": (10, 100)}, n_starts=1)
    assert fit.parameters["disk.mass"] == pytest.approx(33.78, rel=0.02)
    with pytest.warns(UserWarning, match="cannot determine"), pytest.warns(match="still misses"):
        rd.calibrate(truth, swapped, parameters={"residual_unbalance.magnitude": (1e-5, 1e-4)})
