"""Time-frequency transforms

Both sides get the same white noise, windows and rows, in float32 unless the peer computes only in
float64. Frames are 256 samples long and 9 apart, with an FFT of 448. A picture has 224 rows and
columns; fcwt and stockwell must compute every column of it, so the gap grows with the length. The
wavelet is fcwt's, two cycles wide, unless the job says otherwise. ssqueezepy has no chirp rates,
so it transforms once where `momssct` does 15 times. Plans are cached on both sides where the peer
allows it: the first call with new options takes longer.
"""

import os

import numpy as np
import pytest
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy.signal import get_window, hilbert

from rotordyn import signal

os.environ |= {"SSQ_PARALLEL": "0", "NUMBA_NUM_THREADS": "1"}

FS = 2000
FRAMES = {"window_length": 256, "hop": 9, "n_fft": 448}
LIBROSA_FRAMES = {"win_length": 256, "hop_length": 9, "n_fft": 448}
SHORT, PRIME, LONG, BATCH = (1, 2048), (1, 2039), (1, 100_003), (64, 2048)


def shapes(*sizes):
    names = [f"{n} x " * (n > 1) + f"{samples:,} samples" for n, samples in sizes]
    return pytest.mark.parametrize("shape", sizes, ids=names)


def noise(shape, dtype=np.float32):
    return np.random.default_rng(0).standard_normal(shape).astype(dtype)


def sweep(shape):
    """A component that wavers about 500 Hz, in noise, and its frequency at each sample."""
    hertz = 500 + 100 * np.sin(np.arange(shape[-1]) / 500)
    return np.cos(2 * np.pi * hertz.cumsum() / FS).astype(np.float32) + 0.1 * noise(shape), hertz


def ours(transform, x, **options):
    """Large inputs are also timed on two threads."""
    if x.size < 10_000:
        return lambda: transform(x, FS, **options).values
    return lambda n_jobs: transform(x, FS, n_jobs=n_jobs, **options).values


def each(function, x):
    """For peers that take one record at a time."""
    return lambda: [function(record) for record in x]


def assert_alike(values, theirs, least=0.99):
    """For peers that scale their result otherwise."""
    assert np.corrcoef(abs(values).ravel(), abs(theirs).ravel())[0, 1] > least


@shapes(SHORT, PRIME, BATCH, LONG)
def test_stft(race, shape):
    """`stft`, magnitude"""
    librosa, x = pytest.importorskip("librosa"), noise(shape)

    def peer():
        return abs(librosa.stft(x, **LIBROSA_FRAMES))

    values = race(ours(signal.stft, x, output="magnitude", **FRAMES), "librosa", peer, floor=8)
    expected = peer() / 64
    assert_allclose(values[..., : expected.shape[-1]], expected, atol=1e-6)


@shapes(SHORT, LONG)
def test_inverse_stft(race, shape):
    """`reconstruct` of an STFT"""
    librosa, x = pytest.importorskip("librosa"), noise(shape)
    result, theirs = signal.stft(x, FS, **FRAMES), librosa.stft(x, **LIBROSA_FRAMES)

    def peer():
        return librosa.istft(theirs, length=shape[-1], **LIBROSA_FRAMES)

    assert_allclose(race(result.reconstruct, "librosa", peer, floor=1), x, atol=1e-5)


@shapes(SHORT, LONG)
def test_chirplet(race, shape):
    """`chirplet` at a given rate"""
    x, window = noise(shape), get_window("hann", 256)
    chirp = window * np.exp(-1j * np.pi * 500 * (np.arange(-128, 128) / FS) ** 2) / 64

    def peer():
        frames = sliding_window_view(np.pad(x, [(0, 0), (128, 128)]), 256, axis=-1)[:, ::9]
        return scipy.fft.fft(frames * chirp.astype(np.complex64), 448)[..., :225].swapaxes(1, 2)

    values = race(ours(signal.chirplet, x, rate=500, **FRAMES), "NumPy and SciPy", peer, floor=1)
    expected = abs(peer())
    assert_allclose(abs(values[..., : expected.shape[-1]]), expected, atol=1e-6)


@pytest.fixture(scope="module")
def fcwt():
    """Its transform, and the options that give ours the same rows and wavelet."""
    transform = pytest.importorskip("fcwt").cwt
    hertz = transform(noise(2048), FS, 5, 800, 224)[0].astype(float)
    return lambda x: transform(x, FS, 5, 800, 224)[1], {"frequencies": hertz, "omega0": 4 * np.pi}


def race_picture(race, fcwt, shape, **changes):
    (peer, options), x = fcwt, noise(shape)
    picture = ours(signal.cwt, x, n_times=224, output="magnitude", **options | changes)
    step = shape[-1] // 224
    return race(picture, "fcwt", each(lambda row: abs(peer(row)[:, ::step]), x), floor=10)


@shapes(SHORT, PRIME, BATCH, LONG)
def test_cwt_picture(race, fcwt, shape):
    """`cwt`, a picture"""
    values = race_picture(race, fcwt, shape)[0, :200]
    power = abs(fcwt[0](noise(shape)[0])[:200]) ** 2
    assert_alike((values**2).mean(axis=-1), power.mean(axis=-1))


@shapes(SHORT, LONG)
def test_cwt_picture_of_the_default_wavelet(race, fcwt, shape):
    """`cwt`, a picture with our default wavelet, which is half as wide"""
    values = race_picture(race, fcwt, shape, omega0=6)[0, 100]
    sigma = 6 / (2 * np.pi * fcwt[1]["frequencies"][100] / FS)
    assert np.mean(values**2) == pytest.approx(2 / (np.sqrt(np.pi) * sigma), rel=0.15)


