"""Files

Recordings have four channels, and every file is in the system's cache. The peer is the format's
own library, with its result brought to the same (channels, samples) array of float64. It is told
the layout and checks nothing, while ours finds the layout, rate, names and units, and refuses
missing values: on a small file that is most of our time. Both sides flush what they write to disk.
"""

import os
import sys
import tomllib
from pathlib import Path

import h5py
import lvm_read
import nptdms
import numpy as np
import pandas as pd
import pytest
import pyuff
import scipy.io
import soundfile
import tomlkit
from numpy.testing import assert_allclose, assert_array_equal

import rotordyn as rd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from recording_files import WRITERS, write_csv

FS = 20_000
pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.DtypeWarning")


def counts(unit, *sizes):
    return pytest.mark.parametrize("n", sizes, ids=[f"{n:,} {unit}" for n in sizes])


text_sizes, binary_sizes = counts("samples", 10_000, 100_000), counts("samples", 10_000, 3_000_000)


def noise(n):
    return np.random.default_rng(0).uniform(-1, 1, (4, n))


@pytest.fixture
def race_reader(race, tmp_path):
    def run(name, n, library, read, write=None):
        (write or WRITERS[name])(path := tmp_path / name, noise(n), FS)
        found = race(lambda: rd.io.read_recording(path), library, lambda: read(path), floor=1)
        assert_allclose(found.signals, noise(n), atol=1e-6)
        path.unlink()

    return run


def read_csv(path):
    return pd.read_csv(path).iloc[:, 1:].to_numpy().T


@text_sizes
def test_csv(race_reader, n):
    """`read_recording`, CSV"""
    race_reader("run.csv", n, "pandas", read_csv)


@text_sizes
def test_csv_with_a_footer(race_reader, n):
    """`read_recording`, CSV with a footer"""

    def write(path, signals, fs):
        write_csv(path, signals, fs)
        path.write_text(path.read_text() + "End of data\n")

    race_reader("run.csv", n, "pandas", lambda path: read_csv(path)[:, :-1], write)


@text_sizes
def test_csv_with_date_stamps(race_reader, n):
    """`read_recording`, CSV with date stamps, which both sides parse"""

    def write(path, signals, fs):
        stamps = np.datetime64("2024-01-01T10:00") + np.arange(n) * np.timedelta64(50, "us")
        pd.DataFrame({"time": stamps} | dict(zip("abcd", signals, strict=True))).to_csv(
            path, index=False
        )

    def read(path):
        return pd.read_csv(path, parse_dates=[0], date_format="ISO8601", index_col=0).to_numpy().T

    race_reader("run.csv", n, "pandas", read, write)


@binary_sizes
def test_wav(race_reader, n):
    """`read_recording`, WAV"""
    race_reader("run.wav", n, "soundfile", lambda path: soundfile.read(path)[0].T)


@binary_sizes
def test_matlab(race_reader, n):
    """`read_recording`, MATLAB v5"""

    def read(path):
        variables = scipy.io.loadmat(path)
        return np.array([variables[f"a{i}"][:, 0] for i in range(4)])

    race_reader("v5.mat", n, "SciPy", read)


@binary_sizes
def test_matlab_73(race_reader, n):
    """`read_recording`, MATLAB v7.3"""

    def read(path):
        with h5py.File(path) as file:
            return [file[f"run/{name}"][()] for name in ("data", "Fs", "unit")]

    race_reader("v73.mat", n, "h5py", read)


@binary_sizes
def test_tdms(race_reader, n):
    """`read_recording`, TDMS"""

    def read(path):
        return np.array([channel[:] for channel in nptdms.TdmsFile.read(path)["Rig"].channels()])

    race_reader("run.tdms", n, "npTDMS", read)


def read_uff(path):
    return np.array([found["data"] for found in pyuff.UFF(str(path)).read_sets()])


@counts("samples", 5000, 50_000)
def test_uff(race_reader, n):
    """`read_recording`, UFF as text"""
    race_reader("text.uff", n, "pyuff", read_uff)


@text_sizes
def test_binary_uff(race_reader, n):
    """`read_recording`, binary UFF"""
    race_reader("binary.uff", n, "pyuff", read_uff)


@counts("samples", 5000, 50_000)
def test_lvm(race_reader, n):
    """`read_recording`, LVM"""
    race_reader("run.lvm", n, "lvm_read", lambda p: lvm_read.read(p, False, False)[0]["data"].T)


