"""What `diagnose` answers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rotordyn._checks import Array
from rotordyn._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNKNOWN = "unknown"
_FAR, _STRANGE = "far from the baseline's speeds", "unlike anything known"
#: A ratio to the baseline beyond this, either way, is worth a mention.
_NOTABLE = 1.5
_MOST_MENTIONS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    """One row for each record, or for each group of records such as a file. Print it for a table.

    Attributes
    ----------
    names : ndarray, (rows,)
        The groups, in order of appearance, or the records' indices.
    labels : ndarray, (rows,)
        The most probable class, or "unknown".
    classes : ndarray
    probabilities : ndarray, (rows, classes)
        The mean over a group's records. They are all equal in a row that is unknown.
    is_unknown : ndarray of bool, (rows,)
        Whether most of the row's records are unlike anything known, or far from the healthy speeds.
    reasons : ndarray of str, (rows,)
        Which of the two; empty for a row that is known.
    orders : ndarray
    growth : ndarray, (rows, channels, orders)
        Amplitude over that of the healthy machine at the same speed. The noise floor is added to
        both, so an order that is lost in it reads about 1.
    rpm : ndarray, (rows,)
    channels : tuple of str
    """

    names: Array
    labels: Array
    classes: Array
    probabilities: Array
    is_unknown: Array
    reasons: Array
    orders: Array
    growth: Array
    rpm: Array
    channels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    def __str__(self) -> str:
        rows = [("Name", "rpm", "Diagnosis", "Against the baseline")] + [
            (str(self.names[i]), f"{self.rpm[i]:.0f}", self._verdict(i), self._changes(i))
            for i in range(len(self))
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def explain(self, row: Hashable = 0) -> str:
        """Say in a line what was found in ``row``, a name or an index, and which orders moved."""
        index = self._index(row)
        return f"{self._verdict(index)}: {self._changes(index)}"

    def plot(
        self, ax: "Sequence[Axes] | None" = None, *, row: Hashable | None = None
    ) -> "list[Axes]":
        """Draw the growth of each order beside the probabilities, on two axes.

        ``row`` is a name, or an index if it is an integer. By default it is the row that grew most.
        """
        from rotordyn.plot._diagnosis import draw_diagnosis

        index = int(self.growth.max(axis=(1, 2)).argmax()) if row is None else self._index(row)
        return draw_diagnosis(
            ax,
            title=f"{self.names[index]} at {self.rpm[index]:.0f} rpm: {self._verdict(index)}",
            orders=self.orders,
            growth=self.growth[index],
            channels=self.channels,
            classes=self.classes,
            probabilities=self.probabilities[index],
        )

    def _index(self, row: Any) -> int:
        if isinstance(row, int | np.integer) and -len(self) <= row < len(self):
            return int(row)
        if row not in (names := self.names.tolist()):
            raise ValueError(
                f"row must be an index below {len(self)} or a name such as {names[0]!r}, "
                f"got {row!r}"
            )
        return int(names.index(row))

    def _verdict(self, index: int) -> str:
        if self.is_unknown[index]:
            return f"{UNKNOWN} ({self.reasons[index]})"
        probabilities = self.probabilities[index]
        first, second = np.argsort(-probabilities)[:2]
        likely = [first, second] if probabilities[second] >= 0.2 else [first]
        return " or ".join(f"{self.classes[i]} {probabilities[i]:.0%}" for i in likely)

    def _changes(self, index: int) -> str:
        """The orders that moved most, each in the channel where it did."""
        moves = np.abs(np.log(self.growth[index]))
        ratios = self.growth[index][moves.argmax(axis=0), np.arange(len(self.orders))]
        notable = np.flatnonzero(moves.max(axis=0) > np.log(_NOTABLE))
        shown = notable[np.argsort(-ratios[notable])][:_MOST_MENTIONS]
        phrases = (
            f"{order:g}x {'up' if ratio > 1 else 'down'} {_rounded(max(ratio, 1 / ratio))} times"
            for order, ratio in zip(self.orders[shown], ratios[shown], strict=True)
        )
        return ", ".join(phrases) or f"no order moved {_NOTABLE} times"


def _rounded(ratio: float) -> str:
    return np.format_float_positional(ratio, precision=2, fractional=False, trim="-")


def summarise(
    groups: Any,
    *,
    classes: Array,
    probabilities: Array,
    is_strange: Array,
    is_far: Array,
    orders: Array,
    growth: Array,
    rpm: Array,
    channels: Sequence[str],
) -> Diagnosis:
    """Average what was found in each record over its group. ``growth`` holds logarithms."""
    groups = np.arange(len(rpm)) if groups is None else np.asarray(groups)
    if groups.shape != rpm.shape:
        raise ValueError(f"groups has shape {groups.shape}, but X holds {len(rpm)} record(s)")
    names, first, group = np.unique(groups, return_index=True, return_inverse=True)
    appearance = np.argsort(first)

    def mean(values: Array) -> Array:
        sums = np.zeros((len(names), *values.shape[1:]))
        np.add.at(sums, group, values)
        return np.asarray((sums.T / np.bincount(group)).T[appearance])

    is_unknown = mean(is_far | is_strange) > 0.5
    probabilities = np.where(is_unknown[:, None], 1 / len(classes), mean(probabilities))
    best = classes[probabilities.argmax(axis=1)]
    return Diagnosis(
        names=names[appearance],
        labels=np.where(
            is_unknown, UNKNOWN, best if best.dtype.kind == "U" else best.astype(object)
        ),
        classes=classes,
        probabilities=probabilities,
        is_unknown=is_unknown,
        reasons=np.where(is_unknown, np.where(mean(is_far) > 0.5, _FAR, _STRANGE), ""),
        orders=orders,
        growth=np.exp(mean(growth)),
        rpm=mean(rpm),
        channels=tuple(name or f"channel {i}" for i, name in enumerate(channels)),
    )
