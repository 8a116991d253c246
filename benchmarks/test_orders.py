"""Orders, levels and recordings

The signal is simulated: orders 1, 2 and 9 of amplitude 1, 0.4 and 0.25 in white noise of 0.1, at
25.6 kHz in float64. The shaft turns at 47,000 rpm, or runs up from 35,000 to 60,000 rpm. The plain
versions check no input. They take the speed as exact, and ours refines a constant one; they
integrate as if the record were periodic, and ours carries it on past its ends.
"""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

import rotordyn as rd
from rotordyn import signal

FS, RPM, RANGE = 25_600, 47_000, (30_000, 66_000)
ORDERS, AMPLITUDES = np.array([1, 2, 9]), np.array([1, 0.4, 0.25])
PLAIN = "NumPy and SciPy"


def lengths(*sizes):
    return pytest.mark.parametrize("n", sizes, ids=[f"{n:,} samples" for n in sizes])


sizes = lengths(4096, 100_003)


def vibration(rpm):
    """The signal, and the shaft's angle."""
    angle = 2 * np.pi * (np.cumsum(rpm) - rpm[0]) / (60 * FS)
    noise = 0.1 * np.random.default_rng(0).standard_normal(len(rpm))
    return AMPLITUDES @ np.cos(ORDERS[:, None] * angle) + noise, angle


def steady(n):
    return vibration(np.full(n, RPM))[0]


def run_up(n):
    rpm = np.linspace(35_000, 60_000, n)
    return *vibration(rpm), rpm


def project(x):
    """Phasors under a Hann window."""
    window = np.hanning(len(x))
    carriers = np.exp(np.outer(ORDERS, np.arange(len(x)) * (-2j * np.pi * RPM / (60 * FS))))
    return carriers @ (x * window) * (2 / window.sum())


@pytest.fixture(scope="module")
def rota():
    return pytest.importorskip("rota")


@sizes
def test_constant_speed(race, n):
    """`order_amplitudes` and `measure_orders` at a nominal speed"""
    x = steady(n)
    found = race(
        lambda: signal.order_amplitudes(x, FS, orders=ORDERS, rpm=RPM),
        PLAIN,
        lambda: abs(project(x)),
        floor=1,
    )
    assert_allclose(found, AMPLITUDES, atol=0.01)


@sizes
def test_phasors(race, n):
    """`order_phasors`"""
    x = steady(n)
    found = race(
        lambda: signal.order_phasors(x, FS, orders=ORDERS, rpm=RPM),
        PLAIN,
        lambda: project(x),
        floor=2,
    )
    assert_allclose(found, project(x), atol=1e-4)


@sizes
def test_refine_speed(race, n):
    """`refine_speed`, against the peak of a spectrum padded 16 times"""
    x, size = steady(n), scipy.fft.next_fast_len(16 * n, real=True)

    def peer():
        return abs(scipy.fft.rfft(x * np.hanning(n), size)).argmax() * 60 * FS / size

    found = race(lambda: signal.refine_speed(x, FS, rpm=1.01 * RPM), PLAIN, peer, floor=1)
    assert abs(found - RPM) < 60 * FS / size / 2


@sizes
def test_speed_trace(race, rota, n):
    """`order_amplitudes` along a speed trace"""
    x, _, rpm = run_up(n)
    found = race(
        lambda: signal.order_amplitudes(x, FS, orders=ORDERS, rpm=rpm),
        "rota-order",
        lambda: rota.extract.order_waveform(x, FS, rpm, ORDERS, bandwidth=100),
        floor=10,
    )
    assert_allclose(found, AMPLITUDES, atol=0.01)


@sizes
def test_waveforms(race, rota, n):
    """`order_waveforms`"""
    x, angle, rpm = run_up(n)
    found = race(
        lambda: signal.order_waveforms(x, FS, orders=ORDERS, rpm=rpm),
        "rota-order",
        lambda: rota.extract.order_waveform(x, FS, rpm, ORDERS, bandwidth=100),
        floor=2,
    )
    assert signal.rmse(found[0], np.cos(angle)) < 0.03


def ridge_speed(rota, x):
    times = np.arange(len(x)) / FS
    options = {"orders": ORDERS, "window": 0.01, "hop": 0.0025, "t_out": times}
    return rota.speed.rpm_from_ridge(x, FS, RANGE, **options).rpm_out


@sizes
def test_track_speed(race, rota, n):
    """`track_speed`"""
    x, _, rpm = run_up(n)
    found = race(
        lambda: signal.track_speed(x, FS, rpm_range=RANGE),
        "rota-order",
        lambda: ridge_speed(rota, x),
        floor=1,
    )
    assert signal.rmse(found, rpm) <= signal.rmse(ridge_speed(rota, x), rpm)


@sizes
def test_tracked_orders(race, rota, n):
    """`order_amplitudes` with the speed tracked"""
    x = run_up(n)[0]
    found = race(
        lambda: signal.order_amplitudes(x, FS, orders=ORDERS, rpm_range=RANGE),
        "rota-order",
        lambda: rota.extract.order_waveform(x, FS, ridge_speed(rota, x), ORDERS, bandwidth=100),
        floor=2,
    )
    assert_allclose(found, AMPLITUDES, atol=0.01)


@sizes
def test_tachometer(race, rota, n):
    """`tachometer_speed`"""
    _, angle, rpm = run_up(n)
    pulses = np.clip(3 * np.sin(angle), 0, 2)
    found = race(
        lambda: signal.tachometer_speed(pulses, FS),
        "rota-order",
        lambda: rota.speed.tacho_to_rpm(pulses, FS),
        floor=1,
    )
    assert signal.rmse(found, rpm) < 1e-3 * RPM


