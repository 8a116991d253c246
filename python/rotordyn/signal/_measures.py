"""Four measures for judging a transform or a reconstruction."""

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, positive
from rotordyn.signal._batch import blocks, kernels, pieces, read_signals, working_form
from rotordyn.signal._time_frequency import TimeFrequency

_IN_CACHE = 128  # as the work in a cell, it makes pieces that stay in the cache


def renyi_entropy(
    picture: TimeFrequency | ArrayLike, *, order: float = 3.0, per_column: bool = False
) -> Array:
    """How widely a picture's energy is spread, in bits; the sharper, the lower.

    Parameters
    ----------
    picture : TimeFrequency or array_like, shape (..., frequencies, times)
        Amplitudes. A ``wvd`` result is energy already, and counts by its modulus.
    order : float, default 3
        1 gives Shannon's entropy.
    per_column : bool, default False
        Subtracts log2 of the number of columns, so that one perfect ridge gives 0.
    """
    is_energy = isinstance(picture, TimeFrequency) and picture.method == "wvd"
    values = picture.values if isinstance(picture, TimeFrequency) else np.asarray(picture)
    if values.ndim < 2:
        raise ValueError(f"picture must have shape (..., frequencies, times), got {values.shape}")
    order, columns = positive("order", order), values.shape[-1]
    if values.strides[-1] > values.strides[-2]:
        values = values.swapaxes(-1, -2)
    cells = read_signals(values.reshape(*values.shape[:-2], -1), name="picture", allow_complex=True)
    cells = cells.reshape(-1, cells.shape[-1])
    peak, _, _, mean = kernels(cells).levels(cells.view(cells.real.dtype))[0].reshape(4, -1)
    if not (scales := peak + abs(mean).astype(float)).all():
        raise ValueError("picture is all zeros, so it has no entropy")
    total, moment = np.zeros((2, len(cells)))
    for rows, some in blocks(*cells.shape, _IN_CACHE):
        energy = abs(cells[rows, some]) / scales[rows, None]
        energy = np.maximum(
            energy if is_energy else energy * energy, 1e-100 if order > 1 else 1e-300
        )
        total[rows] += energy.sum(axis=-1)
        weights = np.log2(energy) if order == 1 else energy ** (order - 1)
        moment[rows] += np.vecdot(energy, weights)
    if order == 1:
        bits = np.log2(total) - moment / total
    else:
        bits = (np.log2(moment) - order * np.log2(total)) / (1 - order)
    entropy: Array = bits.reshape(values.shape[:-2]) - per_column * np.log2(columns)
    return entropy


def rmse(estimate: ArrayLike, reference: ArrayLike) -> Array:
    """The root mean square of ``estimate - reference`` along the last axis."""
    return _distance(*_read_pair(estimate, reference))


def snr(estimate: ArrayLike, reference: ArrayLike) -> Array:
    """The mean power of ``reference`` over that of the error of ``estimate``, in decibels.

    It is infinite where there is no error.
    """
    estimate, reference = _read_pair(estimate, reference)
    return _decibels(_distance(reference, None), _distance(estimate, reference))


def psnr(estimate: ArrayLike, reference: ArrayLike) -> Array:
    """The peak power of ``reference`` over the mean power of the error of ``estimate``, in dB."""
    estimate, reference = _read_pair(estimate, reference)
    return _decibels(abs(reference).max(axis=-1), _distance(estimate, reference))


def _read_pair(estimate: ArrayLike, reference: ArrayLike) -> tuple[Array, Array]:
    estimate = working_form(estimate, "estimate", allow_complex=True)
    reference = working_form(reference, "reference", allow_complex=True)
    if estimate.shape[-reference.ndim :] != reference.shape:
        raise ValueError(f"estimate has shape {estimate.shape}, but reference {reference.shape}")
    return estimate, reference


def _distance(x: Array, origin: Array | None) -> Array:
    """The RMS of ``x - origin``, summed in double precision."""
    precise = (
        complex
        if x.dtype.kind == "c" or (origin is not None and origin.dtype.kind == "c")
        else float
    )
    squares = 0
    with np.errstate(invalid="ignore"):
        for some in pieces(x.shape[-1], _IN_CACHE * x[..., 0].size, 4096):
            part = x[..., some].astype(precise, copy=False)
            part = part if origin is None else part - origin[..., some]
            squares += np.vecdot(part, part).real
    if not np.isfinite(squares).all():
        raise ValueError("estimate or reference holds NaN or infinite values; remove them")
    root: Array = np.sqrt(squares / x.shape[-1])
    return root


def _decibels(level: Array, error: Array) -> Array:
    if not level.all():
        raise ValueError("reference is all zeros, so no ratio to it exists; use rmse")
    with np.errstate(divide="ignore"):
        ratio: Array = 20 * np.log10(level / error)
    return ratio
