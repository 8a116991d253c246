import numpy as np
import pytest
from scipy import sparse

import rotordyn as rd
from rotordyn.dynamics._structure import Structure
from rotors import Jeffcott, mismatch, phasors, two_disks, xy

MOUNTS = [rd.Mount(at=0.1, kxx=3e6, kyy=5e6, cxx=3e3), rd.Mount(at=1.0, kxx=4e6, cxx=2e3)]
BODY = {"mass": 80, "diametral_inertia": 12, "centre": 0.5, "mounts": MOUNTS}
PEDESTALS = [rd.Pedestal(at=at, mass=6, kxx=8e6, kyy=9e6, cxx=1e3) for at in (0, 1.2)]
MODE = rd.HousingMode(frequency=300, damping_ratio=0.03, shape=[(0.1, 0.05), (0.2, 0), (-0.1, 0.1)])
HOUSINGS = {
    "body": rd.Housing(**BODY),
    "pedestals": rd.Housing(pedestals=PEDESTALS),
    "all": rd.Housing(**BODY, pedestals=PEDESTALS[:1], stations=[0, 0.4, 1.2], modes=[MODE]),
}
PROBES = [*xy(0.4), rd.Probe(at=0, on="housing", angle=1), rd.Probe(at=1.2, relative=True)]


def housed(kind):
    return two_disks().replace({"housing": HOUSINGS[kind], "probes": PROBES})


def assembled(housing_mass, housing_stiffness, housing_damping, seats, rpm):
    """The whole machine's dense matrices: the shaft in x, in y, then the housing."""
    from scipy.linalg import block_diag

    structure = Structure(two_disks(), band=0)
    shaft, eye = structure.shaft, np.eye(structure.size)
    mass = block_diag(shaft.mass @ eye, shaft.mass @ eye, housing_mass)
    stiffness = block_diag(shaft.stiffness @ eye, shaft.stiffness @ eye, housing_stiffness)
    spin = rpm * np.pi / 30 * np.kron([[0, 1], [-1, 0]], shaft.polar_inertia @ eye)
    damping = block_diag(spin, housing_damping)
    for at, seat in zip((0, 1.2), seats, strict=True):
        gap = np.hstack([np.kron(np.eye(2), structure.point(at)), -seat])
        stiffness += gap.T * [2e6, 1.6e6] @ gap
        damping += 2e3 * gap.T @ gap
    force = np.zeros(len(mass), complex)
    force[[4, 18]] = 5e-4 * (rpm * np.pi / 30) ** 2 * np.array([1, -1j])
    return mass, stiffness, damping, force


def harmonic(mass, stiffness, damping, force, rpm):
    w = rpm * np.pi / 30
    return np.linalg.solve(stiffness + 1j * w * damping - w**2 * mass, force)


def test_a_body_on_mounts_matches_the_assembled_equations():
    def lever(at):
        return np.kron(np.eye(2), [1, at - 0.5])

    stiffness = sum(lever(m.at).T * [m.kxx, m.kyy] @ lever(m.at) for m in MOUNTS)
    damping = sum(m.cxx * lever(m.at).T @ lever(m.at) for m in MOUNTS)
    *whole, force = assembled(
        np.diag([80, 12] * 2), stiffness, damping, [lever(0), lever(1.2)], 2500
    )
    q = harmonic(*whole, force, 2500)
    seat = lever(0) @ q[28:] @ [np.cos(1), np.sin(1)]
    expected = [q[4], q[18], seat, q[12] - (lever(1.2) @ q[28:])[0]]
    np.testing.assert_allclose(
        rd.unbalance_response(housed("body"), rpm=2500).amplitudes[:, 0], expected
    )

    m, k, c = whole
    roots = np.linalg.eigvals(
        np.block([[0 * m, np.eye(32)], [-np.linalg.solve(m, np.hstack([k, c]))]])
    )
    swinging = np.sort(roots.imag[roots.imag > abs(roots.real)])[:8] / (2 * np.pi)
    modes = rd.modal(housed("body"), rpm=2500, n_modes=8)
    np.testing.assert_allclose(modes.frequencies, swinging, rtol=1e-5)
    assert modes.housing_shapes.shape == (8, 2, 2)


