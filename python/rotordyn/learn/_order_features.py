"""Order amplitudes as features."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rotordyn import signal
from rotordyn._checks import Array, choice, positive
from rotordyn.learn._waveforms import check_channels, check_one_speed, read_waveforms
from rotordyn.signal._speed import read_orders

_LEVELS = {"peak": signal.peak, "peak_to_peak": signal.peak_to_peak, "rms": signal.rms}
_FEATURES = ("amplitude", "order_rms", "alpha", *_LEVELS, "band_ratios")


class OrderFeatures(TransformerMixin, BaseEstimator):
    """Turns waveforms into the amplitudes of shaft orders, channel by channel, and the speed.

    X is (records, samples) or (records, channels, samples). The last output column is each
    record's mean rpm, as refined from its signals.

    Parameters
    ----------
    fs : float
        Sampling rate in Hz.
    orders : sequence of float, default (1, 2, 3)
        Multiples of the shaft's speed.
    rpm : float, optional
        The nominal speed of every record.
    rpm_range : (float, float), optional
        The limits within which each record's speed is tracked.
    rpm_channel : int, optional
        The channel of X that holds the speed.
    features : sequence of str, default ("amplitude",)
        What each channel gives, in this order:

        - "amplitude": of each order, zero to peak.
        - "order_rms": of each order; the turbocharger paper's R1, R2 and R9.
        - "alpha": its unbalance and wear factors, R1 / f^2 and R2 / (2 f)^2 with f in Hz.
        - "peak", "peak_to_peak", "rms": of the whole record, about its mean.
        - "band_ratios": the share of the energy between each pair of ``band_edges``.
    band_edges : sequence of float, optional
        In Hz; by default six equal bands up to 0.4 ``fs``.
    method : {"shaft", "momssct"}
        Whether orders are measured by following the shaft, or from their ridges in ``momssct``.
    speed_tolerance : float, default 0.03
        The fraction within which a constant speed is refined.
    n_jobs : int, optional
        Threads; -1 uses every core.
    """

    def __init__(
        self,
        fs: float,
        orders: Sequence[float] | Array = (1, 2, 3),
        *,
        rpm: float | None = None,
        rpm_range: tuple[float, float] | None = None,
        rpm_channel: int | None = None,
        features: Sequence[str] = ("amplitude",),
        band_edges: Sequence[float] | Array | None = None,
        method: Literal["shaft", "momssct"] = "shaft",
        speed_tolerance: float = 0.03,
        n_jobs: int | None = None,
    ) -> None:
        self.fs = fs
        self.orders = orders
        self.rpm = rpm
        self.rpm_range = rpm_range
        self.rpm_channel = rpm_channel
        self.features = features
        self.band_edges = band_edges
        self.method = method
        self.speed_tolerance = speed_tolerance
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Notes the number of channels, and tries the options on the first record."""
        check_one_speed(rpm=self.rpm, rpm_range=self.rpm_range, rpm_channel=self.rpm_channel)
        signals, rpm = read_waveforms(X, self.rpm_channel)
        self._features(signals[:1], None if rpm is None else rpm[:1])
        self.n_channels_ = signals.shape[1]
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Returns (records, features), in the order of ``get_feature_names_out``."""
        check_is_fitted(self)
        signals, rpm = read_waveforms(X, self.rpm_channel)
        check_channels(signals, self.n_channels_)
        return self._features(signals, rpm)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Names such as "2x", or "channel0_2x" with several channels, and last "rpm"."""
        check_is_fitted(self)
        names = [name for feature in self._chosen() for name in self._names(feature)]
        if self.n_channels_ > 1:
            names = [f"channel{c}_{name}" for c in range(self.n_channels_) for name in names]
        return np.array([*names, "rpm"], dtype=object)

    def _features(self, signals: Array, rpm: Array | None) -> Array:
        chosen, orders = self._chosen(), read_orders(self.orders)
        if "alpha" in chosen and not {1, 2} <= set(orders):
            raise ValueError(f"the feature 'alpha' needs orders 1 and 2, got orders={self.orders}")
        found = signal.measure_orders(
            signals,
            self.fs,
            orders=orders,
            rpm=rpm if self.rpm is None else positive("rpm", self.rpm),
            rpm_range=self.rpm_range,
            method=self.method,
            speed_tolerance=self.speed_tolerance,
            multichannel=True,
            n_jobs=self.n_jobs,
        )
        columns = np.concatenate([self._values(f, signals, found) for f in chosen], axis=-1)
        return np.column_stack([columns.reshape(len(signals), -1), found.rpm])

    def _values(self, feature: str, signals: Array, found: signal.OrderLevels) -> Array:
        """(records, channels, values)"""
        if feature in _LEVELS:
            return _LEVELS[feature](signals)[..., None]
        if feature == "band_ratios":
            return signal.band_energy_ratios(signals, self.fs, edges=self._edges())
        if feature == "amplitude":
            return found.amplitudes
        order_rms: Array = found.amplitudes / np.sqrt(2)
        if feature == "order_rms":
            return order_rms
        first_two = [list(found.orders).index(order) for order in (1, 2)]
        alpha: Array = order_rms[..., first_two] / (found.rpm[:, None, None] / 60 * [1, 2]) ** 2
        return alpha

    def _names(self, feature: str) -> list[str]:
        if feature == "band_ratios":
            return [f"{low:g}-{high:g}Hz" for low, high in pairwise(self._edges())]
        if feature == "alpha":
            return ["alpha1", "alpha2"]
        pattern = {"amplitude": "{:g}x", "order_rms": "R{:g}"}.get(feature)
        return (
            [pattern.format(order) for order in read_orders(self.orders)] if pattern else [feature]
        )

    def _chosen(self) -> list[str]:
        chosen = [self.features] if isinstance(self.features, str) else list(self.features)
        if not chosen:
            raise ValueError(f"features must name at least one of {', '.join(_FEATURES)}")
        return [choice("features", feature, _FEATURES) for feature in chosen]

    def _edges(self) -> Array:
        return np.asarray(
            np.linspace(0, 0.4 * self.fs, 7) if self.band_edges is None else self.band_edges
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
