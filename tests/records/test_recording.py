import pickle

import numpy as np
import pytest

import rotordyn as rd
from rotors import mismatch, two_disks

TIME = np.arange(4000) / 1000


def test_a_plain_array_makes_a_recording():
    recording = rd.Recording(3 + 2 * np.cos(2 * np.pi * 40 * TIME), 1000, rpm=1200, units="m/s")
    assert (recording.signals.shape, recording.duration, recording.units) == (
        (1, 4000),
        4,
        ("m/s",),
    )
    np.testing.assert_allclose(recording.shaft_angle, 40 * np.pi * TIME, atol=1e-9)
    np.testing.assert_allclose(recording.orders(), [[0, 2, 0]], atol=1e-5)
    assert "<1 x 4000 float64>" in repr(pickle.loads(pickle.dumps(recording)))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rd.Recording([1, np.nan], 10), "NaN"),
        (lambda: rd.Recording([], 10), "signals must be"),
        (lambda: rd.Recording(TIME, 10, rpm=[1, 2]), "one for each sample"),
        (lambda: rd.Recording(np.ones((9, 2)), 10, channels=["a", "b"]), "time is the last axis"),
        (lambda: rd.Recording(TIME, 10).orders(), "no speed"),
        (lambda: rd.Recording(TIME, 1000, rpm=1200).orders([30]), "Nyquist"),
        (lambda: rd.Recording(TIME, 10).waterfall(window_length=5000), "window_length"),
        (lambda: rd.Dataset(np.ones((3, 8)), ["a"], fs=10), "y must have one entry"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_the_orbit_is_in_x_and_y_whatever_the_probes_angles():
    options = {"rpm": 1000, "duration": 0.2, "fs": 2000}
    slanted = [rd.Probe(at=0.4, angle=angle) for angle in (0.7, 2.0)]
    orbit = rd.simulate(two_disks(), probes=slanted, **options).orbit()
    assert mismatch(orbit, rd.simulate(two_disks(), **options).signals) < 1e-10


def test_the_plot_has_waveform_spectrum_and_orbit():
    run = rd.simulate(two_disks(), rpm=1010, duration=1, fs=2000)
    waveform, spectrum, orbit = run.plot()
    assert (waveform.get_ylabel(), orbit.get_xlabel()) == ("Signal (µm)", "x (µm)")
    frequencies, amplitudes = spectrum.lines[0].get_data()
    assert amplitudes.max() == pytest.approx(1e6 * run.signals[0].max(), rel=0.02)
    assert frequencies[amplitudes.argmax()] == pytest.approx(1010 / 60, abs=0.2)


def test_a_silent_channel_with_an_odd_name_plots():
    axes = rd.Recording(np.zeros(50), 10, channels=[r"_$\oops$"]).plot()
    axes[0].figure.canvas.draw()
    assert "oops" in axes[1].get_legend().get_texts()[0].get_text()


def test_the_waterfall_follows_the_unbalance_line():
    rotor = two_disks()
    waterfall = rd.simulate(rotor, rpm=rd.Ramp(1800, 2400), duration=30, fs=500).waterfall()
    lines = waterfall.amplitudes[0]
    np.testing.assert_allclose(
        waterfall.frequencies[lines.argmax(axis=1)], waterfall.rpm / 60, 0.01
    )
    steady = np.abs(rd.unbalance_response(rotor, rpm=waterfall.rpm).amplitudes[0])
    np.testing.assert_allclose(lines.max(axis=1), steady, rtol=0.03)
    assert waterfall.plot().get_ylabel() == "Speed (rpm)"


def test_a_table_with_time_down_its_rows_is_refused():
    with pytest.raises(ValueError, match=r"768 channels of 2 samples.*signals\.T"):
        rd.Recording(np.ones((768, 2)), 2560)


def test_the_orbit_stays_in_metres_after_a_conversion():
    probes = [rd.Probe(at=0), rd.Probe(at=0, angle=1)]
    run = rd.Recording(1e-5 * np.random.default_rng(0).normal(size=(2, 99)), 100, probes=probes)
    np.testing.assert_allclose(run.to(["um", "mil"]).orbit(), run.orbit())


@pytest.mark.parametrize("stretch", [2**21, 1500])
def test_a_tone_reads_true_in_the_spectrum(monkeypatch, stretch):
    monkeypatch.setattr("rotordyn.signal._batch._STRETCH", stretch)
    tone = 5 + 0.3 * np.cos(2 * np.pi * 123.4 * np.arange(4001) / 1000)
    spectrum = rd.Recording(tone, 1000, units="g").spectrum()
    assert spectrum.amplitudes.max() == pytest.approx(0.3, rel=0.01)
    assert spectrum.frequencies[spectrum.amplitudes.argmax()] == pytest.approx(123.4, abs=0.1)
    assert spectrum.plot()[0].get_ylabel() == "Amplitude (g)"


@pytest.mark.parametrize(("unit", "target"), [("g", "um"), ("um", "g")])
def test_the_stretches_of_a_long_conversion_join(monkeypatch, unit, target):
    t = np.arange(60_000) / 2000
    run = rd.Recording(np.cos(2 * np.pi * 24.7 * t) + np.sin(2 * np.pi * 311 * t), 2000, units=unit)
    whole = run.to(target).signals
    monkeypatch.setattr("rotordyn.signal._batch._STRETCH", 17_000)
    np.testing.assert_allclose(run.to(target).signals, whole, atol=1e-4 * whole.max())
