"""Which columns hold the time, and the rate that they give."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from rotordyn._checks import Array
from rotordyn.io._channels import Channel, check_complete, held

_SECONDS = {
    r"s|secs?|seconds?|sek": 1.0,
    r"ms|msecs?|millis|milliseconds?": 1e-3,
    r"[uµμ]s|[uµμ]secs?|micros|microseconds?": 1e-6,
    r"ns|nsecs?|nanoseconds?": 1e-9,
    r"mins?|minutes?": 60.0,
    r"h|hours?": 3600.0,
}
_TIME = re.compile(
    r"(?:t|(?:rel(?:ative)?|abs(?:olute)?|elapsed|date|sample)?[ _]?time(?:[ _]?stamps?)?|times"
    r"|zeit|temps|tiempo|tempo|tijd|tid|czas|время|时间|時間|x_value|x-axis|(?=seconds?$))"
    rf"(?:[ _/]*(?:in )?({'|'.join(_SECONDS)}))?",
    re.IGNORECASE,
)
_COUNTER = re.compile(r"(sample|row|point|scan)s?([ _]?(no\.?|number|index|#))?|index|idx|no\.?|#")
_HINT = re.compile(r"time|elapsed|millis|micros|seconds", re.IGNORECASE)
_BLOCK = 2**15


@lru_cache(maxsize=256)
def seconds_in(unit: str) -> float | None:
    return next((size for u, size in _SECONDS.items() if re.fullmatch(u, unit.lower())), None)


def rate_from(step: float) -> float:
    """Without the last digits, so that a step of 5e-5 s gives 20000 Hz exactly."""
    return float(f"{1 / step:.13g}")


def is_time_name(name: str) -> bool:
    return bool(name and _TIME.fullmatch(name))


def split_off_time(
    columns: Sequence[Channel], given: Channel | None, wanted: Collection[Channel]
) -> list[Channel]:
    """The signals, each with its ``time``. A column in ``wanted`` is not guessed to be one."""
    columns = _join_clock_fields(list(columns), wanted)
    free = [c for c in columns if c not in wanted and c is not given]
    counters = [c for c in free if _is_counter(c, first=c is columns[0]) and len(columns) > 1]
    rest = [c for c in columns if c not in counters]
    times = [c for c in rest if c is given or (c not in wanted and _is_named_time(c))]
    if not times and len(rest) > 1 and rest[0] in free and _looks_like_time(rest[0]):
        first = rest[0].values
        times = [c for c in rest if c is rest[0] or (c in free and _repeats(c, first))]
    if given is None and all(c in times for c in rest):
        return []

    # A stamp in whole seconds gives way to a finer time.
    fine = [c for c in times if np.diff(c.values[:4]).all()] or times
    signals, latest = [], None
    for column in rest:
        if column in times:
            latest = column if column in fine else latest
            continue
        axes = [t for t in (given, latest, *fine) if t and t.length == column.length]
        column.time = column.time or next(iter(axes), None)
        signals.append(column)
    return signals


def rate_of(time: Channel, stated: float | None) -> float:
    """In Hz. A header's rate is taken where the times bear it out, as it has more digits."""
    t = time.values.astype(float, copy=False)
    if len(t) < 2:
        raise ValueError(f"{time.name!r} holds a single time; give the rate with fs=")
    step = (t[-1] - t[0]) / (len(t) - 1)
    slack = _rounding(time.values, step) + 0.02 * step
    if not (step > 0 and _is_even(t, step, slack)):
        check_complete(time, t, "give the rate with fs=")
        steps = np.diff(t)
        usual = np.median(steps)
        worst = int(np.argmax(np.abs(steps - usual)))
        raise ValueError(
            f"the time step in {time.name!r} is uneven: usually {usual:.6g}, but "
            f"{steps[worst]:.6g} before {time.locate(worst + 1)}. If no samples are missing and "
            "the times are only rounded or jittery, give the rate with fs="
        )
    seconds = seconds_in(time.unit) if time.unit else _seconds_by_name(time.name)
    # Times without a unit are seconds, unless that makes the rate too low for vibration.
    if seconds is None and (time.unit or step >= (1 if len(t) <= 200 else 0.02)):
        if stated:
            return stated
        raise ValueError(
            f"{time.name!r} rises in steps of {step:.6g} {time.unit or 'with no unit'}, which "
            "gives no rate; give it with fs="
        )
    if stated and abs(stated * step * (seconds or 1) - 1) > 0.1:
        if seconds is None and abs(stated * step / 1e3 - 1) < 0.1:  # milliseconds
            return stated
        raise ValueError(
            f"it states a rate of {stated:g} Hz, but {time.name!r} gives "
            f"{1 / (step * (seconds or 1)):g} Hz; say which is right with fs="
        )
    seconds = seconds or 1.0
    if stated and abs(1 / (stated * seconds) - step) * (len(t) - 1) <= slack:
        return stated
    return rate_from(step * seconds)


