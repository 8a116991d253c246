"""The multi-objective matched synchrosqueezing chirplet transform. See docs/momssct.md."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, count, positive
from rotordyn.signal._analytic import analytic_signal
from rotordyn.signal._batch import kernels, read_signals
from rotordyn.signal._framed_results import Squeezed
from rotordyn.signal._framing import Framing, by_size, chirps, half_band, read_fft_length, read_hop
from rotordyn.signal._planes import fill, new_planes
from rotordyn.signal._ridges import around

_MAX_RATES = 127
_MAX_TAPS = 2**23  # in the windows of all the rates
_MAX_PADDING = 64  # n_fft over the window's length


@dataclass(frozen=True, eq=False, repr=False)
class Momssct(Squeezed):
    """The result of ``momssct``. Each cell is zero, or one component's analytic signal.

    Attributes
    ----------
    residual : ndarray, shape (..., times)
        The analytic signal less the sum of each column. Its real part is what ``reconstruct()``
        leaves out.
    """

    residual: Array
    _offsets: Array = field(repr=False)  # (records, slots, times), as the core's Bands
    _chosen: Array = field(repr=False)
    _rates: Array = field(repr=False)

    @property
    def rates(self) -> Array:
        """The sweep of each component in Hz/s, shaped like ``values``; zero in empty cells."""
        slots = np.arange(len(self.frequencies)) // (2 * self._half_band + 1)
        rates = self._rates[self._chosen[:, slots]].reshape(self.values.shape)
        return np.where(self.values != 0, rates, 0)

    def _read(self, record: int, path: Array) -> tuple[Array, Array]:
        band = around(self._planes[record], path, self._half_band)  # holds one cell at most
        found = band.any(axis=0)
        rows = np.where(found, path + abs(band).argmax(axis=0) - self._half_band, path)
        offsets = self._offsets[record, rows // (2 * self._half_band + 1), np.arange(len(path))]
        return rows + found * offsets, band.sum(axis=0)


def momssct(
    x: ArrayLike,
    fs: float,
    *,
    sigma: float = 48.0,
    hop: int | None = None,
    n_fft: int | None = None,
    n_rates: int = 15,
    n_jobs: int | None = None,
) -> Momssct:
    """Squeezes each component of a fast-varying signal into one cell, at its own chirp rate.

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Zero outside its ends. Complex signals give both signs of frequency.
    fs : float
        Sampling rate in Hz.
    sigma : float, default 48
        The Gaussian window's standard deviation, in samples. Components must lie
        ``fs / sigma`` Hz apart, so a shaft's orders need a revolution or more.
    hop : int, optional
        Samples between columns; a sixth of ``sigma`` by default.
    n_fft : int, optional
        At least the window's ``8 * sigma + 1`` samples; the next power of two by default.
    n_rates : int, default 15
        An odd number of chirp rates, ``fs**2 / (2 pi sigma**2)`` Hz/s apart and centred on zero.
    n_jobs : int, optional
        Threads; -1 uses every core.

    Returns
    -------
    Momssct
        A ``TimeFrequency`` with ``residual`` and ``rates``. ``ridges()`` gives the components.
    """
    x, fs = read_signals(x, allow_complex=True), positive("fs", fs)
    if positive("sigma", sigma) < 1:
        raise ValueError(f"sigma is in samples and must be at least 1, got {sigma}")
    if count("n_rates", n_rates) % 2 == 0 or n_rates > _MAX_RATES:
        raise ValueError(f"n_rates must be odd and at most {_MAX_RATES}, got {n_rates}")
    length = 2 * math.ceil(4 * sigma) + 1
    n_fft = read_fft_length(n_fft, length, 1 << length.bit_length())
    if n_fft > _MAX_PADDING * length:
        raise ValueError(
            f"n_fft must be at most {_MAX_PADDING * length} at sigma={sigma}, got {n_fft}"
        )
    if n_rates * length > _MAX_TAPS:
        raise ValueError(f"n_rates={n_rates} windows of sigma={sigma} are too large; lower either")
    hop = read_hop(hop, max(1, round(sigma / 6)), x.shape[-1], length)
    framing = Framing(length, n_fft, x.dtype.kind == "c", math.ceil(x.shape[-1] / hop), hop)
    out = new_planes(x, framing.rows, framing.columns, real=False, remedy="raise hop")

    band = half_band(sigma, n_fft)
    rates, windows = _chirps(float(sigma), length, n_rates)
    z = analytic_signal(x.reshape(-1, x.shape[-1]))
    slots = (len(z), math.ceil(framing.rows / (2 * band + 1)), framing.columns)
    offsets, chosen = np.zeros(slots, z.real.dtype), np.zeros(slots, np.int8)
    residual = z[:, ::hop].copy()
    kernel = kernels(x).momssct

    def part(rows: slice, columns: tuple[int, int]) -> None:
        cells = out[rows, :, slice(*columns)]
        cells.fill(0)
        kernel(
            z[rows], out[rows], columns, framing.native, windows, band, offsets[rows], chosen[rows]
        )
        residual[rows, slice(*columns)] -= cells.sum(axis=1)

    fill(part, len(z), framing.columns, n_rates * n_fft, n_jobs)
    return Momssct(
        out.reshape(x.shape[:-1] + out.shape[1:]),
        framing.cycles_per_sample * fs,
        framing.times(fs),
        "momssct",
        framing,
        band,
        residual.reshape(*x.shape[:-1], -1),
        offsets,
        chosen,
        rates * fs**2 / (2 * math.pi),
    )


@lru_cache(maxsize=4)
def _chirps(sigma: float, length: int, n_rates: int) -> tuple[Array, Array]:
    rates = by_size(n_rates // 2) / sigma**2
    window = np.exp(-0.5 * ((np.arange(length) - length // 2) / sigma) ** 2)
    return rates, chirps(window, rates)
