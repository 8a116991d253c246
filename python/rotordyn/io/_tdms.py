"""TDMS files, through npTDMS."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rotordyn._checks import Array
from rotordyn.io._channels import Channel, Contents
from rotordyn.io._files import library, parsing
from rotordyn.io._time import rate_from, seconds_in


def read_tdms(path: Path, open_files: ExitStack) -> Contents:
    """Channels are named "group/channel", and come with their scaling applied."""
    nptdms = library("nptdms")
    # npTDMS only logs that a segment holds less than its header claims.
    log, complaints = logging.getLogger("nptdms.tdms_segment"), list[logging.LogRecord]()
    log.addFilter(note := complaints.append)  # type: ignore[arg-type]
    open_files.callback(log.removeFilter, note)  # type: ignore[arg-type]
    with parsing("TDMS"):
        # A file object keeps npTDMS from trusting an index file, which may be stale.
        file = nptdms.TdmsFile.open(open_files.enter_context(path.open("rb")))
        is_cut = file.file_status.incomplete_final_segment
    if is_cut or any("chunk size" in record.msg for record in complaints):
        raise ValueError("a segment claims more data than it holds; it is truncated or damaged")
    channels = {}
    for channel in [channel for group in file.groups() for channel in group.channels()]:
        properties = channel.properties
        axis = str(properties.get("wf_xunit_string") or "s")
        if not len(channel) or channel.dtype.kind not in "fiuM" or "hz" in axis.lower():
            continue
        # LabVIEW writes a step of 1 where it was given none.
        step = float(properties.get("wf_increment", 0)) * (seconds_in(axis) or 0)
        unit = properties.get("unit_string") or properties.get("NI_UnitDescription", "")
        found = Channel(
            f"{channel.group_name}/{channel.name}",
            len(channel),
            partial(_values, channel),
            unit="s" if channel.dtype.kind == "M" else str(unit),
            fs=rate_from(step) if 0 < step != 1 else None,
            aliases=(channel.name,),
        )
        channels[found] = channel

    @parsing("TDMS")
    def stack(chosen: Sequence[Channel]) -> Array:
        signals = np.zeros((len(chosen), chosen[0].length))
        for chunk in file.data_chunks():
            for row, each in zip(signals, chosen, strict=True):
                piece = chunk[channels[each].group_name][channels[each].name]
                row[piece.offset : piece.offset + len(piece)] = piece[:]
        return signals

    return Contents(list(channels), stack=stack)


@parsing("TDMS")
def _values(channel: Any) -> Array:
    values = channel.read_data()
    if values.dtype.kind == "M":
        values = (values - values[0]) / np.timedelta64(1, "s")
    return np.asarray(values)[None]
