"""Making a time-frequency plane and having the core fill it."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from rotordyn._checks import Array, choice, output_size
from rotordyn._parallel import checkpoint, run_tasks
from rotordyn.signal._batch import TASK_CELLS, blocks

Output: TypeAlias = Literal["complex", "magnitude"]

_CACHE_LINE = 64


def is_magnitude(output: Output) -> bool:
    return choice("output", output, ("complex", "magnitude")) == "magnitude"


def new_planes(x: Array, rows: int, columns: int, *, real: bool, remedy: str) -> Array:
    """(records, rows, columns) in the precision of ``x``, unless that is too large."""
    code = "f" if x.dtype.char in "fF" else "d"
    dtype = np.dtype(code if real else code.upper())
    records = x.size // x.shape[-1]
    size = records * rows * columns * dtype.itemsize
    output_size(size + 8 * columns, remedy + ", or pass fewer records at a time" * (records > 1))
    if size < 2**20:
        return np.empty((records, rows, columns), dtype)
    # Kernels write a cache line of each row at a time.
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(
        (records, rows, columns), dtype, memory.data, -memory.ctypes.data % _CACHE_LINE
    )


def fill(
    kernel: Callable[[slice, tuple[int, int]], object],
    records: int,
    parts: int,
    cells: float,
    n_jobs: int | None,
    multiple: int = 16,
) -> None:
    """Calls ``kernel(records, (first, last))`` until all ``parts`` of every record are done.

    A part, such as a column, takes ``cells`` of work, and a call does a ``multiple`` of them.
    """
    if records * parts * cells <= TASK_CELLS and n_jobs is None:
        kernel(slice(None), (0, parts))
        return
    tasks = (
        (rows, (some.start, some.stop)) for rows, some in blocks(records, parts, cells, multiple)
    )
    for _ in run_tasks(lambda task: kernel(*task), tasks, n_jobs):
        checkpoint()


def column_centres(samples: int, columns: int) -> Array:
    """The middles, in samples, of columns that divide a record evenly."""
    return (np.arange(0.5, columns) * (samples / columns)) - 0.5
