import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import balanced_accuracy_score

import rotordyn as rd
from rotordyn.learn import SimToRealClassifier

FS = 2048
CONDITIONS = {
    "normal": [],
    "unbalance": lambda rng: [rd.Unbalance(at=0.3, magnitude=rng.uniform(3e-4, 1e-3))],
    "misalignment": lambda rng: [
        rd.Misalignment(at=0.8, offset=rng.uniform(3e-4, 1e-3), coupling_mass=1.0)
    ],
    "rub": lambda rng: [rd.RubPulse(at=0.3, force=rng.uniform(20, 80), width=0.12)],
}


def pump(quantity, n_channels):
    return rd.Rotor(
        sections=[rd.Section(length=0.8, outer_diameter=0.045)],
        disks=[rd.Disk(at=0.3, mass=15, polar_inertia=0.1, diametral_inertia=0.06)],
        bearings=[rd.LinearBearing(at=z, kxx=8e6, kyy=1.2e7, cxx=5e3) for z in (0.05, 0.7)],
        unbalances=[rd.Unbalance(at=0.3, magnitude=3e-4)],
        probes=[
            rd.Probe(at=(0.7, 0.05)[i % 2], angle=i, quantity=quantity) for i in range(n_channels)
        ],
    )


def records(quantity="displacement", n_channels=1, **options):
    options = {"rpm": 1500, "duration": 0.5, "snr_db": 20, "random_state": 0} | options
    rotor = pump(quantity, n_channels)
    return rd.datasets.make_dataset(rotor, CONDITIONS, n_per_class=24, fs=FS, **options)


@pytest.fixture(scope="module")
def data():
    return records()


@pytest.fixture(scope="module")
def model(data):
    return SimToRealClassifier(random_state=0).fit(data[:3])


def test_three_healthy_records_are_enough(data, model):
    assert model.classes_.tolist() == ["misalignment", "normal", "rub", "unbalance"]
    assert model.score(data[3:], data.y[3:]) > 0.95
    np.testing.assert_allclose(model.predict_proba(data).sum(axis=1), 1)


def test_several_accelerometers_at_several_speeds():
    data = records("acceleration", 3, rpm=[1000, 1400, 1800])
    model = SimToRealClassifier(FS, rpm_channel=-1, quantity="acceleration", random_state=0)
    model.fit(data[:12].with_speed(), data.y[:12])
    between = records("acceleration", 3, rpm=[1000, 1200, 1650], random_state=1)
    assert model.score(between.with_speed(), between.y) > 0.9


def test_records_of_four_revolutions_with_a_nominal_speed_that_is_off():
    data = records("velocity", 2, duration=0.16)
    model = SimToRealClassifier(FS, rpm=1530, quantity="velocity", random_state=0)
    assert model.fit(data.X[:3], data.y[:3]).score(data.X[3:], data.y[3:]) > 0.9


def test_a_speed_that_is_tracked_within_a_range(data):
    model = SimToRealClassifier(FS, rpm_range=(1200, 1900), quantity="displacement", random_state=0)
    assert model.fit(data.X[:3], data.y[:3]).score(data.X[3:], data.y[3:]) > 0.9


def test_records_shorter_than_the_healthy_ones_raise_no_false_alarms(model):
    short = records(duration=0.12, random_state=2)[:24]
    assert np.mean(model.predict(short) == "normal") > 0.9


def test_a_model_of_the_machine_is_simulated_around(data):
    rough = pump("displacement", 1).replace({"bearings.0.kxx": 6e6, "disks.0.mass": 16})
    assert SimToRealClassifier(rotor=rough, random_state=0).fit(data[:3]).score(data, data.y) > 0.95


def test_neither_gain_nor_threads_nor_the_kind_of_input_change_the_result(data, model):
    arrays = clone(model).set_params(fs=FS, quantity="displacement", n_jobs=2)
    arrays.fit(2.0**30 * data.X[:3, 0], data.y[:3], rpm=[1500] * 3)
    expected = model.predict_proba(data)
    np.testing.assert_allclose(
        arrays.predict_proba(2.0**30 * data.X, rpm=1500), expected, atol=0.03
    )
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(restored.predict_proba(data.recording(30)), expected[[30]])
    mixed = [data.recording(80), data[:2]]
    np.testing.assert_allclose(restored.predict_proba(mixed), expected[[80, 0, 1]])
    with pytest.raises(ValueError, match="the speed is never assumed"):
        arrays.predict(data.X)


def test_the_shaft_angle_at_which_a_record_starts_does_not_matter():
    data = records("acceleration", 2, rpm=1920, snr_db=15)  # 16 turns of 64 samples
    shifts = np.random.default_rng(0).integers(64, size=len(data))
    later = np.array([np.roll(x, shift, axis=-1) for x, shift in zip(data.X, shifts, strict=True)])
    model = SimToRealClassifier(FS, rpm=1920, quantity="acceleration", random_state=0)
    expected = model.fit(data.X[:4], data.y[:4]).predict_proba(data.X)
    found = model.fit(later[:4], data.y[:4]).predict_proba(later)
    assert np.abs(found - expected).mean() < 0.02
    assert (found.argmax(axis=1) == expected.argmax(axis=1)).mean() > 0.97


