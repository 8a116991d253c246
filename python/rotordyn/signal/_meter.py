"""Choosing how each record's orders are measured. Speeds here are in revolutions per sample."""

from collections.abc import Callable

import numpy as np

from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.signal._batch import run_all, stretches
from rotordyn.signal._envelopes import envelopes, shaft_turns, window_width
from rotordyn.signal._speed import check_below_nyquist
from rotordyn.signal._squeezed_orders import squeezed_amplitudes
from rotordyn.signal._tracking import track, track_wander

_WANDER = 0.004  # the share of an order's power that may lie beside its fitted line


class Meter:
    """Fills ``speeds``, ``amplitudes`` and ``phasors`` for (records, channels, samples)."""

    def __init__(self, records: Array, fs: float, orders: Array, squeezed: bool) -> None:
        self.records, self.fs, self.orders, self.squeezed = records, fs, orders, squeezed
        self.speeds = np.empty(len(records))
        self.turns = np.empty(len(records))  # up to the sample after the last
        self.amplitudes = np.empty((*records.shape[:2], len(orders)))
        self.phasors = np.empty(self.amplitudes.shape, complex)

    def at(self, rpm: Array, tolerance: float, n_jobs: int | None) -> None:
        """``rpm`` is (records, 1) or (records, samples)."""
        cells = self._cells(slow=self.squeezed)
        run_all(lambda rows: self._at(rows, rpm[rows], tolerance), len(rpm), cells, n_jobs)

    def within(self, low: float, high: float, n_jobs: int | None) -> None:
        cells = self._cells(slow=True)
        run_all(lambda rows: self._within(rows, low, high), len(self.records), cells, n_jobs)

    def _cells(self, *, slow: bool) -> float:
        orders = len(self.orders)
        return int(self.records[0].size) * (8 + orders + 400 * slow) + orders**3 / 8

    def _at(self, rows: slice, rpm: Array, tolerance: float) -> None:
        speeds = rpm / (60 * self.fs)
        constant = (speeds == speeds[:, :1]).all(axis=1)
        if constant.all():
            self._near(rows, speeds[:, 0], tolerance)
            return
        for i, row in enumerate(range(rows.start, rows.stop)):
            if constant[i]:
                self._near(slice(row, row + 1), speeds[i, :1], tolerance)
            else:
                self._follow(row, speeds[i], tracked=False)

    def _within(self, rows: slice, low: float, high: float) -> None:
        for row in range(rows.start, rows.stop):
            speed = track(self.records[row], low, high)
            check_below_nyquist(self.orders, speed.max() * 60 * self.fs, self.fs)
            self._follow(row, speed, tracked=True)

    def _near(self, rows: slice, nominal: Array, tolerance: float) -> None:
        """At a nominal speed. A record that turns out to wander is tracked around it."""
        losses = self._fit(rows, nominal, tolerance)
        for i in np.flatnonzero((losses > _WANDER) | self.squeezed):
            row = rows.start + i
            if losses[i] > _WANDER:
                self._follow(row, track_wander(self.records[row], self.speeds[row]), tracked=True)
            else:
                self._squeeze(row, np.full(self.records.shape[-1], self.speeds[row]))

    def _fit(self, rows: slice, nominal: Array, tolerance: float) -> Array:
        """Least squares over whole records. Returns what each loses to a wandering speed."""
        records, phasors = self.records[rows], self.phasors[rows]
        if (revolutions := nominal.min() * records.shape[-1]) < 0.95:
            raise ValueError(
                f"a record must span a revolution, but at {nominal.min() * 60 * self.fs:.6g} rpm "
                f"its {records.shape[-1]} samples span {revolutions:.3g}; use a longer record"
            )
        self.speeds[rows] = nominal
        losses = np.empty(len(nominal))
        core.signal.steady_orders(
            records, self.orders, tolerance, self.speeds[rows], losses, phasors
        )
        self.amplitudes[rows] = abs(phasors)
        self.turns[rows] = self.speeds[rows] * records.shape[-1]
        return losses

    def _follow(self, row: int, speed: Array, *, tracked: bool) -> None:
        """Envelopes under windows of a few revolutions."""
        checkpoint()
        turns = shaft_turns(speed)
        self.speeds[row] = mean = turns[-1] / (len(turns) - 1)
        if _is_brief_and_steady(turns, self.orders, tracked):
            self._fit(slice(row, row + 1), np.array([mean]), 0.03 * tracked)
        else:
            width = window_width(float(turns[-1]), self.orders, tracked=tracked)
            for channel, x in enumerate(self.records[row]):
                found = envelopes(x, speed, turns, self.orders, width)
                self.amplitudes[row, channel] = found.amplitudes
                self.phasors[row, channel] = found.values.sum(axis=1) / len(found.centres)
        self.turns[row] = turns[-1] + speed[-1]
        if self.squeezed:
            self._squeeze(row, speed)

    def _squeeze(self, row: int, speed: Array) -> None:
        self.amplitudes[row] = squeezed_amplitudes(self.records[row], speed, self.orders)


def in_stretches(measure: Callable[[slice], Meter], samples: int) -> Meter:
    """Measures very long records in equal stretches, and joins the results."""
    parts = [measure(stretch) for stretch in stretches(samples)]
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([part.turns for part in parts], axis=0) - [part.turns for part in parts]
    whole = parts[0]
    back = np.exp(-2j * np.pi * starts[:, :, None, None] * whole.orders)
    whole.phasors = np.mean([part.phasors for part in parts] * back, axis=0)
    whole.amplitudes = np.sqrt(np.mean([part.amplitudes**2 for part in parts], axis=0))
    whole.speeds = np.mean([part.speeds for part in parts], axis=0)
    return whole


def _is_brief_and_steady(turns: Array, orders: Array, tracked: bool) -> bool:
    """Whether a record is too short for selective windows, and a constant speed will do."""
    if turns[-1] >= (16 if tracked else 8):
        return False
    lead = np.ptp(turns - np.linspace(0, turns[-1], len(turns)))
    if tracked:  # so short a track is itself uncertain
        return bool(lead < 0.05 or turns[-1] < 6)
    return bool(lead * orders.max() < (0.02 if turns[-1] >= 4 else 0.1))
