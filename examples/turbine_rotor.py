"""Diagnose a turbine rotor's faults from time-frequency pictures with a pretrained ResNet18.

The setting is that of the paper "Application of Fault Diagnosis Method Combining Finite Element
Method and Transfer Learning for Insufficient Turbine Rotor Fault Samples". Every record here is
simulated. See docs/turbine-rotor.md.
"""

import argparse
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logsumexp
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import make_pipeline

import rotordyn as rd

FS, RPM = 2000, 1000
F_MAX = 7.5 * RPM / 60
METHODS = ("stft", "cwt", "gst", "wvd")


def calibrate_eccentricity(options):
    """Finds the rig's eccentricity from one noisy record, which stands in for a measurement."""
    rig, unbalance = rd.presets.turbine_rig(), "residual_unbalance.magnitude"
    record = rd.simulate(rig, rpm=RPM, duration=1.024, fs=FS, snr_db=10, random_state=options.seed)
    guess = rig.replace({unbalance: 0.1e-3 * rig.mass})
    fit = rd.calibrate(guess, record, parameters={unbalance: (0, 2e-3 * rig.mass)})
    found, error = (1e3 * x[unbalance] / rig.mass for x in (fit.parameters, fit.uncertainties))
    print(f"Eccentricity: {found:.3f} +- {error:.3f} mm (guessed 0.1, truly 0.4)")
    print(f"Cosine similarity with the noisy record: {fit.cosine_similarity[0]:.3f}")
    if options.figures is not None:
        np.ravel(fit.plot())[0].figure.savefig(options.figures / "calibration.png")


def split(data):
    """Training, validation and test parts, 3:1:1. Records are independent, so any split is fair."""
    fifth = np.arange(len(data)) % 5
    return data[fifth < 3], data[fifth == 3], data[fifth == 4]


def first_of_each_class(data, n):
    rows = [np.flatnonzero(data.y == label)[:n] for label in np.unique(data.y)]
    return data[np.concatenate(rows)]


def pictures(method, options):
    return rd.learn.TimeFrequencyImage(FS, method, f_max=F_MAX, size=options.size)


def compare_methods(title, parts, options):
    """Prints each method's accuracy, and returns the models fitted to the whole training part."""
    train, validation, test = parts
    few = first_of_each_class(train, options.few)
    models = {
        method: make_pipeline(
            pictures(method, options), rd.learn.ResNetClassifier(n_jobs=options.n_jobs)
        )
        for method in METHODS
    }
    orders = rd.learn.OrderFeatures(FS, orders=range(1, 8), rpm=RPM)
    models["orders"] = make_pipeline(orders, LinearDiscriminantAnalysis("lsqr", "auto"))

    print(f"\n{title}, accuracy in %\nmethod   validation    test  test from {options.few} a class")
    for name, model in models.items():
        from_few = model.fit(few.X, few.y).score(test.X, test.y)
        model.fit(train.X, train.y)
        scores = [model.score(part.X, part.y) for part in (validation, test)]
        print(f"{name:9}{100 * scores[0]:10.1f}{100 * scores[1]:8.1f}{100 * from_few:8.1f}")
    return models


def best_possible(rig, test, options):
    """The accuracy of Bayes' rule, given each class's exact waveform at many starting angles."""
    clean = rd.datasets.turbine_faults(
        n_per_class=options.angles, rotor=rig, snr_db=None, random_state=options.seed + 1
    )
    likelihoods = []
    for label in range(10):
        waveforms = clean.X[clean.y == label, 0]
        noise = waveforms.var(axis=1).mean() / 10
        misfit = euclidean_distances(test.X[:, 0], waveforms, squared=True) / noise
        likelihoods.append(logsumexp(-(misfit + waveforms.shape[1] * np.log(noise)) / 2, axis=1))
    return np.mean(np.argmax(likelihoods, axis=0) == test.y)


