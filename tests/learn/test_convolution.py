"""The compiled layers against their definitions, in float64."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from rotordyn._native import core


def windows(maps, size, stride, fill):
    margin = (size // 2, (size - 1) // 2)
    padded = np.pad(maps.astype(float), [(0, 0), margin, margin, (0, 0)], constant_values=fill)
    return sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]


@pytest.mark.parametrize(("size", "stride"), [(3, 1), (4, 1), (3, 2), (1, 2)])
@pytest.mark.parametrize("seed", range(12))
def test_convolution_matches_its_definition(size, stride, seed):
    rng = np.random.default_rng(seed)
    inputs, outputs = rng.choice([3, 12, 64, 264]), rng.choice([16, 48, 64])
    shape = (rng.integers(1, 6), *rng.integers(1, 20, 2), inputs)
    maps = rng.normal(size=shape).astype(np.float32)
    filters = rng.normal(size=(outputs, size, size, inputs)).astype(np.float32)
    bias = rng.normal(size=outputs).astype(np.float32)
    layer = core.network.Convolution(filters, bias, stride)

    exact = np.tensordot(windows(maps, size, stride, 0), filters, [(4, 5, 3), (1, 2, 3)]) + bias
    shortcut = rng.normal(size=exact.shape).astype(np.float32)
    tolerance = 2e-5 * abs(exact).max()
    np.testing.assert_allclose(layer(maps, None, False), exact, atol=tolerance)
    rectified = np.maximum(exact + shortcut, 0)
    np.testing.assert_allclose(layer(maps, shortcut, True), rectified, atol=tolerance)


@pytest.mark.parametrize("shape", [(1, 1, 1, 8), (2, 7, 10, 64), (3, 8, 5, 16)])
def test_max_pool_matches_its_definition(shape):
    maps = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    exact = windows(maps, 3, 2, -np.inf).max(axis=(4, 5))
    np.testing.assert_array_equal(core.network.max_pool(maps), exact)
