"""The steady state of a linear rotor at constant speed: one exact solve for each harmonic."""

from collections.abc import Sequence

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._parallel import checkpoint
from rotordyn.dynamics import _recorder, _response
from rotordyn.dynamics._loads import MAX_ORDER, Load, Setting, loads_of, powers
from rotordyn.dynamics._roots import require_stable
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.dynamics._structure import Structure, in_both_planes
from rotordyn.model._faults import Fault
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import Rotor

#: Of all the series that are held at once.
_MOST_TERMS = 2**20


class SteadyResponse:
    """Serves every run whose faults are of the same kinds, at the same places, as ``faults``."""

    def __init__(
        self, rotor: Rotor, probes: Sequence[Probe], faults: Sequence[Fault], rpm: float, fs: float
    ) -> None:
        structure = Structure(rotor, band=_recorder.BAND * fs, parts=(*probes, *faults))
        require_stable(structure, rpm)
        self._turn = rpm * RAD_PER_S / fs  # radians a sample
        self._setting = Setting(structure, rpm, int(min(30 * fs / (rpm or 1e-9), MAX_ORDER)))
        self._n_channels = len(probes)
        loads = loads_of(self._setting, [faults])
        self._n_orders = 1 + max((load.orders[-1] for load in loads), default=0)
        self._transfers = self._transfer_functions(loads, probes, fs) if loads else []

    def record(self, runs: Sequence[Sequence[Fault]], angles: Array, n_samples: int) -> Array:
        """(runs, channels, samples), with the shaft at ``angles`` at each run's first sample."""
        most = 1 + _MOST_TERMS // (self._n_channels * self._n_orders)
        if len(runs) > most:
            signals = np.empty((len(runs), self._n_channels, n_samples))
            for first in range(0, len(runs), most):
                rows = slice(first, first + most)
                signals[rows] = self.record(runs[rows], angles[rows], n_samples)
            return signals
        loads, n_orders = loads_of(self._setting, runs), self._n_orders
        series = np.zeros((len(runs), self._n_channels, n_orders), complex)
        for load, (along_x, along_y) in zip(loads, self._transfers, strict=True):
            x, y = load.amplitudes[:, None, :, 0], load.amplitudes[:, None, :, 1]
            series[..., load.orders] += along_x * x + along_y * y
        series *= powers(angles, n_orders)[:, None]
        signals = _synthesise(series.reshape(-1, n_orders), self._turn, n_samples)
        return signals.reshape(len(runs), self._n_channels, n_samples)

    def _transfer_functions(
        self, loads: Sequence[Load], probes: Sequence[Probe], fs: float
    ) -> list[Array]:
        """For each load, from its x and y amplitudes to the channels: (2, channels, orders)."""
        structure, rpm, _ = self._setting
        orders = np.unique(np.concatenate([load.orders for load in loads]))
        _checks.output_size(
            32 * len(loads) * len(probes) * len(orders), "use fewer probes or faults", limit=2**29
        )
        frequencies = orders * rpm * RAD_PER_S
        forces = in_both_planes(np.array([load.pattern for load in loads]))
        response = _response.receptances(
            structure, np.full(len(orders), rpm), frequencies, forces, structure.sensors(probes)
        ).T.reshape(len(loads), 2, len(probes), len(orders))
        derivatives = np.array([[probe.derivative] for probe in probes])
        response = response * (1j * frequencies) ** derivatives
        response *= _recorder.gain(orders * rpm / 60 / fs)
        return [
            own[..., np.searchsorted(orders, load.orders)]
            * (rpm * RAD_PER_S) ** (2 * load.with_speed)
            for load, own in zip(loads, response, strict=True)
        ]


def _synthesise(series: Array, turn: float, n_samples: int) -> Array:
    """``Re sum_n series[row, n] exp(i n turn k)`` for each sample k.

    Every block of samples is the first one with turned coefficients, so the sums are one real
    matrix product.
    """
    n_rows, n_orders = series.shape
    block = int(
        np.clip(
            np.sqrt(n_samples * n_rows), 1, min(n_samples, 2**18 // n_orders, 1 + 2**22 // n_rows)
        )
    )
    block = -(-n_samples // -(-n_samples // block))
    waves = powers(-turn * np.arange(block), n_orders).view(float).T
    signals = np.empty((n_rows, n_samples))
    stride = block * max(1, 2**19 // (n_rows * max(block, n_orders)))
    for first in range(0, n_samples, stride):
        checkpoint()
        last = min(first + stride, n_samples)
        turned = series[:, None] * powers(turn * np.arange(first, last, block), n_orders)
        sums: Array = turned.reshape(-1, n_orders).view(float) @ waves
        if sums.size == signals.size and stride >= n_samples:
            return sums.reshape(signals.shape)
        signals[:, first:last] = sums.reshape(n_rows, -1)[:, : last - first]
    return signals
