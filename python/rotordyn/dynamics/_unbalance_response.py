"""The steady 1x response over speed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.dynamics import _arguments, _response
from rotordyn.dynamics._loads import Setting, loads_of
from rotordyn.dynamics._speed import RAD_PER_S, speed_list
from rotordyn.dynamics._structure import Structure
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import Rotor

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class UnbalanceResponse(Result):
    """What each probe reads at each speed.

    Attributes
    ----------
    rpm : array
    amplitudes : complex array, (probes, speeds)
        The reading is ``Re(amplitude exp(i W t))``, in the probe's unit.
    """

    rpm: Array
    amplitudes: Array
    probes: tuple[Probe, ...] = field(repr=False)
    rotor: Rotor = field(repr=False)

    @property
    def peak_speeds(self) -> tuple[Array, ...]:
        """For each probe, the rpm of its resonance peaks. They are solved for exactly."""
        return tuple(peaks[:, 0] for peaks in self._peaks)

    @property
    def amplification_factors(self) -> tuple[Array, ...]:
        """For each probe, each peak's speed over its width at half power.

        Where only one flank falls that far, the peak is taken as symmetric. Where neither does,
        it is not listed.
        """
        return tuple(peaks[:, 1] for peaks in self._peaks)

    def plot(self, ax: "Sequence[Axes] | None" = None) -> "list[Axes]":
        """Draws the Bode plot, amplitude above phase, with the amplification factors."""
        from rotordyn.plot._response import draw_bode

        return draw_bode(ax, self.rpm, self.amplitudes, *self._labels(), self._peaks)

    def plot_polar(self, ax: "Axes | None" = None) -> "Axes":
        """Draws amplitude against phase. ``ax`` must be polar."""
        from rotordyn.plot._response import draw_polar

        return draw_polar(ax, self.rpm, self.amplitudes, *self._labels())

    def _labels(self) -> tuple[list[str], list[str]]:
        return [probe.channel for probe in self.probes], [probe.unit for probe in self.probes]

    @cached_property
    def _peaks(self) -> list[Array]:
        solve = _solver(self.rotor, self.probes, self.rpm.max())
        speeds, index = np.unique(self.rpm, return_index=True)
        return [
            _find_peaks(lambda rpm: abs(solve(np.array([rpm]))[row, 0]), speeds, sizes)  # noqa: B023
            for row, sizes in enumerate(np.abs(self.amplitudes[:, index]))
        ]


def unbalance_response(
    rotor: Rotor, *, rpm: ArrayLike, probes: Iterable[Probe] | None = None
) -> UnbalanceResponse:
    """Solves exactly for the synchronous response to the rotor's own unbalances.

    Stability is not checked; `campbell` shows it.

    Parameters
    ----------
    rotor : Rotor
    rpm : sequence of float
    probes : sequence of Probe, optional
        By default the rotor's own.

    Returns
    -------
    UnbalanceResponse
    """
    speeds = speed_list(rpm)
    chosen = tuple(_arguments.chosen_probes(_arguments.check_rotor(rotor), probes))
    if not rotor.unbalances:
        raise ValueError("the rotor has no unbalances to respond to; give it an Unbalance")
    _checks.output_size(16 * len(speeds) * len(chosen), "give fewer speeds or probes", limit=2**30)
    return UnbalanceResponse(speeds, _solver(rotor, chosen, speeds.max())(speeds), chosen, rotor)


def _solver(rotor: Rotor, probes: Sequence[Probe], top_rpm: float) -> Callable[[Array], Array]:
    # Near a sharp resonance, amplitudes need the natural frequency far better than usual.
    structure = Structure(rotor, band=5 * top_rpm / 60, parts=probes)
    loads = loads_of(Setting(structure, top_rpm, 1), [])[: len(rotor.unbalances)]
    force = np.sum([np.outer(load.amplitudes, load.pattern) for load in loads], axis=0)
    sensors = structure.sensors(probes)
    derivatives = [probe.derivative for probe in probes]

    def solve(rpm: Array) -> Array:
        speed = rpm * RAD_PER_S
        response = _response.receptances(structure, rpm, speed, force[None], sensors)[..., 0].T
        for row, derivative in zip(response, derivatives, strict=True):
            row *= speed**2 * (1j * speed) ** derivative
        return response

    return solve


def _find_peaks(size_at: Callable[[float], float], speeds: Array, sizes: Array) -> Array:
    """Rows of speed, amplification factor and height."""
    from scipy.optimize import brentq, minimize_scalar
    from scipy.signal import find_peaks

    peaks = []
    for i in find_peaks(sizes, prominence=1e-6 * sizes)[0]:
        top = minimize_scalar(lambda rpm: -size_at(rpm), bounds=speeds[[i - 1, i + 1]])
        height, widths = -top.fun, []
        for side, flank in (speeds < top.x, slice(None, None, -1)), (speeds > top.x, slice(None)):
            outward, levels = np.append(top.x, speeds[side][flank]), sizes[side][flank] / height
            # A flank ends where it reaches half power, or climbs a higher peak.
            ends = np.flatnonzero((levels < 0.5**0.5) | (levels > 1 + 1e-6))
            if ends.size and levels[ends[0]] < 1:
                bracket = outward[ends[0] : ends[0] + 2]
                edge = brentq(lambda rpm, h: size_at(rpm) - h, *bracket, args=height * 0.5**0.5)
                widths.append(2 * abs(edge - top.x))
        if widths:
            peaks.append((top.x, top.x / np.mean(widths), height))
    return np.reshape(peaks, (-1, 3))
