"""The time-frequency results that can be turned back into a signal."""

import math
from dataclasses import dataclass, field

import numpy as np
import scipy.fft

from rotordyn._checks import Array
from rotordyn.signal._batch import blocks
from rotordyn.signal._framing import Framing, chirps, half_band, spread
from rotordyn.signal._ridges import around, vertex
from rotordyn.signal._time_frequency import TimeFrequency


@dataclass(frozen=True, eq=False, repr=False)
class ShortTime(TimeFrequency):
    """The complex result of ``stft`` or ``chirplet``.

    Attributes
    ----------
    rates : ndarray, shape (..., times), or None
        The sweep that ``chirplet`` took out of each frame, in Hz/s.
    """

    _framing: Framing = field(repr=False)
    rates: Array | None = field(repr=False)
    _window: Array = field(repr=False)
    _fs: float = field(repr=False)
    _samples: int = field(repr=False)

    def reconstruct(self) -> Array:
        """The signal whose transform is nearest to ``values``, at every sample.

        It is exact, except for a real signal's chirplet transform where a frame's sweep carries
        a component across zero or the Nyquist frequency.
        """
        framing = self._framing
        hop, half = int(framing.hop), framing.length // 2
        kept = slice(half, half + self._samples)
        shape = (hop, framing.columns + math.ceil(framing.length / hop))
        weights = np.zeros(shape, self.values.real.dtype)
        squares = self._window.astype(weights.dtype)[:, None] ** 2
        _overlap_add(np.broadcast_to(squares, (framing.length, framing.columns)), weights)
        weights = weights.T.ravel()[kept]
        if weights.min() < 1e-10 * weights.max():
            raise ValueError(
                f"hop={hop} leaves samples that no window of {framing.length} sees, so they cannot "
                f"be restored; use a hop of at most {half}"
            )
        planes = self._planes
        sums = np.zeros(
            (len(planes), *shape), planes.dtype if framing.two_sided else planes.real.dtype
        )
        for rows, columns in blocks(len(planes), framing.columns, 32 * framing.n_fft):
            _overlap_add(self._windowed_frames(rows, columns), sums[rows, :, columns.start :])
        signals = sums.swapaxes(1, 2).reshape(len(planes), -1)[:, kept] / weights
        return np.reshape(signals, (*self.values.shape[:-2], -1))

    def _windowed_frames(self, rows: slice, columns: slice) -> Array:
        """(records, samples, frames), each under its window a second time."""
        framing, spectra = self._framing, self._planes[rows, :, columns]
        if framing.two_sided:
            frames = scipy.fft.ifft(scipy.fft.ifftshift(spectra, axes=1), axis=1)
        elif self.rates is None:
            frames = scipy.fft.irfft(spectra, framing.n_fft, axis=1)
        else:
            frames = scipy.fft.ifft(spectra * _sides(framing)[:, None], framing.n_fft, axis=1)
        half = framing.length // 2
        frames = np.concatenate([frames[:, -half:], frames[:, : framing.length - half]], axis=1)
        if self.rates is None:
            frames *= self._window.astype(frames.real.dtype)[:, None]
        else:
            rates = self.rates.reshape(-1, framing.columns)[rows, columns]
            used, which = np.unique(rates, return_inverse=True)
            windows = chirps(self._window, -2 * np.pi * used / self._fs**2)
            frames *= windows[which.reshape(rates.shape)].swapaxes(1, 2)
        return np.asarray(frames if framing.two_sided else frames.real)

    def _read(self, record: int, path: Array) -> tuple[Array, Array]:
        plane, n_fft = self._planes[record], self._framing.n_fft
        band = around(plane, path, half_band(spread(self._window), n_fft)).sum(axis=0)
        gain = (1 if self._framing.two_sided else 2) / (
            n_fft * self._window[len(self._window) // 2]
        )
        return path + vertex(plane, path)[0], band * gain


@dataclass(frozen=True, eq=False, repr=False)
class Squeezed(TimeFrequency):
    """The result of ``synchrosqueeze``: each component is gathered on its ridge."""

    _framing: Framing = field(repr=False)
    _half_band: int = field(repr=False)

    def reconstruct(self) -> Array:
        """The sum of each column: the signal at ``times``. Use a hop of 1 for every sample."""
        total: Array = self.values.sum(axis=-2)
        return total if self._framing.two_sided else total.real.copy()

    def _occupied(self, heights: Array, path: Array) -> Array:
        near: Array = abs(np.arange(len(heights))[:, None] - path) <= self._half_band
        return near

    def _read(self, record: int, path: Array) -> tuple[Array, Array]:
        band = around(self._planes[record], path, self._half_band)
        heights = abs(band).astype(float) + 1e-300
        offsets = np.arange(-self._half_band, self._half_band + 1)
        return path + offsets @ heights / heights.sum(axis=0), band.sum(axis=0)


def _sides(framing: Framing) -> Array:
    """How many bins each row of a one-sided spectrum stands for."""
    return np.where(2 * np.arange(framing.rows) % framing.n_fft == 0, 1, 2).astype(np.float32)


def _overlap_add(frames: Array, sums: Array) -> None:
    """Adds (..., samples, frames) into (..., hop, hops), each frame one hop after the last."""
    count, hop = frames.shape[-1], sums.shape[-2]
    for shift, start in enumerate(range(0, frames.shape[-2], hop)):
        part = frames[..., start : start + hop, :]
        sums[..., : part.shape[-2], shift : shift + count] += part
