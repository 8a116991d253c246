"""Where the numbers of a text export begin, and how they are separated."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

Row: TypeAlias = list[str]

_MAX_COLUMNS = 1024
_MAX_FIELD = 200  # characters of a field that are looked at
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|n/?a|#n/a)", re.IGNORECASE)
_DAY = r"[\d./-]{6,10}|(\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?,?)[ -]\d{2,4}"
_CLOCK = re.compile(rf"(({_DAY})[ T]+)?\d\d?:\d\d:\d\d([.,]\d+)?\s?(Z|[AP]M|[-+][\d:]{{2,5}})?")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d(\d\d)?")
_MISSPELT = re.compile(r"[-+\u2212(]?\d[\d.,' \xa0]*([-)]|[^\W\d][^\s]{0,5})?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Layout(NamedTuple):
    delimiter: str
    decimal: str
    quoted: bool
    first: Row  #: of numbers
    above: list[Row]  #: every line before that row
    numbers: list[int]  #: the columns that hold numbers
    clocks: list[int]  #: those that hold times of day
    words: list[int]  #: those that hold other text
    #: Whether each row could as well be one number with a decimal comma.
    unclear_commas: bool


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell))


def cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def find_layout(lines: Sequence[str], decimal: str | None) -> Layout:
    """The last rows of the file's head show the table's form; the first such row starts it."""
    tail = _last(lines, r"""[\s,;|"]*[-+]?[.,]?\d""") or _last(lines, r"\D*\d")
    if not tail:
        raise ValueError(f"no rows of numbers were found in its first {len(lines)} line(s)")
    present = [d for d in "\t;,| " if any(d in line.strip() for line in tail[-9:])] or ["\t"]
    delimiter = max(present, key=lambda d: _share_of_numbers(tail[-9:], d))
    unclear = False
    if delimiter == ",":
        delimiter, unclear = _read_commas(tail, decimal)
    sample = [split(line, delimiter) for line in tail[-9:]]
    if not 0 < (width := max(map(len, sample), default=0)) <= _MAX_COLUMNS:
        raise ValueError(
            f"its rows have over {_MAX_COLUMNS} fields; write one row for each sample, "
            "with a column for each channel"
        )

    def columns(test: "re.Pattern[str]") -> list[int]:
        counts = [sum(bool(test.fullmatch(cell(row, c))) for row in sample) for c in range(width)]
        return [column for column, count in enumerate(counts) if count > len(sample) / 2]

    numbers, clocks = columns(_NUMBER), columns(_CLOCK)
    words = [c for c in columns(re.compile(r".*\w.*")) if c not in numbers + clocks]
    if not numbers:
        raise ValueError(
            f"no column of numbers was found; a typical line is {tail[-1].strip()[:80]!r}. "
            "Numbers may have no units or thousands separators"
        )
    # These are refused later, with their line, rather than passed over as words.
    numbers += [c for c in words if all(_is_misspelt(cell(row, c)) for row in sample[-3:])]
    numbers.sort()
    start, above = _find_start(lines, delimiter, numbers, clocks)
    rows = [split(line, delimiter) for line in (*lines[start : start + 20], *tail[-20:])]
    first = [row for row in rows[:20] if any(row)]
    words = [c for c in words if c not in numbers and not any(is_number(cell(r, c)) for r in rows)]
    numbers += [
        c
        for c in range(min(map(len, first)))
        if c not in numbers + words + clocks and all(is_number(row[c]) for row in first)
    ]
    return Layout(
        delimiter,
        decimal or _decimal_mark(cell(row, c) for row in rows for c in numbers),
        any(line.count('"') > 1 for line in (lines[start], *tail[-9:])),
        rows[0],
        above,
        sorted(numbers),
        clocks,
        words,
        unclear,
    )


def split(line: str, delimiter: str) -> Row:
    line = line.replace("\r", "").rstrip("\n")[: csv.field_size_limit()]
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [field.strip()[:_MAX_FIELD] for field in fields]


def _is_misspelt(field: str) -> bool:
    return bool(_MISSPELT.fullmatch(field) and not _DATE.fullmatch(field))


