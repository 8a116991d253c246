"""`diagnose`, `OrderClassifier` and `compare_transfer`, on sums of sines whose truth is plain."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.base import clone

import rotordyn as rd
from rotordyn.learn import OrderClassifier, OrderFeatures, SimToRealClassifier, compare_transfer
from rotordyn.learn._splits import Splitter

FS = 1000
SPECTRA = {
    "normal": {1: 1, 2: 0.1},
    "unbalance": {1: 4, 2: 0.1},
    "slight unbalance": {1: 2, 2: 0.1},
    "misalignment": {1: 1, 2: 0.9},
    "rub": {1: 1.2, 2: 0.3, 3: 0.3, 4: 0.25, 5: 0.25, 6: 0.2, 7: 0.2, 8: 0.15},
    "whirl": {1: 1, 2: 0.1, 0.27: 3},
    "blade": {1: 1, 2: 0.1, 3.31: 2},
    "vanes": {1: 1, 2: 0.1, 9: 1},
    "stopped": {},
}


def records(labels, n=1, rpm=1500, seed=0, **options):
    rng, y = np.random.default_rng(seed), np.repeat(labels, n)
    angle = 2 * np.pi * rpm / 60 * np.arange(FS) / FS
    X = rng.normal(0, 0.05, (len(y), 2, FS))
    for record, label in zip(X, y, strict=True):
        for order, size in SPECTRA[label].items():
            record += size * rng.lognormal(0, 0.03) * np.cos(order * angle + 7 * rng.random((2, 1)))
    return rd.Dataset(X, y, fs=FS, rpm=rpm, **{"units": "mm/s"} | options)


KNOWN = ["normal", "unbalance", "misalignment", "rub"]


@pytest.fixture(scope="module")
def model():
    return SimToRealClassifier(random_state=0).fit(records(["normal"], 5, seed=1))


def test_each_record_gets_its_label_and_the_growth_of_its_orders(model):
    data = records(KNOWN)
    found = model.diagnose(data)
    assert found.labels.tolist() == KNOWN
    assert not found.is_unknown.any()
    np.testing.assert_allclose(found.probabilities, model.predict_proba(data))
    np.testing.assert_allclose(found.growth[1, :, found.orders == 1], 4, rtol=0.1)
    np.testing.assert_allclose(found.growth[2, :, found.orders == 2], 9, rtol=0.15)
    assert found.explain(2).startswith("misalignment")
    assert ": 2x up" in found.explain(2)


def test_a_file_gets_one_answer(model):
    data = records(["rub", "normal"], 3, groups=["z$.csv"] * 3 + ["a.csv"] * 3)
    found = model.diagnose(data)
    assert found.names.tolist() == ["z$.csv", "a.csv"]
    np.testing.assert_allclose(found.probabilities[1], model.predict_proba(data)[3:].mean(axis=0))
    assert str(found).splitlines()[2].split()[:3] == ["a.csv", "1500", "normal"]
    assert found.plot()[0].get_title().startswith(r"z\$.csv at 1500 rpm: rub")
    plt.close()
    with pytest.raises(ValueError, match="row must be"):
        found.explain("b.csv")
    with pytest.raises(ValueError, match="groups has shape"):
        model.diagnose(data, groups=[1, 2])


@pytest.mark.parametrize("label", ["whirl", "blade", "vanes", "stopped"])
def test_what_is_unlike_anything_known_is_flagged(model, label):
    found = model.diagnose(records([label], 3))
    assert set(found.labels) == {"unknown"}
    assert set(found.reasons) == {"unlike anything known"}
    assert found.probabilities.max() == 0.25


def test_a_fault_that_was_not_named_is_not_called_healthy():
    model = SimToRealClassifier(faults=["rub"], random_state=0).fit(records(["normal"], 5, seed=1))
    labels = model.diagnose(records(["normal", "slight unbalance"], 5)).labels
    assert set(labels[:5]) == {"normal"}
    assert "normal" not in labels[5:]


def test_a_sensor_that_has_come_off_is_flagged(model):
    data = records(["normal"])
    data.X[:, 1] = records(["stopped"]).X[:, 1] / 10
    assert model.diagnose(data).is_unknown.all()


@pytest.mark.parametrize("rpm", [900, 2100, 6000])
def test_a_speed_far_from_the_baseline_is_flagged(model, rpm):
    data = records(["normal"], rpm=rpm)
    assert model.diagnose(data).reasons.tolist() == ["far from the baseline's speeds"]
    with pytest.warns(UserWarning, match="far from the healthy speeds"):
        model.predict(data)


def test_one_label_teaches_a_fault_that_shows_at_no_order(model):
    taught = clone(model).fit(records(["normal"] * 4 + ["blade"], seed=1))
    labels = [*KNOWN, "blade"]
    assert taught.diagnose(records(labels)).labels.tolist() == labels


def test_other_units_are_converted(model):
    data = records(KNOWN)
    inches = rd.Dataset(data.X / 25.4, data.y, fs=FS, rpm=1500, units="in/s")
    np.testing.assert_allclose(model.diagnose(inches).growth, model.diagnose(data).growth)


@pytest.mark.parametrize("orders", [(1, 2), (2, 1, 4, 3, 6)])
def test_stored_order_amplitudes_are_enough(orders):
    data, faults = records(KNOWN[:3], 6), KNOWN[1:3]
    features = OrderFeatures(FS, orders, rpm=1500, features=("amplitude", "rms"))
    X = features.fit_transform(data.X)
    model = OrderClassifier(orders, quantity="velocity", n_levels=1, faults=faults, random_state=0)
    found = model.fit(X[:4], data.y[:4]).diagnose(X, groups=data.y)
    assert found.labels.tolist() == KNOWN[:3]
    assert found.orders.tolist() == sorted(orders)
    with pytest.raises(ValueError, match="columns; it needs"):
        clone(model).fit(X[:4, 1:], data.y[:4])
    with pytest.raises(ValueError, match="multiples of 0"):
        clone(model).set_params(orders=(1, 2, 2.7)).fit(X, data.y)


def test_comparison_shows_that_the_result_comes_from_the_simulation():
    result = compare_transfer(records(KNOWN, 8), n_labels=(0, 2), n_draws=2, random_state=0)
    means = {name: scores.mean(axis=1) for name, scores in result.accuracy.items()}
    assert list(means)[:5] == ["rotordyn", "rule", "source only", "pooled", "real only"]
    assert means["rotordyn"].tolist() == means["rule"].tolist() == [1, 1]
    assert means["real only"].tolist() == [0.25, 1]
    assert means["shuffled"][0] < means["faults shuffled"][0] < 0.8
    np.testing.assert_allclose(result.reliability.sum(axis=1)[:, ::2], 1)
    assert not result.false_alarms["rotordyn"].any()
    assert "100.0 ± 0.0 (0.0)" in str(result)
    assert len(result.plot().get_legend().get_texts()) == 7
    plt.close()
    with pytest.raises(ValueError, match="n_labels asks for 8"):
        compare_transfer(records(KNOWN, 8), n_labels=[8])


def test_labels_win_where_the_simulation_sees_nothing():
    rng, y = np.random.default_rng(0), np.repeat(KNOWN[:3], 40)
    X = rng.lognormal(0, 0.02, (120, 4)) * [1, 0.1, 0.1, 1]
    X[:, 3] = 1500
    X[y == "unbalance", 0] *= 1.12
    X[y == "misalignment", 2] /= 1.12
    model = OrderClassifier(quantity="velocity", faults=KNOWN[1:3])
    options = {"n_labels": (5, 20), "n_healthy": 10, "n_draws": 2, "random_state": 0}
    scores = compare_transfer(X, y, model=model, **options).accuracy
    assert (scores["rotordyn"].mean(axis=1) > scores["real only"].mean(axis=1) - 0.03).all()


def test_no_run_is_both_trained_on_and_tested():
    y, groups = np.repeat(["normal", "rub"], 30), np.arange(60) // 3
    rpm = np.resize([1000, 2000, 3000], 60)
    splitter = Splitter(y, groups, rpm, "normal", 3, 4)
    for seed in range(20):
        healthy, faulty, test = splitter.draw(np.random.default_rng(seed))
        assert sorted(rpm[healthy]) == [1000, 2000, 3000]
        assert faulty.shape == (1, 4)
        assert set(y[test]) == {"normal", "rub"}
        assert not set(groups[test]) & set(groups[np.append(healthy, faulty)])
