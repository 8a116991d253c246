"""Features relative to the same machine when it was healthy."""

import warnings
from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rotordyn._checks import Array
from rotordyn.learn._domains import TARGET, check_domains
from rotordyn.learn._speed_curve import SpeedCurve

# An amplitude this far below its column's largest is rounding error.
_DYNAMIC_RANGE = 1e-7
SAFE_EXTRAPOLATION = 1.25


class HealthyBaseline(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Log growth of each amplitude over the same machine's healthy value at the same speed.

    The ratio cancels sensor gain, units and most of the path from fault to sensor, which is what
    lets a simulation speak for a real machine. Between the healthy speeds the baseline is
    interpolated, and beyond them it follows the fitted power of the speed.

    The input is that of `OrderFeatures`: amplitudes, then the speed in rpm as the last column.
    The output is ``log(amplitude / baseline)``, without the speed.

    Parameters
    ----------
    healthy_label : hashable, default="normal"
        The value of ``y`` that marks healthy rows.

    Attributes
    ----------
    baselines_ : dict
        For each domain (-1 is the target), a callable from speeds to healthy log amplitudes.
    """

    __metadata_request__fit: ClassVar = {"sample_domain": True}
    __metadata_request__transform: ClassVar = {"sample_domain": True}

    def __init__(self, healthy_label: Hashable = "normal") -> None:
        self.healthy_label = healthy_label

    def fit(self, X: ArrayLike, y: ArrayLike, sample_domain: ArrayLike | None = None) -> Self:
        """Learn a baseline for each domain from its healthy rows.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_amplitudes + 1)
        y : array-like of shape (n_rows,)
        sample_domain : array-like of int, optional
            Negative for the target; each value of zero or more is another source machine. Without
            it all rows are the target's.
        """
        self._fit(X, y, sample_domain)
        return self

    def transform(self, X: ArrayLike, sample_domain: ArrayLike | None = None) -> Array:
        """Return each amplitude's log growth. Without ``sample_domain``, rows are the target's."""
        check_is_fitted(self)
        amplitudes, rpm = split_speed(validate_data(self, X, dtype=np.float64, reset=False))
        return self._growth(amplitudes, rpm, check_domains(sample_domain, len(rpm)))

    def fit_transform(
        self, X: ArrayLike, y: ArrayLike, sample_domain: ArrayLike | None = None
    ) -> Array:
        """Fit, then set each row against the baseline of its own ``sample_domain``."""
        return self._growth(*self._fit(X, y, sample_domain))

    def _fit(self, X: Any, y: Any, sample_domain: Any) -> tuple[Array, Array, Array]:
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_features=2)
        amplitudes, rpm = split_speed(rows)
        domains = check_domains(sample_domain, len(rows))
        self.baselines_, self._floors = {}, {}
        for domain, own in _rows_by_domain(domains):
            if not (healthy := labels[own] == self.healthy_label).any():
                raise ValueError(
                    f"healthy_label={self.healthy_label!r} is not among the labels of "
                    f"{_name(domain)}, {np.unique(labels[own]).tolist()[:12]}; "
                    "add healthy records or set healthy_label"
                )
            self._floors[domain] = np.maximum(_DYNAMIC_RANGE * amplitudes[own].max(axis=0), 1e-300)
            levels = self._logarithms(amplitudes[own][healthy], domain)
            self.baselines_[domain] = SpeedCurve.fit(rpm[own][healthy], levels)
        return amplitudes, rpm, domains

    def _growth(self, amplitudes: Array, rpm: Array, domains: Array) -> Array:
        growth = np.empty(amplitudes.shape)
        for domain, own in _rows_by_domain(domains):
            if domain not in self.baselines_:
                raise ValueError(
                    f"{_name(domain)} has no baseline; fit with some of its healthy rows, "
                    "marked in sample_domain"
                )
            warn_if_far(self.baselines_[domain], rpm[own], domain)
            growth[own] = self._logarithms(amplitudes[own], domain)
            growth[own] -= self.baselines_[domain](rpm[own])
        return growth

    def _logarithms(self, amplitudes: Array, domain: int) -> Array:
        levels = np.maximum(amplitudes, self._floors[domain])
        return np.asarray(np.log(levels, out=levels))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Return the input's names without the speed."""
        return np.asarray(super().get_feature_names_out(input_features)[:-1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.positive_only = True
        return tags


def split_speed(rows: Array) -> tuple[Array, Array]:
    amplitudes, rpm = rows[:, :-1], rows[:, -1]
    if rows.min() < 0:
        raise ValueError(
            f"Negative values in data: X holds {rows.min():.3g}; give plain amplitudes, not "
            "logarithms or phases"
        )
    if rpm.min() == 0:
        raise ValueError("the last column of X holds 0; it must be the shaft speed in rpm")
    return amplitudes, rpm


def _rows_by_domain(domains: Array) -> list[tuple[int, Array | slice]]:
    if not np.ptp(domains):
        return [(int(domains[0]), slice(None))]  # which copies nothing
    return [(domain, domains == domain) for domain in np.unique(domains).tolist()]


def _name(domain: int) -> str:
    return "the target" if domain == TARGET else f"source domain {domain}"


def warn_if_far(baseline: SpeedCurve, rpm: Array, domain: int) -> None:
    distance = np.abs(baseline.beyond(rpm))
    if distance.max() > np.log(SAFE_EXTRAPOLATION):
        low, high = np.exp(baseline.knots[[0, -1]])
        warnings.warn(
            f"a record at {rpm[distance.argmax()]:.0f} rpm is far from the healthy speeds of "
            f"{_name(domain)}, {low:.0f} to {high:.0f} rpm; add healthy records near it",
            stacklevel=3,
        )
