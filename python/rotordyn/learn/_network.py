"""ResNet18 on the compiled core. Maps are (images, height, width, channels), in float32."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.learn import _weights
from rotordyn.learn._architecture import (
    LAYERS,
    NORM_EPSILON,
    NORM_PARTS,
    PIXEL_MEAN,
    PIXEL_STD,
    STEM,
    Layer,
    run_stages,
)

# The first two stages have large maps and few weights, so they take few images at a time and stay
# in the cache. The last two are the reverse, and read their weights once for a whole batch.
EARLY_PIXELS = 224**2
BATCH_PIXELS = 16 * 224**2

# Dead channels leave weights so small that their products are subnormal, which is slow.
NEGLIGIBLE = 1e-20


def fold(state: _weights.State, layer: Layer) -> tuple[Array, Array]:
    """The filters and bias of one convolution that does the work of its batch norm too."""
    gain, shift, mean, variance = (state[f"{layer.norm}.{p}"].astype(float) for p in NORM_PARTS)
    scale = gain / np.sqrt(variance + NORM_EPSILON)
    folded = state[f"{layer.conv}.weight"] * scale[:, None, None, None], shift - mean * scale
    filters, bias = (np.where(abs(x) < NEGLIGIBLE, 0, x).astype(np.float32) for x in folded)
    return filters, bias


def _compile(state: _weights.State, layer: Layer) -> object:
    filters, bias = fold(state, layer)
    filters = filters.transpose(0, 2, 3, 1)
    if layer != STEM:
        return core.network.Convolution(filters, bias, layer.stride)
    # With each 2 x 2 square of pixels read as 12 channels, the 7 x 7 filter at a stride of 2 is a
    # 4 x 4 filter at a stride of 1, to which Winograd's method applies.
    even = np.pad(filters / np.array(PIXEL_STD, np.float32), [(0, 0), (1, 0), (1, 0), (0, 0)])
    squares = even.reshape(-1, 4, 2, 4, 2, 3).swapaxes(2, 3).reshape(-1, 4, 4, 12)
    return core.network.Convolution(squares, bias, 1)


class Network:
    """The frozen network. Threads may share it, and its pickle holds the weights."""

    def __init__(self, state: _weights.State) -> None:
        self.state = state
        self._layers: dict[Layer, Any] = {layer: _compile(state, layer) for layer in LAYERS}

    def __reduce__(self) -> tuple[type, tuple[_weights.State]]:
        return Network, (self.state,)

    def prepare(self, images: Array) -> Array:
        pixels = np.require(images, np.float32, ["C", "A"])
        return np.asarray(core.network.gather_squares(pixels, PIXEL_MEAN))

    def convolve(self, layer: Layer, maps: Array, shortcut: Array | None, rectify: bool) -> Array:
        checkpoint()
        return np.asarray(self._layers[layer](maps, shortcut, rectify))

    def max_pool(self, maps: Array) -> Array:
        return np.asarray(core.network.max_pool(maps))

    def average(self, maps: Array) -> Array:
        return np.asarray(maps.sum(axis=1).mean(axis=1, dtype=float) / maps.shape[1])

    def features(self, images: Array, stages: Sequence[int]) -> Array:
        """The channel averages of the given stages, side by side, for one batch."""
        needed = range(1, max(stages) + 1)
        groups = gen_batches(len(images), max(1, EARLY_PIXELS // images[0, 0].size))
        maps, early = zip(*(run_stages(self, images[g], needed[:2]) for g in groups), strict=True)
        averages = {stage: np.concatenate([part[stage] for part in early]) for stage in needed[:2]}
        averages |= run_stages(self, np.concatenate(maps), needed[2:])[1]
        return np.hstack([averages[stage] for stage in stages])


def load_network(weights: _weights.Weights) -> Network:
    """The network for a name or a file. Clones of an estimator share it."""
    file = _weights.locate(weights)
    return _load(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load(file: Path, _modified: int) -> Network:
    return Network(_weights.read(file))
