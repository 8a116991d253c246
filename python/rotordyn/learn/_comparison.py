"""How well simulation transfers to one machine, beside the simple rivals."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight

from rotordyn._checks import Array, RandomState, count
from rotordyn._parallel import Progress, progress_bar
from rotordyn._result import Result
from rotordyn.datasets._recipes import Rng, possible_faults
from rotordyn.datasets._signatures import Signatures
from rotordyn.learn import _rivals
from rotordyn.learn._diagnoser import Diagnoser
from rotordyn.learn._growth import Spectra
from rotordyn.learn._panel import Examples
from rotordyn.learn._reference import Reference
from rotordyn.learn._sim_to_real import SimToRealClassifier
from rotordyn.learn._splits import Splitter
from rotordyn.records._dataset import Dataset

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OURS, REAL_ONLY = "rotordyn", "real only"
_METHODS = (OURS, "rule", "source only", "pooled", REAL_ONLY, "shuffled", "faults shuffled")
_SOURCE_ROWS = 240
_PROBABILITY_EDGES = (0.5, 0.7, 0.9)


@dataclass(frozen=True, eq=False, repr=False)
class TransferComparison(Result):
    """What `compare_transfer` measured. Print it for a table.

    Attributes
    ----------
    n_labels : ndarray
        The numbers of labelled records of each fault.
    accuracy : dict
        From each method to its balanced accuracy, (n_labels, draws). "real only" has nothing to
        learn from without labels, so it calls every record healthy there.
    false_alarms : dict
        The same for the share of healthy records that are called faulty.
    reliability : ndarray, (n_labels, 4, 3)
        For rotordyn's answers with a probability under 0.5, to 0.7, to 0.9 and above: their share
        of all, and of all the share expected and the share found right. Classes weigh equally.
    """

    n_labels: Array
    accuracy: dict[str, Array]
    false_alarms: dict[str, Array]
    reliability: Array

    def __str__(self) -> str:
        header = "".join(f"{f'k = {k}':>22}" for k in self.n_labels)
        lines = [
            "Balanced accuracy in %, its standard error and (false alarms), with k labels a fault",
            " " * 15 + header,
        ]
        for name, scores in self.accuracy.items():
            cells = (
                f"{row.mean():.1f} ± {row.std() / len(row) ** 0.5:.1f} ({alarms.mean():.1f})"
                for row, alarms in zip(100 * scores, 100 * self.false_alarms[name], strict=True)
            )
            lines.append(f"{name:15}" + "".join(f"{cell:>22}" for cell in cells))
        return "\n".join(lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each method's accuracy against the number of labels."""
        from rotordyn.plot._diagnosis import draw_comparison

        return draw_comparison(ax, self.n_labels, self.accuracy)


def compare_transfer(
    X: Any,
    y: ArrayLike | None = None,
    *,
    model: Diagnoser | None = None,
    groups: ArrayLike | None = None,
    rpm: ArrayLike | None = None,
    n_labels: Sequence[int] = (0, 1, 2, 5),
    n_healthy: int = 3,
    n_draws: int = 10,
    controls: bool = True,
    random_state: RandomState = None,
    progress: Progress = "auto",
) -> TransferComparison:
    """Score a classifier on labelled records of one machine, beside simple rivals and controls.

    Each draw trains every method on the same few records, and tests it on the same others.

    - "rule": the textbook's, by which of 1x, 2x and the higher orders grew most.
    - "source only": logistic regression on the simulated machines' growth.
    - "pooled": the same on simulated and real records, weighing equally.
    - "real only": the best, in hindsight, of four learners on the real records alone.
    - "shuffled": ``model`` with the simulated labels shuffled. Its score owes nothing to them.
    - "faults shuffled": the same, but the simulated healthy records keep their label. This stricter
      control tells what the fault models add to a simulation of healthy drift.

    Parameters
    ----------
    X, y, rpm
        As for the model's ``fit``.
    model : SimToRealClassifier or OrderClassifier, optional
        It is not changed. By default it simulates those faults in ``y`` that have a model.
    groups : array-like, optional
        Records of one run or build, which are never both trained on and tested. By default a
        `Dataset`'s own. A class that has a single group is split all the same, with a warning.
    n_labels : sequence of int
        The numbers of labelled records of each fault to try.
    n_healthy : int
        Healthy records to train on, spread over their speeds. Give one or more for each speed.
    n_draws : int
    controls : bool
        Whether to score the two shuffled models, which take most of the time.
    random_state : int or numpy.random.Generator, optional
    progress : bool or "auto"
    """
    counts = np.array([count("each of n_labels", k, minimum=0) for k in n_labels])
    if not counts.size:
        raise ValueError("n_labels is empty; give the numbers of labelled records to try")
    n_healthy, n_draws = count("n_healthy", n_healthy), count("n_draws", n_draws)
    if isinstance(X, Dataset):
        y, groups = X.y if y is None else y, X.groups if groups is None else groups
    if model is None:
        model = SimToRealClassifier(
            faults=[name for name in possible_faults(None) if name in np.asarray(y, object)]
        )
    if not isinstance(model, Diagnoser):
        raise TypeError(f"model must be a SimToRealClassifier or an OrderClassifier, got {model!r}")
    model = clone(model).set_params(progress=progress)
    spectra = model._spectra(X, rpm, reset=True)
    labels = model._checked_labels(y, len(spectra.rpm))
    splitter = Splitter(labels, groups, spectra.rpm, model.healthy_label, n_healthy, counts.max())

    rng = np.random.default_rng(random_state)
    signatures = model._signatures(spectra.rpm[labels == model.healthy_label], rng)
    recalls: dict[str, list[list[float]]] = defaultdict(list)
    reliability = []
    with progress_bar(progress, n_draws, "draw") as advance:
        for own in rng.spawn(n_draws):
            healthy, faulty, test = splitter.draw(own)
            trainings = [np.append(healthy, faulty[:, :k]) for k in counts]
            draw = _Draw(spectra, labels, trainings, test)
            for answers, sure in _answers(model, signatures, draw, controls, own):
                for name, answer in answers.items():
                    right = answer == labels[test]
                    recalls[name].append(
                        [right[labels[test] == c].mean() for c in splitter.classes]
                    )
                reliability.append(_reliability(sure, answers[OURS], labels[test]))
            advance(1)

    shaped = {
        n: np.reshape(r, (n_draws, len(counts), -1)).swapaxes(0, 1) for n, r in recalls.items()
    }
    learners = np.stack([shaped.pop(name) for name in _rivals.LEARNERS])
    shaped[REAL_ONLY] = learners[learners.mean(axis=(2, 3)).argmax(axis=0), range(len(counts))]
    names = [name for name in _METHODS if name in shaped]
    return TransferComparison(
        counts,
        {name: shaped[name].mean(axis=-1) for name in names},
        {name: 1 - shaped[name][..., 0] for name in names},
        np.reshape(reliability, (n_draws, len(counts), -1, 3)).mean(axis=0),
    )


