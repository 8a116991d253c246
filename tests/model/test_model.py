import pickle

import numpy as np
import pytest

import rotordyn as rd
from rotors import two_disks

SHAFT = rd.Section(length=1, outer_diameter=0.05)
BEARINGS = [rd.LinearBearing(at=at, kxx=1e6) for at in (0, 1)]
DISK = {"at": 0.5, "mass": 1, "polar_inertia": 0.1, "diametral_inertia": 0.05}


def rotor(**change):
    return rd.Rotor(**{"sections": [SHAFT], "bearings": BEARINGS} | change)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rd.Disk(**DISK | {"mass": -1}), r"Disk.mass: .*greater than or equal to 0.*-1"),
        (lambda: rd.Disk(**DISK | {"at": np.nan}), r"at: .*finite"),
        (lambda: rd.Disk(**DISK, masss=1), "no argument 'masss'; did you mean 'mass'"),
        (lambda: rd.Section(length=1, outer_diameter=0.05, inner_diameter=0.06), "bore"),
        (lambda: rd.Section(length=1, outer_diameter=0.05, inner_diameter_end=0.05), "bore"),
        (
            lambda: rd.Section(length=1, outer_diameter=1, sleeves=[rd.Sleeve(outer_diameter=1)]),
            "bore",
        ),
        (lambda: rd.Section(length=0, outer_diameter=0.05), r"length: .*greater than 0"),
        (lambda: rd.Disk.from_geometry(at=0, outer_diameter=1, inner_diameter=2, width=1), "bore"),
        (lambda: rd.LinearBearing(at=0, kxx=np.nan), r"kxx: .*finite"),
        (lambda: rd.LinearBearing(at=0, kxx=[1, 2]), "kxx has 2 entries and rpm has 0"),
        (lambda: rd.LinearBearing(at=0, kxx=[1, 2], rpm=[5, 1]), "rpm must rise"),
        (lambda: rd.Probe(at=0, quantity="speed"), "'velocity' or 'acceleration'"),
        (lambda: rd.Crack(at=0, depth_ratio=0.6), r"depth_ratio: .*0\.5"),
        (lambda: rd.Ramp(-1, 100), "Ramp.start: "),
        (lambda: rd.Section(length=1170, outer_diameter=48), '"48 mm"'),
        (lambda: two_disks().replace({"sections.0.material.youngs_modulus": 205}), '"205 GPa"'),
        (lambda: rotor(disks=rd.Disk(**DISK)), r"write disks=\[Disk"),
        (lambda: rotor(bearings=[]), "needs bearings"),
        (lambda: rotor(bearings=BEARINGS[:1] * 2), "two or more places"),
        (lambda: rotor(sections=[]), "at least one Section"),
        (lambda: rotor(disks=[rd.Disk(**DISK | {"at": 1.1})]), "Disk with at=1.1 is off the shaft"),
        (lambda: rotor(disks=[rd.Disk(**DISK, name="a")] * 2), "'a' is taken"),
        (lambda: rotor().replace({"bearings.0.kx": 1}), "nowhere at 'kx'.*kxx"),
        (lambda: rotor().replace({"bearings.2.kxx": 1}), "nowhere at '2'"),
        (lambda: two_disks().replace({"fann.mass": 1}), "must start with one of fan"),
        (lambda: two_disks().replace({"fan.mass": -1}), "mass: "),
        (lambda: two_disks().replace({"fan.mass": 1, "disks.0.mass": 2}), "same parameter"),
        (lambda: two_disks().replace({"fan.mass": 1, "disks": []}), "overlaps"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_common_slips_are_named():
    with pytest.raises(TypeError, match=r"keyword-only: Section\(length=\.\.\., outer_diameter"):
        rd.Section(1.0, 0.05)
    with pytest.warns(UserWarning, match='"90 deg"'):
        rd.Probe(at=0, angle=90)


def test_a_repr_leaves_defaults_out_and_makes_the_part_again():
    assert repr(rd.LinearBearing(at=0, kxx=1, kxy=0)) == "LinearBearing(at=0.0, kxx=1.0)"
    assert (
        eval(repr(two_disks()), {name: getattr(rd, name) for name in dir(rd) if name[0].isupper()})
        == two_disks()
    )


def test_descriptions_are_immutable_picklable_and_equal_by_value():
    machine = two_disks()
    assert pickle.loads(pickle.dumps(machine)) == machine == two_disks()
    assert hash(machine) == hash(two_disks())
    assert pickle.loads(pickle.dumps(rd.Ramp(1, 2))) == rd.Ramp(start=1, end=2)
    with pytest.raises(ValueError, match="frozen"):
        machine.gravity = 0
    with pytest.raises(TypeError):
        rd.Probe(0.5)


def test_replace_and_get_agree_on_paths():
    changes = {"fan.mass": 1.0, "bearings[1].kxy": 2.0, "sections.0.material.density": 3.0}
    changed = two_disks().replace(changes)
    assert {path: changed.get(path) for path in changes} == changes
    assert (changed.disks[0].mass, changed.bearings[0].kxy, rd.STEEL.density) == (1, 0, 7850)


def test_changes_are_checked_together():
    assert rotor().replace({"sections.0.length": 0.5, "bearings.1.at": 0.5}).length == 0.5


def test_a_round_bearing_stays_round():
    assert rotor().replace({"bearings.0.kxx": 5}).bearings[0].kyy == 5
    assert two_disks().replace({"bearings.0.kxx": 5}).bearings[0].kyy == 1.6e6


def test_a_part_may_sit_at_an_end_that_rounding_has_moved():
    sections = [rd.Section(length=length, outer_diameter=0.05) for length in (0.1, 0.7)]
    short = rotor(sections=sections, bearings=[rd.LinearBearing(at=at, kxx=1e6) for at in (0, 0.8)])
    assert short.length < 0.8
    assert rd.static(short).bearing_loads[1, 1] == pytest.approx(-9.81 * short.mass / 2)


def test_a_disk_from_geometry_matches_the_textbook(reference):
    case = reference("textbook-rotors.json")["cases"][0]
    steel = rd.Material(**case["material"])
    disk = rd.Disk.from_geometry(
        at=0, outer_diameter=0.28, inner_diameter=0.05, width=0.07, material=steel
    )
    for field in ("mass", "polar_inertia", "diametral_inertia"):
        assert getattr(disk, field) == pytest.approx(case["disks"][0][field])


def test_the_drawing_is_to_scale():
    ax = two_disks().plot()
    assert ax.get_aspect() == 1
    np.testing.assert_allclose(np.ptp(ax.patches[0].get_xy(), axis=0), [1.2, 0.04])
