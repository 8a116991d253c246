import json
import os
import struct

import h5py
import numpy as np
import pytest
import scipy.io

import recording_files as files
import rotordyn as rd
from rotordyn.io import read_recording

FS = 5000
SIGNALS = np.random.default_rng(1).uniform(-1, 1, (3, 1000))
TIME = np.arange(1000) / FS


def test_real_files_give_their_known_values(shared_data):
    folder = shared_data / "formats"
    for name, answer in json.loads((folder / "answers.json").read_text("utf-8")).items():
        run = read_recording(folder / name)
        known = [channel for channel in answer["channels"] if channel["samples"]]
        assert list(run.channels) == [channel["name"] for channel in known]
        assert list(run.units) == [channel["unit"] or "" for channel in known]
        assert run.fs == pytest.approx(known[0]["fs"], rel=1e-8)
        assert run.signals.shape[1] == known[0]["samples"]
        ends = [[channel["first"], channel["last"]] for channel in known]
        np.testing.assert_allclose(run.signals[:, [0, -1]], ends, rtol=1e-14)


@pytest.mark.parametrize("name", files.WRITERS)
def test_each_format_returns_what_was_written(tmp_path, name):
    files.WRITERS[name](tmp_path / name, SIGNALS, FS)
    run = read_recording(tmp_path / name)
    np.testing.assert_allclose(run.signals, SIGNALS, atol=1e-6)
    assert run.fs == FS
    assert run.units == ("" if name in ("run.wav", "v5.mat") else "g",) * 3
    chosen = read_recording(tmp_path / name, channels=[run.channels[2], run.channels[0]])
    np.testing.assert_array_equal(chosen.signals, run.signals[[2, 0]])
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("share", [0.001, 0.3, 0.61, 0.97])
@pytest.mark.parametrize("name", files.WRITERS)
def test_a_truncated_file_is_refused(tmp_path, name, share):
    files.WRITERS[name](path := tmp_path / name, SIGNALS, FS)
    content = path.read_bytes()
    end = int(share * len(content))
    if name in ("run.csv", "run.lvm") and share > 0.001:  # text shows a cut only within a row
        end = content.index(b"\n", end) + 12
    path.write_bytes(content[:end])
    with pytest.raises(ValueError, match=name):
        read_recording(path)


def test_headers_that_claim_too_much_are_refused(tmp_path):
    files.write_uff(path := tmp_path / "a.uff", SIGNALS, FS, binary=True)
    path.write_bytes(path.read_bytes().replace(b"      1000", b"9999999999"))
    with pytest.raises(ValueError, match="claims 9999999999 samples, but the file holds 1000"):
        read_recording(path)

    files.write_mat(path := tmp_path / "a.mat", SIGNALS, FS)
    path.write_bytes(path.read_bytes().replace(struct.pack("2i", 1000, 1), b"\xff\xff\xff\x7f" * 2))
    with pytest.raises(ValueError, match="over the limit"):
        read_recording(path)

    for length, cause in ((10**6, "more than the file holds"), (10**12, "over the limit")):
        files.write_mat73(path, SIGNALS, FS)
        with h5py.File(path, "r+") as file:
            file.create_dataset("hollow", (1, length), float, chunks=(1, 1000))
        with pytest.raises(ValueError, match=cause):
            read_recording(path, channels="hollow")

    files.write_tdms(path := tmp_path / "a.tdms", SIGNALS, FS)
    path.write_bytes(path.read_bytes().replace(struct.pack("Q", 500), struct.pack("Q", 2**40)))
    with pytest.raises(ValueError, match=r"a.tdms"):
        read_recording(path)


def test_an_oversized_or_unknown_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(2**31 + 1)
    with pytest.raises(ValueError, match="over the limit"):
        read_recording(tmp_path / "huge.csv")
    (tmp_path / "a.xlsx").write_text("PK")
    with pytest.raises(ValueError, match=r"not one of .csv"):
        read_recording(tmp_path / "a.xlsx")
    with pytest.raises(FileNotFoundError):
        read_recording(tmp_path / "none.wav")


@pytest.mark.parametrize(
    "variables",
    [
        {"data": np.c_[TIME, SIGNALS.T]},
        {"data": SIGNALS, "t": TIME, "spectrum": np.ones(501), "date": np.arange(6.0)},
        {"test": {"setup": {"sample_rate": FS, "who": "me"}, "gs": SIGNALS.T}},
        {"dt": 1 / FS, "cells": np.array([*SIGNALS, None], object)[:3]},
    ],
)
def test_matlab_data_is_found_wherever_it_is_nested(tmp_path, variables):
    scipy.io.savemat(tmp_path / "a.mat", variables, do_compression=True)
    run = read_recording(tmp_path / "a.mat")
    np.testing.assert_array_equal(run.signals, SIGNALS)
    assert run.fs == FS


def test_matlab_arrays_of_different_lengths_need_a_choice(tmp_path):
    scipy.io.savemat(path := tmp_path / "a.mat", {"DE": SIGNALS[0], "FE": TIME[::-2], "RPM": 1797})
    with pytest.raises(ValueError, match=r"'DE' has 1000, 'FE' has 500; choose with channels="):
        read_recording(path, fs=FS)
    assert read_recording(path, fs=FS, channels="DE", rpm="RPM").rpm[0] == 1797


