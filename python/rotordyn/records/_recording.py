"""One run of a machine, simulated or measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.model._probe import Probe
from rotordyn.model._units import motion
from rotordyn.records import _motion
from rotordyn.records._labels import finite_signals, one_for_each, speeds_for_each
from rotordyn.records._waterfall import Spectrum, Waterfall, amplitude_spectrum, waterfall

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEW_CHANNELS = 64


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Recording(Result):
    """Signals with their rate, speed, channels and units.

    Parameters
    ----------
    signals : array_like, (channels, samples) or (samples,)
    fs : float
        Sampling rate in Hz.
    rpm : float or array_like, optional
        The shaft speed: a number, or one for each sample. It is kept as one for each sample.
    channels : sequence of str, optional
    units : str or sequence of str, optional
        Such as ``"m"``, ``"m/s"`` or ``"m/s^2"``; an empty string where unknown.
    probes : sequence of Probe, optional
        Where each channel was read. They supply the channels' names and units.
    states : mapping, optional
        What only a model knows, by name, each (parts, samples).
    """

    signals: Array
    fs: float
    rpm: Array | None
    channels: tuple[str, ...]
    units: tuple[str, ...]
    probes: tuple[Probe, ...] = field(repr=False)
    states: dict[str, Array]

    def __init__(
        self,
        signals: ArrayLike,
        fs: float,
        *,
        rpm: ArrayLike | None = None,
        channels: Sequence[str] | None = None,
        units: str | Sequence[str] | None = None,
        probes: Sequence[Probe] = (),
        states: Mapping[str, Array] | None = None,
    ) -> None:
        signals = np.atleast_2d(finite_signals("signals", signals))
        if signals.ndim > 2 or signals.size == 0:
            raise ValueError(f"signals must be (channels, samples), got shape {signals.shape}")
        n_channels, n_samples = signals.shape
        if n_channels > max(n_samples, _FEW_CHANNELS):
            raise ValueError(
                f"signals of shape {signals.shape} would be {n_channels} channels of {n_samples} "
                "samples; time is the last axis, so give signals.T"
            )
        if probes and len(probes) != n_channels:
            raise ValueError(f"probes has {len(probes)} entries for {n_channels} channels")
        vars(self).update(
            signals=signals,
            fs=_checks.positive("fs", fs),
            rpm=speeds_for_each(rpm, n_samples, "sample"),
            channels=one_for_each("channels", channels or [p.channel for p in probes], n_channels),
            units=one_for_each("units", units or [p.unit for p in probes], n_channels),
            probes=tuple(probes),
            states=dict(states or {}),
        )

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self.signals.shape[-1] / self.fs)

    @cached_property
    def time(self) -> Array:
        """Of each sample, in seconds from the first."""
        return np.arange(self.signals.shape[-1]) / self.fs

    @cached_property
    def shaft_angle(self) -> Array:
        """In radians, zero at the first sample and not wrapped."""
        rpm = self._known_rpm()
        return np.asarray((np.cumsum(rpm) - (rpm + rpm[0]) / 2) * (np.pi / 30 / self.fs))

    def orders(self, orders: Sequence[float] = (1, 2, 3)) -> Array:
        """The amplitudes at ``orders``, multiples of the shaft speed, as (channels, orders)."""
        from rotordyn.signal import order_amplitudes

        return order_amplitudes(
            self.signals, self.fs, orders=orders, rpm=self._known_rpm(), multichannel=True
        )

    def to(self, unit: str | Sequence[str], *, high_pass: float | None = None) -> "Recording":
        """The same motion in another unit, integrated or differentiated where it must be.

        Parameters
        ----------
        unit : str or sequence of str
            Such as ``"g"``, ``"m/s^2"``, ``"mm/s"``, ``"in/s"``, ``"um"`` or ``"mil"``, for all
            channels or for each. Values stay instantaneous: neither RMS nor peak to peak.
        high_pass : float, optional
            Where the filter after an integration is about 3 dB down, in Hz. It shifts no phase,
            and is flat from twice that. By default 5 Hz, or a fifth of the shaft speed if lower.
        """
        units = one_for_each("units", unit, len(self.signals))
        signals = _motion.convert(
            self.signals, self.fs, self.rpm, self.channels, self.units, units, high_pass
        )
        probes = list(map(_reading, self.probes, units))
        renamed = {old.channel: new.channel for old, new in zip(self.probes, probes, strict=True)}
        return Recording(
            signals,
            self.fs,
            rpm=self.rpm,
            channels=[renamed.get(name, name) for name in self.channels],
            units=units,
            probes=probes,
            states=self.states,
        )

    def velocity_rms(self, *, band: Sequence[float] = (10, 1000), unit: str = "m/s") -> Array:
        """Each channel's RMS velocity in ``unit`` within ``band`` (Hz): ISO 20816's severity."""
        derivative, size = motion(unit)
        if derivative != 1:
            raise ValueError(f'unit must be one of velocity, such as "mm/s"; got {unit!r}')
        return _motion.velocity_rms(self.signals, self.fs, self.channels, self.units, band) / size

    def spectrum(self) -> Spectrum:
        """The amplitude spectrum under a Hann window, in which a tone reads within 1 %."""
        frequencies, amplitudes = amplitude_spectrum(self.signals, self.fs)
        return Spectrum(amplitudes, frequencies, self.channels, self.units)

    def waterfall(self, *, n_spectra: int = 60, window_length: int | None = None) -> Waterfall:
        """Amplitude spectra along the record, for a run-up or coast-down.

        There are ``n_spectra`` windows of ``window_length`` samples. By default they overlap by
        about three quarters.
        """
        return waterfall(
            self.signals, self.fs, self.rpm, self.channels, self.units, n_spectra, window_length
        )

    def plot(self, ax: "Sequence[Axes] | None" = None) -> "list[Axes]":
        """Draws waveforms and spectra, and the orbit where two probes give one.

        ``ax`` holds a waveform and a spectrum axes for each unit in turn, then one for the orbit.
        """
        from rotordyn.plot._recording import draw_recording

        return draw_recording(
            ax,
            time=self.time,
            signals=self.signals,
            spectrum=amplitude_spectrum(self.signals, self.fs),
            channels=self.channels,
            units=self.units,
            orbit=self.orbit(),
        )

    def orbit(self) -> Array | None:
        """x and y in metres, (2, samples), from the first two displacement probes at one place."""
        for (i, first), (j, second) in combinations(enumerate(self.probes), 2):
            if (
                (first.at, first.on, first.relative) == (second.at, second.on, second.relative)
                and first.quantity == second.quantity == "displacement"
                and abs(np.sin(first.angle - second.angle)) > 0.1
            ):
                directions = [[np.cos(p.angle), np.sin(p.angle)] for p in (first, second)]
                metres = [motion(self.units[row])[1] for row in (i, j)]
                return np.asarray(np.linalg.inv(directions) * metres @ self.signals[[i, j]])
        return None

    def _known_rpm(self) -> Array:
        if self.rpm is None:
            raise ValueError("this recording has no speed; give rpm when making it")
        return self.rpm


def _reading(probe: Probe, unit: str) -> Probe:
    quantity = ("displacement", "velocity", "acceleration")[motion(unit)[0]]
    return probe.model_copy(update={"quantity": quantity})
