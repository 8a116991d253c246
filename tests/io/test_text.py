import numpy as np
import pytest

import rotordyn as rd

FS = 2560
TIME = np.arange(300) / FS
SIGNALS = np.random.default_rng(0).normal(size=(2, 300)).round(5)
ROWS = [f"{t:.7f},{a:.5f},{b:.5f}" for t, a, b in zip(TIME, *SIGNALS, strict=True)]
HEADER = "Time (s),DE (g),NDE (mm/s²)"
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
UNTIMED = [row.partition(",")[2] for row in ROWS]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        content = "\n".join(content) if isinstance(content, list) else content
        path = tmp_path / "run.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return rd.io.read_recording(path, **options)

    return read


def edited(index, row):
    return [HEADER, *ROWS[:index], row, *ROWS[index + 1 :]]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": [
        ",".join(f'"{field.replace(".", ",")}"' for field in line.split(","))
        for line in CLEAN.split("\n")
    ],
    "title": "Pump 3, drive end\n\n" + CLEAN,
    "preamble": 'Operator,"Smith\nSpeed,1480\nGain,1,1\n2024\nsep=,\n' + CLEAN,
    "comment sign": "# " + CLEAN,
    "row of units": ["Time,DE,NDE", "s,g,mm/s²", *ROWS],
    "units in brackets": ["Time,DE,NDE", "[s],[g],[mm/s²]", "---,---,---", *ROWS],
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "stray word": edited(0, ROWS[0] + ',"trigger'),
    "stray numbers": edited(7, ROWS[7] + ",1,2"),
    "stray number on every row": [HEADER, *(row + ",0" for row in ROWS)],
    "column of words": [HEADER + ",state", *(row + ",ok" for row in ROWS)],
    "empty comments": [HEADER + ",Comment", *ROWS],
    "row numbers": ["," + HEADER, *(f"{i},{row}" for i, row in enumerate(ROWS))],
    "blank rows": ["", HEADER, "", *ROWS[:9], "", ",,", "  ", *ROWS[9:], "", ",,"],
    "footer": CLEAN + "End of data\n",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": ("Pump\n\n" + CLEAN).replace("\n", "\r\r\n"),
    "old Mac spaces": ("Pump\n\n" + CLEAN).replace("\n", "\r").replace(",", " "),
    "milliseconds": ["t [ms],DE (g),NDE (mm/s²)"]
    + [f"{1e3 * t:.4f},{row}" for t, row in zip(TIME, UNTIMED, strict=True)],
    "elapsed": ["Elapsed ms,DE / g,NDE / mm/s²"]
    + [f"{1e3 * t:.4f},{row}" for t, row in zip(TIME, UNTIMED, strict=True)],
    "minutes": ["Time (min),DE (g),NDE (mm/s²)"]
    + [f"{t / 60},{row}" for t, row in zip(TIME, UNTIMED, strict=True)],
    "a coarse stamp too": [HEADER + ",stamp", *(row + ",12:00:01" for row in ROWS)],
    "time last": ["DE (g),NDE (mm/s²),time_s"]
    + [f"{row},{t:.7f}" for t, row in zip(TIME, UNTIMED, strict=True)],
    "full-width brackets": CLEAN.replace("(", "\uff08").replace(")", "\uff09"),
    "named months": ["stamp,DE (g),NDE (mm/s²)"] + [f"15-Mar-2024 10:00:0{row}" for row in ROWS],
    "time stamps over midnight": ["stamp,DE (g),NDE (mm/s²)"]
    + [
        f"{np.datetime64('2024-01-01T23:59:59.95') + np.timedelta64(round(t * 1e9), 'ns')},{row}"
        for t, row in zip(TIME, UNTIMED, strict=True)
    ],
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_clean_result(read, form):
    run = read(SAVED_AS[form])
    np.testing.assert_allclose(run.signals, SIGNALS, rtol=1e-14)
    assert run.fs == pytest.approx(FS, rel=1e-6)
    assert (run.channels, run.units) == (("DE", "NDE"), ("g", "mm/s²"))


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (ROWS, {}),
        (["Pump 3, drive end", *ROWS], {}),
        (UNTIMED, {"fs": FS}),
        (["0,1", *UNTIMED], {"fs": FS}),
        (["Sample rate: 2.56 kHz", *UNTIMED], {}),
        (["Sampling interval (ms),0.390625", "a,b", *UNTIMED], {}),
        (["x,a,b", *ROWS], {}),
        ([f"{i},{row}" for i, row in enumerate(UNTIMED)], {"fs": FS}),
        ([f"9,59,{59 + i // 200},{i % 200 * 5000},{row}" for i, row in enumerate(UNTIMED)], {}),
    ],
)
def test_time_is_found_without_a_name_and_is_no_channel(read, lines, options):
    run = read(lines, **options)
    np.testing.assert_allclose(run.signals, SIGNALS, rtol=1e-14)
    assert run.fs == pytest.approx(200 if lines[0].startswith("9,59") else FS, rel=1e-6)


