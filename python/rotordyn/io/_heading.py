"""Names, units and the rate, from the lines above a table of numbers."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from rotordyn.io._layout import Layout, Row, cell, is_clock, is_number
from rotordyn.io._time import is_time_name, rate_from, seconds_in

_UNIT = re.compile(
    r"[kmuµμn]?(s|secs?|seconds?|g|g's|v|volts?|a|n|nm|pa|bar|hz|m)|[kmuµμc]?m/s(ec)?(\^?2|²|/s)?"
    r"|in(ch)?(/s(ec)?(\^?2|²)?)?|ips|mils?|microns?|rpm|[1u]/min|min|rad(/s)?|deg|°[cf]?|eu|counts?|%|-",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"(.*?)[\s_]*([(\[{])\s*([^()\[\]]*?)\s*[)\]}]")
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")
#: What a spreadsheet would run, unless an apostrophe stands before it.
FORMULA = r"\s*[-+=@]"
_ESCAPE = re.compile(f"^'(?={FORMULA})")
_NAME_KEY = re.compile(r"source|(channel|signal)( name)?|name|title", re.IGNORECASE)
_UNIT_KEY = re.compile(r"((vertical|y|eng|engineering)\.?[ _-]?)?units?", re.IGNORECASE)
_UNIT_SETTING = re.compile(r"(?:vertical |y[ _-]?)?units?[ :=]+(\S+)", re.IGNORECASE)

RATE_KEY = re.compile(r"f_?s|sr|(.*[ _])?sampl(e|ing)[ _]?(rate|freq(uency)?)([ _]?hz)?|abtastrate")
STEP_KEY = re.compile(r"dt|delta[ _]?t|time[ _]?step|sampl(e|ing)[ _]?(period|interval)")
_SETTING = re.compile(
    r"[#%\s]*([a-z_ ]+?)\s*(?:[(\[](\S+)[)\]])?[\s:=]+(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)\s*([^\s\d]*)"
    r"(?:\s+\D.*)?"
)
_HERTZ = {"": 1, "hz": 1, "s/s": 1, "sa/s": 1, "sps": 1, "khz": 1e3, "ks/s": 1e3, "ksa/s": 1e3}


class Heading(NamedTuple):
    labels: dict[int, str]  #: by column, as written
    units: dict[int, str]
    unit: str  #: one stated for the whole table
    fs: float | None
    #: How many columns a row of names covers. Fields beyond them are stray.
    width: int | None = None
    doubt: str = ""


def read_heading(layout: Layout) -> Heading:
    rows = [_tidy(row, layout.delimiter) for row in layout.above]
    rows = [row for row in rows if re.search(r"\w", "".join(row))]
    columns = sorted(layout.numbers + layout.clocks)
    lines = [" ".join(" ".join(row).split())[:200] for row in rows]
    stated = [found[1] for line in lines if (found := _UNIT_SETTING.fullmatch(line))]

    units = _keyed(rows, columns, _UNIT_KEY)
    if rows and _is_units_row(rows, columns):
        given = {c: text.strip("()[]{} ") for c, text in enumerate(rows.pop())}
        units |= {c: unit for c, unit in given.items() if unit != "-"}
    labels = _keyed(rows, columns, _NAME_KEY)
    heading = Heading(labels, units, stated[0] if len(stated) == 1 else "", _stated_rate(lines))

    for row in rows[:-4:-1]:
        timed = is_time_name(split_unit(row[0])[0])
        if not (row is rows[-1] or (timed and not re.search(r"\d:\d", "".join(row)))):
            continue
        names = heading._replace(labels=dict(enumerate(row)), width=len(row))
        prose = layout.delimiter == " " or not (timed or _are_single_words(row))
        if _is_names_row(row, columns):
            if len(row) <= len(layout.first) or not prose:
                return names
            # There are more words than columns, so only the first can be placed.
            return heading._replace(labels={0: row[0]} if timed else {})
        covered = [c for c in columns if c < len(row)]
        if row is rows[-1] and len(row) > 1 and not labels and _is_names_row(row, covered):
            if timed:
                return names
            if not prose:
                doubt = f"the header names {len(row)} columns, but the rows have {columns[-1] + 1}"
                return heading._replace(doubt=doubt)
    return heading


def split_unit(label: str) -> tuple[str, str]:
    """The name and the unit of ``"Drive end (mm/s)"`` or ``"Drive end / mm/s"``."""
    label = _ESCAPE.sub("", label)
    found = _BRACKETS.fullmatch(label.translate(_FULL_WIDTH))
    if found and (_UNIT.fullmatch(found[3]) or (found[2] == "[" and not found[3].isdigit())):
        return found[1], found[3]
    name, _, unit = label.partition(" / ")
    return (name, unit) if _UNIT.fullmatch(unit) else (label, "")


def _tidy(row: Row, delimiter: str) -> Row:
    """Without a comment sign or empty last fields, and with "(s)" joined to the name before it."""
    if row and row[0] not in ("#", "%"):
        row = [row[0].lstrip("#% "), *row[1:]]
    elif delimiter == " ":
        row = row[1:]
    if delimiter == " " and row and row[0][:1] not in "([":
        row = re.findall(r"[^\0]+(?:\0[(\[][^)\]]*[)\]])?", "\0".join(row))
        row = [text.replace("\0", " ") for text in row]
    while row and not row[-1]:
        row = row[:-1]
    return row


def _are_single_words(row: Row) -> bool:
    return not any(" " in split_unit(text)[0] for text in row)


def _is_units_row(rows: Sequence[Row], columns: Sequence[int]) -> bool:
    cells = [cell(rows[-1], c) for c in columns]
    known = [bool(_UNIT.fullmatch(text) or re.fullmatch(r"[(\[].*[)\]]", text)) for text in cells]
    if any(is_time_name(text) and not seconds_in(text) for text in cells):
        return False
    if len(rows) > 1 and _is_names_row(rows[-2], columns) and any(known):
        return 2 * sum(known) >= sum(map(bool, cells)) and not any(map(is_number, cells))
    # Alone, "a" or "v" is more likely a name.
    return all(known) and not any(text in ("a", "v", "n", "m", "A", "rpm") for text in cells)


def _is_names_row(row: Row, columns: Sequence[int]) -> bool:
    cells = [cell(row, c) for c in columns]
    if not (any(cells) and all(cells[1:])) or any(map(is_clock, cells)):
        return False
    if len(columns) == 1 and re.search(r"[:=]", cells[0]):
        return False
    return not any(map(is_number, cells)) or is_time_name(split_unit(cells[0])[0])


def _keyed(rows: Sequence[Row], columns: Sequence[int], key: re.Pattern[str]) -> dict[int, str]:
    """Settings above each column, with their key in the field before or at the line's start."""
    return {
        c: row[c]
        for row in rows
        for c in columns
        if c > 0
        and len(row) > columns[-1]
        and (len(row) > 2 or key is _NAME_KEY)
        and cell(row, c)
        and not key.fullmatch(row[c])
        and any(key.fullmatch(text.rstrip(":")) for text in (row[c - 1], row[0]))
    }


def _stated_rate(lines: Sequence[str]) -> float | None:
    rates = set()
    for line in lines:
        if not (found := _SETTING.fullmatch(line.lower())):
            continue
        key, unit, number = found[1], found[2] or found[4], found[3]
        value = float(number.replace(",", "."))
        if RATE_KEY.fullmatch(key) and unit in _HERTZ:
            # 25.600 Hz is 25600 in half the world.
            if _HERTZ[unit] > 1 or not re.fullmatch(r"\d{1,3}[.,]\d{3}", number):
                rates.add(value * _HERTZ[unit])
        elif STEP_KEY.fullmatch(key) and 0 < value < (math.inf if unit else 1):
            seconds = seconds_in(unit or "s")
            rates.add(rate_from(value * seconds) if seconds else 0)
    return rates.pop() if len(rates) == 1 and min(rates) > 0 else None
