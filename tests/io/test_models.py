import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rotordyn as rd
from rotordyn.io import load_ross_rotor, load_rotor, save_rotor
from rotors import two_disks

VERSIONS = Path(__file__).parent / "versions"

TYPED = """
[[sections]]
length = "1.2 m"
outer_diameter = "40 mm"

[[disks]]
name = "fan"
at = "400 mm"
mass = "15 kg"
polar_inertia = "1200 kg*cm^2"
diametral_inertia = 0.065

[[bearings]]
at = 0
kxx = "2 MN/m"

[[bearings]]
name = "drive end"
at = 1.2
rpm = [0, "50 Hz"]
kxx = ["2 kN/mm", 3e6]

[[unbalances]]
at = 0.4
magnitude = "3.1 g*mm"
phase = "90 deg"
"""


def stepped():
    bronze = rd.Material(density=8800, youngs_modulus=1.1e11, poisson_ratio=1 / 3)
    sleeve = rd.Sleeve(outer_diameter=0.07, inner_diameter=0.0, material=bronze)
    return rd.Rotor(
        sections=[
            rd.Section(length=0.3, outer_diameter=0.05, outer_diameter_end=0.06, elements=3),
            rd.Section(length=0.7, outer_diameter=0.06, sleeves=[sleeve], name='Welle "µ"'),
        ],
        disks=[rd.Disk(at=0.3, mass=4.5, polar_inertia=0.02, diametral_inertia=0.011)],
        bearings=[
            rd.LinearBearing(at=0, kxx=2e6, cxx=100, cyy=0),
            rd.LinearBearing(at=1, rpm=[0, 3000], kxx=[1e6, 2e6], kxy=-1e5, name="seal"),
        ],
        unbalances=[rd.Unbalance(at=0.3, magnitude=1e-4, phase=1)],
        probes=[rd.Probe(at=0.5, angle=np.pi / 2, quantity="velocity")],
        gravity=0,
        shaft_damping=1e-6,
    )


def housed():
    oil = rd.Oil(viscosity="11.3 mPa*s", temperature="60 degC", temperature_coefficient="0.03 1/K")
    ring = {"inner_diameter": "10 mm", "outer_diameter": "15 mm", "ring_mass": "8 g"}
    ring |= {"inner_length": "6 mm", "outer_length": "9 mm"}
    ring |= {"inner_clearance": "20 um", "outer_clearance": "40 um"}
    feeds = [rd.FeedHole(diameter="2 mm", angle=0), rd.Groove(arc="30 deg", length="3 mm")]
    housing = rd.Housing(
        mass="4 kg",
        diametral_inertia=0.01,
        centre="0.5 m",
        mounts=[rd.Mount(at=at, kxx="10 kN/mm", cyy=5) for at in (0, 1)],
    )
    bearings = [
        rd.FloatingRingBearing(at=0, oil=oil, feeds=feeds, supply_pressure="3 bar", **ring),
        rd.JournalBearing(
            at=1, diameter=0.06, length=0.03, radial_clearance=5e-5, oil=oil, tilt=True
        ),
    ]
    return stepped().replace({"bearings": bearings, "housing": housing})


def flexible():
    mode = rd.HousingMode(frequency="1.2 kHz", damping_ratio=0.02, shape=[(0.1, 0), (0, -0.2)])
    return stepped().replace({"housing": rd.Housing(stations=[0, "1 m"], modes=[mode])})


@pytest.mark.parametrize("make", [housed, flexible, stepped, two_disks, rd.presets.turbine_rig])
def test_a_rotor_comes_back_exactly(tmp_path, make):
    save_rotor(make(), tmp_path / "rotor.toml")
    assert load_rotor(tmp_path / "rotor.toml") == make()


def test_an_unset_kyy_still_follows_kxx(tmp_path):
    save_rotor(stepped(), tmp_path / "rotor.toml")
    changes = {"bearings.0.kxx": 5e6, "bearings.0.cxx": 7}
    bearing = load_rotor(tmp_path / "rotor.toml").replace(changes).bearings[0]
    assert (bearing.kyy, bearing.cyy) == (5e6, 0)


def test_a_file_of_version_1_still_opens():
    assert load_rotor(VERSIONS / "rotor-1.toml") == stepped()


def test_a_typed_file_takes_units(tmp_path):
    (tmp_path / "rotor.toml").write_bytes(TYPED.replace("\n", "\r\n").encode("utf-8-sig"))
    rotor = load_rotor(tmp_path / "rotor.toml")
    assert rotor.disks == two_disks().disks[:1]
    assert rotor.bearings[1] == rd.LinearBearing(
        name="drive end", at=1.2, rpm=[0, 3000], kxx=[2e6, 3e6]
    )
    assert rotor.unbalances[0] == rd.Unbalance(at=0.4, magnitude=3.1e-6, phase=np.pi / 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"15 kg"', '"15 mm"', r"disks.0 \(fan\).mass: the unit 'mm' has the wrong dimension"),
        ("3e6]", '"3 kg"]', r"bearings.1 \(drive end\).kxx.1: the unit 'kg'"),
        ("outer_diameter", "outer_diamter", "sections.0.outer_diamter: .*mean 'outer_diameter'"),
        ("[[disks]]", "[[disk]]", "\n  disk: Rotor has no such key; did you mean 'disks'"),
        ("[[disks]]", "[disks]", r"disks: write each of these as \[\[disks\]\]"),
        ('"40 mm"', '"40,5 mm"', "sections.0.outer_diameter: cannot read '40,5 mm'"),
        ('"40 mm"', "40 mm", "line 4.*needs quotes"),
        ('kxx = "2 MN/m"', "", "bearings.0.kxx: this key is missing"),
        ("at = 0\n", 'at = 0\ntype = "Ball"\n', "bearings.0.type: 'Ball' is not one of"),
        ("0.065", "true", "diametral_inertia: expected a number"),
        ('"400 mm"', "400", "off the shaft"),
        ("\n[[sections]]", "version = 2\n[[sections]]", "version 2.*upgrade"),
    ],
)
def test_a_slip_is_reported_with_its_place(tmp_path, old, new, cause):
    (tmp_path / "rotor.toml").write_text(TYPED.replace(old, new))
    with pytest.raises(ValueError, match=cause):
        load_rotor(tmp_path / "rotor.toml")