def _last(lines: Sequence[str], pattern: str) -> list[str]:
    return list(filter(re.compile(pattern).match, lines[-200:]))


def _share_of_numbers(lines: Sequence[str], delimiter: str) -> float:
    cells = [field for line in lines for field in split(line, delimiter) if field]
    return sum(is_number(field) or is_clock(field) for field in cells) / max(len(cells), 1)


def _read_commas(lines: Sequence[str], decimal: str | None) -> tuple[str, bool]:
    """The delimiter, and whether it is in doubt: "0,5" is two whole numbers or one fraction."""
    rows = [line.strip() for line in lines]
    pair = r"[-+]?\d+,\d+([eE][-+]?\d+)?"
    if decimal == "." or not all(re.fullmatch(r"[-+\d,eE]+", row) for row in rows[-9:]):
        return ",", False
    # Whole numbers have no leading zeros, and no negative zero.
    fractions = any(re.search(r",0\d|(^|,)-0,|,\d+[eE]", row) for row in rows)
    if all(re.fullmatch(rf"{pair}|[-+]?\d+", row) for row in rows[-9:]):
        if fractions or decimal == "," or any("," not in row for row in rows[-9:-1]):
            return "\t", False
        return ",", len(rows) < 100 or all(row[-2:-1] == "," for row in rows)
    if fractions and all(re.fullmatch(rf"({pair},)+{pair},?", row) for row in rows[-3:]):
        raise ValueError(
            f"commas seem to mark both columns and decimals, as in {rows[-1][:60]!r}; export it "
            'with another delimiter, or give decimal="." if these are whole numbers'
        )
    return ",", False


def _find_start(
    lines: Sequence[str], delimiter: str, numbers: Sequence[int], clocks: Sequence[int]
) -> tuple[int, list[Row]]:
    """A damaged row at the top belongs to the table, where it is refused, not to the preamble."""
    rows: list[Row] = []
    start, headed, sure = None, False, False
    for index, line in enumerate(lines):
        rows.append(row := split(line, delimiter))
        if not any(row):
            continue
        cells = [cell(row, c) for c in numbers]
        found = list(map(is_number, cells))
        # A line that opens with a word is a setting, such as "Gain,1,1".
        opens = found[0] or not cells[0] or (all(found[1:]) and re.search(r"\d|^#.*!", cells[0]))
        timed = all(is_clock(cell(row, c)) for c in clocks)
        is_data = opens and timed and any(found) and len(row) > (len(cells) > 1)
        if start is not None and (is_data or sure):
            break
        start, sure = index if is_data else None, bool(is_data and headed and len(cells) > 1)
        headed = all(cells) and not any(found)
    if start is None:
        raise ValueError(f"no table of numbers was found in its first {len(lines)} line(s)")
    # Data frames write 0, 1, 2 above columns that have no names.
    top, below = rows[start], rows[-1]
    names = top[1:] if top[:1] == [""] else top
    counted = len(top) > 1 and names == [str(i) for i in range(len(names))]
    if counted and start == 0 and any("." in field for field in below):
        firsts = [cell(split(line, delimiter), 0) for line in lines[:4]]
        if not top[0] or not _evenly_spaced(firsts):
            return 1, [[]]
    for index in range(start) if delimiter == " " else ():  # aligned names may hold single spaces
        if len(names := re.split(r"\s{2,}|\t", lines[index].strip("#% \t\r\n"))) == len(top) > 1:
            rows[index] = names
    return start, rows[:start]


def _evenly_spaced(cells: Sequence[str]) -> bool:
    try:
        values = [float(field.replace(",", ".")) for field in cells]
    except ValueError:
        return True
    return all(abs(value - i * values[1]) < abs(values[1]) / 2 for i, value in enumerate(values))


def _decimal_mark(cells: Iterable[str]) -> str:
    numbers = list(filter(is_number, cells))
    commas = [number for number in numbers if "," in number]
    if len(commas) <= sum("." in number for number in numbers):
        return "."
    if all(map(_THOUSANDS.fullmatch, commas)):
        raise ValueError(
            f'the comma in {commas[0]!r} may mark decimals or thousands; give decimal="," for '
            "decimals, or export the file without thousands separators"
        )
    return ","
