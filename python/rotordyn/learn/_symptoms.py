"""Views of a record's growth over the healthy baseline, for classifiers to read."""

import numpy as np

from rotordyn._checks import Array
from rotordyn.learn._growth import HALVES, WHOLE, Growth

# Growth below this is too slight for its direction to mean much.
_SLIGHT = 0.3
# Added to a change, in its spreads, so that one near zero has a quiet logarithm.
_FLOOR = 0.2


def bands(growth: Array) -> Array:
    """Each channel's growth at 1x, 2x, 3x, 4x, 5-7x, 8x up, 0.5x and all half orders."""
    power = np.exp(2 * growth)
    whole, halves = power[WHOLE], power[HALVES]
    groups = [*np.split(whole, [1, 2, 3, 4, 7], axis=-1), halves[..., :1], halves]
    return np.stack([np.log(group.mean(axis=-1)) / 2 for group in groups if group.size], axis=-1)


def pooled(growth: Array) -> Array:
    """Channels pooled by power, so that the one that sees a fault best speaks loudest."""
    return np.asarray(np.log(np.exp(2 * growth).mean(axis=1)) / 2)


def symptoms(growth: Growth) -> Array:
    """What grew, in what proportions, and how unevenly. It is blind to which channel is which."""
    each = bands(growth.orders)
    loudest, first = pooled(each), each[..., :3]
    sizes = [loudest, first.mean(axis=1), first.min(axis=1), first.std(axis=1)]
    return np.column_stack(
        [np.arcsinh(2 * np.column_stack(sizes)), _shares(loudest), _added(growth)]
    )


def _added(growth: Growth) -> Array:
    """How surely each harmonic changed, by what displacement, and how that falls with the order.

    Unlike growth, this spectrum of the fault alone does not depend on the healthy harmonics.
    """
    power = (np.abs(growth.changes) + _FLOOR) ** 2
    surely = power.mean(axis=1)
    together = [surely[:, first:].mean(axis=1) for first in (1, 2)]
    sizes = np.log(np.mean(power * growth.spreads**2, axis=1))
    columns = np.log(surely), *np.log(together), sizes, np.diff(sizes[:, :6])
    return np.asarray(np.column_stack(columns) / 2)


def broad_symptoms(growth: Growth) -> Array:
    """How far 1x, 2x and the higher orders grew, their shares of that, and how far 1x fell."""
    whole = pooled(growth.orders[WHOLE])
    grown = np.column_stack([whole[:, :2], whole[:, 2:].mean(axis=1)])
    fallen = np.maximum(-whole[:, 0], 0)
    return np.column_stack([np.arcsinh(2 * np.maximum(grown, 0)), _shares(grown), fallen])


def by_channel(growth: Growth) -> Array:
    """Each channel's first four orders and its levels, after the pooled bands."""
    each = np.concatenate([growth.orders[..., 1:8:2], growth.levels], axis=-1)
    columns = pooled(bands(growth.orders)), each.reshape(len(each), -1)
    return np.asarray(np.arcsinh(2 * np.column_stack(columns)))


def in_detail(growth: Growth) -> Array:
    return np.column_stack([symptoms(growth), by_channel(growth)])


def _shares(growth: Array) -> Array:
    grown = np.maximum(growth, 0)
    return np.asarray(3 * grown / (_SLIGHT + np.linalg.norm(grown, axis=1, keepdims=True)))
