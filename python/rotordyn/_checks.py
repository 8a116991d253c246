"""Checks of arguments. Each returns the value in its working form or names what is wrong."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
RandomState: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

#: The largest result that one call may return.
MAX_OUTPUT_BYTES = 2**31

T = TypeVar("T")


def brief(value: object) -> str:
    """A repr that fits in a message."""
    return text if len(text := repr(value)) <= 80 else f"{text[:77]}..."


def _scalar(value: object) -> object:
    return value[()] if isinstance(value, np.ndarray) and not value.ndim else value


def finite(name: str, value: object) -> float:
    value = _scalar(value)
    if not isinstance(value, Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, got {brief(value)}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, got {value}")
    return float(value)


def positive(name: str, value: object) -> float:
    if (number := finite(name, value)) <= 0:
        raise ValueError(f"{name} must be positive, got {value}")
    return number


def non_negative(name: str, value: object) -> float:
    if (number := finite(name, value)) < 0:
        raise ValueError(f"{name} must be zero or more, got {value}")
    return number


def count(name: str, value: object, *, minimum: int = 1) -> int:
    value = _scalar(value)
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, got {brief(value)}")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {value}")
    return int(value)


def choice(name: str, value: T, options: Collection[object]) -> T:
    if value not in tuple(options):
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}; got {brief(value)}")
    return value


def finite_array(name: str, values: ArrayLike) -> Array:
    """Real, finite numbers as float64."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length, got {brief(values)}") from None
    if array.dtype.kind not in "fiu":
        given = f"{array.dtype} values" if isinstance(values, np.ndarray) else brief(values)
        raise TypeError(f"{name} must hold real numbers, got {given}")
    array = array.astype(float, copy=False)
    # The sum of squares is the quicker test, and needs no memory; but it can overflow.
    with np.errstate(all="ignore"):
        plainly_finite = array.flags.c_contiguous and math.isfinite(np.vdot(array, array))
    if not (plainly_finite or np.isfinite(array).all()):
        raise ValueError(f"{name} holds NaN or infinite values; remove or replace them")
    return array


def output_size(n_bytes: float, remedy: str, *, limit: float = MAX_OUTPUT_BYTES) -> None:
    """Refuses a result that is too large, before any work is done on it."""
    if n_bytes > limit:
        raise ValueError(
            f"the result would take {n_bytes / 2**30:.3g} GiB, over the limit of "
            f"{limit / 2**30:.3g} GiB; {remedy}"
        )
