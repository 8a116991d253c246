"""Diagnosis from order amplitudes that have been measured already."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from rotordyn._checks import Array, RandomState, count, finite_array
from rotordyn._parallel import Progress
from rotordyn.datasets._signatures import ORDERS
from rotordyn.learn._baseline import split_speed
from rotordyn.learn._diagnoser import Diagnoser
from rotordyn.learn._diagnosis import Diagnosis
from rotordyn.learn._growth import Spectra
from rotordyn.learn._measurements import channel_quantities
from rotordyn.model._rotor import Rotor


class OrderClassifier(Diagnoser):
    """`SimToRealClassifier` from its second step on, for logs of order amplitudes.

    X is laid out as `OrderFeatures` makes it: for each channel the amplitude of each order and
    then any levels, and last the speed in rpm.

    Parameters
    ----------
    orders : sequence of float, default (1, 2, 3)
        Multiples of 0.5 up to 10, among them 1 and 2. Half orders give the noise floor, and orders
        from 4 up tell rub and looseness apart from the rest.
    quantity : {"displacement", "velocity", "acceleration"} or one for each channel
    n_levels : int, default 0
        Further positive columns of each channel, such as its RMS. They are not simulated: they
        count where there are real labels, and in telling that a record is unknown.
    rotor, faults, healthy_label, n_jobs, random_state, progress
        As for `SimToRealClassifier`.
    """

    def __init__(
        self,
        orders: Sequence[float] | Array = (1, 2, 3),
        *,
        quantity: str | Sequence[str] | None = None,
        n_levels: int = 0,
        rotor: Rotor | None = None,
        faults: Sequence[str] = ("unbalance", "misalignment", "rub"),
        healthy_label: str = "normal",
        n_jobs: int | None = None,
        random_state: RandomState = None,
        progress: Progress = "auto",
    ) -> None:
        self.orders = orders
        self.quantity = quantity
        self.n_levels = n_levels
        self.rotor = rotor
        self.faults = faults
        self.healthy_label = healthy_label
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the machine from rows of features, at least one of them healthy."""
        self._learn(self._spectra(X, reset=True), y)
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the probability of each of ``classes_`` for each row."""
        return self._predict_proba(X)

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable label of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def diagnose(self, X: ArrayLike, *, groups: ArrayLike | None = None) -> Diagnosis:
        """Return a `Diagnosis` of each row, or of each set of rows with one value of ``groups``."""
        return self._diagnose(X, None, groups)

    def _spectra(self, X: Any, rpm: Any = None, *, reset: bool = False) -> Spectra:
        orders = finite_array("orders", self.orders).ravel()
        chosen = set(orders.tolist())
        if not {1, 2} <= chosen <= set(ORDERS) or len(chosen) < len(orders):
            raise ValueError(
                "orders must be distinct multiples of 0.5 up to 10, among them 1 and 2; "
                f"got {self.orders}"
            )
        width = len(orders) + count("n_levels", self.n_levels, minimum=0)
        rows = validate_data(self, X, dtype=np.float64, reset=reset, ensure_min_features=2)
        if (rows.shape[1] - 1) % width:
            raise ValueError(
                f"X has {rows.shape[1]} columns; it needs {width} for each channel (its orders, "
                "then n_levels), and the speed last"
            )
        columns, speeds = split_speed(rows)
        columns = columns.reshape(len(rows), -1, width)
        if reset:
            self.channels_ = ("",) * columns.shape[1]
            self.quantities_ = channel_quantities(self.channels_, self.quantity)
        amplitudes = np.full((*columns.shape[:2], 2 * max(int(np.ceil(orders.max())), 3)), np.nan)
        amplitudes[..., ORDERS.searchsorted(orders)] = columns[..., : len(orders)]
        return Spectra(amplitudes, columns[..., len(orders) :], speeds, np.ones(len(rows)))
