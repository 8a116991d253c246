"""Signals that are rebuilt from the spectrum of a whole record, taken as zero outside its ends."""

import numpy as np
import scipy.fft

from rotordyn._checks import Array, output_size
from rotordyn.signal._batch import check_samples, pieces

_MAX_SAMPLES = 2**23  # one FFT of twice as many is about as long as Ctrl-C should wait


def analytic_signal(x: Array) -> Array:
    """``x + 1j * hilbert(x)`` of (records, samples). Its end does not wrap to its start."""
    if x.dtype.kind == "c":
        return x
    samples, length = x.shape[-1], _padded_length(x)
    z = x.astype(x.dtype.char.upper())
    for rows in pieces(len(x), 16 * length):
        spectrum = scipy.fft.rfft(x[rows], length)
        spectrum *= -1j
        z[rows].imag = scipy.fft.irfft(spectrum, length, overwrite_x=True)[:, :samples]
    return z


def with_half_samples(z: Array) -> Array:
    """Complex (records, samples), with a point interpolated between each two samples."""
    samples, length = z.shape[-1], _padded_length(z)
    advance = np.exp(1j * np.pi * scipy.fft.fftfreq(length)).astype(z.dtype)
    advance[length // 2] = 0
    doubled = np.empty((len(z), 2 * samples - 1), z.dtype)
    doubled[:, ::2] = z
    for rows in pieces(len(z), 32 * length):
        spectrum = scipy.fft.fft(z[rows], length)
        spectrum *= advance
        doubled[rows, 1::2] = scipy.fft.ifft(spectrum, overwrite_x=True)[:, : samples - 1]
    return doubled


def _padded_length(x: Array) -> int:
    check_samples(x.shape[-1], _MAX_SAMPLES)
    output_size(2 * x.nbytes, "pass fewer records at a time")
    return 2 * int(scipy.fft.next_fast_len(x.shape[-1], real=True))