def _reliability(probability: Array, answers: Array, truth: Array) -> Array:
    bins = np.digitize(probability, _PROBABILITY_EDGES) == np.arange(4)[:, None]
    weights = bins * compute_sample_weight("balanced", truth) / len(truth)
    return np.asarray(weights @ np.stack([np.ones(len(truth)), probability, answers == truth], 1))


class _Draw(NamedTuple):
    spectra: Spectra
    labels: Array
    #: The rows to train on for each number of labels. They share their healthy ones.
    trainings: list[Array]
    test: Array


def _answers(
    model: Diagnoser, signatures: Signatures | None, draw: _Draw, controls: bool, rng: Rng
) -> Iterator[tuple[dict[str, Array], Array]]:
    """Yield each method's answers, and our confidence, for each number of labels."""
    spectra, labels, trainings, test = draw
    normal, faults = model.healthy_label, model._checked_faults()
    healthy = trainings[0][labels[trainings[0]] == normal]
    reference = Reference(spectra.take(healthy), labels[healthy], normal, model.quantities_)
    model._reference = reference
    growth = reference.growth(spectra)
    orders, baseline, plain = reference.plain_growth(spectra)

    # Each method has its own generator, so none depends on whether the controls run.
    ours, theirs, *others = rng.spawn(4)
    simulated = model._simulate(signatures, ours)
    variants = {OURS: (model, simulated, ours)}
    fixed = {}
    if signatures and controls:
        shuffles = {"shuffled": slice(None), "faults shuffled": simulated.y != normal}
        for (name, rows), own in zip(shuffles.items(), others, strict=True):
            mixed = simulated.y.copy()
            mixed[rows] = own.permutation(mixed[rows])
            variants[name] = copy.copy(model), Examples(simulated.growth, mixed), own
    if signatures:
        source = (
            signatures.plain_growth(theirs, model.quantities_, _SOURCE_ROWS, orders),
            np.repeat([normal, *faults], _SOURCE_ROWS),
        )
        fixed["rule"] = _rivals.rule(plain[test], baseline[test], orders, faults, normal)
        fixed["source only"] = _rivals.pooled([source], plain[test])
    for variant, examples, own in variants.values():
        variant._learn_simulation(examples, signatures, own)

    for train in trainings:
        answers = fixed | dict.fromkeys(_rivals.LEARNERS, np.full(len(test), normal))
        if len(train) > len(healthy):
            answers |= _rivals.real_only(plain[train], labels[train], plain[test])
        if signatures:
            answers["pooled"] = _rivals.pooled([source, (plain[train], labels[train])], plain[test])
        sure = {}
        for name, (variant, examples, own) in variants.items():
            variant._learn_labels(Examples(growth.take(train), labels[train]), examples, own)
            sure[name] = variant._probabilities(growth.take(test))
            answers[name] = variant.classes_[sure[name].argmax(axis=1)]
        yield answers, sure[OURS].max(axis=1)
