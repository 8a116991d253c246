"""Pictures and ResNet18

PyTorch has the same weights and images, with channels last, batch norm folded and batches of 8
(32 for images under 100 pixels). The two agree to 1e-4 in float32. Our core goes up to AVX2, so
expect a smaller lead where PyTorch can use AVX-512. Images of 150 pixels fill our tiles badly.

Pictures are of simulated turbine records of 2,048 samples, from 0 to 125 Hz. The usual route from
signal to label is PyWavelets' CWT, images of 224 pixels and that PyTorch network; ours is the
default pipeline, at 112 pixels. Both have the same colour scale, stages and head, draw no figure,
and are trained on 3 records a class. Ours must be as accurate on other records.
"""

import matplotlib
import numpy as np
import pytest
import scipy.signal
from sklearn.metrics import classification_report, confusion_matrix, silhouette_score
from sklearn.pipeline import make_pipeline

import rotordyn as rd
from rotordyn.learn import _architecture, _discriminant, _network, _weights

torch = pytest.importorskip("torch")
torch.set_num_threads(1)


class FoldedTorch:
    """PyTorch's inference: channels last, batch norm folded, sums and ReLUs in place."""

    def __init__(self):
        state = _weights.read(_weights.locate(_weights.IMAGENET))
        self.layers = {}
        for layer in _architecture.LAYERS:
            filters, bias = map(torch.from_numpy, _network.fold(state, layer))
            self.layers[layer] = filters.contiguous(memory_format=torch.channels_last), bias
        statistics = torch.tensor([_architecture.PIXEL_MEAN, _architecture.PIXEL_STD])
        self.mean, self.deviation = statistics[..., None, None]

    def prepare(self, images):
        return ((images - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)

    def convolve(self, layer, maps, shortcut, rectify):
        maps = torch.conv2d(maps, *self.layers[layer], layer.stride, layer.size // 2)
        if shortcut is not None:
            maps += shortcut
        return maps.relu_() if rectify else maps

    def max_pool(self, maps):
        return torch.max_pool2d(maps, 3, 2, 1)

    def average(self, maps):
        return maps.mean(dim=(2, 3))

    @torch.inference_mode()
    def __call__(self, images, batch_size):
        batches = torch.from_numpy(images).split(batch_size)
        averages = (_architecture.run_stages(self, batch, (1, 2, 3, 4))[1] for batch in batches)
        return torch.cat([torch.hstack(list(parts.values())) for parts in averages]).numpy()


@pytest.fixture(scope="module")
def pytorch():
    return FoldedTorch()


def counts(unit, *sizes):
    return pytest.mark.parametrize("n", sizes, ids=[f"{n:,} {unit}" for n in sizes])


BATCHES = [(1, 112), (32, 112), (1, 224), (16, 224), (16, 150), (64, 64)]


@pytest.mark.parametrize(("n", "size"), BATCHES, ids=[f"{n} x {s} pixels" for n, s in BATCHES])
def test_features(race, pytorch, n, size):
    """`ResNetFeatures`"""
    images = np.random.default_rng(0).random((n, 3, size, size), np.float32)
    model = rd.learn.ResNetFeatures().fit(images)

    def peer():
        return pytorch(images, 32 if size < 100 else 8)

    features = race(lambda: model.transform(images), "PyTorch", peer, floor=2)
    np.testing.assert_allclose(features[:2], pytorch(images[:2], 2), atol=1e-4)


@pytest.fixture(scope="module")
def data():
    return rd.datasets.turbine_faults(n_per_class=10, random_state=1)


def paint(pictures, scale):
    colours = matplotlib.colormaps["jet"](pictures / scale)[..., :3].astype(np.float32)
    return colours.transpose(0, 3, 1, 2)


def scalograms(X, fs, size):
    pywt, scales = pytest.importorskip("pywt"), fs / np.linspace(125, 4, size)
    values, _ = pywt.cwt(X[:, 0].astype(np.float32), scales, "cmor2.0-1.0", method="fft")
    magnitudes = torch.from_numpy(abs(values).astype(np.float32)).transpose(0, 1)
    return torch.adaptive_avg_pool1d(magnitudes, size).numpy()


def assert_brightest_at_1x(images):
    """The shaft turns at 16.7 Hz, which is 15 rows from the bottom. Jet's first colour is blue."""
    rows = (images[:, :2].sum(axis=1) - images[:, 2]).mean(axis=-1).argmax(axis=-1)
    assert abs(np.median(rows) - (112 - 15)) <= 2


@counts("records", 2, 20)
def test_wavelet_images(race, data, n):
    """`TimeFrequencyImage`, by CWT"""
    X, model = data.X[-n:], rd.learn.TimeFrequencyImage(data.fs, "cwt", f_max=125).fit(data.X)
    peer = "PyWavelets", lambda: paint(scalograms(X, data.fs, 112), 1e-3)
    assert_brightest_at_1x(race(lambda: model.transform(X), *peer, floor=4))


@counts("records", 2, 100)
def test_fourier_images(race, data, n):
    """`TimeFrequencyImage`, by STFT"""
    X, model = data.X[-n:], rd.learn.TimeFrequencyImage(data.fs, f_max=125).fit(data.X)

    def peer():
        slow = scipy.signal.resample_poly(X[:, 0].astype(np.float32), 1, 6, axis=-1)
        values = scipy.signal.stft(slow, nperseg=85, noverlap=82, nfft=300)[2]
        return paint(abs(values[:, 111::-1, :112]), 1e-3)

    assert_brightest_at_1x(race(lambda: model.transform(X), "SciPy", peer, floor=1))


@counts("records", 2, 20)
def test_signal_to_label(race, usual_route, n):
    """`ResNetClassifier`, from signal to label"""
    ours, usual, test = usual_route
    X, y = test.X[:: len(test) // n][:n], test.y[:: len(test) // n][:n]
    labels = race(lambda: ours.predict(X), "PyWavelets and PyTorch", lambda: usual(X), floor=4)
    assert np.mean(labels == y) >= np.mean(usual(X) == y)


@pytest.fixture(scope="module")
def usual_route(pytorch, data):
    """Our fitted pipeline, the peer's prediction, and the records that neither has seen."""
    is_training = np.arange(len(data)) % 10 < 3
    train, test = data[is_training], data[~is_training]
    ours = make_pipeline(
        rd.learn.TimeFrequencyImage(data.fs, "cwt", f_max=125), rd.learn.ResNetClassifier()
    ).fit(train.X, train.y)
    pictures = scalograms(train.X, data.fs, 224)

    def features(some):
        return pytorch(paint(some, pictures.max()), 8).astype(float)

    head = _discriminant.WeightedDiscriminant().fit(features(pictures), train.y)
    return ours, lambda X: head.predict(features(scalograms(X, data.fs, 224))), test


@counts("images", 4, 40)
def test_training(race, n):
    """`TorchResNetClassifier`, one epoch at 32 pixels; it is PyTorch, so it has no peer"""
    labels = np.arange(n) % 2
    images = np.random.default_rng(0).random((n, 3, 32, 32)) * (
        0.2 + 0.8 * labels.reshape(-1, 1, 1, 1)
    )
    model = rd.learn.TorchResNetClassifier(epochs=1, device="cpu", random_state=0)
    assert race(lambda: model.fit(images, labels), None, None).history_.loss[0] < 1


@counts("records", 100, 10_000)
def test_class_report(race, n):
    """`class_report`"""
    true, found = np.random.default_rng(0).integers(10, size=(2, n))

    def peer():
        return classification_report(true, found, output_dict=True), confusion_matrix(true, found)

    report = race(lambda: rd.learn.class_report(true, found), "scikit-learn", peer, floor=1)
    np.testing.assert_array_equal(report.confusion, peer()[1])


@counts("records", 20, 200)
def test_tsne(race, n):
    """`tsne`; it is scikit-learn's, so it has no peer"""
    labels = np.arange(n) % 2
    features = np.random.default_rng(0).normal(size=(n, 20)) + 5 * labels[:, None]
    points = race(lambda: rd.learn.tsne(features, labels, random_state=0), None, None).points
    assert silhouette_score(points, labels) > 0.3
