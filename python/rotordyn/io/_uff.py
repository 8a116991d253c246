"""Universal files, through pyuff."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rotordyn import _checks
from rotordyn.io._channels import Channel, Contents, held
from rotordyn.io._files import library, parsing, truncated
from rotordyn.io._time import rate_from, seconds_in

_TIME_RESPONSE, _FREQUENCY = 1, 18
_PADDING = b" \t\r\n\0\x1a"
_MAX_SAMPLES = 2**24  # in a data set, for pyuff makes a Python object of each


def read_uff(path: Path, open_files: ExitStack) -> Contents:
    """The real time records among the data sets 58 and 58b."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4096, 0))
        _, closing, rest = file.read().rpartition(b"    -1")
    if not closing or rest.strip(_PADDING):
        raise ValueError("it does not end with the -1 that closes a data set; it is truncated")
    with parsing("UFF"):
        # pyuff would pass over the last data set if its closing line is padded but not ended.
        if rest[:1] not in b"\r\n" and not (rest.startswith(b" " * 74) and rest[74:]):
            ended = Path(open_files.enter_context(TemporaryDirectory()), "ended.uff")
            ended.write_bytes(path.read_bytes().rstrip(_PADDING))
            path = ended
        universal = library("pyuff").UFF(str(path))
        sets = np.flatnonzero(universal.get_set_types() == 58).tolist()
    read = parsing("UFF")(universal.read_sets)
    if path.stat().st_size > 4 * _MAX_SAMPLES:
        _check_counts([read(number, header_only=True)["num_pts"] for number in sets])
    channels = []
    for found in map(read, sets):
        values, count = found["data"], found["num_pts"]
        axis = _text(found["abscissa_axis_units_lab"])
        spectral = found["abscissa_spec_data_type"] == _FREQUENCY or "hz" in axis.lower()
        if found["func_type"] > _TIME_RESPONSE or spectral or np.iscomplexobj(values):
            continue
        name = _text(found["id1"]) or f"node {found['rsp_node']} direction {found['rsp_dir']}"
        if not count <= len(values) < count + 6:  # the last line may be filled up with zeros
            raise truncated(repr(name), count, len(values), "samples")
        unit = _text(found["ordinate_axis_units_lab"])
        channel = Channel(name, count, held(values[:count]), unit=unit)
        if not found["abscissa_spacing"]:
            channel.time = Channel("abscissa", count, held(found["x"][:count]), unit=axis)
        elif found["abscissa_inc"] > 0 and (seconds := seconds_in(axis or "s")):
            channel.fs = rate_from(found["abscissa_inc"] * seconds)
        channels.append(channel)
    if not channels:
        raise ValueError(f"it has no time record among its {len(sets)} data set(s) of type 58")
    return Contents(channels, timed=True)


def _check_counts(counts: Sequence[int]) -> None:
    if max(counts, default=0) > _MAX_SAMPLES:
        raise ValueError(
            f"a data set has {max(counts)} samples, over the limit of {_MAX_SAMPLES} for UFF; "
            "export it in pieces, or as WAV or TDMS"
        )
    _checks.output_size(8 * sum(counts), "export it in pieces")


def _text(label: str) -> str:
    """pyuff reads UTF-8, so the two Latin-1 signs that units need arrive as U+FFFD."""
    label = re.sub("\ufffd(?=m)", "µ", label.replace("/s\ufffd", "/s²"))
    return "" if label.upper() == "NONE" else label