def test_tdms_counts_are_scaled(tmp_path):
    scale = {"Scale_Type": "Linear", "Linear_Slope": 0.01, "Linear_Y_Intercept": 1.0}
    more = {f"NI_Scale[0]_{key}": value for key, value in scale.items()}
    counts = (1000 * SIGNALS).astype(np.int16)
    files.write_tdms(tmp_path / "a.tdms", counts, FS, NI_Number_Of_Scales=1, **more)
    run = read_recording(tmp_path / "a.tdms", channels="a1")
    np.testing.assert_allclose(run.signals[0], 1 + 0.01 * counts[1])


def test_uff_has_latin_1_units_and_spectra_are_no_records(tmp_path):
    files.write_uff(tmp_path / "a.uff", SIGNALS, FS, unit="m/s²".encode("latin-1"))
    assert read_recording(tmp_path / "a.uff").units[0] == "m/s²"
    files.write_uff(tmp_path / "a.uff", SIGNALS, FS, kind=2)
    with pytest.raises(ValueError, match="no time record"):
        read_recording(tmp_path / "a.uff")


def test_the_last_uff_channel_survives_an_unended_line(tmp_path):
    files.write_uff(path := tmp_path / "a.uff", SIGNALS, FS)
    path.write_bytes(path.read_bytes()[:-1] + b" " * 74)
    assert len(read_recording(path).channels) == 3


def test_lvm_times_outrank_a_rounded_step_and_segments_must_join(tmp_path):
    files.write_lvm(path := tmp_path / "a.lvm", SIGNALS, 25600, times=True)
    assert read_recording(path).fs == pytest.approx(25600, rel=2e-5)
    files.write_lvm(path, SIGNALS, FS, starts=(0, 0.1))
    np.testing.assert_allclose(read_recording(path).signals, SIGNALS, atol=1e-6)
    files.write_lvm(path, SIGNALS, FS, starts=(0, 7))
    with pytest.raises(ValueError, match="uneven"):
        read_recording(path)


@pytest.fixture
def folder(tmp_path):
    for name, n_samples in (("normal/a", 1000), ("normal/b", 450), ("rub/day 1/c", 700)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        files.write_csv(tmp_path / f"{name}.csv", SIGNALS[:2, :n_samples], FS)
    for clutter in ("README.txt", "normal/._a.csv", "normal/rig.jpg"):
        (tmp_path / clutter).write_text("not a recording")
    return tmp_path


def test_a_folder_is_labelled_by_sub_folder_and_grouped_by_file(folder):
    speeds = {"a": 1000, "b.csv": 1100, "rub/day 1/c.csv": 1200}
    data = rd.io.read_folder(folder, record_duration=0.06, rpm=speeds)
    assert list(data.y) == ["normal"] * 4 + ["rub"] * 2
    assert list(data.groups) == ["normal/a.csv"] * 3 + ["normal/b.csv"] + ["rub/day 1/c.csv"] * 2
    assert list(data.rpm) == [1000, 1000, 1000, 1100, 1200, 1200]
    np.testing.assert_allclose(data.X[2], SIGNALS[:2, 600:900])
    assert (data.fs, data.channels, data.units) == (FS, ("a0", "a1"), ("g", "g"))
    whole = rd.io.read_folder(folder / "normal", rpm=lambda path: 900)
    assert (whole.X.shape, set(whole.y), whole.rpm[0]) == ((3, 2, 450), {"normal"}, 900)
    assert set(rd.io.read_folder(folder, label=7, pattern="[ac].csv").y) == {7}


def test_files_of_a_folder_are_matched_by_channel_and_unit(folder):
    table = np.c_[TIME, 9.80665 * SIGNALS[1], SIGNALS[0]]
    np.savetxt(folder / "rub/z.csv", table, delimiter=";", header="t;a1 (m/s2);a0 (g)")
    data = rd.io.read_folder(folder)
    np.testing.assert_allclose(data.X[-2], data.X[0])


def test_a_folder_that_does_not_fit_together_names_the_file(folder):
    with pytest.raises(ValueError, match=r"b\.csv lasts 0\.09 s"):
        rd.io.read_folder(folder, record_duration=0.1)
    with pytest.raises(ValueError, match=r"no speed for 'normal/b.csv'"):
        rd.io.read_folder(folder, rpm={"a": 1000})
    for signals, fs, cause in ((SIGNALS, FS, "its channels"), (SIGNALS[:2], 4000, "its rate")):
        files.write_csv(folder / "rub/z.csv", signals, fs)
        with pytest.raises(ValueError, match=f"z.csv: {cause}"):
            rd.io.read_folder(folder)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "DOUBLE"])
def test_wav_samples_are_shares_of_full_scale(tmp_path, subtype):
    import soundfile

    samples = np.random.default_rng(0).uniform(-1, 1, (50_001, 3))
    soundfile.write(path := tmp_path / "run.wav", samples, 8000, subtype=subtype)
    run = rd.io.read_recording(path, channels=[2, 0])
    np.testing.assert_array_equal(run.signals, soundfile.read(path)[0].T[[2, 0]])


def test_a_large_hdf5_array_is_joined_from_its_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("rotordyn.io._files._PIECE", 700)
    signals = np.random.default_rng(0).normal(size=(3, 5003))
    files.write_mat73(path := tmp_path / "run.mat", signals, 1000)
    np.testing.assert_array_equal(rd.io.read_recording(path).signals, signals)
    rd.io.save_dataset(rd.Dataset(signals, [0, 1, 2], fs=1000), path := tmp_path / "data.h5")
    np.testing.assert_array_equal(rd.io.load_dataset(path).X[:, 0], signals)
