"""Where a data set's records go as they are made: to memory, or to a file that survives a kill.

Entering a store gives a mask of the records that it holds already.
"""

import math
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn.io._dataset_file import copy_records, lay_out, load_dataset, read_description
from rotordyn.io._files import PathLike, about, library, parsing, replacing
from rotordyn.records._dataset import Dataset, FailedRun, select_rows

_COMMIT_SECONDS = 0.5


class MemoryStore:
    def __init__(self, shape: tuple[int, ...], description: Mapping[str, Any]) -> None:
        self._X, self._description = np.empty(shape), description
        self._done = np.zeros(shape[0], bool)

    def __enter__(self) -> Array:
        return self._done

    def __exit__(self, *_: object) -> None:
        pass

    def put(self, rows: list[int], signals: Array, speeds: Array) -> None:
        index = np.array(rows)
        self._X[index], self._description["rpm"][index], self._done[index] = signals, speeds, True

    def finish(self, failures: Sequence[FailedRun]) -> Dataset:
        if not failures:
            return Dataset(self._X, **self._description)
        description = select_rows(self._description, self._done)
        description["failures"] = failures
        kept = np.flatnonzero(self._done)
        for row, source in enumerate(kept):  # in place, as a copy would double the memory
            self._X[row] = self._X[source]
        return Dataset(self._X[: len(kept)], **description)

    def discard(self) -> None:
        pass


class FileStore:
    """Fills ``path.partial``, which becomes ``path`` when it is whole.

    The file's structure is written once, at the start. From then on only values change, and a
    record is marked as done after it has reached the disk, so a kill at any moment does no harm.
    """

    def __init__(
        self, path: PathLike, shape: tuple[int, ...], description: Mapping[str, Any], job: str
    ) -> None:
        self._path, self._partial, self._job = Path(path).resolve(), _partial(path), job
        self._n_records = shape[0]
        self._finished = _attributes(self._path).get("job") == job
        if self._path.is_dir():
            raise IsADirectoryError(f"path={path} is a folder; name a file, such as faults.h5")
        if self._finished:
            return
        if self._partial.exists():
            if _attributes(self._partial).get("job") != job:
                raise ValueError(
                    f"{self._partial} is from an unfinished job with other arguments, or is in "
                    "use; repeat that call to resume it, delete it, or give another path"
                )
            return
        with replacing(self._partial) as scratch, library("h5py").File(scratch, "w") as file:
            if (size := 8 * math.prod(shape)) > (free := shutil.disk_usage(scratch).free):
                raise ValueError(
                    f"the data set needs {size / 2**30:.3g} GiB, and the disk of {path} has "
                    f"{free / 2**30:.3g} GiB free; lower n_per_class, duration or fs"
                )
            file.attrs["job"], file["done"] = job, np.zeros(shape[0], np.uint8)
            lay_out(file, shape, description)

    def __enter__(self) -> Array:
        if self._finished:
            return np.ones(self._n_records, bool)
        with about(self._partial), parsing("HDF5"):
            self._file = library("h5py").File(self._partial, "r+")
        self._X, self._rpm, self._done = (
            self._file["X"],
            *(self._file[n][()] for n in ("rpm", "done")),
        )
        self._committed = time.monotonic()
        return np.asarray(self._done == 1)

    def __exit__(self, *_: object) -> None:
        if not self._finished:
            with self._file:
                self._commit()

    def put(self, rows: list[int], signals: Array, speeds: Array) -> None:
        _checks.finite_array("a simulated record", signals)
        starts = [0, *np.flatnonzero(np.diff(rows) != 1) + 1]
        for first, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            self._X[rows[first] : rows[first] + end - first] = signals[first:end]
        self._rpm[rows], self._done[rows] = speeds, 1
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._commit()

    def finish(self, failures: Sequence[FailedRun]) -> Dataset:
        if failures:
            self._copy_without(failures)
            self.discard()
        elif not self._finished:
            os.replace(self._partial, self._path)
        return load_dataset(self._path, mmap=True)

    def discard(self) -> None:
        self._partial.unlink()

    def _commit(self) -> None:
        self._file["rpm"][:] = self._rpm
        self._file.flush()
        os.fsync(self._file.id.get_vfd_handle())
        self._file["done"][:] = self._done
        self._file.flush()
        self._committed = time.monotonic()

    def _copy_without(self, failures: Sequence[FailedRun]) -> None:
        h5py, rows = library("h5py"), np.flatnonzero(self._done)
        with (
            replacing(self._path) as scratch,
            h5py.File(self._partial, "r") as source,
            h5py.File(scratch, "w") as target,
        ):
            description = select_rows(read_description(source), rows) | {"failures": failures}
            target.attrs["job"] = self._job
            X = lay_out(target, (len(rows), *source["X"].shape[1:]), description)
            copy_records(source["X"], rows, X)


def interrupted_seed(path: PathLike) -> int | None:
    """The seed of an unfinished job at ``path``, if there is one."""
    seed = _attributes(_partial(path)).get("seed")
    return None if seed is None else int(seed)


def _partial(path: PathLike) -> Path:
    return Path(f"{Path(path).resolve()}.partial")


def _attributes(path: Path) -> dict[str, Any]:
    with suppress(OSError), library("h5py").File(path, "r") as file:
        return dict(file.attrs)
    return {}