@counts("files", 4, 40)
def test_folder(race, tmp_path, n):
    """`read_folder`, CSV files of 20,000 samples"""
    write_csv(first := tmp_path / "0.csv", noise(20_000), FS)
    for number in range(1, n):
        (tmp_path / f"{number}.csv").write_bytes(first.read_bytes())

    def peer():
        return np.array([read_csv(path) for path in sorted(tmp_path.iterdir())])

    assert_array_equal(race(lambda: rd.io.read_folder(tmp_path), "pandas", peer, floor=1).X, peer())


def flush(path):
    with open(path, "rb+") as file:
        os.fsync(file.fileno())


@counts("samples", 2000, 20_000)
def test_save_recording(race, tmp_path, n):
    """`save_recording`"""
    run, path, theirs = rd.Recording(noise(n), FS), tmp_path / "ours.csv", tmp_path / "theirs.csv"

    def peer():
        write_csv(theirs, run.signals, FS)
        flush(theirs)

    race(lambda: rd.io.save_recording(run, path), "pandas", peer, floor=1)
    assert_array_equal(read_csv(path), read_csv(theirs))


def data_set(n):
    return rd.Dataset(noise(1024 * n).reshape(n, 2, 2048), ["normal"] * n, fs=FS)


@counts("records", 30, 3000)
def test_load_dataset(race, tmp_path, n):
    """`load_dataset`, two channels of 2,048 samples"""
    rd.io.save_dataset(data_set(n), path := tmp_path / "data.h5")

    def peer():
        with h5py.File(path) as file:
            return [file[name][()] for name in ("X", "y", "groups", "channels", "units")]

    assert_array_equal(race(lambda: rd.io.load_dataset(path), "h5py", peer, floor=1).X, peer()[0])


@counts("records", 30, 1000)
def test_save_dataset(race, tmp_path, n):
    """`save_dataset`, two channels of 2,048 samples"""
    data, path, theirs = data_set(n), tmp_path / "ours.h5", tmp_path / "theirs.h5"

    def peer():
        with h5py.File(theirs, "w") as file:
            file.update(X=data.X, y=data.y.astype(bytes), groups=data.groups)
            file.update(channels=data.channels, units=data.units)
        flush(theirs)

    race(lambda: rd.io.save_dataset(data, path), "h5py", peer, floor=1)
    assert_array_equal(rd.io.load_dataset(path).X, data.X)


def stepped_rotor(n):
    sections = [rd.Section(length=1 / n, outer_diameter=0.05 + 1e-5 * i) for i in range(n)]
    return rd.Rotor(sections=sections, bearings=[rd.LinearBearing(at=z, kxx=1e7) for z in (0, 1)])


rotor_sizes = counts("sections", 10, 200)


@rotor_sizes
def test_save_rotor(race, tmp_path, n):
    """`save_rotor`, against writing the same tables without their comments"""
    rotor, path, theirs = stepped_rotor(n), tmp_path / "ours.toml", tmp_path / "theirs.toml"
    rd.io.save_rotor(rotor, path)
    tables = tomllib.loads(path.read_text())

    def peer():
        theirs.write_text(tomlkit.dumps(tables))
        flush(theirs)

    race(lambda: rd.io.save_rotor(rotor, path), "tomlkit", peer)
    assert rd.io.load_rotor(path) == rd.io.load_rotor(theirs) == rotor


@rotor_sizes
def test_load_rotor(race, tmp_path, n):
    """`load_rotor`, against parsing the file without building a rotor"""
    rd.io.save_rotor(rotor := stepped_rotor(n), path := tmp_path / "rotor.toml")
    peer = "tomllib", lambda: tomllib.loads(path.read_text())
    assert race(lambda: rd.io.load_rotor(path), *peer) == rotor


@rotor_sizes
def test_load_ross_rotor(race, tmp_path, n):
    """`load_ross_rotor`, against parsing the file without building a rotor"""
    tube = {"L": 1 / n, "idl": 0, "idr": 0, "odl": 0.05, "odr": 0.05}
    tube["material"] = {"rho": 7810, "E": 211e9, "G_s": 81.2e9}
    tables = {f"ShaftElement_{i}": {"n": i} | tube for i in range(n)}
    tables |= {f"BearingElement_{i}": {"n": i, "kxx": [1e7]} for i in (0, n)}
    (path := tmp_path / "ross.toml").write_text(tomlkit.dumps(tables))
    peer = "tomllib", lambda: tomllib.loads(path.read_text())
    rotor = race(lambda: rd.io.load_ross_rotor(path), *peer)
    assert rotor.mass == pytest.approx(7810 * np.pi * 0.05**2 / 4)
