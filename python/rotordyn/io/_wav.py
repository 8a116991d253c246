"""WAV files, through soundfile."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import numpy as np

from rotordyn._checks import Array
from rotordyn.io._channels import Channel, Contents
from rotordyn.io._files import library, parsing, truncated

#: By subtype, the narrowest type that holds a sample, and its full scale. Converting in soundfile
#: is slower.
_TYPES = {"PCM_16": ("int16", 2**15), "FLOAT": ("float32", 1)}
_BLOCK = 2**16  # values


def read_wav(path: Path, open_files: ExitStack) -> Contents:
    """Integer samples become shares of full scale."""
    with parsing("WAV"):
        file = open_files.enter_context(library("soundfile").SoundFile(path))
    # soundfile only logs that the file is shorter than its header says.
    claim = re.search(r"data\s*:\s*(\d+) \(should be (\d+)\)", file.extra_info)
    if claim and int(claim[1]) > int(claim[2]):
        raise truncated("the header", int(claim[1]), int(claim[2]), "bytes")
    dtype, full_scale = _TYPES.get(file.subtype, ("float64", 1))

    @parsing("WAV")
    def rows(chosen: Sequence[int]) -> Array:
        signals, step = np.empty((len(chosen), file.frames)), _BLOCK // file.channels
        file.seek(0)
        for first in range(0, file.frames, step):
            block = file.read(step, dtype, always_2d=True)
            for row, column in zip(signals[:, first : first + step], chosen, strict=True):
                row[:] = block[:, column]
                if full_scale > 1:
                    row *= 1 / full_scale
        return signals

    channels = [
        Channel(str(row), file.frames, cache(partial(rows, [row])), fs=float(file.samplerate))
        for row in range(file.channels)
    ]
    return Contents(channels, timed=True, stack=lambda chosen: rows([int(c.name) for c in chosen]))
