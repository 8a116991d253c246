import pickle

import numpy as np
import pytest

import rotordyn as rd
from rotordyn.dynamics._structure import Structure
from rotors import Jeffcott, from_reference, mismatch, random_rotor, two_disks, xy


def beam(*sections, **extra):
    """Pinned at both ends."""
    length = sum(section.length for section in sections)
    bearings = [rd.LinearBearing(at=at, kxx=1e15) for at in (0, length)]
    return rd.Rotor(sections=sections, bearings=bearings, **extra)


@pytest.mark.parametrize("index", range(4))
def test_modes_and_response_match_the_reference(reference, index):
    case = reference("rotors.json")["cases"][index]
    rotor, expected = from_reference(case), case["expected"]
    modes = rd.modal(rotor, rpm=case["speed_rpm"])
    rows = expected["modes"]
    np.testing.assert_allclose(modes.frequencies, [row["frequency_hz"] for row in rows], 1e-5)
    np.testing.assert_allclose(modes.log_decrements, [row["log_decrement"] for row in rows], 1e-4)
    assert list(modes.whirl) == [row["whirl"] for row in rows]

    rows = expected["unbalance_response"]
    response = rd.unbalance_response(rotor, rpm=[row["speed_rpm"] for row in rows])
    known = [[r[f"{a}_amplitude"] * np.exp(1j * r[f"{a}_phase"]) for r in rows] for a in "xy"]
    np.testing.assert_allclose(response.amplitudes, known, rtol=1e-9)


@pytest.mark.parametrize("index", range(6))
def test_frequencies_match_the_textbook(reference, index):
    case = reference("textbook-rotors.json")["cases"][index]
    for table in case["published"]:
        modes = rd.modal(from_reference(case), rpm=table["speed_rpm"], n_modes=len(table["values"]))
        ours = {
            "damped_hz": modes.frequencies,
            "undamped_hz": modes.undamped_frequencies,
            "undamped_rad_s": 2 * np.pi * modes.undamped_frequencies,
        }[table["quantity"]]
        np.testing.assert_allclose(ours, table["values"], rtol=5e-4)


def test_a_pinned_tube_has_timoshenkos_frequencies_and_sine_shapes():
    outer, inner, m2 = 0.08, 0.04, 0.25
    modes = rd.modal(beam(rd.Section(length=1, outer_diameter=outer, inner_diameter=inner)), rpm=0)
    kappa = 7.8 * (1 + m2) ** 2 / (8.8 * (1 + m2) ** 2 + 23.6 * m2)
    e, g, r2 = 2.05e11 / 7850, kappa * 2.05e11 / 2.6 / 7850, (outer**2 + inner**2) / 16
    for n in (1, 2, 3):
        k = n * np.pi
        squared = np.roots([r2 / g, -1 - k**2 * r2 * (1 + e / g), e * r2 * k**4]).real.min()
        pair = slice(2 * n - 2, 2 * n)
        np.testing.assert_allclose(modes.frequencies[pair], np.sqrt(squared) / 2 / np.pi, 3e-4)
        assert list(modes.whirl[pair]) == ["backward", "forward"]
        size = np.abs(np.sin(k * modes.positions))
        np.testing.assert_allclose(np.abs(modes.shapes[2 * n - 1, 0]), size / size.max(), atol=1e-3)


def dense_roots(rotor, rpm):
    """Every root of the unreduced model."""
    structure = Structure(rotor, band=0)
    shaft, eye = structure.shaft, np.eye(structure.size)
    mass, stiffness = (np.kron(np.eye(2), part @ eye) for part in (shaft.mass, shaft.stiffness))
    damping = rpm * np.pi / 30 * np.kron([[0, 1], [-1, 0]], shaft.polar_inertia @ eye)
    for b in rotor.bearings:
        place = np.diag(structure.point(b.at))
        stiffness += np.kron([[b.kxx, b.kxy], [b.kyx, b.kyy]], place)
        damping += np.kron([[b.cxx, b.cxy], [b.cyx, b.cyy]], place)
    n = len(mass)
    inverse = np.vstack([-np.linalg.solve(stiffness, np.hstack([damping, mass])), np.eye(n, 2 * n)])
    return 1 / np.linalg.eigvals(inverse)


@pytest.mark.parametrize("seed", range(12))
def test_the_reduction_keeps_the_full_models_roots(seed):
    rng = np.random.default_rng(seed)
    rotor, rpm = random_rotor(rng, 6), rng.uniform(0, 20_000)
    roots = dense_roots(rotor, rpm)
    expected = np.sort(roots.imag[roots.imag > -roots.real.clip(max=0)])[:6] / (2 * np.pi)
    np.testing.assert_allclose(rd.modal(rotor, rpm=rpm).frequencies, expected, rtol=3e-5)


