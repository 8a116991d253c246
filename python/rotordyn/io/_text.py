"""CSV and other text exports, parsed by pandas once their layout is known."""

import csv
import io
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rotordyn._checks import Array
from rotordyn.io._channels import Channel, Contents, held
from rotordyn.io._clock import STAMP, clock_seconds
from rotordyn.io._files import decode, library, parsing
from rotordyn.io._heading import read_heading, split_unit
from rotordyn.io._layout import Layout, cell, find_layout, is_clock, is_number, split

_HEAD = 2**18  # bytes that are searched for the first row of numbers
_AT_ONCE = 2**28  # bytes that pandas may spread over its threads, which Ctrl-C waits for
_TAIL = 2**12  # bytes that are searched for a footer
_REMARK = re.compile(
    r"comment|kommentar|note|remark|label|event|marker|unnamed|start$|increment$", re.IGNORECASE
)
#: By decimal mark, what makes a field fit for ``float``, or unfit if it has the other mark.
_SPELLINGS = {".": str.maketrans("_", "?", '"'), ",": str.maketrans(",._", ".??", '"')}


class Head(NamedTuple):
    """A text file's first lines, and how to read the rest."""

    path: Path
    lines: list[str]
    encoding: str
    line_end: str | None  #: where it is unusual


def read_head(path: Path, encoding: str | None) -> Head:
    with path.open("rb") as file:
        head, is_cut = file.read(_HEAD), bool(file.read(1))
    # The cut may fall within a character.
    text, encoding = decode(head.rstrip(bytes(range(128, 256))) if is_cut else head, encoding)
    if "\0" in text:
        raise ValueError(
            "this is not plain text: it holds NUL characters. It is binary or damaged, "
            "or needs encoding="
        )
    line_end = "\n" if "\r\r\n" in text else None if "\n" in text else "\r"
    lines = io.StringIO(text, newline=line_end or "").readlines()
    return Head(path, lines[:-1] if is_cut and len(lines) > 1 else lines, encoding, line_end)


def read_table(head: Head, decimal: str | None) -> Contents:
    layout = find_layout(head.lines, decimal)
    heading = read_heading(layout)
    if layout.unclear_commas and heading.width != 2:
        raise ValueError(
            'each row is either two whole numbers or one with a decimal comma; give decimal="." '
            'for two columns or decimal="," for one'
        )
    # A named column is read even where the sampled rows leave it empty.
    named = [c for c, label in heading.labels.items() if label and not _REMARK.match(label)]
    absent = [heading.labels[c] for c in named if c >= len(layout.first)]
    named = [c for c in named if c < len(layout.first)]
    columns = sorted({*layout.numbers, *layout.clocks, *named} - {*layout.words})
    columns = [c for c in columns if c < (heading.width or np.inf)]
    if columns[-1] >= len(layout.first):
        raise ValueError(f"values are missing at the end of line {len(layout.above) + 1}")
    table = _parse(head, layout, columns)
    values = {
        c: clock_seconds(table[c].to_numpy())
        if c in layout.clocks
        else as_numbers(table[c], layout.decimal)
        for c in columns
    }
    check = layout.numbers[0]
    expected = _number(layout.first[check], layout.decimal)
    if not np.allclose(values[check][:1], expected, equal_nan=True):
        raise ValueError(f"a quotation mark above line {len(layout.above) + 1} is not closed")
    rows = _filled_rows(table, values)

    def locate(column: int, index: int) -> str:
        row = index if rows is None else int(rows[index])
        found = table[column].iloc[row]
        wrong = isinstance(found, str) and not np.isfinite(values[column][row])
        return f"line {len(layout.above) + row + 1}" + (f" ({found[:30]!r})" if wrong else "")

    channels = []
    for column, numbers in values.items():
        numbers = numbers if rows is None else numbers[rows]
        label = heading.labels.get(column, "")
        name, unit = split_unit(label)
        channels.append(
            Channel(
                name or f"column {column}",
                len(numbers),
                held(numbers),
                unit="s" if column in layout.clocks else heading.units.get(column) or unit,
                fs=heading.fs,
                aliases=(label, f"column {column}", *["time"] * (column in layout.clocks)),
                named=bool(name) or column in layout.clocks,
                position=column,
                locate=partial(locate, column),
            )
        )
    doubt = f"the header names {absent[0]!r}, but its values are missing" if absent else ""
    return Contents(channels, doubt=heading.doubt or doubt, unit=heading.unit)


def _parse(head: Head, layout: Layout, columns: Sequence[int]) -> Any:
    """Blank lines are kept, so that a row's index gives its line."""
    pandas = library("pandas")
    read = partial(
        pandas.read_csv,
        head.path,
        encoding=head.encoding,
        encoding_errors="replace",
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        lineterminator=head.line_end,
        decimal=layout.decimal,
        skiprows=len(layout.above),
        header=None,
        index_col=False,
        quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.quoted,
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=[""],
    )
    chosen = {"usecols": columns, "dtype": dict.fromkeys(layout.clocks, STAMP)}

    with (
        parsing("text"),
        warnings.catch_warnings(action="ignore", category=pandas.errors.DtypeWarning),
    ):
        if footer := _footer_words(head, layout, columns):
            # Words make a column slow to read. As blanks they do no harm, if found nowhere else.
            table = read(na_values=["", *footer], **chosen)
            missing = table.isna().to_numpy().any(axis=1)
            if missing[missing.argmax() :].all():
                return table
        elif not (layout.clocks or layout.words) and head.path.stat().st_size < _AT_ONCE:
            # Without usecols pandas may use several cores, but it refuses stray fields.
            with suppress(pandas.errors.ParserError):
                return read()
        return read(**chosen)


def _footer_words(head: Head, layout: Layout, columns: Sequence[int]) -> list[str]:
    """What stands in the columns below the last row with a number."""
    with head.path.open("rb") as file:
        file.seek(max(head.path.stat().st_size - _TAIL, 0))
        lines = file.read().decode(head.encoding, "replace").splitlines()
    words: list[str] = []
    for line in reversed(lines[1:]):
        row = split(line, layout.delimiter)
        fields = [field for c in columns if (field := cell(row, c))]
        if any(is_number(field) or is_clock(field) for field in fields):
            break
        words += fields
    return words


def as_numbers(column: Any, decimal: str) -> Array:
    """NaN stands for whatever is no number. Around such a field, pandas leaves all as text."""
    fields = column.to_numpy()
    if fields.dtype.kind in "fiu":
        return np.asarray(fields, float)
    fields = fields.astype(object)
    is_text = np.fromiter(map(isinstance, fields, repeat(str)), bool, len(fields))
    fields[is_text] = [_number(field, decimal) for field in fields[is_text]]
    return np.asarray(fields, float)


def _number(field: str, decimal: str) -> float:
    try:
        return float(field.translate(_SPELLINGS[decimal]))
    except ValueError:
        return np.nan


def _filled_rows(table: Any, values: dict[int, Array]) -> Array | None:
    """The rows other than blank ones and a footer of words; None where that is all of them."""
    first, *others = values.values()
    if not (empty := np.isnan(first)).any():
        return None
    for numbers in others:
        empty &= np.isnan(numbers)
    last = np.flatnonzero(~empty).max(initial=-1)
    suspects = np.flatnonzero(empty)
    for row, fields in zip(suspects, table.iloc[suspects][list(values)].to_numpy(), strict=True):
        words = [field.strip() for field in fields if isinstance(field, str) and field.strip()]
        empty[row] = not words or (row > last and not any(map(is_number, words)))
    return np.flatnonzero(~empty)
