"""Amplitudes of the orders of a shaft's speed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, choice, non_negative, output_size, positive
from rotordyn._result import Result
from rotordyn.signal._batch import read_records, read_signals
from rotordyn.signal._meter import Meter, in_stretches
from rotordyn.signal._speed import (
    check_below_nyquist,
    check_speed_source,
    read_orders,
    read_speed,
    read_speed_range,
)

_MAX_TOLERANCE = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class OrderLevels(Result):
    """What ``measure_orders`` found.

    Attributes
    ----------
    orders : ndarray, shape (orders,)
    amplitudes : ndarray, shape (..., orders)
        Zero to peak. At varying speed, the RMS over time of the amplitude.
    phasors : ndarray, shape (..., orders)
        The mean complex amplitude A of ``Re(A exp(1j * order * angle))``, where the shaft's angle
        is zero at the first sample.
    rpm : ndarray
        The mean speed of each record, as refined or tracked.
    """

    orders: Array
    amplitudes: Array
    phasors: Array
    rpm: Array


def measure_orders(
    x: ArrayLike,
    fs: float,
    *,
    orders: ArrayLike,
    rpm: ArrayLike | None = None,
    rpm_range: tuple[float, float] | None = None,
    speed_tolerance: float = 0.03,
    method: Literal["shaft", "momssct"] = "shaft",
    multichannel: bool = False,
    n_jobs: int | None = None,
) -> OrderLevels:
    """Amplitudes and phases of shaft orders, with the speed at which they were found.

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Real signals, at least one revolution long.
    fs : float
        Sampling rate in Hz.
    orders : array_like
        Multiples of the shaft's speed, whole or not.
    rpm : float or array_like, optional
        One speed, one for each record, or one for each sample.
    rpm_range : (float, float), optional
        In place of ``rpm``: the limits within which the speed is tracked from the vibration.
    speed_tolerance : float, default 0.03
        A constant ``rpm`` is nominal: the record's harmonics refine it within this fraction.
        Zero takes it as exact.
    method : {"shaft", "momssct"}
        Amplitudes come from following the shaft's angle, or from the RMS of each order's ridge
        in ``momssct``, which is slower and counts the noise in.
    multichannel : bool, default False
        Whether the last axis but one holds channels of one machine, which share its speed.
    n_jobs : int, optional
        Threads; -1 uses every core.

    Returns
    -------
    OrderLevels
    """
    x, fs, orders = read_signals(x), positive("fs", fs), read_orders(orders)
    if non_negative("speed_tolerance", speed_tolerance) > _MAX_TOLERANCE:
        raise ValueError(
            f"speed_tolerance is a fraction of at most {_MAX_TOLERANCE}, got {speed_tolerance}; "
            "use rpm_range for a speed that is less well known"
        )
    check_speed_source(rpm, rpm_range)
    squeezed = choice("method", method, ("shaft", "momssct")) == "momssct"
    records, batch = read_records(x, multichannel)
    output_size(
        24 * x.size // x.shape[-1] * len(orders), "ask for fewer orders or records at a time"
    )

    speeds, limits = None, None
    if rpm_range is not None:
        limits = read_speed_range(rpm_range, fs)
        check_below_nyquist(orders, limits[0] * 60 * fs, fs)
    elif rpm is not None:
        speeds = read_speed(rpm, batch, x.shape[-1])
        check_below_nyquist(orders, speeds.max(), fs)

    def measure(stretch: slice) -> Meter:
        meter = Meter(records[..., stretch], fs, orders, squeezed)
        if speeds is not None:
            given = speeds if speeds.shape[1] == 1 else speeds[:, stretch]
            meter.at(given, float(speed_tolerance), n_jobs)
        elif limits is not None:
            meter.within(*limits, n_jobs)
        return meter

    meter = in_stretches(measure, x.shape[-1])
    shape = (*x.shape[:-1], len(orders))
    return OrderLevels(
        orders=orders.copy(),
        amplitudes=meter.amplitudes.reshape(shape).astype(x.dtype, copy=False),
        phasors=meter.phasors.reshape(shape).astype(np.result_type(x, 1j), copy=False),
        rpm=meter.speeds.reshape(batch) * (60 * fs),
    )


def order_amplitudes(
    x: ArrayLike,
    fs: float,
    *,
    orders: ArrayLike,
    rpm: ArrayLike | None = None,
    rpm_range: tuple[float, float] | None = None,
    speed_tolerance: float = 0.03,
    method: Literal["shaft", "momssct"] = "shaft",
    multichannel: bool = False,
    n_jobs: int | None = None,
) -> Array:
    """Zero-to-peak amplitudes of shaft orders, of shape (..., orders).

    Parameters
    ----------
    x : array_like, shape (..., samples)
        Real signals, at least one revolution long.
    fs : float
        Sampling rate in Hz.
    orders : array_like
        Multiples of the shaft's speed, whole or not.
    rpm : float or array_like, optional
        One speed, one for each record, or one for each sample.
    rpm_range : (float, float), optional
        In place of ``rpm``: the limits within which the speed is tracked from the vibration.
    speed_tolerance, method, multichannel, n_jobs
        As for ``measure_orders``.

    Examples
    --------
    >>> t = np.arange(2000) / 2000
    >>> x = np.cos(2 * np.pi * 25.4 * t) + 0.3 * np.sin(2 * np.pi * 50.8 * t)
    >>> order_amplitudes(x, 2000, orders=[1, 2, 3], rpm=1500).round(3)
    array([1. , 0.3, 0. ])
    """
    return measure_orders(
        x,
        fs,
        orders=orders,
        rpm=rpm,
        rpm_range=rpm_range,
        method=method,
        speed_tolerance=speed_tolerance,
        multichannel=multichannel,
        n_jobs=n_jobs,
    ).amplitudes


def order_phasors(
    x: ArrayLike,
    fs: float,
    *,
    orders: ArrayLike,
    rpm: ArrayLike,
    speed_tolerance: float = 0.0,
    multichannel: bool = False,
    n_jobs: int | None = None,
) -> Array:
    """Complex amplitudes A of ``Re(A exp(1j * order * angle))``, of shape (..., orders).

    The shaft's angle is zero at the first sample. The speed is taken as exact unless
    ``speed_tolerance`` is given.

    Parameters
    ----------
    x, fs, orders, rpm, speed_tolerance, multichannel, n_jobs
        As for ``measure_orders``.
    """
    return measure_orders(
        x,
        fs,
        orders=orders,
        rpm=rpm,
        speed_tolerance=speed_tolerance,
        multichannel=multichannel,
        n_jobs=n_jobs,
    ).phasors


def refine_speed(
    x: ArrayLike,
    fs: float,
    *,
    rpm: ArrayLike,
    speed_tolerance: float = 0.03,
    multichannel: bool = False,
) -> Array:
    """The mean rpm of each record, from its first ten harmonics and a nominal ``rpm``.

    Parameters
    ----------
    x, fs, rpm, speed_tolerance, multichannel
        As for ``measure_orders``.
    """
    return measure_orders(
        x, fs, orders=1, rpm=rpm, speed_tolerance=speed_tolerance, multichannel=multichannel
    ).rpm