@pytest.mark.parametrize("first", [65664, 965664, 2000])
def test_microseconds_written_to_five_digits_give_the_rate(read, first):
    micros = first + np.arange(2560) * 39.0625
    lines = [f"9,39,{39 + t // 1e6:.0f},{t % 1e6:.5g},{i % 3 - 0.5}" for i, t in enumerate(micros)]
    assert read(lines).fs == pytest.approx(25600, rel=1e-4)


def test_a_slow_wave_is_no_time_column(read):
    lines = [f"{np.sin(i / 220):.5f},{row}" for i, row in enumerate(UNTIMED)]
    run = read(["Unit: g", *lines], fs=FS)
    assert run.units == ("g",) * 3


def test_one_column_with_decimal_commas(read):
    lines = [f"{x:.5f}".replace(".", ",") for x in SIGNALS[0]]
    np.testing.assert_allclose(read(lines, fs=FS).signals, SIGNALS[:1])
    with pytest.raises(ValueError, match="decimal="):
        read(["1,5", "2,5", "1,7"], fs=FS)
    assert read(["1,5", "2,5", "1,7"], fs=FS, decimal=",").signals.tolist() == [[1.5, 2.5, 1.7]]
    assert read(["1,5", "2,5", "1,7"], fs=FS, decimal=".").signals.shape == (2, 3)


def test_settings_above_each_column_name_it(read):
    top = ["Source,CH1,Source,CH2,", "Vertical Units,V,Vertical Units,mV,", "Data,,Data,,"]
    rows = [f"{t - 1:e},{a},{t - 1:e},{b}," for t, a, b in zip(TIME, *SIGNALS, strict=True)]
    run = read(top + rows)
    assert (run.channels, run.units, round(run.fs)) == (("CH1", "CH2"), ("V", "mV"), FS)


@pytest.mark.parametrize("seed", range(40))
def test_rounded_times_pass_and_one_lost_sample_does_not(read, seed):
    rng = np.random.default_rng(seed)
    fs, start = rng.choice([1000, 1280, 5120, 12000, 25600, 48000]), rng.choice([0, -0.01, 7])
    form = rng.choice(["{:.6f}", "{:.5f}", "{!r}"])
    rows = [f"{form.format(float(start + i / fs))},{i % 7}" for i in range(400)]
    assert read(["time,x", *rows]).fs == pytest.approx(fs, rel=1.5e-3)
    del rows[(lost := rng.integers(1, 399))]
    with pytest.raises(ValueError, match=rf"uneven.*line {lost + 2}\b.*fs="):
        read(["time,x", *rows])
    assert read(["time,x", *rows], fs=fs).signals.shape == (1, 399)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (edited(0, "0.0,,1"), "'DE' has 1 missing.*line 2;.*channels="),
        (edited(0, "#DIV/0!,1,1"), r"line 2 \('#DIV/0!'\)"),
        (edited(1, "ERR,ERR,ERR"), r"line 3 \('ERR'\)"),
        ([HEADER, *(row.rpartition(",")[0] + "," for row in ROWS)], "'NDE' has 300 missing"),
        ([HEADER, *(row.rpartition(",")[0] for row in ROWS)], "'NDE .*values are missing"),
        ([HEADER, *(row + " g" for row in ROWS)], "'NDE' has 300 missing"),
        (edited(1, f"{TIME[1]:.7f},OVER,1"), r"line 3 \('OVER'\)"),
        (edited(50, f"{TIME[50]:.7f},1,NaN"), "'NDE' has 1 missing.*line 52"),
        (edited(50, ",1,1"), "'Time' has 1 missing.*line 52.*fs="),
        (CLEAN[:-10], "'NDE' has 1 missing.*line 301"),
        (CLEAN + CLEAN, r"line 302 \('Time \(s\)'\)"),
        (CLEAN.replace(",", ";").replace(".", ",", 60), "line 2 "),
        (CLEAN.replace(".", ","), "commas seem to mark both"),
        (["t;x", "0;1,234", "0.1;2,345", "0.2;1,000"], "'1,234'"),
        (["x;y", "1,500;1,234", "2,250;2,345"], "decimals or thousands"),
        (["t,x", '0,"1,000.5"', '0.1,"2,000.5"'], "line 2"),
        (["time,a,b", *(f"{i / 4},{row}" for i, row in enumerate(UNTIMED))], "no unit.*fs="),
        (["a,b", *UNTIMED], "no sampling rate.*fs="),
        (["time,a,b", *(f"{2 * i},{row}" for i, row in enumerate(UNTIMED))], "no unit.*fs="),
        (["a,b", *(f"1.5,{row}" for row in UNTIMED)], "names 2 columns.*channels="),
        ("Sample rate: 1000 Hz\n" + CLEAN, "states a rate of 1000 Hz.*2560 Hz.*fs="),
        ([HEADER, *ROWS[::-1]], "uneven"),
        (",".join(["1.5"] * 5000), "one row for each sample"),
        ("", "empty"),
        (HEADER, "no rows of numbers"),
        (b"PK\x03\x04\0\0", "not plain text"),
    ],
    ids=lambda value: "",
)
def test_a_doubtful_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ValueError, match=f"run.csv: .*{cause}"):
        read(content)


