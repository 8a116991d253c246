"""Reports on a classifier: scores by class, a map of its features, and its training."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from sklearn.manifold import TSNE
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import unique_labels

from rotordyn._checks import Array, RandomState, positive
from rotordyn._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class ClassReport(Result):
    """Scores by class, in the order of ``labels``. Printing it gives a table.

    Attributes
    ----------
    labels : ndarray
        The classes.
    precision, recall, specificity, f1 : ndarray
        TP / (TP + FP), TP / (TP + FN), TN / (TN + FP), and the harmonic mean of the first two.
        A ratio with nothing to count is 0.
    support : ndarray
        The records of each class.
    confusion : ndarray
        Counts, with true classes down and predicted classes across.
    accuracy : float
        The share of all records that were labelled rightly.
    """

    labels: Array
    precision: Array
    recall: Array
    specificity: Array
    f1: Array
    support: Array
    confusion: Array
    accuracy: float

    def __str__(self) -> str:
        names = [str(label) for label in self.labels]
        width = max(map(len, ["class", *names]))
        scores = np.column_stack([self.precision, self.recall, self.specificity, self.f1])
        titles = ("precision", "recall", "specificity", "F1", "records")
        lines = ["class".ljust(width) + "".join(f"{title:>13}" for title in titles)]
        for name, row, records in zip(names, scores, self.support, strict=True):
            lines.append(name.ljust(width) + "".join(f"{x:13.3f}" for x in row) + f"{records:13}")
        return "\n".join([*lines, f"accuracy {self.accuracy:.2%}"])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the confusion matrix."""
        from rotordyn.plot._reports import draw_confusion

        return draw_confusion(self.confusion, self.labels, ax)


def class_report(
    y_true: ArrayLike, y_pred: ArrayLike, *, labels: ArrayLike | None = None
) -> ClassReport:
    """Score predictions class by class.

    Parameters
    ----------
    y_true, y_pred : array_like
        The true and the predicted label of each record.
    labels : array_like, optional
        Every class, in the order wanted. By default they are sorted.

    Returns
    -------
    ClassReport
    """
    present = unique_labels(y_true, y_pred)
    order = present if labels is None else np.array(labels)
    if not set(present) <= set(order) or len(set(order)) < len(order):
        raise ValueError(f"labels must name each of {present.tolist()} once, got {order.tolist()}")
    precision, recall, f1, _ = precision_recall_fscore_support(
        y_true, y_pred, labels=order, average=None, zero_division=0
    )
    confusion = confusion_matrix(y_true, y_pred, labels=order)
    support = confusion.sum(axis=1)
    negatives, false_alarms = support.sum() - support, confusion.sum(axis=0) - confusion.diagonal()
    specificity = (negatives - false_alarms) / np.maximum(negatives, 1)
    accuracy = float(accuracy_score(y_true, y_pred))
    return ClassReport(order, precision, recall, specificity, f1, support, confusion, accuracy)


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Result):
    """Records as ``points`` in a plane, (records, 2), with their ``labels``."""

    points: Array
    labels: Array

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the points, coloured by class."""
        from rotordyn.plot._reports import draw_embedding

        return draw_embedding(self.points, self.labels, ax)


def tsne(
    features: ArrayLike, y: ArrayLike, *, perplexity: float = 30, random_state: RandomState = None
) -> Embedding:
    """Map features to a plane with t-SNE, to see which classes lie together.

    Parameters
    ----------
    features : array_like, (records, columns)
        Each column is standardised first.
    y : array_like
        The label of each record. It only colours the plot.
    perplexity : float, default=30
        About how many neighbours each record keeps; at most a third of the records are used.
    random_state : int or numpy.random.Generator, optional
        Seeds the layout.

    Returns
    -------
    Embedding
    """
    rows, labels = check_X_y(features, y, dtype=float, ensure_min_samples=4, ensure_min_features=2)
    if not np.ptp(rows, axis=0).any():
        raise ValueError("features are the same for every record, so there is nothing to map")
    neighbours = min(positive("perplexity", perplexity), len(rows) / 3)
    seed = int(np.random.default_rng(random_state).integers(2**32))
    points = TSNE(perplexity=neighbours, random_state=seed).fit_transform(
        StandardScaler().fit_transform(rows)
    )
    return Embedding(points, labels.copy())


@dataclass(frozen=True, eq=False, repr=False)
class TrainingHistory(Result):
    """One value for each epoch.

    Attributes
    ----------
    loss, accuracy : ndarray
        The mean cross-entropy and the accuracy on the training batches, as they were met.
    validation_accuracy : ndarray or None
        The accuracy on the validation images at the end of the epoch, if any were given.
    """

    loss: Array
    accuracy: Array
    validation_accuracy: Array | None

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw accuracy against epoch."""
        from rotordyn.plot._reports import draw_history

        return draw_history(self.accuracy, self.validation_accuracy, ax)
