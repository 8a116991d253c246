"""What a recorder does to a signal: it limits the band and adds noise."""

import math
from functools import lru_cache

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array, RandomState
from rotordyn._parallel import checkpoint

#: The response is flat up to this share of the sampling rate, and nothing passes above a half.
BAND = 0.4
#: How many samples the filter reaches to each side.
REACH = 33
_PIECE = 2**16  # samples of noise drawn at a time, for up to 64 channels
_KAISER_BETA = 8.96  # 90 dB
_STENCIL = 7  # steps to each side for a derivative


@lru_cache(maxsize=32)
def kernel(substeps: int, derivative: int) -> Array:
    """Zero-phase weights over ``2 REACH substeps + 1`` steps that low-pass and differentiate.

    A derivative is per step, not per second.
    """
    half = (REACH - 4) * substeps  # the other four samples hold the stencil
    steps = np.arange(-half, half + 1)
    low_pass = np.sinc((BAND + 0.5) * steps / substeps) * np.kaiser(len(steps), _KAISER_BETA)
    weights = np.convolve(low_pass / low_pass.sum(), _central_difference(derivative))
    return np.pad(weights, 4 * substeps - _STENCIL)


def _central_difference(derivative: int) -> Array:
    p, k = _STENCIL, np.arange(1, _STENCIL + 1)
    first = (-1.0) ** (k + 1) * np.array([math.comb(2 * p, p + j) for j in k])
    first /= k * math.comb(2 * p, p)
    if derivative == 1:
        return np.concatenate([-first[::-1], [0], first])
    second = 2 * first / k if derivative else 0 * first
    return np.concatenate([second[::-1], [(derivative == 0) - 2 * second.sum()], second])


def gain(frequencies: Array) -> Array:
    """The filter's response at shares of the sampling rate: exactly 1 in the band."""
    response = (frequencies <= BAND).astype(float)
    if (edge := (frequencies > BAND) & (frequencies < 0.5)).any():
        substeps = 8
        times = np.arange(-REACH * substeps, REACH * substeps + 1) / substeps
        response[edge] = np.cos(2 * np.pi * np.outer(frequencies[edge], times)) @ kernel(
            substeps, 0
        )
    return response


class Noise:
    """White Gaussian noise at a ratio to each channel's variance, at a fixed level, or both."""

    def __init__(self, snr_db: float | None, noise_rms: float | None) -> None:
        if snr_db is not None and _checks.finite("snr_db", snr_db) < -200:
            raise ValueError(f"snr_db is in decibels and must be at least -200, got {snr_db}")
        self._share = 0.0 if snr_db is None else 10 ** (-snr_db / 10)
        self._floor = 0.0 if noise_rms is None else _checks.non_negative("noise_rms", noise_rms)

    def add_to(self, signals: Array, random_state: RandomState) -> None:
        if not (self._share or self._floor):
            return
        rng, n_samples = np.random.default_rng(random_state), signals.shape[-1]
        length = min(_PIECE, 1 + 64 * _PIECE * n_samples // signals.size)
        pieces = [signals[..., i : i + length] for i in range(0, n_samples, length)]
        mean = signals.mean(axis=-1, keepdims=True)
        swings = (piece - mean for piece in pieces)
        variance = sum(np.vecdot(swing, swing) for swing in swings) / n_samples
        level = np.sqrt(self._share * variance + self._floor**2)[..., None]
        for piece in pieces:
            checkpoint()
            noise = rng.standard_normal(piece.shape)
            noise *= level
            piece += noise
