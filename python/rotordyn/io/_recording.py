"""From a file of any known format to a `Recording`."""

import codecs
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn.io._channels import Channel, Contents, Key, check_complete, find, listing, stack
from rotordyn.io._files import PathLike, about, check_size, decode
from rotordyn.io._lvm import read_lvm
from rotordyn.io._matlab import read_matlab
from rotordyn.io._tdms import read_tdms
from rotordyn.io._text import read_head, read_table
from rotordyn.io._time import rate_of, split_off_time
from rotordyn.io._uff import read_uff
from rotordyn.io._wav import read_wav
from rotordyn.model._units import motion, to_si
from rotordyn.records._labels import one_for_each
from rotordyn.records._recording import Recording

_TABLES = (".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm")
_READERS = {
    **dict.fromkeys((".uff", ".unv", ".uf", ".uff58", ".bunv"), read_uff),
    ".mat": read_matlab,
    ".tdms": read_tdms,
    ".wav": read_wav,
}
SUFFIXES = (*_TABLES, *_READERS)

_MAX_LVM_BYTES = 2**29  # its text is held several times over

#: Rates that differ by less than this share are one rate, rounded differently.
SAME_RATE = 1e-3


def read_recording(
    path: PathLike,
    *,
    fs: float | None = None,
    channels: Key | Sequence[Key] | None = None,
    units: str | Sequence[str] | None = None,
    rpm: float | str | None = None,
    tachometer: Key | None = None,
    pulses_per_revolution: int = 1,
    time: Key | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Recording:
    """Reads a CSV or text export, or a WAV, MATLAB, UFF, TDMS or LVM file, by its suffix.

    Parameters
    ----------
    path : str or path
    fs : float, optional
        The sampling rate in Hz, where the file has none or its times are uneven.
    channels : str, int or a sequence of them, optional
        Names, or positions from 0. In a text file a position counts every column. By default all
        signals are read, except the time, the speed and the tachometer.
    units : str or sequence of str, optional
        What the values are in, where the file does not say. `Recording.to` converts them.
    rpm : float or str, optional
        The speed, or the name of the column or variable that holds it.
    tachometer : str or int, optional
        The channel whose pulses give the speed.
    pulses_per_revolution : int
    time : str or int, optional
        The time column, where it is not recognised.
    decimal : {".", ","}, optional
        The decimal mark of a text file, where it is ambiguous.
    encoding : str, optional
        Of a text file that has no byte-order mark and is neither UTF-8 nor Windows-1252.

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous. The message names the argument that settles it.
    """
    path = Path(path)
    fs = None if fs is None else _checks.positive("fs", fs)
    _checks.choice("decimal", decimal, (None, ".", ","))
    if rpm is not None and tachometer is not None:
        raise ValueError("give either rpm or tachometer, not both")
    if encoding is not None:
        codecs.lookup(encoding)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; read it with read_folder")
    keys = [] if channels is None else _listed(channels)

    with about(path), ExitStack() as open_files:
        contents = _open(path, open_files, encoding, decimal)
        if contents.doubt and not keys:
            raise ValueError(f"{contents.doubt}; choose columns by position with channels=[...]")
        rpm = contents.numbers.get(rpm, rpm) if isinstance(rpm, str) else rpm
        speed_key = rpm if isinstance(rpm, str) else tachometer
        signals = _signals(contents, time, keys if speed_key is None else [*keys, speed_key])

        speed = None
        if speed_key is not None:
            (speed,) = find(signals, speed_key, "tachometer" if rpm is None else "rpm")
        chosen = [c for key in keys for c in find(signals, key, "channels")]
        chosen = chosen or _default_choice([c for c in signals if c is not speed])
        fs = _common_rate(chosen, fs)
        _checks.output_size(8 * len(chosen) * chosen[0].length, "read fewer with channels=[...]")
        values = (contents.stack or stack)(chosen)
        teeth = None if tachometer is None else pulses_per_revolution
        speeds = rpm if speed is None else _speeds(speed, teeth, chosen[0].length, fs)
        names, stated = [c.name for c in chosen], _units(chosen, contents.unit, units)
        try:
            return Recording(values, fs, rpm=speeds, channels=names, units=stated)
        except ValueError:
            for channel, row in zip(chosen, values, strict=True):
                check_complete(channel, row, "leave it out with channels=[...]")
            raise


def _listed(channels: Key | Iterable[Key]) -> list[Key]:
    if isinstance(channels, str) or not isinstance(channels, Iterable):
        return [channels]
    if not (keys := list(channels)):
        raise ValueError("channels is empty; leave it out to read every channel")
    return keys


def _open(path: Path, open_files: ExitStack, encoding: str | None, decimal: str | None) -> Contents:
    suffix = path.suffix.lower()
    # These are read channel by channel, so only what is chosen counts against the limit.
    check_size(path, np.inf if suffix in (".mat", ".tdms", ".wav") else _checks.MAX_OUTPUT_BYTES)
    if suffix in _TABLES or not suffix[1:2].isalpha():  # some loggers number their files
        head = read_head(path, encoding)
        # LabVIEW writes its header under any suffix, and .lvm files without one.
        if "LabVIEW Measurement" in "".join(head.lines[:2]):
            check_size(path, _MAX_LVM_BYTES)
            return read_lvm(decode(path.read_bytes(), encoding)[0])
        return read_table(head, decimal)
    if suffix in _READERS:
        return _READERS[suffix](path, open_files)
    raise ValueError(f"the suffix {suffix} is not one of {', '.join(SUFFIXES)}; export to one")


def _signals(contents: Contents, time: Key | None, keys: Sequence[Key]) -> list[Channel]:
    columns = [column for column in contents.channels if column.length]
    if not columns or (contents.timed and time is None):
        return columns
    _checks.output_size(8 * max(c.length for c in columns), "save the file in pieces")
    given = None if time is None else find(columns, time, "time")[0]
    wanted = [c for c in columns if c.name in keys or (not c.named and c.position in keys)]
    return split_off_time(columns, given, wanted)


def _default_choice(signals: list[Channel]) -> list[Channel]:
    """Beside a time vector, arrays of other lengths are spectra and the like."""
    if not signals:
        raise ValueError("it holds no signal, other than a time or a speed")
    if any(c.time for c in signals):
        return [c for c in signals if c.time or not c.spare]
    return signals


def _common_rate(chosen: Sequence[Channel], given: float | None) -> float:
    if len({c.length for c in chosen}) > 1:
        sizes = ", ".join(f"{c.name!r} has {c.length}" for c in chosen[:20])
        raise ValueError(f"the channels differ in samples: {sizes}; choose with channels=[...]")
    measure, rates = cache(rate_of), []
    for channel in chosen:
        with suppress(*[ValueError] * bool(given)):
            rates.append(measure(channel.time, channel.fs) if channel.time else channel.fs)
    known = [rate for rate in rates if rate]
    if known and max(known) > min(known) * (1 + SAME_RATE):
        raise ValueError(
            f"the channels' rates differ, from {min(known):g} to {max(known):g} Hz; "
            f"choose with channels=[...] among {listing(chosen)}"
        )
    if given is None:
        if not known:
            raise ValueError(
                "it states no sampling rate and has no time column; give the rate with fs=, "
                "or name the column with time="
            )
        return known[0]
    if known and abs(known[0] / given - 1) > 10 * SAME_RATE:
        warnings.warn(f"fs={given:g} overrides the file's rate of {known[0]:g} Hz", stacklevel=3)
    return given


def _speeds(channel: Channel, teeth: int | None, n_samples: int, fs: float) -> Array:
    """The rpm at each sample, from a channel that may have a rate of its own."""
    values = channel.values.astype(float)
    check_complete(channel, values, "give the speed as a number with rpm=")
    rate = fs if len(values) == n_samples else _common_rate([channel], None)
    if abs(len(values) / rate - n_samples / fs) > 2 / min(rate, fs):
        raise ValueError(
            f"{channel.name!r} lasts {len(values) / rate:g} s and the signals "
            f"{n_samples / fs:g} s; give the speed as a number with rpm="
        )
    if teeth is not None:
        from rotordyn.signal import tachometer_speed

        values = tachometer_speed(values, rate, pulses_per_revolution=teeth)
    elif channel.unit:
        try:
            values *= to_si(f"1 {channel.unit}", "rpm")
        except ValueError:
            raise ValueError(
                f"rpm={channel.name!r} is in {channel.unit}, which is no speed; "
                "for pulses use tachometer="
            ) from None
    if len(values) == n_samples:
        return values
    return np.asarray(np.interp(np.arange(n_samples) * (rate / fs), np.arange(len(values)), values))


def _units(
    chosen: Sequence[Channel], usual: str, given: str | Sequence[str] | None
) -> Sequence[str]:
    if given is None:
        return [channel.unit or usual for channel in chosen]
    if isinstance(given, Mapping):
        raise TypeError(f"units must be one unit, or a list with one for each channel; got {given}")
    units = one_for_each("units", given, len(chosen))
    for channel, unit in zip(chosen, units, strict=True):
        with suppress(ValueError):
            if channel.unit not in ("", unit) and motion(channel.unit) != motion(unit):
                warnings.warn(
                    f"units={unit!r} relabels {channel.name!r}, which the file gives in "
                    f"{channel.unit}; to convert it, use Recording.to",
                    stacklevel=3,
                )
    return units