def test_nearly_overdamped_roots_are_left_out():
    rotor = two_disks(cxx=1e6)
    assert (np.abs(dense_roots(rotor, 3000)) < 10).any()
    modes = rd.modal(rotor, rpm=3000)
    assert modes.frequencies[0] > 20
    assert (modes.damping_ratios < 0.71).all()


def test_shaft_damping_gives_its_stated_ratio():
    rotor = beam(rd.Section(length=1, outer_diameter=0.02), shaft_damping=2e-5)
    modes = rd.modal(rotor, rpm=0)
    np.testing.assert_allclose(
        modes.damping_ratios, np.pi * modes.undamped_frequencies * 2e-5, 1e-4
    )


def test_a_taper_is_the_limit_of_steps():
    tapered = beam(
        rd.Section(length=1, outer_diameter=0.08, outer_diameter_end=0.03, inner_diameter=0.02)
    )
    diameters = np.linspace(0.08, 0.03, 801)[1::2]
    steps = beam(
        *(rd.Section(length=1 / 400, outer_diameter=d, inner_diameter=0.02) for d in diameters)
    )
    assert tapered.mass == pytest.approx(steps.mass, rel=1e-5)
    ours, theirs = (rd.modal(rotor, rpm=9000).frequencies for rotor in (tapered, steps))
    np.testing.assert_allclose(ours, theirs, rtol=1e-3)


def test_a_sleeve_of_the_same_steel_is_a_thicker_shaft():
    sleeved = beam(
        rd.Section(length=2, outer_diameter=0.015, sleeves=[rd.Sleeve(outer_diameter=0.02)])
    )
    solid = beam(rd.Section(length=2, outer_diameter=0.02))
    assert sleeved.mass == pytest.approx(solid.mass)
    ours, theirs = (rd.modal(rotor, rpm=9000).frequencies for rotor in (sleeved, solid))
    np.testing.assert_allclose(ours, theirs, rtol=2e-3)


def test_a_limp_sleeve_adds_only_mass():
    limp = rd.Material(density=7850, youngs_modulus=1, poisson_ratio=-0.5)
    bare = rd.Section(length=2, outer_diameter=0.01)
    sleeves = [rd.Sleeve(outer_diameter=0.02, material=limp)]
    ours = rd.modal(beam(bare).replace({"sections.0.sleeves": sleeves}), rpm=0, n_modes=1)
    assert ours.frequencies == pytest.approx(rd.modal(beam(bare), rpm=0).frequencies[0] / 2, 1e-3)


def test_a_thousand_elements_work():
    fine, coarse = two_disks(1000), two_disks(60)
    for solve in (
        lambda rotor: rd.modal(rotor, rpm=3000).frequencies,
        lambda rotor: rd.unbalance_response(rotor, rpm=[1000, 3000]).amplitudes,
        lambda rotor: rd.simulate(rotor, rpm=1000, duration=0.2, fs=2000, start="rest").signals,
    ):
        assert mismatch(solve(fine), solve(coarse)) < 1e-4


def test_tables_are_interpolated_and_not_extended():
    tabled = two_disks(rpm=np.array([1000, 3000]), kxx=np.array([1e6, 3e6]), cxx=[3e3, 1e3])
    ours, fixed = rd.modal(tabled, rpm=2000), rd.modal(two_disks(), rpm=2000)
    np.testing.assert_allclose(ours.frequencies, fixed.frequencies, rtol=1e-6)
    end = rd.unbalance_response(two_disks(kxx=3e6, cxx=1e3), rpm=3000).amplitudes[:, 0]
    np.testing.assert_allclose(
        rd.unbalance_response(tabled, rpm=[1000, 3000]).amplitudes[:, 1], end
    )
    with pytest.raises(ValueError, match=r"rpm=4000 is outside the table.*1000 to 3000"):
        rd.campbell(tabled, rpm=[1000, 4000])


def test_static_sag_and_loads_match_beam_theory():
    rotor = beam(rd.Section(length=1, outer_diameter=0.02))
    result, weight = rd.static(rotor), 9.81 * rotor.mass
    sag = 5 * weight / (384 * Jeffcott.bending) + weight / (8 * Jeffcott.shear)
    assert result.deflection[1].min() == pytest.approx(-sag * 2 / 2.05, rel=1e-6)
    np.testing.assert_allclose(result.bearing_loads, [[0, -weight / 2]] * 2, atol=1e-9)

    three = rotor.replace({"bearings": [*rotor.bearings, rd.LinearBearing(at=0.5, kxx=1e15)]})
    shares = -rd.static(three).bearing_loads[:, 1] / weight
    np.testing.assert_allclose(shares, [3 / 16, 3 / 16, 10 / 16], rtol=2e-3)


