"""Reading a batch of signals, and dividing the work on it."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import MAX_OUTPUT_BYTES, Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint, run_tasks
from rotordyn._result import Result

#: Cells in one task: milliseconds of work, so that Ctrl-C is seen and threads share.
TASK_CELLS = 2**22
#: In one record: about three hours at 25.6 kHz.
MAX_SAMPLES = 2**28

_STRETCH = 2**21  # samples
_WORKING_TYPES = {"e": "f", "f": "f", "F": "F", "D": "D", "G": "D"}


def read_signals(x: ArrayLike, *, name: str = "x", allow_complex: bool = False) -> Array:
    """Finite, contiguous samples. Single precision stays single; the rest becomes double."""
    array = working_form(x, name, allow_complex)
    if not kernels(array).all_finite(array):
        raise ValueError(f"{name} holds NaN or infinite values; remove or replace them")
    return array


def working_form(x: ArrayLike, name: str, allow_complex: bool) -> Array:
    """As `read_signals`, without looking at the values."""
    if isinstance(x, Result):
        raise TypeError(
            f"{name} must be an array, got a {type(x).__name__}; give its array, such as "
            "recording.signals or data.X"
        )
    array = np.asarray(x)
    if array.dtype.kind not in ("fiuc" if allow_complex else "fiu"):
        remedy = "; pass its two parts as channels" if array.dtype.kind == "c" else ""
        kind = "numbers" if allow_complex else "real numbers"
        raise TypeError(f"{name} must hold {kind}, got {array.dtype} values{remedy}")
    if array.ndim == 0 or array.size == 0 or array.shape[-1] < 2:
        raise ValueError(
            f"{name} must hold at least two samples along its last axis, got shape {array.shape}"
        )
    check_samples(array.shape[-1], MAX_SAMPLES, name)
    code, flags = _WORKING_TYPES.get(array.dtype.char, "d"), array.flags
    if array.dtype == code and flags.c_contiguous and flags.aligned:
        return array
    if array.size * np.dtype(code).itemsize > MAX_OUTPUT_BYTES:
        raise ValueError(
            f"{name} of shape {array.shape} would need a copy over the limit of "
            f"{MAX_OUTPUT_BYTES / 2**30:g} GiB; pass fewer records at a time"
        )
    return np.array(array, code, order="C")


def check_samples(samples: int, limit: int, name: str = "x") -> None:
    if samples > limit:
        raise ValueError(
            f"{name} has records of {samples} samples, over the limit of {limit}; cut them shorter"
        )


def read_records(x: Array, multichannel: bool) -> tuple[Array, tuple[int, ...]]:
    """``x`` as (records, channels, samples), and the shape that the records had."""
    if not multichannel:
        return x.reshape(-1, 1, x.shape[-1]), x.shape[:-1]
    if x.ndim < 2:
        raise ValueError(f"multichannel needs x of shape (..., channels, samples), got {x.shape}")
    return x.reshape(-1, *x.shape[-2:]), x.shape[:-2]


def kernels(x: Array) -> Any:
    """The core's functions in the precision of ``x``."""
    return core.signal.single if x.dtype.char in "fF" else core.signal.double


def stretches(samples: int) -> list[slice]:
    """Equal parts of a record, short enough to analyse whole in little memory and time."""
    count = -(-samples // _STRETCH)
    return [slice(*ends) for ends in pairwise(samples * i // count for i in range(count + 1))]


def pieces(length: int, cells: float, multiple: int = 1) -> list[slice]:
    """Divides ``length`` items that take ``cells`` each into runs of about ``TASK_CELLS``."""
    step = multiple * math.ceil(TASK_CELLS / (cells * multiple))
    return [slice(first, min(first + step, length)) for first in range(0, length, step)]


def blocks(
    records: int, length: int, cells: float, multiple: int = 1
) -> Iterator[tuple[slice, slice]]:
    """`pieces` of a batch: several short records at once, or a part of a long one."""
    return product(pieces(records, length * cells), pieces(length, cells, multiple))


def run_all(job: Callable[[slice], object], length: int, cells: float, n_jobs: int | None) -> None:
    """Calls ``job`` on runs of ``length`` items that take ``cells`` each."""
    for _ in run_tasks(job, pieces(length, cells), n_jobs):
        checkpoint()
