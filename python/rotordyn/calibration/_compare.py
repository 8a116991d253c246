"""A simulated recording beside a measured one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline
from scipy.signal import periodogram

from rotordyn._checks import Array, choice, finite_array
from rotordyn._result import Result
from rotordyn.calibration._harmonics import (
    best_turns,
    check_recording,
    harmonics,
    highest_order,
    speed_of,
    with_true_speed,
)
from rotordyn.dynamics._recorder import BAND
from rotordyn.records._labels import order_by_name, unit_factor
from rotordyn.records._recording import Recording
from rotordyn.records._waterfall import amplitude_spectrum
from rotordyn.signal import order_amplitudes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAND_EDGES = (0, 0.5, 1.5, 2.5, 3.5, 5.5, 10.5, np.inf)  # in orders
# Amplitudes this far below the measured RMS count as equal.
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """How far a simulated recording is from a measured one.

    Attributes
    ----------
    cosine_similarity : array, (channels,)
        Of the aligned waveforms about their means. It ignores scale.
    residual : array, (channels,)
        The RMS of their difference over that of the measured one. It includes the noise.
    orders : array
    order_errors : array, (channels, orders)
        ``simulated_amplitudes / measured_amplitudes - 1``.
    bands : array, (bands, 2)
        In Hz.
    band_errors : array, (channels, bands)
        Simulated over measured power in each band, in dB.
    simulated, measured : Recording
        The two about their means, sample by sample at the same shaft angles.
    """

    cosine_similarity: Array
    residual: Array
    orders: Array
    order_errors: Array
    simulated_amplitudes: Array = field(repr=False)
    measured_amplitudes: Array = field(repr=False)
    bands: Array
    band_errors: Array
    simulated: Recording = field(repr=False)
    measured: Recording = field(repr=False)

    def plot(self, ax: "Sequence[Axes] | None" = None) -> "list[Axes]":
        """Overlays waveforms and spectra, a row for each channel, and the orbit if there is one."""
        from rotordyn.plot._calibration import draw_comparison

        pair = self.measured, self.simulated
        orbits = [orbit for run in pair if (orbit := run.orbit()) is not None]
        return draw_comparison(
            ax,
            time=self.measured.time,
            signals=np.array([run.signals for run in pair]),
            spectra=amplitude_spectrum(np.array([run.signals for run in pair]), self.measured.fs),
            orbits=np.array(orbits) if orbits else None,
            shaft_frequency=float(speed_of(self.measured).mean() / 60),
            channels=self.measured.channels,
            units=self.measured.units,
            similarity=self.cosine_similarity,
        )


def compare(
    simulated: Recording,
    measured: Recording,
    *,
    orders: ArrayLike | None = None,
    bands: ArrayLike | None = None,
    phase_reference: bool = False,
) -> Comparison:
    """Set a simulated recording against a measured one, to validate a model.

    The two may differ in rate, length and, slightly, in speed: waveforms are matched by shaft
    angle over the turns that they share.

    Parameters
    ----------
    simulated, measured : Recording
        With the same channels, matched by name if they have the same names and else in order.
        The measured one is converted to the simulated one's units.
    orders : sequence of float, optional
        By default 1, 2 and 3, as far as both rates allow.
    bands : sequence of (low, high), optional
        In Hz. By default the band below 0.5x, those around 1x, 2x and 3x, 4-5x, 6-10x and the rest.
    phase_reference : bool
        Whether both start at the same shaft angle. If not, the simulation is turned, all channels
        alike, to where it fits best.

    Returns
    -------
    Comparison
    """
    choice("phase_reference", phase_reference, (True, False))
    simulated = check_recording("simulated", simulated)
    measured = as_modelled(
        check_recording("measured", measured), simulated.channels, simulated.units
    )
    return compare_exact(
        with_true_speed(simulated), with_true_speed(measured), orders, bands, phase_reference
    )


def as_modelled(measured: Recording, channels: Sequence[str], units: Sequence[str]) -> Recording:
    """Put a measurement in the model's order of channels, if it has their names, and in its units.

    A channel without a unit is taken to be in them already.
    """
    if len(units) != len(measured.units):
        raise ValueError(
            f"the model has {len(units)} channel(s) and the measurement {len(measured.units)}; "
            "give the rotor one probe for each measured channel"
        )
    order = order_by_name(measured.channels, channels) or list(range(len(units)))
    factors, given = np.ones((len(units), 1)), [measured.units[index] for index in order]
    for channel, (own, wanted) in enumerate(zip(given, units, strict=True)):
        if (factor := unit_factor(own, wanted)) is None:
            raise ValueError(
                f"channel {channel} is measured in {own} but modelled in {wanted}; "
                "change its probe's quantity, or scale it to a unit of motion"
            )
        factors[channel] = factor
    return Recording(
        factors * measured.signals[order],
        measured.fs,
        rpm=measured.rpm,
        channels=[measured.channels[index] for index in order],
        units=[wanted or own for own, wanted in zip(given, units, strict=True)],
        probes=measured.probes and [measured.probes[index] for index in order],
    )


def compare_exact(
    simulated: Recording,
    measured: Recording,
    orders: ArrayLike | None,
    bands: ArrayLike | None,
    phase_reference: bool,
) -> Comparison:
    """Compare recordings whose speeds are exact."""
    pair = simulated, measured
    if orders is None:
        orders = np.arange(1, min(3, *map(highest_order, pair)) + 1)
    model, real = (
        order_amplitudes(
            run.signals,
            run.fs,
            orders=orders,
            rpm=speed_of(run),
            speed_tolerance=0,
            multichannel=True,
        )
        for run in pair
    )
    edges = _band_edges(bands, speed_of(measured).mean() / 60, min(simulated.fs, measured.fs))
    floor = _NEGLIGIBLE * measured.signals.std(axis=1, keepdims=True)
    model_power, real_power = (np.maximum(_band_power(run, edges), floor**2) for run in pair)

    simulated, measured = _aligned(simulated, measured, phase_reference)
    norms = np.linalg.norm([simulated.signals, measured.signals], axis=2)
    return Comparison(
        cosine_similarity=np.sum(simulated.signals * measured.signals, axis=1)
        / np.maximum(norms[0], _NEGLIGIBLE * norms[1])
        / norms[1],
        residual=np.linalg.norm(simulated.signals - measured.signals, axis=1) / norms[1],
        orders=np.atleast_1d(np.array(orders, dtype=float)),
        order_errors=np.maximum(model, floor) / np.maximum(real, floor) - 1,
        simulated_amplitudes=model,
        measured_amplitudes=real,
        bands=edges,
        band_errors=10 * np.log10(model_power / real_power),
        simulated=simulated,
        measured=measured,
    )


def _band_edges(bands: ArrayLike | None, shaft_frequency: float, fs: float) -> Array:
    if bands is None:
        edges = np.unique(np.minimum(np.multiply(_BAND_EDGES, shaft_frequency), BAND * fs))
        return np.column_stack([edges[:-1], edges[1:]])
    edges = np.array(finite_array("bands", bands), ndmin=2)
    if edges.shape[1:] != (2,) or not all(0 <= low < high <= fs / 2 for low, high in edges):
        raise ValueError(f"bands must be (low, high) pairs from 0 to {fs / 2:g} Hz, got {bands!r}")
    return edges


def _band_power(recording: Recording, edges: Array) -> Array:
    frequencies, density = periodogram(recording.signals, recording.fs, window="hann")
    half = frequencies[1] / 2
    overlaps = (
        np.minimum(frequencies + half, high) - np.maximum(frequencies - half, low)
        for low, high in edges
    )
    return np.column_stack([density @ np.maximum(overlap, 0) for overlap in overlaps])


def _aligned(
    simulated: Recording, measured: Recording, phase_reference: bool
) -> tuple[Recording, Recording]:
    """Read the simulation at the measured shaft angles, where it has them."""
    angles = measured.shaft_angle
    if not phase_reference:
        model, real = harmonics(simulated).phasors, harmonics(measured).phasors
        n_orders = min(model.shape[1], real.shape[1])
        products = model[:, :n_orders] * real[:, :n_orders].conj()
        weights = 1 / measured.signals.var(axis=1)
        angles = angles + best_turns((weights @ products)[None], np.arange(1, n_orders + 1))
    known, first = np.unique(simulated.shaft_angle, return_index=True)
    shared = (angles > -1e-9) & (angles < known[-1] + 1e-9)
    spline = make_interp_spline(
        known, simulated.signals[:, first], k=min(5, len(known) - 1), axis=1
    )
    simulated, measured = (
        Recording(
            signals - signals.mean(axis=1, keepdims=True),
            measured.fs,
            rpm=speed_of(measured)[shared],
            channels=measured.channels,
            units=measured.units,
            probes=measured.probes or simulated.probes,
        )
        for signals in (spline(angles[shared]), measured.signals[:, shared])
    )
    return simulated, measured