@shapes(SHORT, LONG)
def test_cwt(race, fcwt, shape):
    """`cwt`, complex, 224 rows"""
    (peer, options), x = fcwt, noise(shape)
    values = race(ours(signal.cwt, x, **options), "fcwt", each(peer, x), floor=1)
    assert_alike(values[0, 100, 500:1500], peer(x[0])[100, 500:1500])


@shapes(SHORT, (1, 20_011))
def test_gst(race, shape):
    """`gst`, a picture in float64"""
    st, x = pytest.importorskip("stockwell.st").st, noise(shape, float)
    hertz, step = np.arange(1, 225) * FS / shape[-1], shape[-1] // 224
    picture = ours(signal.gst, x, frequencies=hertz, n_times=224, output="magnitude")
    peer = each(lambda record: abs(st(record, 1, 224)[:, ::step]), x)
    values = race(picture, "stockwell", peer, floor=20)[0, 100, 10:-10]
    middles = ((np.arange(10, 214) + 0.5) * shape[-1] / 224).astype(int)
    assert_alike(values, st(x[0], 101, 101)[0, middles])


@shapes((1, 512), PRIME)
def test_wvd(race, shape):
    """`wvd`, N x N in float64"""
    distribution = pytest.importorskip("tftb.processing").WignerVilleDistribution
    x = noise(shape, float)
    peer = each(lambda record: distribution(hilbert(record)).run()[0], x)
    values = race(ours(signal.wvd, x), "tftb", peer, floor=10)
    assert_alike(values[0], peer()[0], 0.9)  # its analytic signal wraps around the ends


def ssq_stft(x, **options):
    transform = pytest.importorskip("ssqueezepy").ssq_stft
    return lambda: transform(x[0], fs=FS, **options)[0]


@shapes(SHORT, LONG)
def test_synchrosqueeze(race, shape):
    """`synchrosqueeze`"""
    x = noise(shape)
    peer = ssq_stft(x, window="hann", n_fft=448, win_len=256, hop_len=9)
    values = race(ours(signal.synchrosqueeze, x, **FRAMES), "ssqueezepy", peer, floor=3)
    assert_allclose(values.sum(axis=1).real[:, :228], x[:, :2048:9], atol=1e-4)


@shapes(SHORT, (1, 20_011))
def test_squeezed_inverse(race, shape):
    """`reconstruct` of a squeezed transform, at a hop of 1"""
    inverse, x = pytest.importorskip("ssqueezepy").issq_stft, noise(shape)
    result, theirs = signal.synchrosqueeze(x, FS, hop=1), ssq_stft(x, window="hann", n_fft=256)()
    restored = race(
        result.reconstruct, "ssqueezepy", lambda: inverse(theirs, "hann", n_fft=256), floor=1
    )
    assert_allclose(restored, x, atol=1e-4)


@shapes(SHORT, (1, 20_011))
def test_momssct(race, shape):
    """`momssct`, 15 chirp rates against one"""
    x, window = sweep(shape)[0], np.exp(-0.5 * (np.arange(-192, 193) / 48) ** 2)
    peer = ssq_stft(x, window=window, n_fft=512, win_len=385, hop_len=8)
    values = race(ours(signal.momssct, x, sigma=48, hop=8), "ssqueezepy", peer, floor=0.25)
    assert_allclose(abs(values).max(axis=1)[:, 30:-30].mean(), 1, atol=0.02)


@shapes(SHORT, (1, 20_011))
def test_ridges(race, shape):
    """`ridges`"""
    extract, (x, hertz) = pytest.importorskip("ssqueezepy").extract_ridges, sweep(shape)
    result = signal.stft(x[0], FS, **FRAMES)

    def peer():
        return extract(result.values, result.frequencies, transform="stft", parallel=False)

    (ridge,) = race(result.ridges, "ssqueezepy", peer, floor=2)
    assert_allclose(ridge.frequencies[15:200], hertz[::9][15:200], atol=5)


@shapes(SHORT, LONG)
def test_ridge_near(race, shape):
    """`ridge_near`"""
    result = signal.stft(sweep(shape)[0][0], FS, **FRAMES)
    guide = 500 + 100 * np.sin(result.times * FS / 500)

    def peer():
        """The largest cell near the guide, a parabola through it, and the sum of its band."""
        near = abs(result.frequencies[:, None] - guide) <= 20
        rows = np.where(near, abs(result.values), 0).argmax(axis=0)
        band = np.take_along_axis(result.values, rows + np.arange(-5, 6)[:, None], axis=0)
        below, here, above = np.log(abs(band[4:7]))
        return (rows + (above - below) / (4 * here - 2 * (above + below))) * FS / 448, band.sum(0)

    ridge = race(lambda: result.ridge_near(guide, within=20), "NumPy and SciPy", peer, floor=1)
    assert_allclose(ridge.frequencies, peer()[0], atol=0.01)


@shapes(SHORT, LONG)
def test_renyi_entropy(race, shape):
    """`renyi_entropy` of an STFT"""
    result = signal.stft(noise(shape)[0], FS, **FRAMES)

    def peer():
        energy = abs(result.values).astype(float) ** 2
        return -0.5 * np.log2(((energy / energy.sum()) ** 3).sum())

    bits = race(lambda: signal.renyi_entropy(result), "NumPy and SciPy", peer, floor=1)
    assert bits == pytest.approx(peer())
