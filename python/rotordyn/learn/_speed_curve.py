"""Smooth curves of features against shaft speed, with their uncertainty."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy.special import softmax

from rotordyn._checks import Array
from rotordyn.learn._discriminant import class_means

# Speeds closer than this, in log(rpm), count as one: a nominal speed is known no better.
_SAME_SPEED = 0.02
_MOST_KNOTS = 64
# Amplitudes follow powers of the speed between about -2 and 4.
_SLOPE_DEVIATION = 3.0
_LEVEL_DEVIATION = 30.0
# Candidates: wander about the power law over a factor e in speed, and scatter between records.
_WANDER = (0.1, 0.3, 1.0, 3.0)
_SCATTER = (0.003, 0.02, 0.05, 0.12, 0.3, 0.7)


@dataclass(frozen=True)
class SpeedCurve:
    """Log amplitudes against log speed, as a power law plus a random walk (a Gaussian process).

    Between knots it is a straight line. It passes through precise records and averages noisy ones.
    """

    knots: Array  # (knots,), log rpm
    values: Array  # (knots, columns)
    slope: Array  # (columns,), used beyond the ends
    wander: Array  # (columns,)
    scatter: Array  # (columns,)

    @classmethod
    def fit(cls, rpm: Array, values: Array) -> Self:
        """Fit each column of ``values`` with the smoothing that makes it most likely."""
        speed = np.log(rpm)
        width = max(2 * _SAME_SPEED, np.ptp(speed) / _MOST_KNOTS)
        bins = ((speed - speed.min()) // width).astype(np.intp)
        _, place, counts, means = class_means(
            np.column_stack([speed, values]), bins, np.ones(len(rpm))
        )
        knots, means = means[:, 0], means[:, 1:]
        level = means.mean(axis=0)
        if len(knots) == 1:
            return cls(
                knots,
                means,
                np.zeros_like(level),
                np.full_like(level, _WANDER[1]),
                values.std(axis=0),
            )

        offsets = knots - knots.mean()
        walk = np.minimum.outer(knots, knots) - knots[0]
        trend = _LEVEL_DEVIATION**2 + _SLOPE_DEVIATION**2 * np.outer(offsets, offsets)
        wander, scatter = np.array(list(product(_WANDER, _SCATTER))).T[:, :, None]
        noise = scatter**2 / counts
        covariance = trend + wander[:, :, None] ** 2 * walk + noise[:, :, None] * np.eye(len(knots))
        dual = np.linalg.solve(covariance, (means - level)[None])
        within = np.sum((values - means[place]) ** 2, axis=0)
        loss = (
            np.linalg.slogdet(covariance)[1][:, None]
            + np.sum((means - level) * dual, axis=1)
            + (len(rpm) - len(knots)) * np.log(scatter**2)
            + within / scatter**2
        )
        belief = softmax(-loss / 2, axis=0)
        smoothed = means - np.einsum("hc,hk,hkc->kc", belief, noise, dual)
        slope = _SLOPE_DEVIATION**2 * np.einsum("hc,k,hkc->c", belief, offsets, dual)
        return cls(knots, smoothed, slope, *np.exp(np.log([wander[:, 0], scatter[:, 0]]) @ belief))

    def __call__(self, rpm: Array) -> Array:
        """Return the curve at each speed, shaped (speeds, columns)."""
        speed = np.log(rpm)
        between = np.diff(self.values, axis=0) / np.diff(self.knots)[:, None]
        piece = self.knots.searchsorted(speed)
        start = np.maximum(piece - 1, 0)
        values = np.vstack([self.slope, between, self.slope])[piece]
        values *= (speed - self.knots[start])[:, None]
        values += self.values[start]
        return np.asarray(values)

    def beyond(self, rpm: Array) -> Array:
        """Return how far each speed lies outside the knots, as a signed log ratio."""
        speed = np.log(rpm)
        return np.asarray(speed - np.clip(speed, self.knots[0], self.knots[-1]))

    def uncertainty(self, rpm: Array) -> Array:
        """Return how far a new record may lie from the curve, most of all far from a knot."""
        speed = np.log(rpm)
        edges = np.concatenate([[-np.inf], self.knots, [np.inf]])
        above = np.searchsorted(edges, speed)
        gaps = np.maximum([speed - edges[above - 1], edges[above] - speed], 1e-12)
        return np.asarray(
            np.hypot(np.outer(np.sum(1 / gaps, axis=0) ** -0.5, self.wander), self.scatter)
        )
