"""Writing a recording as CSV."""

import csv
import re
from pathlib import Path

import numpy as np

from rotordyn.io._files import PathLike, replacing
from rotordyn.io._heading import FORMULA
from rotordyn.records._recording import Recording

_VALUES = 2**16  # written at a time


def save_recording(recording: Recording, path: PathLike) -> None:
    """Writes a CSV file with the time, each channel and any speed, under their names and units.

    ``read_recording(path, rpm="rpm")`` reads it back. Probes and states are not kept. A save that
    fails leaves an existing file as it was. A name that a spreadsheet would take for a formula is
    written after an apostrophe, which the reader drops.

    Parameters
    ----------
    recording : Recording
    path : str or path
        Ends in ".csv".
    """
    if not isinstance(recording, Recording):
        raise TypeError(
            f"recording must be a Recording, got {type(recording).__name__}; "
            "the order is (recording, path)"
        )
    if Path(path).suffix.lower() != ".csv":
        raise ValueError(f"path must end in .csv, the one format that is written; got {path}")
    pairs = zip(recording.channels, recording.units, strict=True)
    names = ["time [s]", *(f"{name} [{unit}]" if unit else name for name, unit in pairs)]
    names = ["'" * bool(re.match(FORMULA, name)) + " ".join(name.splitlines()) for name in names]
    columns = [recording.time, *recording.signals]
    if recording.rpm is not None:
        names, columns = [*names, "rpm"], [*columns, recording.rpm]
    step = _VALUES // len(columns) + 1
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(names)
        line = ",".join(["%r"] * len(columns)) + "\n"
        for first in range(0, len(recording.time), step):
            rows = np.column_stack([column[first : first + step] for column in columns])
            file.write(line * len(rows) % tuple(rows.ravel().tolist()))