def _seconds_by_name(name: str) -> float | None:
    """Of a name that ends in its unit, such as "elapsed_ms" or "timeMs"."""
    found = _TIME.fullmatch(name)
    words = re.findall(
        r"[^\W\d_]+", (found and found[1]) or re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    )
    return seconds_in(words[-1]) if words else None


def _is_even(t: Array, step: float, slack: float) -> bool:
    ramp = np.arange(min(_BLOCK + 1, len(t))) * step
    for first in range(0, len(t) - 1, _BLOCK):
        block = t[first : first + _BLOCK + 1]
        errors = block - ramp[: len(block)]
        errors -= t[0] + first * step
        if not (
            np.abs(errors).max() <= slack + step / 4 and np.abs(np.diff(errors)).max() <= slack
        ):
            return False
    return True


def _rounding(t: Array, step: float) -> float:
    """How coarsely the times were written, unless that is coarse enough to hide a lost sample."""
    starts = np.linspace(0, max(len(t) - 8, 0), 9).astype(int)
    windows = t[starts[:, None] + np.arange(min(len(t), 8))].astype(float)
    if not (step > 0 and np.isfinite(windows).all()):
        return 0.0
    single = np.array_equal(windows, windows.astype(np.float32))
    binary = float(np.spacing(np.abs(windows).max().astype(np.float32 if single else float)))
    # A fixed number of digits rounds some stretches more coarsely than others.
    for digit in 10.0 ** (np.floor(np.log10(step)) - np.arange(3)):
        if (np.abs(windows / digit - np.round(windows / digit)).max(axis=1) < 1e-3).any():
            binary += digit
            break
    return binary if binary < step / 1.5 else 0.0


def _is_named_time(column: Channel) -> bool:
    if column.unit and seconds_in(column.unit) is None and not column.name.lower().startswith("ti"):
        return False  # such as a temperature T
    names = (column.name, *column.aliases)
    if any(is_time_name(name) and name != "T" for name in names):
        return column.named or _rises(column.values)
    hinted = seconds_in(column.unit) or "T" in names or _HINT.search(column.name)
    return bool(hinted) and _rises(column.values)


def _is_counter(column: Channel, *, first: bool) -> bool:
    named = _COUNTER.fullmatch(column.name.lower())
    leads = first and column.length >= 16 and _is_column(column) and not is_time_name(column.name)
    if not (named or leads) or seconds_in(column.unit):
        return False
    values = column.values
    return all((np.diff(part) == 1).all() for part in (values[:16], values))


def _is_column(channel: Channel) -> bool:
    """Of a table or a matrix, where the place may tell what a name does not."""
    return channel.position is not None or not channel.named


def _looks_like_time(column: Channel) -> bool:
    if column.unit or (column.fs and not _is_column(column)) or not _rises(t := column.values):
        return False
    if not column.named and len(t) >= 16:  # uneven times, but not the flank of a slow wave
        steps = np.diff(t[:: max(1, len(t) // 32)].astype(float))
        usual = np.nanmedian(steps)
        return bool(np.mean(np.abs(steps - usual) < 0.25 * usual) > 0.75)
    step = (t[-1] - t[0]) / (len(t) - 1)
    return bool(
        0 < step < 1
        and _is_even(t.astype(float, copy=False), step, _rounding(t, step) + 0.02 * step)
    )


def _rises(values: Array) -> bool:
    """True of a time column even where it is rounded, restarts or lacks a value."""
    for part in (values[:256], values[:: max(1, len(values) // 256)], values[-256:]):
        steps = np.diff(part.astype(float))
        if (steps < 0).sum() > len(part) // 100:
            return False
    steps = np.diff(values[:: max(1, len(values) // 256)].astype(float))
    return bool((steps > 0).sum() > len(steps) / 2)


def _repeats(column: Channel, first: Array) -> bool:
    return column.length == len(first) and all(
        np.array_equal(column.values[:end], first[:end], equal_nan=True) for end in (16, None)
    )


def _join_clock_fields(columns: list[Channel], wanted: Collection[Channel]) -> list[Channel]:
    """Hour, minute, second and microsecond in the first four columns become one time."""
    if len(columns) < 5 or any(c.position is None or c in wanted for c in columns[:4]):
        return columns
    *clock, micro = (c.values for c in columns[:4])
    for values, limit in zip(clock, (24, 60, 61), strict=True):
        if not np.isin(values[:256], np.arange(limit)).all():
            return columns
    if not (micro.min() >= 0 and micro.max() <= 1e6 and np.ptp(micro) > 99):
        return columns
    t = np.unwrap(np.dot([3600, 60, 1], clock), period=86400)
    t = t - t[0] + 1e-6 * micro
    if not _rises(t):
        return columns
    time = Channel("time", len(t), held(t), unit="s", position=0, locate=columns[0].locate)
    return [time, *columns[4:]]