def test_static_faults():
    rotor, healthy = two_disks(), rd.static(two_disks())
    loose = rd.static(rotor, faults=[rd.Looseness(at=0, clearance=1e-4)])
    assert loose.deflection[1, 0] == pytest.approx(healthy.deflection[1, 0] - 1e-4, rel=1e-6)
    np.testing.assert_allclose(loose.bearing_loads, healthy.bearing_loads, atol=1e-3)

    stator = rd.Rub(
        at=0.4, clearance=1e-5, stiffness=1e12, damping=0, friction=0.2, offset=(0, 5e-5)
    )
    lifted = rd.static(rotor, faults=[stator]).deflection - healthy.deflection
    assert lifted[1, 2] == pytest.approx(4e-5, rel=1e-4)

    coupling = rd.CouplingMisalignment(
        at=1.2, offset=(1e-3, 0), stiffness=2e6, angular_stiffness=1e-9, asymmetry=0
    )
    assert rd.static(rotor, faults=[coupling]).bearing_loads[1, 0] == pytest.approx(1e3, rel=1e-6)


def test_campbell_follows_modes_through_a_crossing(reference):
    rotor = from_reference(reference("rotors.json")["cases"][2])
    diagram = rd.campbell(rotor, rpm=np.linspace(0, 20_000, 41))
    assert (np.diff(diagram.frequencies[-1]) < 0).any()
    assert (diagram.whirl == diagram.whirl[0]).all()
    rising = np.diff(diagram.frequencies, axis=0) > 0
    assert (rising == (diagram.whirl[0] == "forward")).all()


@pytest.mark.parametrize("n_speeds", [4, 50])
def test_at_a_critical_speed_a_mode_is_as_fast_as_the_shaft(n_speeds):
    diagram = rd.campbell(two_disks(), rpm=np.linspace(6000, 0, n_speeds))
    assert list(diagram.critical_whirl) == ["backward", "forward"] * 2
    for rpm, mode in zip(diagram.critical_speeds, diagram.critical_modes, strict=True):
        assert 60 * rd.modal(two_disks(), rpm=rpm).frequencies[mode] == pytest.approx(rpm, 1e-5)


def test_critical_speeds_include_those_of_modes_that_are_not_followed():
    few, many = (rd.campbell(two_disks(), rpm=[0, 8000, 16_000], n_modes=n) for n in (1, 10))
    assert len(many.critical_speeds) > 4
    np.testing.assert_allclose(few.critical_speeds, many.critical_speeds, rtol=1e-4)
    assert list(few.critical_whirl) == list(many.critical_whirl)
    assert few.frequencies.shape == (3, 1)
    assert list(few.critical_modes[:3]) == [0, -1, -1]
    with pytest.raises(ValueError, match="several speeds"):
        rd.campbell(two_disks(), rpm=6000)


def test_a_mode_that_becomes_overdamped_makes_no_critical_speed():
    rotor = two_disks(None, rpm=[0, 9000], cxx=[1e3, 1e5])
    diagram = rd.campbell(rotor, rpm=np.linspace(0, 1500, 60))
    assert (diagram.frequencies[-1] < 1500 / 60).sum() > 2
    assert diagram.critical_speeds == pytest.approx([1341, 1354], abs=1)


def test_the_amplification_factor_is_that_of_the_damping():
    response = rd.unbalance_response(Jeffcott.rotor(1e-4), rpm=np.linspace(100, 2000, 15))
    ratio = Jeffcott.damping / (2 * np.sqrt(Jeffcott.stiffness * Jeffcott.mass))
    assert response.amplification_factors[0] == pytest.approx([1 / (2 * ratio)], rel=0.01)
    peak = Jeffcott.critical_rpm / np.sqrt(1 - 2 * ratio**2)
    assert pickle.loads(pickle.dumps(response)).peak_speeds[1] == pytest.approx([peak], rel=1e-5)


def test_editing_a_result_changes_no_later_one():
    rotor = two_disks()
    first = rd.modal(rotor, rpm=1000)
    kept = first.frequencies.copy()
    first.frequencies[:] = first.positions[:] = 0
    np.testing.assert_array_equal(rd.modal(rotor, rpm=1000).frequencies, kept)


def test_more_modes_than_the_mesh_has_are_refused():
    with pytest.raises(ValueError, match=r"n_modes=40.*more elements"):
        rd.modal(two_disks(3), rpm=0, n_modes=40)


def test_plots_have_units():
    rotor, speeds = two_disks(), np.linspace(0, 6000, 30)
    response = rd.unbalance_response(rotor, rpm=speeds, probes=xy(0.4, "velocity"))
    assert rd.static(rotor).plot().get_ylabel() == "Deflection (µm)"
    assert len(rd.modal(rotor, rpm=1000).plot().get_legend().get_texts()) == 6
    assert "(Hz)" in rd.campbell(rotor, rpm=speeds).plot().get_ylabel()
    assert [ax.get_ylabel() for ax in response.plot()] == ["Amplitude (mm/s)", "Phase (degrees)"]
    assert response.plot_polar().name == "polar"
