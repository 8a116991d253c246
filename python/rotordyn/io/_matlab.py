"""MATLAB files: up to v7 through SciPy, and v7.3 through h5py."""

import io
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn.io._channels import Channel, Contents
from rotordyn.io._files import check_size, check_stored, library, parsing, read_in_pieces
from rotordyn.io._heading import RATE_KEY, STEP_KEY
from rotordyn.io._time import rate_from

Leaves: TypeAlias = Iterator[tuple[str, Any]]
T = TypeVar("T")

_MAX_CHANNELS = 1024
_MAX_DEPTH = 8
_UNIT_KEY = re.compile(r"(y_?)?units?")


class _Interruptible(io.BufferedReader):
    """SciPy unpacks a variable in compiled code, so only a read in Python can notice Ctrl-C."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)


def read_matlab(path: Path, open_files: ExitStack) -> Contents:
    """Every real vector and matrix, also within structs and cells. Time is the longer axis."""
    from scipy.io import loadmat, matlab, whosmat

    file = open_files.enter_context(_Interruptible(io.FileIO(path)))
    with parsing("MATLAB"):
        modern = matlab.matfile_version(file)[0] == 2
        shapes = [] if modern else [shape for _, shape, _ in whosmat(file)]
    if not modern:
        check_size(path, _checks.MAX_OUTPUT_BYTES)
        _checks.output_size(8 * sum(map(math.prod, shapes)), "save it with -v7.3, or in pieces")
    with parsing("MATLAB"):
        if modern:
            leaves = dict(_walk_hdf5(open_files.enter_context(library("h5py").File(path)), "", 0))
        else:
            leaves = dict(_walk(loadmat(file, simplify_cells=True), ""))

    texts = {name: leaf for name, leaf in leaves.items() if isinstance(leaf, str)}
    arrays = {
        n: a for n, a in leaves.items() if n not in texts and a.dtype.kind in "fiu" and a.size
    }
    numbers = {name: float(np.ravel(a[()])[0]) for name, a in arrays.items() if a.size == 1}
    rates = _matching(numbers, RATE_KEY) | {
        name: rate_from(step) for name, step in _matching(numbers, STEP_KEY).items() if 0 < step < 1
    }
    units = _matching(texts, _UNIT_KEY)
    longest = max((max(a.shape, default=1) for a in arrays.values()), default=0)

    channels = []
    for name, array in arrays.items():
        length = max(array.shape, default=1)
        count = array.size // length
        # A few numbers beside long records are a date or settings.
        if length < max(2, min(32, longest // 100)) or sum(n > 1 for n in array.shape) > 2:
            continue
        if count > _MAX_CHANNELS:
            raise ValueError(f"{name} has the shape {array.shape}: over {_MAX_CHANNELS} channels")
        source: Callable[[], Array] = cache(partial(_rows, array))
        fs = _nearest(rates, name)
        channels += [
            Channel(
                f"{name}.{row}" if count > 1 else name,
                length,
                source,
                row,
                unit=_nearest(units, name) or "",
                fs=fs if fs and fs > 0 else None,
                aliases=(name, name.rpartition(".")[2]),
                named=count == 1,
                spare=True,
            )
            for row in range(count)
        ]
    if not channels:
        raise ValueError(
            "it holds no numeric vector or matrix; tables, timetables and other objects must be "
            "saved as plain arrays"
        )
    return Contents(channels, numbers)


def _rows(array: Any) -> Array:
    _checks.output_size(8 * array.size, "save it in pieces")
    if not isinstance(array, np.ndarray):
        check_stored(array)
        with parsing("MATLAB"):
            array = read_in_pieces(array)
    matrix = np.atleast_2d(array.squeeze())
    return matrix.T if len(matrix) > matrix.shape[1] else matrix


def _walk(node: Any, path: str) -> Leaves:
    if isinstance(node, dict):
        for key, child in node.items():
            if not key.startswith("__"):
                yield from _walk(child, f"{path}.{key}" if path else key)
    elif hasattr(node, "_fieldnames"):
        yield from _walk({key: getattr(node, key) for key in node._fieldnames}, path)
    elif isinstance(node, list) or (isinstance(node, np.ndarray) and node.dtype == object):
        for index, child in enumerate(node if isinstance(node, list) else node.flat):
            yield from _walk(child, f"{path}.{index}")
    elif isinstance(node, str | np.ndarray | np.generic | int | float):
        yield path, node if isinstance(node, str) else np.asarray(node)


def _walk_hdf5(node: Any, path: str, depth: int) -> Leaves:
    h5py = library("h5py")
    if depth > _MAX_DEPTH or {"MATLAB_empty", "MATLAB_object_decode"} & set(node.attrs):
        return
    if isinstance(node, h5py.Group):
        for key in node:
            if key[0] != "#" and isinstance(node.get(key, getlink=True), h5py.HardLink):
                yield from _walk_hdf5(node[key], f"{path}.{key}" if path else key, depth + 1)
    elif h5py.check_ref_dtype(node.dtype):
        for index, reference in enumerate(node[()].flat if node.size <= _MAX_CHANNELS else ()):
            yield from _walk_hdf5(node.file[reference], f"{path}.{index}", depth + 1)
    elif node.attrs.get("MATLAB_class") not in (b"char", "char"):
        yield path, node
    elif node.size < 100:
        yield path, "".join(map(chr, node[()].flat))


def _matching(values: Mapping[str, T], key: re.Pattern[str]) -> dict[str, T]:
    return {n: value for n, value in values.items() if key.fullmatch(n.rpartition(".")[2].lower())}


def _nearest(settings: Mapping[str, T], name: str) -> T | None:
    """The setting in the innermost struct around ``name`` that has any, if it has just one."""
    while name:
        name = name.rpartition(".")[0]
        if found := {v for key, v in settings.items() if not name or key.startswith(f"{name}.")}:
            return found.pop() if len(found) == 1 else None
    return None
