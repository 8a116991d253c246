"""Overall levels of vibration. A record's mean, such as a probe's gap, is no part of them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from rotordyn._checks import Array, finite_array, output_size, positive
from rotordyn.signal._batch import kernels, pieces, read_signals, stretches, working_form
from rotordyn.signal._framing import make_window


class _Levels(NamedTuple):
    """Of each record, in the precision of its samples."""

    peak: Array
    peak_to_peak: Array
    rms: Array
    mean: Array


def _levels(x: ArrayLike) -> _Levels:
    x = working_form(x, "x", allow_complex=False)
    output_size(4 * x.nbytes // x.shape[-1], "pass fewer records at a time")
    found, is_finite = kernels(x).levels(x)
    if not is_finite:
        read_signals(x)  # names the cause
    return _Levels(*found.reshape(4, *x.shape[:-1]))


def peak(x: ArrayLike) -> Array:
    """The largest distance from the mean, along the last axis."""
    return _levels(x).peak


def peak_to_peak(x: ArrayLike) -> Array:
    """The highest value less the lowest, along the last axis."""
    return _levels(x).peak_to_peak


def rms(x: ArrayLike) -> Array:
    """The root mean square about the mean, along the last axis."""
    return _levels(x).rms


def band_energy_ratios(x: ArrayLike, fs: float, *, edges: ArrayLike) -> Array:
    """Each band's share of the energy in all the bands, as (..., bands).

    Parameters
    ----------
    x : array_like, shape (..., samples)
        A silent record has a share of zero in every band.
    fs : float
        Sampling rate in Hz.
    edges : array_like
        Rising limits of the bands in Hz, one more than there are bands.
    """
    x, fs = working_form(x, "x", allow_complex=False), positive("fs", fs)
    limits = finite_array("edges", edges)
    if limits.ndim != 1 or len(limits) < 2 or limits[0] < 0 or (np.diff(limits) <= 0).any():
        raise ValueError(
            f"edges must be two or more rising frequencies from 0 Hz up, got {edges!r}"
        )
    if limits[-1] > fs / 2:
        raise ValueError(
            f"edges reach {limits[-1]:g} Hz, above the Nyquist frequency of {fs / 2:g} Hz"
        )
    records = x.reshape(-1, x.shape[-1])
    output_size(8 * len(records) * len(limits), "give fewer edges or records at a time")
    largest, _, _, mean = (level[:, None] for level in _levels(records))
    largest[largest == 0] = 1
    below = np.zeros((len(records), len(limits)))
    for rows in pieces(len(records), 32 * (x.shape[-1] + len(limits))):
        for stretch in stretches(x.shape[-1]):
            scaled = (records[rows, stretch] - mean[rows]) / largest[rows]
            below[rows] += _energy_below(scaled, limits / fs)
    energies = np.diff(below).clip(0)
    total = energies.sum(axis=-1, keepdims=True)
    ratios: Array = (energies / np.where(total > 0, total, 1)).astype(x.dtype)
    return ratios.reshape(*x.shape[:-1], -1)


def _energy_below(x: Array, limits: Array) -> Array:
    """Below each limit, in cycles per sample. A bin that straddles one counts in part."""
    samples = x.shape[-1]
    power = abs(scipy.fft.rfft(x * _taper(samples, x.dtype.char))) ** 2
    place = limits * samples + 0.5
    bins = np.minimum(place.astype(int), samples // 2)
    # The bins at zero and at Nyquist are half as wide as the rest, which leaves differences right.
    below = power.cumsum(axis=-1, dtype=float)[:, bins] - (bins + 1 - place) * power[:, bins]
    return np.asarray(below)


@lru_cache(maxsize=2)
def _taper(samples: int, code: str) -> Array:
    return make_window(("tukey", 0.25), samples).astype(code)
