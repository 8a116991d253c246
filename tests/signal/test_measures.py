import numpy as np
import pytest
from numpy.testing import assert_allclose

from rotordyn import signal

T = np.arange(4000) / 2000
TONE = np.cos(2 * np.pi * 50 * T)


@pytest.mark.parametrize("order", [0.5, 1, 3])
def test_entropy_counts_equal_cells_in_any_unit(order):
    picture = np.zeros((2, 10, 8), np.float32)
    picture[0, 3], picture[1, :4] = 1e-25, -7
    assert_allclose(signal.renyi_entropy(picture, order=order), [3, 5])
    assert_allclose(signal.renyi_entropy(picture, order=order, per_column=True), [0, 2], atol=1e-12)


def test_squeezing_lowers_the_entropy():
    plain, squeezed = signal.stft(TONE, 2000), signal.synchrosqueeze(TONE, 2000)
    assert signal.renyi_entropy(squeezed) < signal.renyi_entropy(plain) - 0.5


def test_errors_of_a_known_offset():
    assert signal.rmse(TONE + 0.1, TONE) == pytest.approx(0.1)
    assert signal.snr(TONE + 0.1, TONE) == pytest.approx(10 * np.log10(50))
    assert_allclose(signal.psnr([TONE + 0.1, TONE], TONE), [20, np.inf])


def test_levels_ignore_the_mean():
    x = 9 + np.array([TONE, -3 * TONE])
    assert_allclose(signal.peak(x), [1, 3])
    assert_allclose(signal.peak_to_peak(x), [2, 6])
    assert_allclose(signal.rms(x), np.sqrt([0.5, 4.5]))


def test_band_ratios_share_out_the_energy():
    x = 5 + TONE + 2 * np.sin(2 * np.pi * 333.3 * T) + 3 * np.sin(2 * np.pi * 950 * T)
    ratios = signal.band_energy_ratios([x, 0 * x], 2000, edges=[0, 200, 400, 800])
    assert_allclose(ratios, [[0.2, 0.8, 0], [0, 0, 0]], atol=1e-5)
    assert_allclose(signal.band_energy_ratios(TONE, 2000, edges=[0, 50, 1000]), 0.5, atol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: signal.renyi_entropy(np.zeros((3, 3))), "all zeros"),
        (lambda: signal.snr(TONE, 0 * TONE), "all zeros"),
        (lambda: signal.rmse(TONE, TONE[1:]), "shape"),
        (lambda: signal.band_energy_ratios(TONE, 2000, edges=[0, 2000]), "Nyquist"),
        (lambda: signal.band_energy_ratios(TONE, 2000, edges=[5, 1]), "rising"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("samples", [2, 7, 1024, 5003])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_levels_agree_with_numpy_beside_a_large_mean(samples, dtype):
    x = (1e4 + np.random.default_rng(0).normal(size=(3, samples))).astype(dtype)
    away = x - x.mean(axis=-1, keepdims=True, dtype=float)
    np.testing.assert_allclose(signal.peak(x), abs(away).max(axis=-1), rtol=1e-6)
    np.testing.assert_allclose(signal.peak_to_peak(x), np.ptp(away, axis=-1), rtol=1e-6)
    np.testing.assert_allclose(signal.rms(x), away.std(axis=-1), rtol=1e-6)
