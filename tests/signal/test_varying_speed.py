import numpy as np
import pytest
from numpy import inf
from numpy.testing import assert_allclose
from scipy.integrate import cumulative_trapezoid
from scipy.signal import lfilter

from rotordyn import signal

FS = 5000.0
T = np.arange(20_000) / FS
RUN_UP = 1500 + 300 * T + 20 * np.sin(2 * np.pi * 0.7 * T)


def turns(rpm):
    return cumulative_trapezoid(rpm / 60, dx=1 / FS, initial=0)


def vibration(lines, rpm=RUN_UP, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = sum(
        a * np.cos(2 * np.pi * (order * turns(rpm) + rng.random())) for order, a in lines.items()
    )
    return x + noise * rng.standard_normal(len(rpm))


def speed_error(found, rpm=RUN_UP):
    inner = slice(len(rpm) // 10, -len(rpm) // 10)
    return np.sqrt(np.mean((found[inner] / rpm[inner] - 1) ** 2))


@pytest.mark.parametrize("samples", [450, 700, 1500, 20_000])
def test_amplitudes_from_a_speed_trace(samples):
    rpm = np.linspace(1500, 2400, samples)
    x = 7 + vibration({1: 1, 2: 0.01, 3: 2, 9: 0.25}, rpm)
    assert_allclose(
        signal.order_amplitudes(x, FS, orders=[1, 2, 9], rpm=rpm), [1, 0.01, 0.25], atol=2e-4
    )


def test_close_and_fractional_orders_are_kept_apart():
    x = vibration({0.43: 3, 1: 1, 4: 0.5, 4.125: 0.2})
    found = signal.order_amplitudes(x, FS, orders=[0.43, 1, 4, 4.125], rpm=RUN_UP)
    assert_allclose(found, [3, 1, 0.5, 0.2], rtol=2e-3)


def test_a_run_up_from_rest_gives_the_rms_of_a_growing_amplitude():
    rpm = 1500 * T
    x = T**2 * vibration({1: 1}, rpm)
    found = signal.order_amplitudes(x, FS, orders=[1], rpm=rpm)
    assert found == pytest.approx(np.sqrt(np.mean(T**4)), rel=0.01)


def test_phasors_refer_to_the_angle_at_the_first_sample():
    x = ((2 - 1j) * np.exp(2j * np.pi * 3 * turns(RUN_UP))).real
    assert_allclose(signal.order_phasors(x, FS, orders=[3], rpm=RUN_UP), [2 - 1j], atol=1e-6)


@pytest.mark.parametrize("rpm", [RUN_UP, 2000.0], ids=["run-up", "steady"])
def test_the_stretches_of_a_very_long_record_join(rpm, monkeypatch):
    monkeypatch.setattr("rotordyn.signal._batch._STRETCH", 7000)
    x = ((2 - 1j) * np.exp(2j * np.pi * 3 * turns(rpm + 0 * T))).real
    found = signal.measure_orders([x, 2 * x], FS, orders=[3, 4], rpm=rpm)
    assert_allclose(found.phasors, [[2 - 1j, 0], [4 - 2j, 0]], atol=1e-4)
    assert_allclose(found.amplitudes, abs(found.phasors), atol=1e-4)
    assert_allclose(found.rpm, np.mean(rpm), rtol=1e-4)


@pytest.mark.parametrize("pole", [0.0, 0.95, -0.8])
def test_noise_of_any_colour_is_taken_out(pole):
    noise = lfilter([1], [1, -pole], np.random.default_rng(0).standard_normal((100, len(T))))
    orders = np.array([1, 9, 50])
    gains = 1 / abs(1 - pole * np.exp(-2j * np.pi * orders * RUN_UP[:, None] / 60 / FS))
    amplitudes = 0.07 * np.sqrt(np.mean(gains**2, axis=0))  # about as strong as the noise on them
    x = vibration(dict(zip(orders, amplitudes, strict=True))) + noise
    found = signal.order_amplitudes(x, FS, orders=orders, rpm=RUN_UP)
    assert_allclose(np.sqrt(np.mean(found**2, axis=0)), amplitudes, rtol=0.06)


@pytest.mark.parametrize(
    ("snr_db", "limits"),
    [(inf, [0.3] * 4), (10, [1.5, 3.5, 5, 0.35]), (0, [4.5, 12, 20, 0.8]), (-5, [8, 26, inf, 1.4])],
)
def test_errors_without_a_tachometer(case, snr_db, limits):
    """RMS errors in % of orders 1, 2 and 9 and of the speed, on a turbocharger's run-up."""
    runs = [case("run-up", snr_db, seed) for seed in range(1000, 1030)]
    x, options = [run.x for run in runs], {"fs": 25_600, "rpm_range": (30_000, 66_000)}
    errors = signal.order_amplitudes(x, orders=[1, 2, 9], **options) / [1, 0.4, 0.25] - 1
    speeds = signal.track_speed(x, **options) / [run.frequencies[0] * 60 * 25_600 for run in runs]
    measured = 100 * np.sqrt([*np.mean(errors**2, axis=0), np.mean((speeds[:, 192:-192] - 1) ** 2)])
    print(f"{snr_db} dB:", measured.round(2))
    assert (measured < limits).all()


@pytest.mark.parametrize("noise", [0.0, 0.3])
@pytest.mark.parametrize("rpm", [RUN_UP, np.full(8000, 2000.0)], ids=["run-up", "steady"])
@pytest.mark.parametrize(
    "lines",
    [
        {1: 1},
        {0.43: 4, 1: 1},
        {0.48: 3, 1: 1, 2: 0.3},
        {0.45: 3, 0.9: 0.5, 1: 1, 2: 0.4, 3: 0.2},
        {1: 0.2, 2: 2},
        {1: 0.3, 2: 2, 4: 0.8},
        {0.47: 2, 1: 0.4, 2: 2, 9: 0.5},
        {1: 0.2, 2: 0.3, 3: 2, 5: 1},
    ],
    ids=str,
)
def test_tracking_is_not_fooled_by_whirl_or_a_strong_harmonic(lines, rpm, noise):
    found = signal.track_speed(vibration(lines, rpm, noise), FS, rpm_range=(500, 7000))
    assert speed_error(found, rpm) < 0.01


def test_tracking_beside_oil_whip_and_in_red_noise():
    whip = 3 * np.cos(2 * np.pi * 14 * T)
    rumble = lfilter([0.1], [1, -0.998], np.random.default_rng(0).standard_normal(len(T)))
    for disturbance in (whip, rumble):
        x = vibration({1: 1, 2: 0.3}) + disturbance
        assert speed_error(signal.track_speed(x, FS, rpm_range=(0, 4000))) < 0.01


def test_a_silent_or_noisy_channel_does_not_spoil_the_track():
    x = [0 * T, vibration({1: 1e-6}), vibration({1: 0}, noise=100)]
    found = signal.track_speed(x, FS, rpm_range=(1000, 3000), multichannel=True)
    assert speed_error(found) < 0.002


@pytest.mark.parametrize("revolutions", [4, 7, 10, 20])
def test_tracking_short_records(revolutions):
    x = vibration({1: 1, 2: 0.5, 7: 0.2}, np.full(150 * revolutions, 2000.0), noise=0.02)
    found = signal.measure_orders(x, FS, orders=[1, 2, 7], rpm_range=(1500, 2500))
    assert_allclose(found.amplitudes, [1, 0.5, 0.2], atol=0.01)
    assert found.rpm == pytest.approx(2000, rel=2e-3)


@pytest.mark.parametrize("wander", [0.0005, 0.005])
@pytest.mark.parametrize("hertz", [0.1, 0.5])
def test_a_nominal_speed_may_wander(wander, hertz):
    rpm = 3000 * (1 + wander * np.sin(2 * np.pi * hertz * np.arange(50_000) / FS))
    x = vibration({1: 1, 2: 0.4, 9: 0.25, 20: 0.2}, rpm, noise=0.1)
    found = signal.order_amplitudes(x, FS, orders=[1, 2, 9, 20], rpm=3060)
    assert_allclose(found, [1, 0.4, 0.25, 0.2], rtol=0.03)


def test_a_neighbouring_line_is_not_taken_for_wander():
    x = vibration({1: 1, 1.02: 0.8}, np.full(20_000, 3000.0), noise=0.01)
    assert signal.order_amplitudes(x, FS, orders=[1], rpm=3000) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("speed", [{"rpm": RUN_UP}, {"rpm_range": (1200, 3000)}])
def test_waveforms_follow_a_changing_amplitude(speed):
    parts = np.array([(1 + 0.5 * np.sin(T)) * vibration({1: 1}), T * vibration({3: 0.1})])
    x = (parts.sum(axis=0) + vibration({2: 1})).astype(np.float32)
    found = signal.order_waveforms(x, FS, orders=[1, 3], **speed)
    assert found.dtype == np.float32
    assert_allclose(found[:, 2000:-2000], parts[:, 2000:-2000], atol=0.01)


def test_waveforms_at_a_nominal_speed():
    parts = np.array([vibration({order: 1}, np.full(3000, 2000.0)) for order in (1, 9)])
    assert_allclose(
        signal.order_waveforms(parts.sum(axis=0), FS, orders=[1, 9], rpm=2040), parts, atol=1e-3
    )


@pytest.mark.parametrize("teeth", [1, 12])
@pytest.mark.parametrize("polarity", [5, -5])
def test_speed_from_square_noisy_pulses(teeth, polarity):
    pulses = polarity * (teeth * turns(RUN_UP) % 1 < 0.25)
    pulses = pulses + 0.2 * np.random.default_rng(0).standard_normal(len(T))
    rpm = signal.tachometer_speed(pulses, FS, pulses_per_revolution=teeth)
    assert_allclose(rpm, RUN_UP, rtol=0.01)
    found = signal.order_amplitudes(vibration({1: 1, 9: 0.25}), FS, orders=[1, 9], rpm=rpm)
    assert_allclose(found, [1, 0.25], rtol=3e-3)


def test_missed_and_spurious_pulses_are_mended():
    times = np.interp(np.arange(140), turns(RUN_UP), T)
    times = np.sort([*np.delete(times, [30, 77, 78]), times[50] + 0.002, times[100] + 0.012])
    assert speed_error(signal.pulse_speed(times, FS, samples=len(T))) < 1e-3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: signal.track_speed(x, FS, rpm_range=(3000, 1000)), "lowest, highest"),
        (lambda x: signal.track_speed(x, FS, rpm_range=(3000, 2e5)), "Nyquist"),
        (lambda x: signal.track_speed(x[:100], FS, rpm_range=(1000, 3000)), "needs 3 revolutions"),
        (lambda x: signal.track_speed(0 * x, FS, rpm_range=(1000, 3000)), "constant signal"),
        (lambda x: signal.order_amplitudes(x, FS, orders=[60], rpm=RUN_UP), "Nyquist"),
        (lambda x: signal.order_amplitudes(x, FS, orders=[60], rpm_range=(1000, 3000)), "Nyquist"),
        (lambda x: signal.order_amplitudes(x, FS, orders=[1], rpm=1, rpm_range=(1, 2)), "not both"),
        (
            lambda x: signal.order_waveforms(x, FS, orders=[1], rpm=RUN_UP, revolutions=500),
            "exceeds",
        ),
        (lambda x: signal.tachometer_speed(0 * x, FS), "found 0"),
        (lambda x: signal.pulse_speed([2, 1], FS, samples=9), "rising"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(vibration({1: 1}))
