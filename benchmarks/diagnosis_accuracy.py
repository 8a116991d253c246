"""Balanced accuracy of the default classifier beside its rivals, with k labels for each fault.

    ROTORDYN_DATA=/path/to/data python benchmarks/diagnosis_accuracy.py wuhan mafaulda outside

wuhan: measured and labelled by D. Liu et al., Wuhan University (Measurement 135, 2019).
mafaulda: measured and labelled by the SMT laboratory, COPPE/UFRJ (Marins et al., J. Franklin
Institute 355, 2018); features by R. Tetzner. Labelled and test faults are from different builds.
Both are development data: the method was designed with them in view, so the scores are optimistic.
outside: the 50 simulated machines of outside_machines.py, which were fixed before any tuning.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import outside_machines
from joblib import Memory
from tqdm.auto import trange

from rotordyn.learn import (
    OrderClassifier,
    SimToRealClassifier,
    TransferComparison,
    compare_transfer,
)


def measured(name):
    return np.load(Path(os.environ["ROTORDYN_DATA"]) / "measured" / name)


def wuhan(**options):
    data = measured("wuhan.npz")
    model = SimToRealClassifier(float(data["fs"]), rpm=data["rpm"][0], quantity="displacement")
    options = {"n_labels": (0, 1, 2, 5)} | options
    return compare_transfer(data["signals"], data["labels"], model=model, n_healthy=3, **options)


def mafaulda(**options):
    data = measured("mafaulda-orders.npz")
    y = data["labels"]
    X = np.column_stack([data["features"][..., :3].reshape(len(y), -1), data["rpm"]])
    model = OrderClassifier(
        (1, 2, 3), quantity="acceleration", faults=["unbalance", "misalignment"]
    )
    # The healthy records are all of one build, so they are split one by one.
    groups = np.where(y == "normal", np.arange(len(y)).astype(str), data["setups"])
    options = {"n_labels": (0, 1, 5)} | options
    return compare_transfer(X, y, model=model, groups=groups, n_healthy=12, **options)


def outside(machine=outside_machines.machine, first=0, count=50, **options):
    options = {"n_labels": (0, 1, 5), "n_healthy": 6, "progress": False} | options
    results = [
        compare_transfer(machine(seed), **options | {"random_state": seed})
        for seed in trange(first, first + count, unit="machine", disable=None)
    ]

    def by_machine(tables):
        return {name: np.array([t[name].mean(axis=1) for t in tables]).T for name in tables[0]}

    return TransferComparison(
        results[0].n_labels,
        by_machine([result.accuracy for result in results]),
        by_machine([result.false_alarms for result in results]),
        np.mean([result.reliability for result in results], axis=0),
    )


def report(name, result):
    print(f"\n{name}\n{result}\nOf our answers, the mean probability and the share right:")
    for k, bins in zip(result.n_labels, result.reliability, strict=True):
        cells = (
            f"{said / n:.0%}: {right / n:.0%} ({n:.0%} of all)" for n, said, right in bins if n
        )
        print(f"k = {k}:", ", ".join(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+", choices=["wuhan", "mafaulda", "outside"])
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--no-controls", action="store_true", help="leave out shuffled labels")
    parser.add_argument("--cache", help="a folder that keeps the outside machines' records")
    arguments = parser.parse_args()
    if set(arguments.data) - {"outside"} and "ROTORDYN_DATA" not in os.environ:
        parser.error("set ROTORDYN_DATA to the folder that holds measured/")
    for name in arguments.data:
        options = {"n_draws": arguments.draws, "random_state": 0}
        options["controls"] = not arguments.no_controls
        if name == "outside":
            options["machine"] = Memory(arguments.cache, verbose=0).cache(outside_machines.machine)
        report(name, {"wuhan": wuhan, "mafaulda": mafaulda, "outside": outside}[name](**options))


if __name__ == "__main__":
    main()