@pytest.mark.parametrize(
    ("name", "mass", "rpm", "frequencies"),
    [
        ("v1.1-rotor.toml", 246.8704, 6000, []),
        ("v2.3-rotor.json", 88.1818, 1000, [14.6082, 15.3261, 43.6104, 47.2755]),
        ("v3.2-compressor.toml", 240.8023, 6000, [148.85, 152.67, 196.89, 202.60]),
    ],
)
def test_ross_models_keep_their_mass_and_frequencies(shared_data, name, mass, rpm, frequencies):
    rotor = load_ross_rotor(shared_data / "ross-models" / name)
    assert rotor.mass == pytest.approx(mass, abs=1e-4)
    found = rd.modal(rotor, rpm=rpm).frequencies[: len(frequencies)]
    np.testing.assert_allclose(found, frequencies, rtol=1e-4)


def ross_model():
    steel = {"rho": 7850, "E": 2.08e11, "G_s": 8e10}
    shaft = {"L": 0.5, "idl": 0, "odl": 0.05, "idr": 0, "odr": 0.05, "material": steel}
    ring = {"idl": 0.05, "odl": 0.08, "idr": 0.05, "odr": 0.07, "material": steel | {"E": 8e10}}
    table = {"speed": [0, 100 * np.pi, 200 * np.pi], "kxx": [1e6, 2e6, 5e6], "cxx": [9, 9, 9]}
    return {
        "ross_version": "3.2.0",
        "parameters": {"beta": 1e-6},
        "ShaftElement_sleeve": shaft | ring | {"n": 1},
        "ShaftElement_0": shaft | {"n": 0},
        "ShaftElement_1": shaft | {"n": 1},
        "DiskElement_fan": {"n": 1, "m": 5, "Id": 0.1, "Ip": 0.2, "tag": "fan"},
        "BearingElement_left": {"n": 0, "kxx": [1e6], "kyy": [8e5], "tag": "left"},
        "SealElement_right": table | {"n": 2, "tag": "right"},
    }


def load_changed(tmp_path, key="parameters", change=None, **options):
    model = ross_model()
    model[key] = model.get(key, {}) | (change or {})
    (tmp_path / "ross.json").write_text(json.dumps(model))
    return load_ross_rotor(tmp_path / "ross.json", **options)


def test_ross_elements_become_parts(tmp_path):
    rotor = load_changed(tmp_path)
    (sleeve,) = rotor.sections[1].sleeves
    assert (sleeve.outer_diameter_end, sleeve.material.poisson_ratio) == (0.07, -0.5)
    assert (rotor.get("fan.at"), rotor.get("left.kyy"), rotor.shaft_damping) == (0.5, 8e5, 1e-6)
    assert rotor.get("right.rpm")[::4] == (0, 3000, 6000)
    assert rotor.get("right.kxx")[::4] == pytest.approx((1e6, 2e6, 5e6))


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("ShaftElement_0", {"axial_force": 100}, "axial_force = 100"),
        ("ShaftElement_0", {"shear_effects": False}, "shear_effects"),
        ("SealElement_right", {"mxx": [1, 1, 1]}, "mxx"),
        ("BearingElement_pedestal", {"n": 1, "n_link": 3, "kxx": [1]}, "it links node 1 to 3"),
        ("PointMass_casing", {"n": 3, "m": 2}, "node 3 is not on the shaft"),
        ("MagneticBearingElement_a", {"n": 1, "kxx": [1]}, "rotordyn has no Magnetic"),
        ("parameters", {"alpha": 2}, "alpha"),
    ],
)
def test_nothing_of_a_ross_model_is_dropped_silently(tmp_path, key, change, cause):
    with pytest.raises(ValueError, match=f"{key}: {cause}"):
        load_changed(tmp_path, key, change)
    with pytest.warns(UserWarning, match=f"{key}: {cause}"):
        assert load_changed(tmp_path, key, change, strict=False).length == 1


def test_a_linked_point_mass_becomes_a_pedestal(tmp_path):
    model = ross_model()
    model["BearingElement_left"]["n_link"] = 3
    model["BearingElement_foot"] = {"n": 3, "kxx": [1e7], "kyy": [2e7], "cxx": [5]}
    model["PointMass_block"] = {"n": 3, "mx": 2.0, "my": 2.0, "tag": "block"}
    (tmp_path / "ross.json").write_text(json.dumps(model))
    rotor = load_ross_rotor(tmp_path / "ross.json")
    assert rotor.get("block") == rd.Pedestal(name="block", at=0, mass=2, kxx=1e7, kyy=2e7, cxx=5)
    assert (len(rotor.bearings), len(rotor.disks)) == (2, 1)


def test_a_bad_ross_element_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"DiskElement_fan .*Disk\.mass: .*greater"):
        load_changed(tmp_path, "DiskElement_fan", {"m": -1})
    with pytest.raises(ValueError, match="DiskElement_b lacks 'Ip'"):
        load_changed(tmp_path, "DiskElement_b", {"n": 0, "m": 1})


def test_pint_loads_only_for_text():
    script = "import sys, rotordyn as rd; rd.presets.turbine_rig(); print('pint' in sys.modules)"
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ).strip() == b"False"
    )
