"""A folder of recordings as a data set."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from rotordyn import _checks
from rotordyn._parallel import Progress, progress_bar
from rotordyn.io._channels import Key
from rotordyn.io._files import PathLike, about
from rotordyn.io._recording import SAME_RATE, SUFFIXES, read_recording
from rotordyn.records._dataset import Dataset, cut_records
from rotordyn.records._labels import order_by_name
from rotordyn.records._recording import Recording

Speeds: TypeAlias = (
    float | str | Mapping[str, float] | Mapping[Path, float] | Callable[[Path], float]
)


def read_folder(
    path: PathLike,
    *,
    label: Hashable | None = None,
    record_duration: float | None = None,
    pattern: str = "*",
    fs: float | None = None,
    channels: Key | Sequence[Key] | None = None,
    units: str | Sequence[str] | None = None,
    rpm: Speeds | None = None,
    tachometer: Key | None = None,
    pulses_per_revolution: int = 1,
    time: Key | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    progress: Progress = "auto",
) -> Dataset:
    """Reads every recording in a folder and below it, and cuts them into equal records.

    Parameters
    ----------
    path : str or path
    label : optional
        For every record. By default a file's label is the sub-folder that it is in, or the
        folder's own name if it has no sub-folders.
    record_duration : float, optional
        In seconds; by default that of the shortest file. What is left at a file's end is dropped.
    pattern : str
        Which file names to read, such as ``"acc_*.csv"``. Hidden files are passed over, and by
        default so are unknown suffixes.
    rpm : float, str, mapping or callable, optional
        A speed, a column's name, a mapping from each file's relative path, name or stem to its
        speed, or a function from a file's path to its speed.
    fs, channels, units, tachometer, pulses_per_revolution, time, decimal, encoding
        As in `read_recording`.
    progress : bool or "auto"

    Returns
    -------
    Dataset
        In order of path. ``groups`` holds each record's file, relative to the folder. Channels
        are matched by name, and converted to the first file's units.
    """
    folder = Path(path)
    if record_duration is not None:
        _checks.positive("record_duration", record_duration)
    files = _find_files(folder, pattern)
    labels = _labels(folder, files) if label is None else [label] * len(files)
    speeds = [_speed_of(rpm, folder, file) for file in files]

    recordings: list[Recording] = []
    n_bytes = 0
    with progress_bar(progress, len(files), "file") as advance:
        for file, speed in zip(files, speeds, strict=True):
            try:
                recording = read_recording(
                    folder / file,
                    fs=fs,
                    channels=channels,
                    units=units,
                    rpm=speed,
                    tachometer=tachometer,
                    pulses_per_revolution=pulses_per_revolution,
                    time=time,
                    decimal=decimal,
                    encoding=encoding,
                )
            except ValueError as error:
                error.add_note("To pass over files that are no recordings, give pattern=.")
                raise
            if recordings:
                with about(folder / file):
                    recording = _like(recording, recordings[0], files[0], channels is not None)
            recordings.append(recording)
            n_bytes += recording.signals.nbytes
            _checks.output_size(n_bytes, "read fewer files with pattern=, or fewer channels")
            advance(1)

    rate = float(np.median([recording.fs for recording in recordings]))
    lengths = [recording.signals.shape[-1] for recording in recordings]
    n_samples = min(lengths) if record_duration is None else round(record_duration * rate)
    if n_samples > min(lengths):
        raise ValueError(
            f"{folder / files[np.argmin(lengths)]} lasts {min(lengths) / rate:g} s, less than "
            f"record_duration={record_duration:g}; lower that, or take the file out"
        )
    if n_samples < 1:
        raise ValueError(f"record_duration={record_duration:g} is less than a sample; raise it")
    pieces, means = zip(*(cut_records(r, n_samples, n_samples) for r in recordings), strict=True)
    counts = [len(piece) for piece in pieces]
    known = [mean for mean in means if mean is not None]
    return Dataset(
        np.concatenate(pieces, out=np.empty((sum(counts), *pieces[0].shape[1:]))),
        np.repeat(np.array(labels), counts),
        fs=rate,
        rpm=np.concatenate(known) if known else None,
        groups=np.repeat([file.as_posix() for file in files], counts),
        channels=recordings[0].channels,
        units=recordings[0].units,
    )


def _find_files(folder: Path, pattern: str) -> list[Path]:
    if not folder.is_dir():
        kind = NotADirectoryError if folder.exists() else FileNotFoundError
        raise kind(f"{folder} is not a folder")
    found = (file.relative_to(folder) for file in folder.rglob(pattern) if file.is_file())
    files = sorted(
        file
        for file in found
        if (pattern != "*" or file.suffix.lower() in SUFFIXES)
        and not any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts)
        and not file.stem.lower().startswith(("readme", "license", "licence"))
    )
    if not files:
        kinds = ", ".join(SUFFIXES) if pattern == "*" else pattern
        raise ValueError(f"{folder} holds no recordings ({kinds})")
    return files


def _labels(folder: Path, files: Sequence[Path]) -> Sequence[Hashable]:
    loose = [file for file in files if len(file.parts) == 1]
    if len(loose) == len(files):
        return [folder.resolve().name] * len(files)
    if loose:
        raise ValueError(
            f"{folder / loose[0]} is in no sub-folder, so it has no label; move it, "
            "leave it out with pattern=, or give label="
        )
    return [file.parts[0] for file in files]


def _speed_of(rpm: Speeds | None, folder: Path, file: Path) -> float | str | None:
    if callable(rpm):
        return _checks.non_negative(f"rpm for {file}", rpm(folder / file))
    if not isinstance(rpm, Mapping):
        return rpm
    table: Mapping[Hashable, float] = rpm  # type: ignore[assignment]
    for name in (folder / file, file, Path(file.name), Path(file.stem)):
        for key in (name, str(name), name.as_posix()):
            if key in table:
                return _checks.non_negative(f"rpm for {file}", table[key])
    raise ValueError(f"rpm has no speed for {file.as_posix()!r}; add one, by path, name or stem")


def _like(recording: Recording, first: Recording, first_file: Path, chosen: bool) -> Recording:
    """The recording with the first one's order of channels and units."""
    if not math.isclose(recording.fs, first.fs, rel_tol=SAME_RATE):
        raise ValueError(
            f"its rate is {recording.fs:g} Hz, but that of {first_file} is {first.fs:g} Hz; "
            "read each rate on its own with pattern="
        )
    names, units = recording.channels, recording.units
    if names != first.channels and not (len(names) == len(first.channels) and chosen):
        alone = len(names) == len(first.channels) == 1
        if not (order := [0] if alone else order_by_name(names, first.channels)):
            raise ValueError(
                f"its channels are {list(names)}, but those of {first_file} are "
                f"{list(first.channels)}; choose by name or position with channels=[...]"
            )
        units = tuple(units[i] for i in order)
        recording = Recording(
            recording.signals[order], recording.fs, rpm=recording.rpm, units=units
        )
    if units == first.units:
        return recording
    try:
        return recording.to(first.units)
    except ValueError:
        raise ValueError(
            f"its units are {list(units)}, but those of {first_file} are {list(first.units)}; "
            "if they are the same, say which with units="
        ) from None
