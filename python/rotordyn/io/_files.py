"""What every reader and writer needs: size limits, errors that name the file, atomic writes."""

import math
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from rotordyn._checks import Array
from rotordyn._extras import from_extra

PathLike: TypeAlias = str | os.PathLike[str]

#: The largest model file, in bytes. A rotor of a thousand sections takes a fortieth of it.
MAX_MODEL_BYTES = 2**24
_PIECE = 2**22  # values

library = partial(from_extra, extra="io")


def check_size(path: Path, limit: float) -> None:
    if not (size := path.stat().st_size):
        raise ValueError("the file is empty")
    if size > limit:
        raise ValueError(
            f"the file has {size / 2**20:.0f} MiB, over the limit of {limit / 2**20:.0f} MiB "
            "for its kind"
        )


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding."""
    decoded = library("bs4").UnicodeDammit(content, user_encodings=[encoding or "utf-8", "cp1252"])
    return decoded.unicode_markup, decoded.original_encoding


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Puts the file's name before the message of a ``ValueError``."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error.__cause__


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Goes around a library's reader, which may raise anything on a damaged file."""
    try:
        yield
    except (ImportError, PermissionError):
        raise
    except Exception as error:
        raise ValueError(
            f"this is not a whole {kind} file; it may be truncated or damaged "
            f"({type(error).__name__}: {str(error)[:200]})"
        ) from error


def truncated(what: str, claimed: int, present: int, things: str) -> ValueError:
    """Most libraries return what there is of a truncated file, so each reader looks for that."""
    return ValueError(
        f"{what} claims {claimed} {things}, but the file holds {present}; "
        "it is truncated or damaged"
    )


def check_stored(array: Any) -> None:
    """Refuses an HDF5 array that claims more than the file holds, which would read as zeros."""
    if array.chunks:
        needed = math.prod(-(-n // c) for n, c in zip(array.shape, array.chunks, strict=True))
        whole = array.id.get_num_chunks() >= needed
    else:
        whole = array.id.get_storage_size() >= array.nbytes
    if not whole or array.external or array.is_virtual:
        raise ValueError(f"{array.name} claims the shape {array.shape}, more than the file holds")


def read_in_pieces(array: Any) -> Array:
    """An HDF5 array, in runs of whole chunks, for Ctrl-C waits while a run is unpacked."""
    if array.size <= _PIECE:
        return np.asarray(array[()])
    values, chunks = np.empty(array.shape, array.dtype), array.chunks or (1,) * array.ndim
    strips = -(np.negative(array.shape) // chunks)
    axis = int(np.argmax(strips >= min(strips.max(), array.size / _PIECE)))
    step = chunks[axis] * max(1, _PIECE * int(strips[axis]) // array.size)
    for first in range(0, array.shape[axis], step):
        piece = (slice(None),) * axis + (slice(first, first + step),)
        array.read_direct(values, piece, piece)
    return values


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch file that takes the place of ``path`` only once it is whole."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
