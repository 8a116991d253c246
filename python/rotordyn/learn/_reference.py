"""The healthy machine, against which real records are read and onto which faults are simulated."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rotordyn._checks import Array
from rotordyn.datasets._family import QUANTITIES
from rotordyn.datasets._recipes import Rng
from rotordyn.datasets._signatures import Signatures
from rotordyn.learn._baseline import SAFE_EXTRAPOLATION, HealthyBaseline, warn_if_far
from rotordyn.learn._domains import TARGET
from rotordyn.learn._grafting import SIDE_EFFECTS, Grafter
from rotordyn.learn._growth import WHOLE, Growth, HealthySpectrum, Spectra
from rotordyn.learn._phases import PhaseCurve

# Between two healthy speeds, a record may be this many times the nearer one.
_SAFE_INTERPOLATION = 1.5
_LEVEL_DRIFT = 0.2


class Reference:
    """A `HealthyBaseline` of the measured orders, then the levels, of each channel in turn."""

    def __init__(
        self, spectra: Spectra, y: Array, healthy_label: Any, quantities: Sequence[str]
    ) -> None:
        self.quantities = quantities
        self.measured = np.asarray(~np.isnan(spectra.amplitudes).any(axis=(0, 1)))
        self._derivatives = np.array([[QUANTITIES.index(name)] for name in quantities])
        sizes = np.abs(spectra.amplitudes[..., self.measured])
        columns = np.concatenate([sizes, spectra.levels], axis=-1)
        rows = np.column_stack([columns.reshape(len(y), -1), spectra.rpm])
        self.baseline = HealthyBaseline(healthy_label).fit(rows, y)
        healthy = spectra.take(y == healthy_label)
        self._rpm, self._duration = healthy.rpm, float(np.median(healthy.durations))
        self._curve = self.baseline.baselines_[TARGET]
        if np.ptp(self._curve.knots) < 0.1:
            # One speed shows no trend. A displacement goes as a power between 0 and 2 of it.
            slope = np.zeros(columns.shape[1:])
            whole = np.flatnonzero(np.flatnonzero(self.measured) % 2)
            slope[:, whole] = 1 + self._derivatives
            slope[:, whole[1:]] /= 2
            self._curve = replace(self._curve, slope=slope.ravel())
        self._phases: PhaseCurve | None = None
        if np.iscomplexobj(healthy.amplitudes):
            usual = self._healthy(healthy.rpm)[0]
            weights = usual.levels[WHOLE] / usual.variance
            self._phases = PhaseCurve.fit(healthy.rpm, healthy.amplitudes[WHOLE], weights)

    def growth(self, spectra: Spectra) -> Growth:
        """Set each record against the healthy machine at its speed."""
        noise_ratio = np.sqrt(self._duration / spectra.durations)
        healthy, usual_levels, _ = self._healthy(spectra.rpm, noise_ratio)
        missing = np.isnan(spectra.amplitudes)
        amplitudes = np.where(missing, 0, spectra.amplitudes)
        if self._phases:
            amplitudes[WHOLE] /= self._phases(spectra.rpm)
        growth = healthy.growth(amplitudes, np.log(np.maximum(spectra.levels / usual_levels, 1e-3)))
        growth.orders[missing] = growth.changes[missing[WHOLE]] = 0
        return growth

    def plain_growth(self, spectra: Spectra) -> tuple[Array, Array, Array]:
        """Return the whole orders, their baseline, and the log ratios to it, heedless of noise."""
        whole = np.flatnonzero(self.measured)[np.flatnonzero(self.measured) % 2 == 1]
        healthy, _ = self._split(np.exp(self._curve(spectra.rpm)))
        ratios = np.abs(spectra.amplitudes[..., whole]) / healthy[..., whole]
        return (whole + 1) / 2, healthy[..., whole], np.log(np.maximum(ratios, 1e-7))

    def simulate(self, signatures: Signatures | None, n_rows: int, rng: Rng) -> Growth:
        """Return ``n_rows`` records of this machine when healthy, then with each fault."""
        between = rng.uniform(self._rpm.min(), self._rpm.max(), n_rows)
        rpm = np.where(rng.random(n_rows) < 0.5, rng.choice(self._rpm, n_rows), between)
        faults = []
        if signatures:
            machines, sensors, factors = signatures.draw(rng, self.quantities, n_rows)
            faults = [
                (
                    SIDE_EFFECTS[name],
                    (added[machines, sensors] * factors)[..., : len(self.measured)],
                )
                for name, added in signatures.added.items()
            ]
        healthy, _, of_levels = self._healthy(rpm)
        grafter, parts = Grafter(rng, healthy), []
        for record in [grafter.healthy(), *(grafter.faulty(*fault) for fault in faults)]:
            sizes = np.abs(record)
            # The levels are not simulated: they drift, and may swell with the whole vibration.
            swell = np.log(np.sum(sizes**2, axis=-1) / np.sum(healthy.levels**2, axis=-1)) / 2
            levels = swell[..., None] * rng.uniform(0, 1.2, (n_rows, 1, of_levels.shape[-1]))
            levels += rng.normal(0, np.hypot(of_levels, _LEVEL_DRIFT))
            parts.append(healthy.growth(record if self._phases else sizes, levels))
        return Growth.join(parts)

    def is_far(self, rpm: Array) -> Array:
        """Whether each speed is too far from every healthy one for the baseline to hold."""
        nearest = np.abs(np.log(rpm)[:, None] - self._curve.knots).min(axis=1)
        limit = np.where(self._curve.beyond(rpm), SAFE_EXTRAPOLATION, _SAFE_INTERPOLATION)
        return np.asarray(nearest > np.log(limit))

    def warn_if_far(self, rpm: Array) -> None:
        warn_if_far(self._curve, rpm, TARGET)

    def _healthy(self, rpm: Array, noise_ratio: Any = 1.0) -> tuple[HealthySpectrum, Array, Array]:
        """The spectrum at each speed, the levels, and the deviation of their logarithms."""
        amplitudes, levels = self._split(np.exp(self._curve(rpm)))
        deviations = np.zeros((2, *amplitudes.shape))
        deviations[0], of_levels = self._split(self._curve.uncertainty(rpm))
        if self._phases:
            deviations[1][WHOLE] = self._phases.uncertainty(rpm)
        ratio = np.reshape(noise_ratio, (-1, 1, 1))
        return HealthySpectrum(amplitudes, deviations, self._derivatives, ratio), levels, of_levels

    def _split(self, columns: Array) -> tuple[Array, Array]:
        """The baseline's columns as orders, zero where not measured, and levels."""
        columns = columns.reshape(len(columns), len(self.quantities), -1)
        orders = np.zeros((*columns.shape[:2], len(self.measured)))
        orders[..., self.measured], levels = np.split(columns, [self.measured.sum()], axis=-1)
        return orders, levels
