"""How a record's spectrum differs from the healthy one, in terms that any machine shares."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.ndimage import median_filter

from rotordyn._checks import Array
from rotordyn.learn._phases import turned

# Nothing this far below a channel's strongest order is taken for a symptom.
_DYNAMIC_RANGE = 1e-3
# The RMS of a noise-only amplitude (Rayleigh) over its geometric mean.
_RMS_OVER_TYPICAL = np.exp(np.euler_gamma / 2)
_RMS_OVER_MEDIAN = np.log(2) ** -0.5
# A change smaller than this many times the noise is hardly a change.
_NOISE_MARGIN = 2.0
# Healthy records, often all of one run, seldom show how far a tone drifts.
_USUAL_DRIFT = 0.1

WHOLE, HALVES = np.s_[..., 1::2], np.s_[..., ::2]


class Spectra(NamedTuple):
    """What was measured of each record."""

    #: (records, channels, orders 0.5, 1, 1.5 ...), NaN where an order was not measured. They are
    #: complex where phases are known, from whatever shaft angle the record starts at.
    amplitudes: Array
    #: (records, channels, levels): any other positive features.
    levels: Array
    rpm: Array
    durations: Array

    def take(self, rows: Any) -> Self:
        return type(self)(*(part[rows] for part in self))


class Growth(NamedTuple):
    """Records set against the healthy machine. Each array starts with (records, channels)."""

    #: The log ratio of amplitudes at the orders 0.5, 1, 1.5 ...
    orders: Array
    #: The log ratio of the levels.
    levels: Array
    #: The difference of each whole order, as a vector where phases are known, over its ``spreads``.
    changes: Array
    #: How far each whole order strays in health, as a displacement over that of the 1x.
    spreads: Array

    def take(self, rows: Any) -> Self:
        return type(self)(*(part[rows] for part in self))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class HealthySpectrum:
    """What a healthy machine reads at the orders 0.5, 1, 1.5 ..., as (records, channels, orders).

    Parameters
    ----------
    amplitudes : ndarray
        Noise included. The half orders, where a healthy rotor has nothing, give the noise.
    deviations : ndarray, (2, records, channels, orders)
        Of the log amplitudes and of the phases.
    derivatives : ndarray, (channels, 1)
        0 for a displacement, 1 for a velocity and 2 for an acceleration.
    noise_ratio : ndarray
        Above one for records shorter than the healthy ones.
    """

    def __init__(
        self, amplitudes: Array, deviations: Array, derivatives: Array, noise_ratio: Any = 1.0
    ) -> None:
        typical = median_filter(amplitudes[HALVES], 5, axes=(-1,))
        # Where a filter has emptied the spectrum, the floor is no measure of what is significant.
        typical = np.maximum(typical, np.median(typical, axis=-1, keepdims=True)).repeat(2, axis=-1)
        least = _DYNAMIC_RANGE * amplitudes.max(axis=-1, keepdims=True)
        ratio = np.maximum(noise_ratio, 1.0)
        self.noise = np.maximum(_RMS_OVER_TYPICAL * ratio * typical, least)
        self.levels = np.sqrt(amplitudes**2 + (ratio**2 - 1) * typical**2)
        #: The amplitudes without the noise.
        self.tones = np.sqrt(np.maximum(self.levels**2 - self.noise**2, 0))
        by_noise = (self.noise / np.maximum(self.levels, least)) ** 2 / 2
        #: The deviations of the tones themselves.
        self.scatter, self.phase_scatter = np.sqrt(np.maximum(deviations**2 - by_noise, 0))
        orders = np.arange(1, amplitudes.shape[-1] + 1) / 2
        #: What each order would read if its displacement were that of the 1x.
        self.full_scale = self.levels[..., 1:2] * orders**derivatives

    @cached_property
    def variance(self) -> Array:
        """Of each whole order's complex amplitude."""
        drift = _USUAL_DRIFT**2 + (self.scatter[WHOLE] ** 2 + self.phase_scatter[WHOLE] ** 2) / 2
        return np.asarray(self.noise[WHOLE] ** 2 + drift * self.tones[WHOLE] ** 2)

    def growth(self, amplitudes: Array, levels: Array) -> Growth:
        """Set records against it. Any phases are from the healthy ones, up to the shaft's angle."""
        sizes, spreads = np.abs(amplitudes), np.sqrt(self.variance)
        changes = sizes[WHOLE] - self.levels[WHOLE]
        if np.iscomplexobj(amplitudes):
            # An order that has grown is no mark on the shaft any more.
            weights = self.tones[WHOLE] / (self.variance + changes**2)
            changes = turned(amplitudes[WHOLE], weights) - self.tones[WHOLE]
        return Growth(
            self._log_ratios(sizes), levels, changes / spreads, spreads / self.full_scale[WHOLE]
        )

    def _log_ratios(self, sizes: Array) -> Array:
        """They stay near zero for an order that is lost in the noise.

        A harmonic must also stand out from its own record's noise, which may have risen.
        """
        halves = sizes[HALVES] / self.noise[HALVES]
        rise = np.ones_like(sizes)
        rise[WHOLE] = np.maximum(_RMS_OVER_MEDIAN * np.median(halves, axis=-1, keepdims=True), 1)
        margin = (_NOISE_MARGIN * rise * self.noise) ** 2
        expected = self.levels**2 + (rise**2 - 1) * self.noise**2
        return np.asarray(np.log((sizes**2 + margin) / (expected + margin)) / 2)
