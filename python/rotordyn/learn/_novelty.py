"""Telling when a record is unlike every one that a classifier has learnt from."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from rotordyn._checks import Array
from rotordyn.learn._growth import WHOLE, Growth
from rotordyn.learn._symptoms import bands, pooled

# A spectrum is strange when it is further from the known ones than this share of them are from
# each other, and no nearer than a band that has grown 1.8 times.
_USUAL_SHARE = 0.99
_LEAST_DISTANCE = 1.0
_SAMPLE = 500
# No simulated fault raises a level this many times more than the whole orders account for,
_UNEXPLAINED = 2.5
# nor cuts a channel's 1x this many times with nothing else in it growing.
_SILENCED = 12.0


class Novelty:
    """Distances to the nearest known record: ``simulated`` ones, and ``real`` ones or replays.

    ``healthy`` holds those of either kind that are healthy.
    """

    def __init__(self, simulated: Growth, real: Growth, healthy: Growth) -> None:
        self._most_when_healthy = np.quantile(_greatest(healthy), _USUAL_SHARE)
        shapes = _shape(Growth.join([simulated, real]))
        self._shapes = NearestNeighbors(algorithm="brute").fit(shapes)
        sample = shapes[:: max(len(shapes) // _SAMPLE, 1)]
        usual = np.quantile(self._shapes.kneighbors(sample, 2)[0][:, 1], _USUAL_SHARE)
        self._limit = max(usual, _LEAST_DISTANCE)
        self._oddities = NearestNeighbors().fit(np.vstack([_oddities(real), np.zeros(2)]))

    def is_strange(self, growth: Growth, seems_healthy: Array) -> Array:
        """Whether each record is unlike anything known.

        So is one that seems healthy only because no known fault has an order grow as it did.
        """
        unwell = seems_healthy & (_greatest(growth) > self._most_when_healthy)
        in_shape = self._shapes.kneighbors(_shape(growth), 1)[0] > self._limit
        otherwise = self._oddities.kneighbors(_oddities(growth), 1)[0] > 1
        return np.asarray(unwell | (in_shape | otherwise)[:, 0])


def _greatest(growth: Growth) -> Array:
    """The growth of whichever of 1x, 2x and 3x grew most. The noise decides the higher ones."""
    return np.asarray(pooled(growth.orders[..., 1:6:2]).max(axis=1))


def _shape(growth: Growth) -> Array:
    return np.asarray(np.arcsinh(2 * pooled(bands(growth.orders))))


def _oddities(growth: Growth) -> Array:
    """Vibration that is at no order, and a sensor gone quiet, each over its limit."""
    grown = np.maximum(growth.orders[WHOLE].max(axis=-1), 0)
    unexplained = pooled(growth.levels).max(axis=1, initial=0) - 1.5 * grown.max(axis=1)
    silenced = (-growth.orders[..., 1] - grown).max(axis=1)
    sizes = np.maximum(np.column_stack([unexplained, silenced]), 0)
    return np.asarray(sizes / np.log([_UNEXPLAINED, _SILENCED]))