def test_light_pedestals_are_springs_in_series():
    light = [rd.Pedestal(at=at, mass=1e-6, kxx=2e6, kyy=1.6e6) for at in (0, 1.2)]
    rotor = two_disks(cxx=0).replace({"housing": rd.Housing(pedestals=light)})
    series = two_disks(kxx=1e6, kyy=0.8e6, cxx=0)
    speeds = [0, 3000, 6000]
    ours, theirs = (rd.campbell(each, rpm=speeds) for each in (rotor, series))
    np.testing.assert_allclose(ours.critical_speeds, theirs.critical_speeds, rtol=1e-5)
    ours, theirs = rd.static(rotor), rd.static(series)
    np.testing.assert_allclose(ours.deflection, theirs.deflection, atol=1e-12)
    np.testing.assert_allclose(ours.bearing_loads, theirs.bearing_loads, atol=1e-6)
    np.testing.assert_allclose(
        ours.housing_deflection, theirs.deflection[:, [0, -1]] / 2, atol=1e-12
    )


@pytest.mark.parametrize("kind", HOUSINGS)
def test_the_stepper_agrees_with_the_harmonic_solve(kind):
    faults = [
        rd.BladePass(at=0, on="housing", blades=7, force=20, rpm=2000, angle=1),
        rd.CouplingMisalignment(at=1.2, offset=(1e-4, 0), stiffness=1e5, angular_stiffness=10),
        rd.Bow(magnitude=1e-5),
    ]
    options = {"rpm": 2400, "duration": 0.2, "fs": 2000}
    exact = rd.simulate(housed(kind), faults=faults, **options)
    play = rd.Looseness(at=0, clearance=1e-12)
    assert (
        mismatch(
            rd.simulate(housed(kind), faults=[*faults, play], **options).signals, exact.signals
        )
        < 1e-3
    )
    still = rd.simulate(housed(kind), start="rest", **options | {"rpm": 0})
    assert np.abs(still.signals).max() < 1e-12


def test_a_rubs_stator_moves_with_the_housing():
    rub = rd.Rub(at=0.4, clearance=2e-5, stiffness=1e9, damping=1e4, friction=0)
    probes = [rd.Probe(at=0.4, angle=angle, relative=True) for angle in (0, np.pi / 2)]
    run = rd.simulate(housed("all"), rpm=1200, duration=0.5, fs=20_000, faults=[rub], probes=probes)
    assert np.hypot(*run.signals).max() == pytest.approx(2e-5, rel=0.03)


def lattice(n):
    """A chain of masses in x and y, coupled across, and held at both ends."""
    chain = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    stiffness = sparse.kron(chain, [[1, 0.2], [0.2, 1.5]]) * 2e6 * n
    return sparse.diags_array(np.repeat(np.linspace(1, 2, n), 2) * 60 / n), stiffness


