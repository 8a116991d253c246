"""The waveform of each order."""

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, count, output_size, positive
from rotordyn._parallel import checkpoint
from rotordyn.signal._batch import pieces, read_records, read_signals, run_all
from rotordyn.signal._envelopes import Envelopes, envelopes, shaft_turns, window_width
from rotordyn.signal._orders import refine_speed
from rotordyn.signal._speed import check_below_nyquist, check_speed_source, read_orders, read_speed
from rotordyn.signal._tracking import track_speed


def order_waveforms(
    x: ArrayLike,
    fs: float,
    *,
    orders: ArrayLike,
    rpm: ArrayLike | None = None,
    rpm_range: tuple[float, float] | None = None,
    revolutions: int | None = None,
    multichannel: bool = False,
    n_jobs: int | None = None,
) -> Array:
    """Each order alone, as (..., orders, samples), with its amplitude and phase free to vary.

    Parameters
    ----------
    revolutions : int, optional
        The length of the sliding window: the longer, the less noise and the slower the changes
        that it follows. Within half of it from an end, amplitude and phase are held. By default
        from 4 to 16, or more to separate close orders.
    x, fs, orders, rpm, rpm_range, multichannel, n_jobs
        As for ``measure_orders``.
    """
    x, fs, orders = read_signals(x), positive("fs", fs), read_orders(orders)
    check_speed_source(rpm, rpm_range)
    if revolutions is not None:
        count("revolutions", revolutions, minimum=2)
    output_size(x.nbytes * len(orders), "ask for fewer orders or records at a time")
    records, batch = read_records(x, multichannel)
    if rpm_range is not None:
        speeds = track_speed(records, fs, rpm_range=rpm_range, multichannel=True, n_jobs=n_jobs)
    elif rpm is not None:
        speeds = read_speed(rpm, batch, x.shape[-1])
    check_below_nyquist(orders, speeds.max(), fs)
    out = np.empty((*records.shape[:2], len(orders), x.shape[-1]), x.dtype)

    def part(rows: slice) -> None:
        for record, trace, waveforms in zip(records[rows], speeds[rows], out[rows], strict=True):
            if nominal := bool(np.ptp(trace) == 0):
                trace = refine_speed(record, fs, rpm=trace[0], multichannel=True)
            speed = np.broadcast_to(trace, x.shape[-1]) / (60 * fs)
            turns = shaft_turns(speed)
            width = window_width(turns[-1], orders, tracked=nominal or rpm is None)
            if revolutions is not None and (width := revolutions) > turns[-1]:
                raise ValueError(f"revolutions={revolutions} exceeds the record's {turns[-1]:.3g}")
            for channel, channel_out in zip(record, waveforms, strict=True):
                _modulate(
                    envelopes(channel, speed, turns, orders, width), turns, orders, channel_out
                )

    run_all(part, len(records), 16 * out[0].size, n_jobs)
    return out.reshape(*x.shape[:-1], len(orders), -1)


def _modulate(found: Envelopes, turns: Array, orders: Array, out: Array) -> None:
    for order, values, waveform in zip(orders, found.values, out, strict=True):
        for piece in pieces(len(turns), 16):
            checkpoint()
            carrier = np.exp(2j * np.pi * order * turns[piece])
            waveform[piece] = (np.interp(turns[piece], found.centres, values) * carrier).real
