"""LabVIEW measurement files: lvm_read reads the headers, and pandas the rows."""

import csv
import io
import re
import warnings
from typing import Any

import numpy as np

from rotordyn._checks import Array
from rotordyn.io._channels import Channel, Contents, held
from rotordyn.io._clock import clock_seconds
from rotordyn.io._files import library, parsing
from rotordyn.io._text import as_numbers
from rotordyn.io._time import rate_from


def read_lvm(text: str) -> Contents:
    """Segments are joined, and their start times checked like any time column."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace(" \n", "\n")
    # A blank line starts a segment, unless rows follow it.
    parts = re.split(r"\n[\t,]?\n", re.sub(r"\n(?:[ \t,]*\n)+(?=[\t,\d-]|\Z)", "\n", text))
    headers, rows = zip(*map(_split_segment, parts), strict=True)
    with parsing("LVM"):
        found = library("lvm_read").read_str("\n\n".join(headers) + "\n")
        segments = [found[i] | {"rows": body} for i, body in enumerate(rows[1:]) if body]
        first, names = segments[0], segments[0]["Channel names"]
    if any(segment["Channel names"] != names for segment in segments):
        raise ValueError("its segments hold different channels; save them to separate files")
    if str(first.get("X_Dimension", [""])[0]).lower() == "frequency":
        raise ValueError("it holds spectra, not time records")

    columns = [c for c, name in enumerate(names) if name != "Comment" and name]
    shift = 1 if found.get("X_Columns") == "No" else 0
    table = _parse(found, segments, [column + shift for column in columns])
    source, time, channels = held(table), None, []
    for row, column in enumerate(columns):
        if np.isnan(table[row]).all():  # declared, but never written to
            continue
        if names[column] == "X_Value":
            time = Channel("X_Value", table.shape[1], source, row, unit="s")
            continue
        # The headers' fields stand above their columns, after the key.
        unit = next(iter(first.get("Y_Unit_Label", [])[column + shift - 1 :]), "")
        step = next(iter(first.get("Delta_X", [])[column + shift - 1 :]), np.nan)
        channel = Channel(names[column], table.shape[1], source, row, unit=unit, time=time)
        channel.fs = rate_from(step) if 0 < step != 1 else None
        if time is None and len(segments) > 1 and channel.fs:
            channel.time = _segment_times(segments, step)
        channels.append(channel)
    return Contents(channels, timed=True)


def _split_segment(text: str) -> tuple[str, str]:
    """Its header, up to the line of names, and its rows."""
    names = re.search(r"^X_Value[\t,].*", text, re.MULTILINE)
    return (text[: names.end()], text[names.end() :].strip("\n")) if names else (text, "")


@parsing("LVM")
def _parse(found: dict[str, Any], segments: list[dict[str, Any]], columns: list[int]) -> Array:
    """(columns, samples), with NaN for whatever is no number."""
    pandas, decimal = library("pandas"), found["Decimal_Separator"]
    with warnings.catch_warnings(action="ignore", category=pandas.errors.DtypeWarning):
        table = pandas.read_csv(
            io.BytesIO(b"\n".join(segment["rows"].encode() for segment in segments)),
            sep="," if found.get("Separator") == "Comma" else "\t",
            decimal=decimal,
            header=None,
            usecols=columns,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
        )
    return np.array([as_numbers(table[column], decimal) for column in columns])


def _segment_times(segments: list[dict[str, Any]], step: float) -> Channel:
    starts = np.array([segment.get("X0", [0.0])[0] for segment in segments])
    if not np.ptp(starts) and all("Time" in segment for segment in segments):
        starts = clock_seconds(np.array([segment["Time"][0] for segment in segments]))
    pieces = [
        t + step * np.arange(s["rows"].count("\n") + 1)
        for t, s in zip(starts, segments, strict=True)
    ]
    times = np.concatenate(pieces)
    return Channel("the segments' start times", len(times), held(times), unit="s")
