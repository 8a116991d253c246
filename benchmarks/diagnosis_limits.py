"""What the default classifier does where its own simulation cannot vouch for it.

    ROTORDYN_DATA=/path/to/data python benchmarks/diagnosis_limits.py

It meets a measured fault that it was not told of, more suspects than the rig has, and bearing wear
on simulated machines that differ from the model that it was given.
"""

import numpy as np
from diagnosis_accuracy import measured
from outside_machines import FAULTS
from sklearn.metrics import recall_score

import rotordyn as rd
from rotordyn.learn import SimToRealClassifier

DRAWS = 10


def wuhan_answers(faults):
    """Print the share of each answer for each true class, from three healthy records."""
    data = measured("wuhan.npz")
    X, y = data["signals"], data["labels"]
    options = {"fs": float(data["fs"]), "rpm": data["rpm"][0], "quantity": "displacement"}
    truth, answers = [], []
    for seed in range(DRAWS):
        healthy = np.random.default_rng(seed).permutation(np.flatnonzero(y == "normal"))[:3]
        model = SimToRealClassifier(faults=faults, **options, random_state=seed)
        found = model.fit(X[healthy], y[healthy]).diagnose(np.delete(X, healthy, axis=0))
        truth += np.delete(y, healthy).tolist()
        answers += found.labels.tolist()
    print(f"\nWuhan, told of {', '.join(faults)}")
    for label in np.unique(y):
        names, counts = np.unique(np.compress(np.equal(truth, label), answers), return_counts=True)
        shares = (f"{name} {n / counts.sum():.0%}" for name, n in zip(names, counts, strict=True))
        print(f"  {label}: {', '.join(shares)}")


def on_journal_bearings(error):
    """A 500 kg rotor with proximity probes. ``error()`` gives a factor for each parameter."""
    film = {"diameter": 0.1, "length": 0.05, "oil": rd.Oil(viscosity=0.03 * error())}
    return rd.Rotor(
        sections=[rd.Section(length=1.2, outer_diameter=0.1, elements=6)],
        disks=[rd.Disk(at=0.5, mass=450 * error(), polar_inertia=12, diametral_inertia=7)],
        bearings=[
            rd.JournalBearing(at=at, radial_clearance=1e-4 * error(), **film) for at in (0.1, 1.1)
        ],
        unbalances=[rd.Unbalance(at=0.5, magnitude=4e-3 * error())],
        probes=[rd.Probe(at=at, angle=np.pi * a) for at in (0.1, 1.1) for a in (0.25, 0.75)],
    )


def wear():
    faults, rpm, recalls = ["unbalance", "misalignment", "wear"], 2000, []
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        real = on_journal_bearings(lambda rng=rng: rng.lognormal(0, 0.2))
        machine = rd.datasets.MachineFamily(real).sample(
            rpm=rpm, quantity=["displacement"] * 4, random_state=rng
        )
        data = machine.make_dataset(faults, n_per_class=14, duration=0.5, fs=1024, random_state=rng)
        model = SimToRealClassifier(
            rotor=on_journal_bearings(lambda: 1), faults=faults, random_state=seed
        )
        answers = model.fit(data[:4]).predict(data[4:])
        recalls.append(recall_score(data.y[4:], answers, labels=["normal", *faults], average=None))
    print("\nJournal bearings, with the model's parameters about 20 % off; share found")
    for name, share in zip(["normal", *faults], np.mean(recalls, axis=0), strict=True):
        print(f"  {name}: {share:.0%}")


if __name__ == "__main__":
    default = SimToRealClassifier().faults
    for told in default, *([name for name in default if name != out] for out in default), FAULTS:
        wuhan_answers(told)
    wear()
