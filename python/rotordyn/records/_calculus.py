"""Derivatives and integrals of sampled records, usable up to their first and last samples."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rotordyn._checks import Array

_MARGIN = 96  # samples predicted beyond each end
_DEGREE = 5  # of the local polynomials that follow the drift
_CYCLES = 3.33  # their window, in periods of the frequency that they halve in power


def differentiate(x: Array, times: int) -> Array:
    """Per sample, exactly for every frequency. An integral is right up to a polynomial."""
    from scipy import fft, special

    n_samples = x.shape[-1]
    if n_samples < 8:
        raise ValueError(f"{n_samples} samples are too few to integrate or differentiate")
    x = x - x.mean(axis=-1, keepdims=True)
    # The FFT takes the record as periodic, so each end is carried on and faded out.
    fade = special.erfc(np.linspace(-4.5, 4.5, _MARGIN)) / 2
    length = fft.next_fast_len(n_samples + 2 * _MARGIN, real=True)
    padded = np.zeros((*x.shape[:-1], length))
    padded[..., :n_samples] = x
    before, after = fade * _predict(_ends(x))
    padded[..., n_samples : n_samples + _MARGIN], padded[..., : -_MARGIN - 1 : -1] = after, before
    spectrum = fft.rfft(padded)
    spectrum[..., 0] = 0
    spectrum[..., 1:] *= 1j**times * (2 * np.pi * fft.rfftfreq(length)[1:]) ** float(times)
    return np.asarray(fft.irfft(spectrum, length)[..., :n_samples])


def _ends(x: Array) -> Array:
    """What predicts each end: the first samples backwards, and the last samples."""
    return np.stack([x[..., 511::-1], x[..., -512:]])


def _predict(x: Array) -> Array:
    """The samples that would follow, by Burg's linear prediction, which cannot grow."""
    order = min(24, x.shape[-1] // 3)
    forward = backward = x / np.maximum(np.abs(x).max(axis=-1, keepdims=True), 1e-300)
    weights = np.zeros((*x.shape[:-1], order + 1))
    weights[..., 0] = 1
    for stage in range(1, order + 1):
        forward, backward = forward[..., 1:], backward[..., :-1]
        power = np.vecdot(forward, forward) + np.vecdot(backward, backward) + 1e-12
        reflection = (-2 * np.vecdot(forward, backward) / power)[..., None]
        forward, backward = forward + reflection * backward, backward + reflection * forward
        weights[..., : stage + 1] += reflection * weights[..., stage::-1]
    series = np.concatenate([x[..., -order:], np.empty((*x.shape[:-1], _MARGIN))], axis=-1)
    for i in range(_MARGIN):
        series[..., order + i] = -np.vecdot(series[..., i : order + i], weights[..., :0:-1])
    return series[..., order:]


def remove_drift(x: Array, period: float, degree: int) -> Array:
    """Removes the polynomial that integration leaves, and waves over ``period`` samples long.

    The slow part is found on a coarse grid. There prediction can carry it past the ends by the
    filter's whole reach, so the filter does not ring at them.
    """
    from scipy.signal import oaconvolve

    def smooth(values: Array, half: int) -> Array:
        basis, fit = _polynomial_fit(2 * half + 1, _DEGREE)
        kernel = np.expand_dims(basis[half] @ fit, tuple(range(x.ndim - 1)))
        return np.asarray(oaconvolve(values, kernel, "valid", axes=-1))

    n_samples = x.shape[-1]
    if n_samples < 2 * period:
        basis, fit = _polynomial_fit(n_samples, degree)
        return np.asarray(x - x @ fit.T @ basis.T)
    step = max(int(period / 15), 1)
    first = 4 * step if step > 1 else 0
    coarse = smooth(x, first)[..., ::step] if first else x
    before, after = _carry_on(_ends(coarse), degree + 1)
    coarse = np.concatenate([before[..., ::-1], coarse, after], axis=-1)
    reach = round(_CYCLES * period / step / 2 - 1)
    slow = smooth(coarse, reach)
    start = step * (_MARGIN - reach - 2) - first
    return np.asarray(x - _upsample(slow, step)[..., start : start + n_samples])


def _upsample(x: Array, factor: int) -> Array:
    """The quintic spline through ``x`` from its third point on, at ``factor`` places a point."""
    from scipy.interpolate import BSpline
    from scipy.ndimage import spline_filter1d

    basis = BSpline.basis_element(range(7))(np.arange(6 * factor) / factor).reshape(6, factor)
    coefficients = sliding_window_view(spline_filter1d(x, 5), 6, axis=-1)
    return np.reshape(coefficients.copy() @ basis[::-1].copy(), (*x.shape[:-1], -1))


def _carry_on(x: Array, differences: int) -> Array:
    """Predicts differences, in which a drift does not dwarf the vibration, and sums them."""
    if not differences:
        return _predict(x)
    return np.asarray(x[..., -1:] + _carry_on(np.diff(x), differences - 1).cumsum(axis=-1))


def _polynomial_fit(length: int, degree: int) -> tuple[Array, Array]:
    """A basis, and the matrix that gives its coefficients. The taper keeps tones out of the fit."""
    place = np.linspace(-1, 1, length + 2)[1:-1]
    basis = np.polynomial.legendre.legvander(place, degree)
    weighted = basis.T * np.square(np.cos(np.pi / 2 * place) ** 2)
    return basis, np.linalg.inv(weighted @ basis) @ weighted
