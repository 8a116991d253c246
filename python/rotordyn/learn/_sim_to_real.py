"""Diagnosis of a real machine from its healthy records and simulated faults."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, RandomState, positive
from rotordyn._parallel import Progress
from rotordyn.datasets._signatures import ORDERS
from rotordyn.learn._diagnoser import Diagnoser
from rotordyn.learn._diagnosis import Diagnosis
from rotordyn.learn._growth import WHOLE, Spectra
from rotordyn.learn._measurements import (
    Measurements,
    beside_the_orders,
    channel_quantities,
    conform,
    read_measurements,
    with_speeds,
)
from rotordyn.learn._waveforms import check_one_speed
from rotordyn.model._rotor import Rotor
from rotordyn.records._dataset import Dataset
from rotordyn.signal import measure_orders

_USABLE_BAND = 0.45  # of fs
_LEAST_ORDERS = 3
_LEAST_REVOLUTIONS = 2


class SimToRealClassifier(Diagnoser):
    """Diagnose a measured machine from a few healthy records, and any fault records there are.

    ``fit`` measures the healthy spectrum in shaft orders, simulates each fault on a family of
    rotors, adds the faults to that spectrum and learns from the result. Labelled fault records
    take over from the simulation as they grow in number, and at once where they contradict it.

    X is an array (records, samples) or (records, channels, samples); or a `Dataset`, a `Recording`
    or a list of them, whose own rate, speed and units then count. Channels that bear the names
    seen in ``fit`` are matched by name, and others by their place.

    Parameters
    ----------
    fs : float, optional
        Sampling rate in Hz, for arrays. After a fit on recordings it defaults to theirs.
    rpm : float, optional
        The nominal speed of every record, good to 3 %.
    rpm_range : (float, float), optional
        Limits within which the speed is tracked from the signals.
    rpm_channel : int, optional
        The channel of X that holds the speed.
    rotor : Rotor, optional
        A model of the machine, to simulate around. Its probes are used if there is one for each
        channel. Without it the broad `datasets.MachineFamily` is simulated.
    faults : sequence of {"unbalance", "misalignment", "rub", "crack", "looseness", "bow", "wear"}
        The faults to simulate, by default the first three. Their names are their labels; any other
        label in ``y`` is learnt from its real records alone. "wear" needs a ``rotor`` with oil
        films.
    quantity : {"displacement", "velocity", "acceleration"} or one for each channel, optional
        What the sensors measure. Needed where the data's units do not tell.
    healthy_label : str, default="normal"
    n_jobs : int, optional
        Threads; -1 uses every core. The result does not depend on it.
    random_state : int or numpy.random.Generator, optional
    progress : bool or "auto"

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    orders_ : ndarray
        The orders measured: 0.5, 1, 1.5 and so on, to 10 or as far as the rate allows.
    baseline_ : HealthyBaseline
    simulation_weight_ : float
        The say that the purely simulated model keeps beside the one that has seen real faults.
    """

    def __init__(
        self,
        fs: float | None = None,
        *,
        rpm: float | None = None,
        rpm_range: tuple[float, float] | None = None,
        rpm_channel: int | None = None,
        rotor: Rotor | None = None,
        faults: Sequence[str] = ("unbalance", "misalignment", "rub"),
        quantity: str | Sequence[str] | None = None,
        healthy_label: str = "normal",
        n_jobs: int | None = None,
        random_state: RandomState = None,
        progress: Progress = "auto",
    ) -> None:
        self.fs = fs
        self.rpm = rpm
        self.rpm_range = rpm_range
        self.rpm_channel = rpm_channel
        self.rotor = rotor
        self.faults = faults
        self.quantity = quantity
        self.healthy_label = healthy_label
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: ArrayLike | None = None, rpm: ArrayLike | None = None) -> Self:
        """Learn the machine from measured records, at least one of them healthy.

        Parameters
        ----------
        X : array-like, Dataset, Recording or list of them
        y : array-like of shape (n_records,)
            By default a `Dataset`'s own labels.
        rpm : float or array-like, optional
            One speed, or one for each record. It takes the place of any other.
        """
        spectra = self._spectra(X, rpm, reset=True)
        self._learn(spectra, X.y if y is None and isinstance(X, Dataset) else y)
        return self

    def predict_proba(self, X: Any, rpm: ArrayLike | None = None) -> Array:
        """Return the probability of each of ``classes_`` for each record; ``rpm`` as in `fit`."""
        return self._predict_proba(X, rpm)

    def predict(self, X: Any, rpm: ArrayLike | None = None) -> Array:
        """Return the most probable label of each record, never "unknown"; ``rpm`` as in `fit`."""
        best = self.predict_proba(X, rpm).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def diagnose(
        self, data: Any, rpm: ArrayLike | None = None, *, groups: ArrayLike | None = None
    ) -> Diagnosis:
        """Name each record's condition, show which orders grew, and flag what cannot be judged.

        Parameters
        ----------
        data : array-like, Dataset, Recording or list of them
        rpm : float or array-like, optional
            As for `fit`.
        groups : array-like of shape (n_records,), optional
            Records with one value get one answer. By default a `Dataset`'s own groups, which are
            the files of `io.read_folder`.
        """
        if groups is None and isinstance(data, Dataset):
            groups = data.groups
        return self._diagnose(data, rpm, groups)

    def _spectra(self, X: Any, rpm: Any = None, *, reset: bool = False) -> Spectra:
        if reset:
            self._fitted_fs: float | None = None
        batches = self._read(X, rpm)
        if reset:
            if len({batch.fs for batch in batches}) == 1:
                self._fitted_fs = batches[0].fs
            self.channels_, self.units_ = batches[0].channels, batches[0].units
            self.quantities_ = channel_quantities(self.units_, self.quantity)
            self.orders_ = ORDERS[: min(self._n_orders(b, _LEAST_ORDERS).min() for b in batches)]
        return Spectra._make(map(np.concatenate, zip(*map(self._measure, batches), strict=True)))

    def _read(self, X: Any, rpm: ArrayLike | None) -> list[Measurements]:
        """Return batches whose ``rpm`` is None only where it is to be tracked."""
        fs = self._fitted_fs if self.fs is None else positive("fs", self.fs)
        batches = read_measurements(X, fs, self.rpm_channel)
        if rpm is not None:
            return with_speeds(batches, rpm)
        if self.rpm_channel is not None or any(batch.rpm is None for batch in batches):
            options = {
                "rpm": self.rpm,
                "rpm_range": self.rpm_range,
                "rpm_channel": self.rpm_channel,
            }
            if not isinstance(X, np.ndarray) and all(value is None for value in options.values()):
                raise ValueError(
                    "X has no speed, and the speed is never assumed; give rpm here or when reading "
                    "the files, or give the classifier an rpm_range to track it in"
                )
            check_one_speed(**options)
        return [
            with_speeds([batch], self.rpm)[0]
            if batch.rpm is None and self.rpm is not None
            else batch
            for batch in batches
        ]

    def _n_orders(self, batch: Measurements, least: int) -> Array:
        """How many of the orders 0.5, 1, 1.5 ... the rate allows in each record."""
        speeds: Any = [self.rpm_range] if batch.rpm is None else batch.rpm
        fastest = np.broadcast_to(np.max(speeds, axis=-1), len(batch.signals))
        rpm = positive("rpm", fastest.max())
        highest = (_USABLE_BAND * batch.fs * 60 / np.maximum(fastest, 1e-6)).astype(int)
        if highest.min() < least:
            raise ValueError(
                f"fs={batch.fs:g} puts order {least} too near the Nyquist frequency at {rpm:g} "
                f"rpm; record at {least * rpm / 60 / _USABLE_BAND:.4g} Hz or more"
            )
        return np.asarray(2 * highest)

    def _measure(self, batch: Measurements) -> Spectra:
        batch = conform(batch, self.channels_, self.units_)
        n_records, n_channels, _ = batch.signals.shape
        amplitudes = np.full((n_records, n_channels, len(self.orders_)), np.nan, complex)
        rpm = np.empty(n_records)
        # A record far faster than the baseline lacks the top orders, yet still gets an answer.
        counts = np.minimum(self._n_orders(batch, 1), len(self.orders_))
        for count in np.unique(counts):
            rows = counts == count if np.ptp(counts) else slice(None)
            found = measure_orders(
                batch.signals[rows],
                batch.fs,
                orders=self.orders_[:count],
                rpm=None if batch.rpm is None else batch.rpm[rows],
                rpm_range=self.rpm_range if batch.rpm is None else None,
                multichannel=True,
                n_jobs=self.n_jobs,
            )
            amplitudes[rows, :, :count] = found.amplitudes * np.exp(1j * np.angle(found.phasors))
            rpm[rows] = found.rpm
        if (revolutions := rpm.min() / 60 * batch.duration) < 0.95 * _LEAST_REVOLUTIONS:
            raise ValueError(
                f"a record spans {revolutions:.2g} revolutions; telling harmonics from noise "
                f"takes {_LEAST_REVOLUTIONS} or more"
            )
        powers = np.nansum(np.abs(amplitudes[WHOLE]) ** 2, axis=-1) / 2
        levels = beside_the_orders(batch.signals, powers)
        return Spectra(amplitudes, levels, rpm, np.full(n_records, batch.duration))