@pytest.mark.parametrize(
    ("n", "n_modes", "tolerance"), [(10, 20, 1e-9), (200, 12, 2e-2), (200, 48, 5e-4)]
)
def test_a_craig_bampton_housing_matches_the_unreduced_model(n, n_modes, tolerance):
    mass, stiffness = lattice(n)
    stations = {0: (2 * (n // 5), 2 * (n // 5) + 1), 1.2: (n + 2, n + 3)}
    housing = rd.Housing.from_matrices(
        mass, stiffness, stations=stations, n_modes=n_modes, damping_ratio=0
    )
    rotor = two_disks().replace(
        {"housing": housing, "probes": [PROBES[0], rd.Probe(at=0, on="housing")]}
    )
    seats = [np.eye(2 * n)[list(pair)] for pair in stations.values()]
    for rpm in (1000, 4000, 9000):
        q = harmonic(
            *assembled(mass.toarray(), stiffness.toarray(), np.zeros((2 * n, 2 * n)), seats, rpm),
            rpm,
        )
        ours = rd.unbalance_response(rotor, rpm=rpm).amplitudes[:, 0]
        np.testing.assert_allclose(ours, [q[4], q[28 + stations[0][0]]], rtol=tolerance)


def test_oil_films_stand_on_the_housing_too():
    oil = rd.Oil(viscosity=0.03)
    size = {"diameter": 0.04, "length": 0.012, "radial_clearance": 6e-5}
    bearings = [rd.JournalBearing(at=at, oil=oil, **size) for at in (0, 1.2)]
    rotor = housed("all").replace({"bearings": bearings, "unbalances.0.magnitude": 2e-5})
    run = rd.simulate(rotor, rpm=900, duration=0.4, fs=1500)
    linear = rd.unbalance_response(rotor, rpm=900).amplitudes
    np.testing.assert_allclose(phasors(run, [1]), linear, rtol=0.03)
    assert -rd.static(rotor, rpm=900).bearing_loads[:, 1].sum() == pytest.approx(
        9.81 * rotor.mass, 1e-4
    )


def test_wear_is_a_wider_rougher_bearing_seen_from_the_healthy_position():
    size = {
        "diameter": 0.04,
        "length": 0.012,
        "radial_clearance": 6e-5,
        "oil": rd.Oil(viscosity=0.03),
    }
    healthy = two_disks(unbalance=1e-4).replace(
        {"bearings": [rd.JournalBearing(at=at, **size) for at in (0, 1.2)]}
    )
    worn = healthy.replace({"bearings.0.radial_clearance": 8e-5, "bearings.0.roughness": 2e-6})
    wear = [rd.BearingWear(at=0, clearance=2e-5, roughness=2e-6)]
    before, after = (rd.static(rotor, rpm=900).deflection for rotor in (healthy, worn))
    np.testing.assert_allclose(
        rd.static(healthy, rpm=900, faults=wear).deflection, after, atol=1e-9
    )
    options = {"rpm": 900, "duration": 0.2, "fs": 1500}
    expected = rd.simulate(worn, **options).signals + (after - before)[:, [2]]
    assert mismatch(rd.simulate(healthy, faults=wear, **options).signals, expected) < 1e-3


def test_blade_pass_grows_with_the_square_of_the_speed():
    blades = rd.BladePass(at=0.5, blades=5, force=8, rpm=1200, phase=0.3, angle=np.pi / 2)
    run = rd.simulate(
        Jeffcott.rotor().replace({"excitations": [blades]}), rpm=600, duration=1, fs=500
    )
    w = 5 * 20 * np.pi
    expected = (
        2 * np.exp(0.3j) / (Jeffcott.stiffness - Jeffcott.mass * w**2 + 1j * w * Jeffcott.damping)
    )
    np.testing.assert_allclose(phasors(run, [5])[:, 0], [0, expected], atol=1e-4 * abs(expected))


@pytest.mark.parametrize(("damping", "duration"), [(60, 2000), (60, 9000), (1.5, 9000)])
def test_flow_noise_gives_the_variance_of_its_spectrum(damping, duration):
    noise = rd.FlowNoise(at=0.5, rms=8, rpm=1200, band=(1, 100))
    rotor = Jeffcott.rotor().replace({"excitations": [noise], "bearings.2.cxx": damping})
    options = {"rpm": 600, "duration": duration, "fs": 250, "probes": xy(0.5)[:1]}
    runs = [rd.simulate(rotor, random_state=0, **options) for _ in range(2)]
    w = 2 * np.pi * np.linspace(1, 100, 20_000)
    power = np.abs(2 / (Jeffcott.stiffness - Jeffcott.mass * w**2 + 1j * w * damping)) ** 2
    assert runs[0].signals[0].var() == pytest.approx(power.mean(), rel=0.05 if damping > 2 else 0.1)
    np.testing.assert_array_equal(runs[0].signals, runs[1].signals)


def test_the_drawings_show_the_housing():
    labels = {text.get_text() for text in housed("all").plot().get_legend().get_texts()}
    assert labels >= {"housing", "mount", "pedestal", "probe on the housing"}
    lines = rd.modal(housed("body"), rpm=0, n_modes=3).plot().lines
    assert sum(line.get_marker() == "s" for line in lines) == 3


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rd.Housing(), "needs a body on mounts"),
        (lambda: rd.Housing(mass=1, mounts=MOUNTS), "diametral_inertia and centre"),
        (lambda: rd.Housing(**BODY | {"mounts": MOUNTS[:1]}), "two or more places"),
        (lambda: rd.Housing(stations=[0], modes=[MODE]), "3 entries for 1 stations"),
        (lambda: housed("all").replace({"housing.pedestals.0.at": 0.1}), "under no bearing"),
        (lambda: housed("pedestals").replace({"probes.2.at": 0.5}), "no part of the housing"),
        (
            lambda: rd.static(
                housed("all").replace({"bearings.0.at": 0.1, "housing.pedestals": []})
            ),
            "stations",
        ),
        (lambda: rd.static(two_disks(), faults=[rd.BearingWear(at=0, clearance=1e-6)]), "oil-film"),
        (
            lambda: rd.Housing.from_matrices(np.eye(2), [[1, -1], [-1, 1]], stations={0: (0, 1)}),
            "ground",
        ),
        (
            lambda: rd.Housing.from_matrices(np.eye(2), [[2, 1], [0, 2]], stations={0: (0, 1)}),
            "symmetric",
        ),
        (lambda: rd.Housing.from_matrices(np.eye(2), np.eye(2), stations={0: (0, 2)}), "below 2"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
