"""Checks of what the ResNet estimators are given."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from rotordyn._checks import Array, choice, count
from rotordyn.learn._architecture import STAGES
from rotordyn.signal._batch import pieces

MAX_SIDE = 2048
MAX_IMAGES = 2**19  # whose features take 2 GB
ROUNDING = 1e-5  # how far resampling may leave a pixel outside [0, 1]


def check_images(X: ArrayLike, fitted_size: tuple[int, ...] | None = None) -> Array:
    """RGB images in [0, 1]. An array is not copied, so it may be a memory map."""
    images = np.asarray(X)
    if images.ndim != 4 or images.shape[1] != 3 or images.size == 0:
        raise ValueError(
            f"X must be RGB images of shape (n, 3, height, width), got shape {images.shape}; "
            "TimeFrequencyImage makes them from signals"
        )
    if images.dtype.kind not in "fiu":
        raise TypeError(f"X must hold real numbers, got {images.dtype} values")
    if max(size := images.shape[2:]) > MAX_SIDE:
        raise ValueError(f"X holds images of size {size}; reduce each side to {MAX_SIDE} or less")
    if fitted_size not in (None, size):
        raise ValueError(f"X holds images of size {size}; use the size seen in fit, {fitted_size}")
    if len(images) > MAX_IMAGES:
        raise ValueError(f"X holds {len(images)} images; pass at most {MAX_IMAGES} at a time")
    ranges = [
        (images[some].min(), images[some].max())
        for some in pieces(len(images), 16 * images[0].size)
    ]
    low, high = np.min(ranges), np.max(ranges)
    if not np.isfinite([low, high]).all():
        raise ValueError("X holds NaN or infinite values; remove or replace them")
    if low < -ROUNDING or high > 1 + ROUNDING:
        raise ValueError(
            f"X must lie in [0, 1], got values from {low:.4g} to {high:.4g}; "
            "divide 8-bit images by 255, and do not standardise them"
        )
    return images


def check_labels(y: ArrayLike, images: Array) -> Array:
    labels: Array = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    if len(labels) != len(images):
        raise ValueError(f"y has {len(labels)} labels for {len(images)} images; give one for each")
    return labels


def check_classes(labels: Array) -> None:
    if (labels == labels[0]).all():
        raise ValueError(f"y holds only the class {labels[0]}; give at least two classes")


def check_stages(stages: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(stages, Iterable):
        raise TypeError(f"stages must be a sequence such as (3, 4), got {stages!r}")
    chosen = tuple(choice("stages", count("stages", stage), STAGES) for stage in stages)
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError(f"stages must name at least one of 1 to 4, each once; got {stages!r}")
    return chosen