def test_a_row_of_nan_is_not_a_blank_row(read):
    with pytest.raises(ValueError, match="missing"):
        read([*UNTIMED, "NaN,NaN"], fs=FS)


def test_channels_are_chosen_by_name_or_column(read):
    for choice in ("NDE", ["nde"], [2], "NDE (mm/s²)"):
        run = read(edited(3, f"{TIME[3]:.7f},,{SIGNALS[1, 3]}"), channels=choice)
        np.testing.assert_allclose(run.signals, SIGNALS[1:])
    with pytest.raises(ValueError, match=r"channels='fan' is not among.*1: 'DE', 2: 'NDE'"):
        read(CLEAN, channels="fan")
    with pytest.raises(ValueError, match="fits 2 channels; give a position"):
        read(["t,x,x", *ROWS], channels="x")


def test_overriding_the_file_is_not_silent(read):
    with pytest.warns(UserWarning, match="overrides the file's rate of 2560"):
        assert read(CLEAN, fs=1000).fs == 1000
    with pytest.warns(UserWarning, match=r"Recording.to"):
        assert read(CLEAN, channels="DE", units="mm/s").units == ("mm/s",)


def test_speed_comes_from_a_number_a_column_or_pulses(read):
    t = np.arange(5000) / FS
    rpm = 1200 + 100 * t
    pulses = 5.0 * (2 * (20 * t + 100 / 120 * t**2) % 1 < 0.2)
    rows = [",".join(map(str, row)) for row in np.c_[t, np.sin(200 * t), rpm / 60, pulses]]
    lines = ["t,x,speed (Hz),key (V)", *rows]
    assert (read(lines, rpm=1480).rpm == 1480).all()
    run = read(lines, rpm="speed")
    np.testing.assert_allclose(run.rpm, rpm)
    assert run.channels == ("x", "key")
    run = read(lines, tachometer="key", pulses_per_revolution=2, channels="x")
    np.testing.assert_allclose(run.rpm, rpm, rtol=5e-3)
    with pytest.raises(ValueError, match="no speed; for pulses use tachometer="):
        read(lines, rpm="key")


def test_a_footers_word_within_the_table_is_no_blank_row(read):
    with pytest.raises(ValueError, match=r"line 3 \('ERR'\)"):
        read([*edited(1, "ERR,ERR,ERR"), "ERR,ERR,ERR"])


def test_time_stamps_may_have_a_footer(read):
    run = read([*SAVED_AS["time stamps over midnight"], "", "End,of,data,here"])
    np.testing.assert_allclose(run.signals, SIGNALS, rtol=1e-14)


@pytest.mark.parametrize("seed", range(8))
def test_a_saved_recording_comes_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    names = rng.permutation(["DE", "fan, x", 'gear "2"', "Lüfter (top)", "channel 0"])[
        : 1 + seed % 4
    ]
    run = rd.Recording(
        rng.normal(size=(len(names), 300)) * 10 ** rng.uniform(-9, 3),
        rng.choice([12.5, 2560, 48_000]),
        rpm=np.linspace(900, 1000, 300) if seed % 2 else None,
        channels=names.tolist(),
        units=rng.choice(["", "g", "m/s^2", "µm"], len(names)).tolist(),
    )
    rd.io.save_recording(run, path := tmp_path / "run.csv")
    back = rd.io.read_recording(path, rpm="rpm" if seed % 2 else None)
    assert (back.fs, back.channels, back.units) == (run.fs, run.channels, run.units)
    np.testing.assert_allclose(back.signals, run.signals, rtol=1e-12)
    if seed % 2:
        np.testing.assert_allclose(back.rpm, run.rpm, rtol=1e-12)


def test_a_channel_name_is_not_saved_as_a_formula(tmp_path):
    names = ("=SUM(A1:A9)", "-X", "+Y")
    run = rd.Recording(np.random.default_rng(0).normal(size=(3, 50)), 100, channels=names)
    rd.io.save_recording(run, path := tmp_path / "run.csv")
    assert path.read_text().splitlines()[0] == "time [s],'=SUM(A1:A9),'-X,'+Y"
    assert rd.io.read_recording(path).channels == names
