"""Cross-validation that scores the real machine alone."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from rotordyn._checks import Array, count
from rotordyn.learn._domains import TARGET, check_domains


class TargetKFold(BaseCrossValidator):
    """K-fold splits whose test sets hold target rows only.

    Plain cross-validation mostly scores the many source rows, and flatters the model. Here every
    source row is in every training set, and each target row is tested once. Each class is spread
    evenly over the folds, and a group of target rows is never split.

    Parameters
    ----------
    n_splits : int, default=5
    sample_domain : array-like of int, optional
        Negative for target rows. With metadata routing on, it can instead be passed to the
        search's ``fit``, which hands it to `split`.
    """

    __metadata_request__split: ClassVar = {"groups": True, "sample_domain": True}

    def __init__(self, n_splits: int = 5, *, sample_domain: ArrayLike | None = None) -> None:
        self.n_splits = count("n_splits", n_splits, minimum=2)
        self.sample_domain = sample_domain

    def get_n_splits(
        self, X: Any = None, y: Any = None, groups: Any = None, sample_domain: Any = None
    ) -> int:
        """Return the number of folds. ``groups`` and ``sample_domain`` are ignored."""
        return self.n_splits

    def split(
        self,
        X: Any,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_domain: ArrayLike | None = None,
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the training and test indices of each fold.

        Parameters
        ----------
        X : array-like of shape (n_rows, ...)
        y : array-like of shape (n_rows,), optional
            Classes to spread over the folds.
        groups : array-like of shape (n_rows,), optional
            Target rows with one value, such as records cut from one run, stay together.
        sample_domain : array-like of int, optional
            Takes the place of the one given at construction.
        """
        sample_domain = self.sample_domain if sample_domain is None else sample_domain
        if sample_domain is None:
            raise ValueError(
                "sample_domain is missing, so the target rows are unknown; "
                "use TargetKFold(sample_domain=...) or turn on metadata routing"
            )
        check_consistent_length(X, y, groups)
        target = np.flatnonzero(check_domains(sample_domain, len(X)) == TARGET)
        _, first, group = np.unique(
            target if groups is None else np.asarray(groups)[target],
            return_index=True,
            return_inverse=True,
        )
        if len(first) < self.n_splits:
            raise ValueError(
                f"n_splits={self.n_splits}, but the target has only {len(first)} "
                f"{'rows' if groups is None else 'groups'}; use fewer splits or more target data"
            )
        # Dealing the groups out class by class puts each class in as many folds as it can be.
        labels = np.zeros(len(first)) if y is None else np.asarray(y)[target[first]]
        group_fold = np.argsort(np.argsort(labels, kind="stable")) % self.n_splits
        fold = np.full(len(X), -1)
        fold[target] = group_fold[group]
        for k in range(self.n_splits):
            yield np.flatnonzero(fold != k), np.flatnonzero(fold == k)