def report(models, test, options):
    """Scores by class for the CWT pictures, and the figures."""
    scores = rd.learn.class_report(test.y, models["cwt"].predict(test.X))
    print(f"\nCWT pictures of the test part\n{scores}")
    if options.figures is None:
        return
    images, classifier = models["cwt"]
    features = classifier.features_.transform(images.transform(test.X))
    scores.plot().figure.savefig(options.figures / "confusion.png")
    embedding = rd.learn.tsne(features, test.y, random_state=options.seed)
    embedding.plot().figure.savefig(options.figures / "tsne.png")

    shown = first_of_each_class(test, 1)
    figure, grid = plt.subplots(len(METHODS), len(shown), figsize=(12, 5), layout="constrained")
    for row, method in zip(grid, METHODS, strict=True):
        row[0].set_ylabel(method.upper())
        for ax, image, label in zip(
            row, models[method][0].transform(shown.X), shown.y, strict=True
        ):
            ax.imshow(image.transpose(1, 2, 0))
            ax.set(xticks=[], yticks=[], title=label if method == METHODS[0] else None)
    figure.suptitle("A test record of each class")
    figure.supxlabel(f"Time, 0 to {shown.recording(0).duration:g} s")
    figure.supylabel(f"Frequency, 0 to {F_MAX:g} Hz")
    figure.savefig(options.figures / "pictures.png")


def compare_training(title, parts, options):
    """Pretrained against random weights, with the same images, epochs and optimiser."""
    train, validation, test = parts
    classifier = rd.learn.TorchResNetClassifier
    models = {
        "paper's recipe": classifier.paper_recipe(),
        "fine-tuned": classifier(),
        "from scratch": classifier(weights=None),
    }
    print(f"\n{title}, {options.epochs} epochs on CWT pictures, accuracy in %")
    print("training         a class  after epoch 1  validation    test  seconds  device")
    figure, axes = plt.subplots(2, 3, figsize=(12, 6), sharey=True, layout="constrained")
    for row, data in zip(axes, (train, first_of_each_class(train, options.few)), strict=True):
        images = pictures("cwt", options)
        X = images.fit_transform(data.X)
        X_val, X_test = images.transform(validation.X), images.transform(test.X)
        n = np.sum(data.y == 0)
        for ax, (name, model) in zip(row, models.items(), strict=True):
            model.set_params(epochs=options.epochs, random_state=options.seed)
            start = time.perf_counter()
            model.fit(X, data.y, X_val=X_val, y_val=validation.y)
            seconds = time.perf_counter() - start
            by_epoch = 100 * model.history_.validation_accuracy
            print(
                f"{name:16}{n:8}{by_epoch[0]:15.1f}{by_epoch[-1]:12.1f}"
                f"{100 * model.score(X_test, test.y):8.1f}{seconds:9.1f}  {model.device_}"
            )
            model.history_.plot(ax).set_title(f"{name}, {n} a class")
    if options.figures is not None:
        figure.savefig(options.figures / f"training-{title.split()[0].lower()}.png")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="few records and small pictures")
    parser.add_argument(
        "--training", action="store_true", help="compare ways of training instead; needs PyTorch"
    )
    parser.add_argument("--figures", type=Path, help="a folder to write figures to")
    parser.add_argument("--n-jobs", type=int, default=-1, help="threads; every core by default")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    n_per_class, options.few, options.size, options.epochs, options.angles = (
        (15, 4, 48, 3, 300) if options.quick else (500, 30, 112, 10, 2000)
    )
    if options.figures is not None:
        options.figures.mkdir(parents=True, exist_ok=True)

    calibrate_eccentricity(options)
    rigs = {
        "Separable rig": rd.presets.turbine_rig(),
        "Harder rig": rd.presets.turbine_rig(bearing_stiffness=5e6, bearing_damping=5e4),
    }
    for title, rig in rigs.items():
        data = rd.datasets.turbine_faults(
            n_per_class=n_per_class, rotor=rig, random_state=options.seed
        )
        parts = split(data)
        if options.training:
            compare_training(title, parts, options)
            continue
        models = compare_methods(title, parts, options)
        print(f"{'limit':19}{100 * best_possible(rig, parts[2], options):8.1f}")
        if title == "Separable rig":
            report(models, parts[2], options)


if __name__ == "__main__":
    main()
