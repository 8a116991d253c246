"""Data sets as HDF5: plain arrays and UTF-8 text, which any HDF5 tool can open."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn.io._files import (
    PathLike,
    about,
    check_stored,
    library,
    parsing,
    read_in_pieces,
    replacing,
)
from rotordyn.records._dataset import Dataset, FailedRun

FORMAT, VERSION = "rotordyn.dataset", 1

_COLUMNS = ("y", "groups", "rpm", "channels", "units")
_PIECE = 2**21  # values copied at a time


def save_dataset(data: Dataset, path: PathLike) -> None:
    """Writes a data set to an HDF5 file. A save that fails leaves an existing file as it was.

    Parameters
    ----------
    data : Dataset
    path : str or path
    """
    if not isinstance(data, Dataset):
        raise TypeError(
            f"data must be a Dataset, got {type(data).__name__}; the order is (data, path), and "
            "Dataset.from_recording cuts a recording into one"
        )
    with replacing(Path(path)) as scratch, library("h5py").File(scratch, "w") as file:
        X = lay_out(file, data.X.shape, data.description())
        copy_records(data.X, np.arange(len(data)), X)


def load_dataset(path: PathLike, *, mmap: bool = False) -> Dataset:
    """Reads a data set that `save_dataset` or `make_dataset` wrote.

    Parameters
    ----------
    path : str or path
    mmap : bool
        Leave ``X`` on disk as a read-only memory map, for data sets of any size.
    """
    path = Path(path)
    path.stat()
    with about(path):
        with parsing("HDF5"):
            file = library("h5py").File(path, "r")
        with file:
            _check_format(file)
            with parsing("data set"):
                X, columns = file["X"], [*file["parameters"].values()]
                columns += [file[name] for name in (*_COLUMNS, "failures", "done") if name in file]
            for array in (X, *columns):
                check_stored(array)
            _checks.output_size(sum(array.nbytes for array in columns), "the file is damaged")
            if "done" in file and not file["done"][()].all():
                raise ValueError("it is unfinished; repeat the call of make_dataset to resume it")
            if not mmap:
                _checks.output_size(8 * X.size, "give mmap=True to leave the signals on disk")
            elif X.id.get_offset() is None or X.dtype != float:
                raise ValueError("mmap=True needs X as it was saved: float64 and not compressed")
            with parsing("data set"):
                description = read_description(file)
                offset = X.id.get_offset()
                signals = (
                    np.memmap(path, float, "r", offset, X.shape) if mmap else read_in_pieces(X)
                )
        return Dataset(signals, **description)


def lay_out(file: Any, shape: tuple[int, ...], description: Mapping[str, Any]) -> Any:
    """Writes all but the signals, and returns their array: one block, its space reserved."""
    h5py = library("h5py")
    file.attrs.update(format=FORMAT, version=VERSION, fs=description["fs"])
    if (seed := description["seed"]) is not None:
        file.attrs["seed"] = seed if seed < 2**63 else str(seed)
    for name in _COLUMNS:
        if description[name] is not None:
            _write(file, name, description[name])
    group = file.create_group("parameters", track_order=True)
    for path, values in description["parameters"].items():
        _write(group, path.replace("%", "%25").replace("/", "%2F"), values)
    if failures := description["failures"]:
        _write(file, "failures", [json.dumps(run._asdict(), default=str) for run in failures])
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    early.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    X = file.create_dataset("X", shape, float, dcpl=early)
    for axis, label in zip(X.dims, ("record", "channel", "sample"), strict=True):
        axis.label = label
    return X


def copy_records(source: Any, rows: Array, target: Any) -> None:
    """Copies the rising ``rows`` in pieces, so that neither side need fit in memory."""
    step = max(1, _PIECE // (source.size // len(source)))
    for first in range(0, len(rows), step):
        piece = rows[first : first + step]
        whole = piece[-1] - piece[0] == len(piece) - 1
        target[first : first + len(piece)] = source[
            slice(piece[0], piece[-1] + 1) if whole else piece
        ]


def read_description(file: Any) -> dict[str, Any]:
    """The arguments of `Dataset`, other than ``X``."""
    failures = _read(file["failures"]).tolist() if "failures" in file else []
    return {
        "y": _read(file["y"]),
        "fs": float(file.attrs["fs"]),
        "rpm": _read(file["rpm"]) if "rpm" in file else None,
        "groups": _read(file["groups"]),
        "channels": _read(file["channels"]).tolist(),
        "units": _read(file["units"]).tolist(),
        "parameters": {
            name.replace("%2F", "/").replace("%25", "%"): _read(values)
            for name, values in file["parameters"].items()
        },
        "seed": int(file.attrs["seed"]) if "seed" in file.attrs else None,
        "failures": [FailedRun(**json.loads(text)) for text in failures],
    }


def _check_format(file: Any) -> None:
    if str(file.attrs.get("format")) != FORMAT:
        raise ValueError("this HDF5 file is not a rotordyn data set")
    if (version := file.attrs.get("version")) != VERSION:
        raise ValueError(
            f"it has format version {version}, and this rotordyn reads version {VERSION}; "
            "upgrade rotordyn"
        )


def _write(group: Any, name: str, values: Any) -> None:
    array = np.asarray(values)
    if array.dtype == object:
        items = array.tolist()
        alike = len({isinstance(item, str) for item in items}) == 1
        array = np.array(items) if alike else array
    if array.dtype.kind == "U":
        group.create_dataset(name, data=array.astype(object), dtype=library("h5py").string_dtype())
    elif array.dtype.kind in "biuf":
        group[name] = array
    else:
        raise TypeError(f"{name} must hold either numbers or text to be saved, got {array[:3]!r}")


def _read(array: Any) -> Array:
    is_text = library("h5py").check_string_dtype(array.dtype)
    return np.array(list(map(bytes.decode, array[()])), str) if is_text else np.asarray(array[()])
