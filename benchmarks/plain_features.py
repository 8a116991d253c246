"""Order amplitudes in plain NumPy, the peer of the estimators that read waveforms."""

import numpy as np


def plain_order_features(X, fs, rpm, orders):
    """Refines the speed from the 1x peak of a padded FFT, then takes a Hann-windowed DFT there."""
    n = X.shape[-1]
    window = np.hanning(n)
    tapered = X * (2 * window / window.sum())
    step = fs / (2 * n)
    low, high = int(0.97 * rpm / 60 / step) - 1, int(1.03 * rpm / 60 / step) + 3
    power = np.log(np.sum(abs(np.fft.rfft(tapered, 2 * n)[..., low:high]) ** 2, axis=1))
    top = 1 + power[:, 1:-1].argmax(axis=1)
    left, middle, right = (power[np.arange(len(X)), top + k] for k in (-1, 0, 1))
    hertz = step * (low + top + (left - right) / (2 * (left - 2 * middle + right)))
    turn = np.exp(-2j * np.pi * hertz[:, None, None] * np.arange(n)[:, None] / fs)
    amplitudes = np.concatenate([abs(tapered @ turn ** int(k)) for k in orders], axis=-1)
    return np.column_stack([amplitudes.reshape(len(X), -1), 60 * hertz])
