"""The Wigner-Ville distribution."""

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import count, positive
from rotordyn.signal._analytic import analytic_signal, with_half_samples
from rotordyn.signal._batch import kernels, read_signals
from rotordyn.signal._framing import MAX_FFT, WindowName, make_window, read_window
from rotordyn.signal._planes import column_centres, fill, new_planes
from rotordyn.signal._time_frequency import TimeFrequency

_MAX_PRODUCTS = 2**35


def wvd(
    x: ArrayLike,
    fs: float,
    *,
    n_frequencies: int | None = None,
    n_times: int | None = None,
    window_length: int | None = None,
    window: WindowName = "hann",
    n_jobs: int | None = None,
) -> TimeFrequency:
    """The Wigner-Ville distribution, or with ``window_length`` its pseudo form.

    It is real, and a density: over frequency it integrates to the squared envelope. A real
    signal is replaced by its analytic signal.

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Zero outside its ends.
    fs : float
        Sampling rate in Hz.
    n_frequencies : int, optional
        Rows from 0 (from ``-fs / 2`` for a complex signal) up to ``fs / 2``; as many as samples
        by default. Fewer rows take in fewer lags, so a line widens and is never missed.
    n_times : int, optional
        This many columns divide the record evenly, and each is the mean over its samples; one
        for each sample by default.
    window_length : int, optional
        The number of lags under ``window``, rounded up to odd. By default there is no window.
    window : str or tuple, default "hann"
        As for ``scipy.signal.get_window``.
    n_jobs : int, optional
        Threads; -1 uses every core.

    Returns
    -------
    TimeFrequency
    """
    x, fs = read_signals(x, allow_complex=True), positive("fs", fs)
    samples, two_sided = x.shape[-1], x.dtype.kind == "c"
    rows = samples if n_frequencies is None else count("n_frequencies", n_frequencies)
    columns = samples if n_times is None else count("n_times", n_times)
    out = new_planes(x, columns, rows, real=True, remedy="lower n_frequencies or n_times")
    if rows > MAX_FFT:
        raise ValueError(f"{rows} rows are over the limit of {MAX_FFT}; lower n_frequencies")
    half = (rows - 1) // 2
    if window_length is None:
        lag_window = np.ones(half + 1)
    elif count("window_length", window_length, minimum=2) > rows:
        raise ValueError(f"window_length must not exceed n_frequencies={rows}, got {window_length}")
    else:
        middle = window_length // 2 + 1
        lag_window = make_window(read_window(window), 2 * middle)[middle:][: half + 1]
    products = samples * min(len(lag_window), samples)
    if products > _MAX_PRODUCTS:
        raise ValueError(
            f"{rows} rows over {samples} samples are too much work; lower n_frequencies or give a "
            "shorter window_length"
        )

    span = fs if two_sided else fs / 2
    weights = lag_window / (lag_window[0] * span)
    records = x.reshape(-1, samples)
    # Whole lags alone cannot tell f from f + fs / 2.
    z = with_half_samples(records) if two_sided else analytic_signal(records)
    kernel = kernels(x).wigner_ville
    fill(
        lambda some, part: kernel(z[some], out[some], part, two_sided, weights),
        len(records),
        columns,
        rows + products / columns / 4,
        n_jobs,
    )
    frequencies = (np.arange(rows) - (rows // 2 if two_sided else 0)) * (span / rows)
    values = out.reshape(x.shape[:-1] + out.shape[1:]).swapaxes(-1, -2)
    return TimeFrequency(values, frequencies, column_centres(samples, columns) / fs, "wvd")
