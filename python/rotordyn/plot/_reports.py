"""Plots of a classifier's reports."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import ConfusionMatrixDisplay

from rotordyn._checks import Array
from rotordyn.plot._axes import axes, literal


def draw_confusion(counts: Array, labels: Array, ax: Axes | None) -> Axes:
    ax = axes(ax, size=(6, 5.5))
    names = [literal(label) for label in labels]
    rotation = "vertical" if max(map(len, names)) > 3 else "horizontal"
    ConfusionMatrixDisplay(counts, display_labels=names).plot(
        ax=ax, cmap="Blues", colorbar=False, xticks_rotation=rotation, values_format="d"
    )
    return ax


def draw_embedding(points: Array, labels: Array, ax: Axes | None) -> Axes:
    ax = axes(ax, size=(7, 5))
    # Seven markers against ten colours keep 70 classes apart.
    for label, marker in zip(np.unique(labels), cycle("os^DvPX")):
        x, y = points[labels == label].T
        ax.scatter(x, y, s=12, marker=marker, linewidths=0, label=literal(label))
    ax.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, markerscale=2)
    return ax


def draw_history(training: Array, validation: Array | None, ax: Axes | None) -> Axes:
    ax = axes(ax)
    for name, accuracy in (("training", training), ("validation", validation)):
        if accuracy is not None:
            ax.plot(np.arange(1, len(accuracy) + 1), 100 * accuracy, marker=".", label=name)
    ax.set(xlabel="Epoch", ylabel="Accuracy (%)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend()
    return ax
