"""Fault trends of a turbocharger, and their diagnosis from 20 or 40 labelled records.

The setting is that of the turbocharger paper; see docs/turbocharger.md. Every record here is
simulated, the "target" machine's too.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.constants import g
from scipy.signal import periodogram, welch
from sklearn.metrics import ConfusionMatrixDisplay
from sklearn.neighbors import KNeighborsClassifier
from tqdm.auto import tqdm

import rotordyn as rd

FS, TOP_RPM = 32_000, 60_000
SPEEDS = np.array([35_000, 40_000, 50_000, TOP_RPM])
#: In orders: three bands of whirl, then 2x and 3x with their sidebands.
ORDER_BANDS = ((0.05, 0.3), (0.3, 0.65), (0.65, 0.9), (1.9, 2.1), (2.88, 3.12))
BAND_EDGES = np.arange(0, 12_001, 2000)
ROTOR = rd.presets.turbocharger()
JOURNAL = [rd.Probe(at=ROTOR.bearings[1].at, angle=a, relative=True) for a in (0, np.pi / 2)]


def wear(ra, *, opens):
    """Ra in um. Each 0.6 um of it is assumed to come with 3 um of clearance."""
    growth = 1e-6 * (ra - 0.5)
    return [
        rd.BearingWear(at=ring.at, roughness=1.25 * growth, clearance=5 * growth * opens)
        for ring in ROTOR.bearings
    ]


def unbalance(g_mm):
    return [
        rd.Unbalance(at=residual.at, magnitude=(g_mm / 3.1 - 1) * residual.magnitude)
        for residual in ROTOR.unbalances
    ]


SWEEPS = {
    "Roughness alone, Ra in µm": {ra: wear(ra, opens=False) for ra in (0.5, 1.1, 1.7, 2.3)},
    "Roughness and clearance, Ra in µm": {ra: wear(ra, opens=True) for ra in (0.5, 1.1, 1.7, 2.3)},
    "Unbalance in g mm": {g_mm: unbalance(g_mm) for g_mm in (3.1, 13, 23, 33)},
}


def record(duration, rpm=TOP_RPM, faults=()):
    """Every run has the same flow noise, so that differences come from the rotor."""
    probes = [*ROTOR.probes, *JOURNAL]
    return rd.simulate(
        ROTOR, rpm=rpm, duration=duration, fs=FS, faults=faults, probes=probes, random_state=0
    )


def measures(run):
    """A column of the paper's Tables 4 and 5. Its peaks are those of ten revolutions."""
    base = run.signals[0] / g
    pieces = base.reshape(-1, 10 * 60 * FS // TOP_RPM)
    shares = 100 * rd.signal.band_energy_ratios(base, FS, edges=BAND_EDGES)
    return {
        "Peak, g": rd.signal.peak(pieces).mean(),
        "Peak to peak, g": rd.signal.peak_to_peak(pieces).mean(),
        "RMS, g": rd.signal.rms(base),
        **{f"{2 * band}-{2 * band + 2} kHz, %": share for band, share in enumerate(shares)},
        **dict(zip(("1x, g", "2x, g", "9x, g"), run.orders([1, 2, 9])[0] / g, strict=True)),
        "Thinnest film, µm": 1e6 * run.states["min_film_thickness"].min(),
    }


def trends(options):
    """Prints our Tables 4 and 5, and draws our Figures 7 and 8 above the orbits."""
    figure, grid = plt.subplots(2, 3, figsize=(11, 6.5), layout="constrained")
    for (title, sweep), (lines, orbits) in zip(SWEEPS.items(), grid.T, strict=True):
        levels = list(sweep)[:: 3 if options.quick else 1]
        runs = [
            record(0.05 if options.quick else 1, faults=sweep[level])
            for level in tqdm(levels, title, leave=False, disable=None)
        ]
        columns = [measures(run) for run in runs]
        print(f"\n{title:34}", *(f"{level:7}" for level in levels))
        for name in columns[0]:
            print(f"{name:34}", *(f"{column[name]:7.2f}" for column in columns))
        for order in ("1x", "2x", "9x"):
            power = [column[f"{order}, g"] ** 2 / 2 for column in columns]
            lines.semilogy(levels, power, "o-", label=order)
        lines.set(xlabel=title, xticks=levels, ylim=(1e-4, 2e2))
        for index in (-1, 0):
            orbits.plot(*1e6 * runs[index].orbit()[:, :1600], lw=0.5, label=levels[index])
        orbits.set(xlabel="x, µm", aspect="equal", adjustable="datalim")
        orbits.margins(y=0.18)
        orbits.legend(loc="upper center", ncols=2)
    grid[0, 0].set_ylabel("Power at the base, g²")
    grid[0, 0].legend()
    grid[1, 0].set_ylabel("Turbine-side journal: y, µm")
    save(figure, "trends", options)


def waterfall(options):
    """The healthy machine's power spectral density, at the paper's eleven speeds."""
    speeds = np.linspace(35_000, TOP_RPM, 2 if options.quick else 11)
    signals = [
        record(0.064 if options.quick else 0.25, rpm).signals[0] / g
        for rpm in tqdm(speeds, "Waterfall", leave=False, disable=None)
    ]
    frequencies, densities = welch(np.array(signals), FS, nperseg=1024)
    shown = frequencies <= BAND_EDGES[-1]
    figure, ax = plt.subplots(figsize=(8, 4), layout="constrained")
    decibels = 10 * np.log10(densities[:, shown])
    mesh = ax.pcolormesh(frequencies[shown] / 1000, speeds, decibels, vmin=decibels.max() - 60)
    figure.colorbar(mesh, label="PSD, dB re 1 g²/Hz")
    ax.set(xlabel="Frequency, kHz", ylabel="Speed, rpm")
    save(figure, "waterfall", options)


def paper_features(data, n_jobs):
    """R1, R2, R9 and the two alphas, from the ridges of MOMSSCT."""
    features = rd.learn.OrderFeatures(
        FS,
        orders=(1, 2, 9),
        rpm_channel=-1,
        features=("order_rms", "alpha"),
        method="momssct",
        n_jobs=n_jobs,
    )
    return features.fit_transform(data.with_speed())[:, :-1]


def whirl_features(data):
    """The logarithms of 1x and of the bands' RMS, and the whirl's order, which falls with wear."""
    signals = data.X[:, 0]
    one_x = rd.signal.order_amplitudes(signals, FS, orders=[1], rpm=data.rpm, speed_tolerance=0)
    frequencies, density = periodogram(signals, FS, "hann", nfft=4 * signals.shape[-1])
    orders, power = frequencies / data.rpm[:, None] * 60, density * frequencies[1]
    # A common floor keeps the source's silence from counting against the target's sensor noise.
    floored = power + 0.03 * power.mean(axis=1, keepdims=True)
    bands = [floored.sum(axis=1, where=(orders > a) & (orders < b)) for a, b in ORDER_BANDS]
    whirl = power * ((orders > 0.3) & (orders < 0.7))
    whirl_order = np.average(orders, axis=1, weights=whirl**2)
    # Without whirl, its order is noise, and fades out.
    presence = whirl.sum(axis=1) / (whirl.sum(axis=1) + 0.05 * one_x[:, 0] ** 2)
    return np.column_stack(
        [np.log(one_x), np.log(bands).T / 2, 20 * (whirl_order - 0.45) * presence]
    )


class Study:
    """The source's records, then the target's. Each method maps labelled rows to test labels."""

    def __init__(self, source, target, n_jobs):
        self.states = np.array(list(dict.fromkeys(source.y)))
        self.y = np.argmax(np.r_[source.y, target.y][:, None] == self.states, axis=1)
        self.speed = np.abs(np.r_[source.rpm, target.rpm][:, None] - SPEEDS).argmin(axis=1)
        self.cell = len(SPEEDS) * self.y + self.speed
        self.source, self.target = np.split(np.arange(len(self.y)), [len(source)])
        self.paper = np.vstack([paper_features(data, n_jobs) for data in (source, target)])
        self.ours = np.vstack([whirl_features(data) for data in (source, target)])
        for speed in np.unique(self.speed):
            at_speed = self.speed == speed
            self.ours[at_speed] -= self.ours[self.source[at_speed[self.source]]].mean(axis=0)

    def draw(self, rng):
        """A target record of each state and speed, (states, speeds), and the rest to test on."""
        shuffled = rng.permutation(self.target)
        labelled = shuffled[np.unique(self.cell[shuffled], return_index=True)[1]]
        labelled = rng.permuted(labelled.reshape(len(self.states), -1), axis=1)
        return labelled, np.setdiff1d(self.target, labelled)

    def plain(self, rows, test):
        """TrAdaBoost's own discriminant, with no transfer."""
        model = rd.learn.TrAdaBoostClassifier(n_estimators=1)
        return model.fit(self.ours[rows], self.y[rows]).predict(self.ours[test])

    def nearest(self, labelled, test):
        """The label of the nearest target record, at the same speed if there is one."""
        X = np.column_stack([self.ours, 100 * self.speed])
        return KNeighborsClassifier(1).fit(X[labelled], self.y[labelled]).predict(X[test])

    def boosted(self, X, y, labelled, test, **options):
        """The probability of each class."""
        rows = np.r_[self.source, labelled]
        domain = np.where(np.isin(rows, self.source), 0, -1)
        model = rd.learn.TrAdaBoostClassifier(random_state=0, **options)
        return model.fit(X[rows], y[rows], sample_domain=domain).predict_proba(X[test])

    def predictions(self, labelled, test):
        by_state = self.boosted(self.ours, self.y, labelled, test)
        # A state looks different at each speed, so a second model takes each pair as a class.
        by_cell = self.boosted(self.ours, self.cell, labelled, test)
        place = np.searchsorted(np.unique(self.speed), self.speed[test])
        by_cell = by_cell.reshape(len(test), len(self.states), -1)[np.arange(len(test)), :, place]
        paper = self.boosted(self.paper, self.y, labelled, test, algorithm="paper")
        return {
            "Source only": self.plain(self.source, test),
            "Target only": self.plain(labelled, test),
            "Target only, nearest record": self.nearest(labelled, test),
            "Pooled": self.plain(np.r_[self.source, labelled], test),
            "The paper's features and TrAdaBoost": paper.argmax(axis=1),
            "Our features and TrAdaBoost": by_state.argmax(axis=1),
            "The same, also by speed": np.argmax(by_state * by_cell**0.1, axis=1),
        }

    def ceiling(self):
        """Each target record's label from all the others, for the worth of the features."""
        guesses = [self.nearest(self.target[self.target != row], [row])[0] for row in self.target]
        return np.mean(guesses == self.y[self.target])


def transfer(source, target, options):
    """Prints each method's accuracy, and draws the last one's confusion matrix."""
    study, rng = Study(source, target, options.n_jobs), np.random.default_rng(options.seed)
    draws = [study.draw(rng) for _ in range(2 if options.quick else 20)]
    truth = np.array([study.y[test] for _, test in draws])
    n_speeds = draws[0][0].shape[1]
    for per_state in sorted({max(n_speeds // 2, 1), n_speeds}):
        guesses = [
            study.predictions(labelled[:, :per_state].ravel(), test)
            for labelled, test in tqdm(draws, "Draws", leave=False, disable=None)
        ]
        n_labelled = per_state * len(study.states)
        print(f"\n{n_labelled} labelled and {truth.shape[1]} test records: accuracy and SD in %")
        for method in guesses[0]:
            guessed = np.array([guess[method] for guess in guesses])
            scores = 100 * np.mean(guessed == truth, axis=1)
            print(f"{method:38}{scores.mean():6.1f}{scores.std(ddof=1):6.1f}")
    print(f"\nNearest of all the other target records: {100 * study.ceiling():.1f} %")

    figure, ax = plt.subplots(figsize=(7, 6.5), layout="constrained")
    ConfusionMatrixDisplay.from_predictions(
        truth.ravel(),
        guessed.ravel(),
        display_labels=study.states,
        normalize="true",
        values_format=".0%",
        cmap="Blues",
        colorbar=False,
        xticks_rotation=60,
        ax=ax,
    )
    ax.set_title(f"The simulated target, from {n_labelled} labelled records")
    save(figure, "confusion", options)


def save(figure, name, options):
    if options.figures is not None:
        options.figures.mkdir(parents=True, exist_ok=True)
        figure.savefig(options.figures / f"turbocharger-{name}.png", dpi=80)
    plt.close(figure)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one speed and few, short runs")
    parser.add_argument("--only", choices=("trends", "transfer"), help="one half of the study")
    parser.add_argument("--figures", type=Path, help="a folder to write figures to")
    parser.add_argument("--n-jobs", type=int, default=-1, help="threads; every core by default")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    if options.only != "transfer":
        trends(options)
        waterfall(options)
    if options.only != "trends":
        size = {"rpm": 50_000, "source_runs": 1, "target_runs": 2} if options.quick else {}
        data = rd.datasets.turbocharger_faults(
            **size, n_jobs=options.n_jobs, random_state=options.seed
        )
        transfer(*data, options)


if __name__ == "__main__":
    main()