@sizes
def test_pulse_speed(race, n):
    """`pulse_speed`, against a smoothing spline"""
    from scipy.interpolate import UnivariateSpline

    _, angle, rpm = run_up(n)
    turns, t = np.arange(angle[-1] // (2 * np.pi)), np.arange(n) / FS
    times = np.round(np.interp(2 * np.pi * turns, angle, t) * FS) / FS

    def peer():
        spline = UnivariateSpline(times, turns, s=len(turns) * (RPM / 60 / FS) ** 2 / 11)
        return 60 * spline(t, 1)

    found = race(lambda: signal.pulse_speed(times, FS, samples=n), PLAIN, peer, floor=1)
    assert signal.rmse(found, rpm) < 2e-3 * RPM


@lengths(4096, 1_000_003)
def test_levels(race, n):
    """`peak`, `peak_to_peak` and `rms`, one call each"""
    x = steady(n)

    def peer():
        return abs(x - x.mean()).max(), np.ptp(x), x.std()

    found = race(lambda: (signal.peak(x), signal.peak_to_peak(x), signal.rms(x)), PLAIN, peer)
    assert_allclose(found, peer())


@lengths(4096, 1_000_003)
def test_errors(race, n):
    """`rmse`, `snr` and `psnr`, one call each"""
    x, y = steady(n), run_up(n)[0]

    def peer():
        squares = [np.mean((x - y) ** 2) for _ in range(3)]
        ratios = np.mean(y**2) / squares[1], abs(y).max() ** 2 / squares[2]
        return np.sqrt(squares[0]), *(10 * np.log10(ratios))

    found = race(lambda: (signal.rmse(x, y), signal.snr(x, y), signal.psnr(x, y)), PLAIN, peer)
    assert_allclose(found, peer())


@sizes
def test_band_energy_ratios(race, n):
    """`band_energy_ratios`"""
    x, edges = steady(n), [0, 1000, 5000, 12_800]

    def peer():
        hertz, density = scipy.signal.periodogram(x, FS, ("tukey", 0.25))
        return np.histogram(hertz, edges, weights=density)[0] / density.sum()

    found = race(lambda: signal.band_energy_ratios(x, FS, edges=edges), PLAIN, peer, floor=1)
    assert_allclose(found, peer(), atol=1e-4)


def recording(n):
    return rd.Recording([steady(n)] * 2, FS, rpm=RPM, units="m/s^2")


@sizes
def test_recording_orders(race, n):
    """`Recording.orders`, two channels"""
    run = recording(n)
    found = race(lambda: run.orders(ORDERS), PLAIN, lambda: abs(project_all(run)), floor=1)
    assert_allclose(found, [AMPLITUDES] * 2, atol=0.01)


def project_all(run):
    return np.array([project(x) for x in run.signals])


def spectra(x, n_fft):
    return np.sqrt(2 * scipy.signal.periodogram(x, FS, "hann", n_fft, scaling="spectrum")[1])


@sizes
def test_spectrum(race, n):
    """`Recording.spectrum`, two channels"""
    run = recording(n)
    n_fft = 2 * len(run.spectrum().frequencies) - 2
    found = race(run.spectrum, PLAIN, lambda: spectra(run.signals, n_fft), floor=1)
    assert_allclose(found.amplitudes[:, 1:-1], spectra(run.signals, n_fft)[:, 1:-1], atol=1e-9)


@sizes
def test_waterfall(race, n):
    """`Recording.waterfall`, two channels"""
    run, length = recording(n), 4 * n // 63
    n_fft = 2 * len(run.waterfall().frequencies) - 2
    starts = np.linspace(0, n - length, 60).round().astype(int)

    def peer():
        return spectra(sliding_window_view(run.signals, length, axis=-1)[:, starts], n_fft)

    found = race(run.waterfall, PLAIN, peer, floor=1)
    assert_allclose(found.amplitudes[..., 1:-1], peer()[..., 1:-1], atol=1e-9)


@lengths(10_007, 100_003)
def test_velocity_rms(race, n):
    """`Recording.velocity_rms`, two channels"""
    run = recording(n)

    def peer():
        length = min(n, FS)
        hertz, density = scipy.signal.welch(
            run.signals, FS, nperseg=length, noverlap=3 * length // 4, detrend="linear"
        )
        band = (hertz >= 40) & (hertz <= 1000)
        return np.sqrt(density[:, band] @ (2 * np.pi * hertz[band]) ** -2.0 * hertz[1])

    found = race(lambda: run.velocity_rms(band=(40, 1000)), PLAIN, peer, floor=1)
    assert_allclose(found, peer(), rtol=0.01)


@sizes
def test_conversion(race, n):
    """`Recording.to` and `Dataset.to`, acceleration to velocity, two channels"""
    run, sections = recording(n), scipy.signal.butter(4, 200, "high", fs=FS, output="sos")

    def peer():
        turns = 2j * np.pi * np.maximum(scipy.fft.rfftfreq(n, 1 / FS), 1e-3)
        integral = scipy.fft.irfft(scipy.fft.rfft(scipy.signal.detrend(run.signals)) / turns, n)
        return scipy.signal.sosfiltfilt(sections, integral)

    found = race(lambda: run.to("m/s", high_pass=200), PLAIN, peer, floor=1)
    assert signal.snr(found.signals[:, 500:-500], peer()[:, 500:-500]).min() > 30


@sizes
def test_cutting(race, n):
    """`Dataset.from_recording`, records of 512 samples"""
    run = recording(n)

    def peer():
        return sliding_window_view(run.signals, 512, axis=-1)[:, ::256].swapaxes(0, 1).copy()

    data = race(lambda: rd.Dataset.from_recording(run, 0.02, overlap=0.5), PLAIN, peer)
    assert_allclose(data.X, peer())
