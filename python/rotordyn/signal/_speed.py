"""Reading the ways in which a shaft's speed can be given."""

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, finite_array

MAX_ORDERS = 1024


def read_speed(rpm: ArrayLike, batch: tuple[int, ...], samples: int) -> Array:
    """The rpm of each record, as (records, 1) or (records, samples)."""
    speed = np.asarray(rpm)
    given = speed.shape
    by_record = len(given) <= len(batch) and all(
        size in (1, wanted) for size, wanted in zip(given, batch, strict=False)
    )
    by_sample = given[-1:] == (samples,) or (len(given) > len(batch) and given[-1] == 1)
    if by_record and by_sample:
        raise ValueError(
            f"rpm of shape {given} could hold a speed for each record or for each sample; "
            f"give it all {len(batch) + 1} axes of the signals, of length 1 where it is shared"
        )
    if by_record:
        speed = speed[..., None]
    leading = speed.shape[:-1] + (1,) * (len(batch) + 1 - speed.ndim)
    fits = len(leading) == len(batch) and all(
        size in (1, wanted) for size, wanted in zip(leading, batch, strict=True)
    )
    if not (fits and (by_record or by_sample)):
        raise ValueError(
            f"rpm must be a number, one for each record {batch} or one for each sample "
            f"({samples}); got shape {given}"
        )
    if speed.strides[-1] == 0:  # one speed, repeated for each sample
        speed = speed[..., :1]
    speed = finite_array("rpm", speed)
    if (lowest := speed.min()) < 0 or (lowest == 0 and not speed.any(axis=-1).all()):
        raise ValueError(f"rpm must be positive, got {lowest:g}; orders need a turning shaft")
    last = speed.shape[-1]
    if leading != batch:
        speed = np.broadcast_to(speed.reshape(*leading, last), (*batch, last))
    return speed.reshape(-1, last)


def check_speed_source(rpm: object, rpm_range: object) -> None:
    if rpm is None and rpm_range is None:
        raise ValueError("the speed is missing; give rpm, or rpm_range to track it")
    if rpm is not None and rpm_range is not None:
        raise ValueError("give rpm or rpm_range, not both")


def read_speed_range(rpm_range: tuple[float, float], fs: float) -> tuple[float, float]:
    """In revolutions per sample."""
    limits = finite_array("rpm_range", rpm_range)
    if limits.shape != (2,) or not 0 <= limits[0] < limits[1]:
        raise ValueError(f"rpm_range must be (lowest, highest), from 0 up; got {rpm_range!r}")
    if limits[1] >= 30 * fs:
        raise ValueError(
            f"rpm_range reaches {limits[1]:g} rpm, where 1x is not below the Nyquist frequency of "
            f"{fs / 2:g} Hz; narrow it or raise fs"
        )
    return limits[0] / (60 * fs), limits[1] / (60 * fs)


def read_orders(orders: ArrayLike) -> Array:
    if (size := len(orders) if isinstance(orders, range) else np.size(orders)) > MAX_ORDERS:
        raise ValueError(f"orders may hold at most {MAX_ORDERS} values, got {size}")
    values = np.ascontiguousarray(finite_array("orders", orders))
    if values.ndim > 1 or values.size == 0 or values.min() <= 0:
        raise ValueError(f"orders must be positive numbers, such as (1, 2, 3); got {orders!r}")
    return values


def check_below_nyquist(orders: Array, rpm: float, fs: float) -> None:
    if (order := max(orders.tolist())) * rpm / 60 >= fs / 2:
        raise ValueError(
            f"order {order:g} is at {order * rpm / 60:.6g} Hz at {rpm:.6g} rpm, not below the "
            f"Nyquist frequency of {fs / 2:g} Hz; keep orders below {30 * fs / rpm:.4g} or raise fs"
        )
