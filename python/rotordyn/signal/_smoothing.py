"""From the noisy times at which a shaft passes evenly spaced angles to its speed."""

import math

import numpy as np
from scipy.linalg.lapack import dpbsv

from rotordyn._checks import Array
from rotordyn.signal._batch import pieces

_THIRD_DIFFERENCE = np.array([1.0, -3.0, 3.0, -1.0])
_PERIODS = (3, 5, 7, 10, 14, 20, 30, 50, 120)  # cut-offs to choose from, in marks


def speed_between_marks(
    times: Array, spacing: float, samples: int, *, jitter: float, shortest: float
) -> Array:
    """Revolutions per sample at every sample.

    The marks are ``spacing`` revolutions apart, and their rising ``times`` are in samples.
    ``jitter`` is the variance of white noise in them, in marks squared. Changes of speed with a
    period under ``shortest`` marks are not believed.
    """
    if len(times) > 4:
        smooth = _smooth(times, jitter, shortest)
        times = smooth if (np.diff(smooth) > 0).all() else times
    middles, speeds = (times[1:] + times[:-1]) / 2, spacing / np.diff(times)
    if len(speeds) > 2:  # the trend carries on to the ends
        k = min(3, len(speeds) - 1)
        before = speeds[0] - middles[0] * (speeds[k] - speeds[0]) / (middles[k] - middles[0])
        slope = (speeds[-1] - speeds[-1 - k]) / (middles[-1] - middles[-1 - k])
        after = speeds[-1] + (samples - middles[-1]) * slope
        if middles[0] > 0:
            middles, speeds = np.append(0, middles), np.append(max(before, 0), speeds)
        if middles[-1] < samples:
            middles, speeds = np.append(middles, samples), np.append(speeds, max(after, 0))
    speed = np.empty(samples)
    for piece in pieces(samples, 1):
        speed[piece] = np.interp(np.arange(piece.start, piece.stop, dtype=float), middles, speeds)
    return speed


def estimate_jitter(times: Array) -> float:
    """The ``jitter`` of marks whose errors are independent."""
    if len(times) < 5:
        return 0.0
    roughness = np.diff(times, 3) / np.diff(times)[1:-1]
    typical = np.minimum(roughness**2, 4 * np.quantile(roughness**2, 0.9))
    return float(typical.mean() / 20)


def _smooth(times: Array, jitter: float, shortest: float) -> Array:
    """Whittaker's smoother on third differences, at the cut-off of least expected error."""
    roughness, intervals = np.diff(times, 3), np.gradient(times)
    bands = np.empty((4, len(roughness)), order="F")
    best, least = times, math.inf
    for period in (p for p in _PERIODS if p >= shortest):
        bands.T[:] = 20 + (2 * math.sin(math.pi / period)) ** 6, -15.0, 6.0, -1.0
        removed = np.convolve(dpbsv(bands, roughness, lower=True)[1], -_THIRD_DIFFERENCE)
        errors = removed / intervals
        risk = errors @ errors / len(times) + 2 * jitter * 2.1 / period  # Mallows's Cp
        if risk < least:
            best, least = times - removed, risk
    return best