def test_named_channels_are_matched_by_name():
    data = records("acceleration", 3)

    def chosen(places, names):
        return rd.Dataset(data.X[:, places], data.y, fs=FS, rpm=1500, channels=names, units="g")

    model = SimToRealClassifier(random_state=0).fit(chosen([0, 1], ["DE", "NDE"])[:3])
    expected = model.predict_proba(data.X[:, :2], rpm=1500)
    for places, names in ([1, 0], "NDE DE"), ([0, 1], "DE other"):
        np.testing.assert_allclose(model.predict_proba(chosen(places, names.split())), expected)
    assert model.diagnose(chosen([1, 0], ["NDE", "DE"])).channels == ("DE", "NDE")
    with pytest.raises(ValueError, match=r"\('NDE', 'other'\), but the baseline has 2 .*'DE'"):
        model.predict(chosen([1, 2], ["NDE", "other"]))


def test_one_real_label_overrules_a_simulation_that_is_wrong(data):
    swap = {"unbalance": "rub", "rub": "unbalance"}
    y = np.array([swap.get(label, label) for label in data.y])
    train = [0, 1, 2, 24, 48, 72]
    assert SimToRealClassifier(random_state=0).fit(data[train], y[train]).score(data, y) > 0.9


def test_a_label_of_ones_own_joins_the_simulated_faults(data):
    y = np.where(data.y == "rub", "loose foot", data.y)
    train = [0, 1, 2, 72, 73]
    model = SimToRealClassifier(faults=["unbalance", "misalignment"], random_state=0)
    assert model.fit(data[train], y[train]).score(data, y) > 0.9


def test_without_faults_it_learns_from_real_labels_of_any_type(data):
    y = np.arange(96) // 24
    model = SimToRealClassifier(faults=(), healthy_label=0, random_state=0).fit(data[::6], y[::6])
    assert model.score(data, y) > 0.95


@pytest.mark.parametrize(("k", "least"), [(0, 0.95), (1, 0.97)])
def test_measured_wuhan_rotor(shared_data, k, least):
    with np.load(shared_data / "measured" / "wuhan.npz") as file:
        X, y = file["signals"], file["labels"]
    scores = []
    for seed in range(2):
        rng = np.random.default_rng(seed)
        picks = [
            rng.permutation(np.flatnonzero(y == c))[: 3 if c == "normal" else k] for c in CONDITIONS
        ]
        train = np.isin(np.arange(len(y)), np.concatenate(picks))
        model = SimToRealClassifier(2048, rpm=1200, quantity="displacement", random_state=seed)
        labels = model.fit(X[train], y[train]).predict(X[~train])
        scores.append(balanced_accuracy_score(y[~train], labels))
    assert np.mean(scores) > least


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fs": None}, "fs is missing"),
        ({"rpm": None}, "the speed is never assumed"),
        ({"rpm_range": (1000, 2000)}, "exactly one of"),
        ({"rpm": 0}, "rpm must be positive"),
        ({"rpm": 20_000}, "Nyquist"),
        ({"rpm": 150}, "spans 1.* revolutions"),
        ({"quantity": None}, "quantity is missing"),
        ({"quantity": "accel"}, "quantity must be one of"),
        ({"quantity": ["velocity"] * 2}, "quantity has 2 entries"),
        ({"faults": ["imbalance"]}, "must be one of 'unbalance'"),
        ({"faults": ()}, "nothing to tell apart"),
        ({"healthy_label": "good"}, "healthy_label='good' is not among"),
    ],
)
def test_bad_options_name_their_cause(data, options, message):
    model = SimToRealClassifier(FS, rpm=1500, quantity="displacement").set_params(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(data.X[:3], data.y[:3])


def test_bad_data_names_its_cause(data, model):
    def like(X, **options):
        return rd.Dataset(X, data.y[: len(X)], fs=FS, rpm=1500, **options)

    with pytest.raises(NotFittedError):
        SimToRealClassifier().predict(data)
    with pytest.raises(ValueError, match="y is missing"):
        clone(model).fit(data.recording(0))
    with pytest.raises(ValueError, match="X holds 3 record"):
        clone(model).fit(data[:3], ["normal"])
    with pytest.raises(ValueError, match="use names"):
        clone(model).fit(data[:3], [0, 0, 0])
    with pytest.raises(ValueError, match="2 signal channel"):
        model.predict(like(data.X.repeat(2, axis=1)))
    with pytest.raises(ValueError, match="in 'mm/s', where the baseline is in 'm'"):
        model.predict(like(data.X, units="mm/s"))
    with pytest.raises(ValueError, match="over the limit of 128"):
        clone(model).fit(like(data.X[:1].repeat(129, axis=1), units="m"))
    with pytest.raises(TypeError, match="read_folder"):
        model.diagnose("recordings")
    with pytest.raises(TypeError, match="fs must be a number"):
        SimToRealClassifier(pump("displacement", 1)).fit(data[:3])
    with pytest.raises(ValueError, match="when reading the files"):
        model.diagnose(rd.Recording(data.X[0], FS))
    with pytest.raises(ValueError, match="so it is no speed"):
        clone(model).set_params(fs=FS, rpm_channel=-1).fit(data.X.repeat(2, axis=1), data.y)
    with pytest.raises(ValueError, match="is constant"):
        model.predict(like(0 * data.X))
