"""Amplitude spectra, of a whole record and along it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_MAX_WINDOW = 2**21
_PADDING = 4  # of the FFT, so that a tone reads within 1 % wherever it falls


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum(Result):
    """The amplitude spectrum of a recording.

    Attributes
    ----------
    amplitudes : array, (channels, frequencies)
        Zero to peak, in each channel's unit.
    frequencies : array
        In Hz.
    channels, units : tuple of str
    """

    amplitudes: Array
    frequencies: Array
    channels: tuple[str, ...]
    units: tuple[str, ...]

    def plot(self, ax: "Sequence[Axes] | None" = None) -> "list[Axes]":
        """Draws the channels, on one axes for each unit."""
        from rotordyn.plot._recording import draw_spectra

        return draw_spectra(ax, self.frequencies, self.amplitudes, self.channels, self.units)


@dataclass(frozen=True, eq=False, repr=False)
class Waterfall(Result):
    """Spectra along a record.

    Attributes
    ----------
    amplitudes : array, (channels, spectra, frequencies)
        Zero to peak, in each channel's unit.
    frequencies : array
        In Hz.
    times, rpm : array
        At the middle of each spectrum's window. ``rpm`` is None where the speed is unknown.
    channels, units : tuple of str
    """

    amplitudes: Array
    frequencies: Array
    times: Array
    rpm: Array | None
    channels: tuple[str, ...]
    units: tuple[str, ...]

    def plot(
        self, ax: "Axes | None" = None, *, channel: int = 0, f_max: float | None = None
    ) -> "Axes":
        """Stacks one channel's spectra by speed if that only rises or falls, otherwise by time.

        ``channel`` is its position, and ``f_max`` the end of the axis in Hz.
        """
        from rotordyn.plot._recording import draw_waterfall

        _checks.choice("channel", channel, range(len(self.channels)))
        by_speed = self.rpm is not None and set(np.sign(np.diff(self.rpm))) in ({1}, {-1})
        return draw_waterfall(
            ax,
            frequencies=self.frequencies,
            amplitudes=self.amplitudes[channel],
            levels=self.rpm if by_speed and self.rpm is not None else self.times,
            by_speed=by_speed,
            channel=self.channels[channel],
            unit=self.units[channel],
            f_max=f_max,
        )


def hann_spectra(
    signals: Array, starts: Array, length: int, n_fft: int, *, remove_slope: bool = False
) -> Iterator[tuple[slice, slice, Array]]:
    """Zero-to-peak amplitudes under the windows at ``starts``, each less its mean.

    Yields some channels, some of the starts, and their (channels, starts, frequencies).
    """
    from scipy.fft import rfft

    from rotordyn.signal._batch import blocks

    window = 1 - np.cos(np.arange(length) * (2 * np.pi / length))
    window *= 2 / length
    frames = sliding_window_view(signals, length, axis=-1)
    for rows, some in blocks(len(signals), len(starts), 32 * n_fft):
        part = frames[rows, starts[some]]
        part -= part.mean(axis=-1, keepdims=True)
        if remove_slope:
            ramp = np.arange(length) - (length - 1) / 2
            part -= (part @ ramp / (ramp @ ramp))[..., None] * ramp
        part *= window
        yield rows, some, abs(rfft(part, n_fft))


def amplitude_spectrum(signals: Array, fs: float) -> tuple[Array, Array]:
    """Frequencies and amplitudes. The stretches of a very long record are averaged in power."""
    from rotordyn.signal._batch import stretches

    parts = stretches(signals.shape[-1])
    length, starts = parts[0].stop, np.array([part.start for part in parts])
    n_fft, frequencies = _padded_grid(length, fs)
    records = signals.reshape(-1, signals.shape[-1])
    _checks.output_size(len(records) * frequencies.nbytes, "take fewer channels at a time")
    power = np.zeros((len(records), len(frequencies)))
    for rows, _, amplitudes in hann_spectra(records, starts, length, n_fft):
        power[rows] += np.einsum("csf,csf->cf", amplitudes, amplitudes)
    power /= len(starts)
    return frequencies, np.sqrt(power, out=power).reshape(*signals.shape[:-1], -1)


def _padded_grid(length: int, fs: float) -> tuple[int, Array]:
    from scipy.fft import next_fast_len

    n_fft = 2 * next_fast_len(_PADDING // 2 * length, real=True)
    return n_fft, np.linspace(0, fs / 2, n_fft // 2 + 1)


def waterfall(
    signals: Array,
    fs: float,
    rpm: Array | None,
    channels: tuple[str, ...],
    units: tuple[str, ...],
    n_spectra: int,
    window_length: int | None,
) -> Waterfall:
    n_samples = signals.shape[-1]
    n_spectra = _checks.count("n_spectra", n_spectra)
    if window_length is None:
        window_length = min(max(4 * n_samples // (n_spectra + 3), 8), _MAX_WINDOW)
    if _checks.count("window_length", window_length, minimum=8) > n_samples:
        raise ValueError(f"window_length={window_length} exceeds the record's {n_samples} samples")
    if window_length > _MAX_WINDOW:
        raise ValueError(f"window_length must be at most {_MAX_WINDOW}, got {window_length}")
    _checks.output_size(
        16 * len(signals) * n_spectra * window_length, "lower n_spectra or window_length"
    )
    starts = np.unique(np.linspace(0, n_samples - window_length, n_spectra).round().astype(int))
    n_fft, frequencies = _padded_grid(window_length, fs)
    amplitudes = np.empty((len(signals), len(starts), len(frequencies)))
    for rows, some, part in hann_spectra(signals, starts, window_length, n_fft):
        amplitudes[rows, some] = part
    middles = starts + window_length // 2
    return Waterfall(
        amplitudes=amplitudes,
        frequencies=frequencies,
        times=middles / fs,
        rpm=None if rpm is None else rpm[middles],
        channels=channels,
        units=units,
    )
