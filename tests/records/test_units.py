import numpy as np
import pint
import pytest

import rotordyn as rd
from rotordyn.model._units import to_si
from rotors import two_disks

FS, G = 5120, 9.80665
TIME = np.arange(3 * FS) / FS


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("12.4 mm", "m", 0.0124),
        ("12.4mm", "m", 0.0124),
        ("2 mil", "m", 5.08e-5),
        ("5 µm", "m", 5e-6),
        ("3.1 g*mm", "kg*m", 3.1e-6),
        ("11.3 mPa*s", "Pa*s", 0.0113),
        ("11.3 cP", "Pa*s", 0.0113),
        ("2 Ns/mm", "N*s/m", 2000),
        ("7.85 g/cm3", "kg/m^3", 7850),
        ("90°", "rad", np.pi / 2),
        ("40 °C", "K", 313.15),
        ("0.03 1/degC", "1/K", 0.03),
        ("50 Hz", "rpm", 3000),
        ("3000 1/min", "rpm", 3000),
    ],
)
def test_text_is_read_as_engineers_mean_it(text, unit, value):
    assert to_si(text, unit) == value


@pytest.mark.parametrize(
    "text", ["1,5 mm", "1 500 mm", "1/2 in", "mm", "3 kg", "2 m**9**9**9", "1 qq"]
)
def test_text_that_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match="length"):
        rd.Section(length=text, outer_diameter=0.1)


def test_constructors_and_replace_take_text_and_quantities():
    units = pint.UnitRegistry()
    assert two_disks().replace({"fan.mass": "15000 g"}) == two_disks()
    assert rd.Disk.from_geometry(at="1 m", outer_diameter=30 * units.cm, width="2 cm") == (
        rd.Disk.from_geometry(at=1, outer_diameter=0.3, width=0.02)
    )
    table = rd.LinearBearing(at=0, kxx=np.array([1, 2]) * units("MN/m"), rpm=[0, "1 Hz"])
    assert (table.kyy, table.rpm) == ((1e6, 2e6), (0, 60))


def motions(seed):
    """Three tones that do not fit the record, in um, mm/s and g."""
    rng = np.random.default_rng(seed)
    w = 2 * np.pi * rng.uniform([[15], [40], [300]], [[30], [200], [950]])
    waves = 5e-3 * np.exp(1j * (w * TIME + rng.uniform(0, 7, (3, 1))))
    return {
        "um": 1e6 * (waves / (1j * w)).real.sum(0),
        "mm/s": 1e3 * waves.real.sum(0),
        "g": (waves * 1j * w).real.sum(0) / G,
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("target", ["um", "mm/s", "g"])
@pytest.mark.parametrize("source", ["um", "mm/s", "g"])
def test_conversion_is_right_to_the_last_sample(source, target, seed):
    exact = motions(seed)
    offset = 3.0 * (source != target)
    found = rd.Recording(exact[source] + offset, FS, units=source).to(target)
    assert found.units == (target,)
    assert np.abs(found.signals - exact[target]).max() < 5e-3 * np.abs(exact[target]).max()


def test_the_high_pass_removes_drift_and_halves_the_power_at_its_frequency():
    exact = motions(0)
    drifting = rd.Recording(exact["g"] + 0.02 * TIME + 0.01 * np.sin(3 * TIME), FS, units="g")
    assert np.abs(drifting.to("um").signals - exact["um"]).max() < 0.02 * exact["um"].max()
    tone = rd.Recording(np.cos(2 * np.pi * 8 * TIME) * 2 * np.pi * 8, FS, units="m/s^2")
    assert tone.to("m/s", high_pass=8).signals.max() == pytest.approx(0.5**0.5, abs=0.04)


def test_a_slow_shaft_keeps_its_first_order():
    tone = np.cos(2 * np.pi * 3 * np.arange(4000) / 500) * 2 * np.pi * 3
    run = rd.Recording(tone, 500, units="m/s^2", rpm=180)
    assert run.to("m/s").signals.max() == pytest.approx(1, rel=0.01)


def test_a_converted_probe_agrees_with_a_simulated_one():
    def record(quantity):
        probes = [rd.Probe(at=0.4, quantity=quantity)]
        return rd.simulate(two_disks(), rpm=1400, duration=1, fs=2000, probes=probes)

    found, expected = record("acceleration").to("mil"), record("displacement")
    assert (found.channels, found.probes) == (expected.channels, expected.probes)
    size = expected.signals.max()
    np.testing.assert_allclose(25.4e-6 * found.signals, expected.signals, atol=2e-3 * size)


@pytest.mark.parametrize("source", ["um", "mm/s", "g"])
def test_velocity_rms_counts_only_the_band(source):
    outside = np.sin(2 * np.pi * 3 * TIME) + np.sin(2 * np.pi * 1200 * TIME)
    run = rd.Recording(motions(1)[source] + outside + 2, FS, units=source)
    assert run.velocity_rms(unit="mm/s") == pytest.approx([5 * 1.5**0.5], rel=3e-3)


def test_what_cannot_be_converted_says_why():
    for units, cause in (("", "has no unit"), ("V", "cannot be converted: 'V'")):
        with pytest.raises(ValueError, match=cause):
            rd.Recording(TIME, FS, units=units).to("g")
    with pytest.raises(ValueError, match=r"band=\(10, 500\)"):
        rd.Recording(TIME, 1000, units="g").velocity_rms()


def test_records_are_cut_with_their_own_speeds():
    run = rd.Recording([TIME, -TIME], FS, rpm=1000 + 100 * TIME, units="g")
    data = rd.Dataset.from_recording(run, 0.8, overlap=0.5, label="normal")
    assert (data.X.shape, set(data.y), set(data.groups)) == ((6, 2, 4096), {"normal"}, {0})
    np.testing.assert_array_equal(data.X[1], run.signals[:, 2048:6144])
    np.testing.assert_allclose(data.rpm, 1040 + 40 * np.arange(6), rtol=1e-4)
    np.testing.assert_array_equal(data.to("m/s^2").X, G * data.X)
    with pytest.raises(ValueError, match="recording's 3 s"):
        rd.Dataset.from_recording(run, 4)
