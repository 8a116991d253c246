"""Odd arrays, limits and Ctrl-C, for every call that takes signals."""

import signal as system
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rotordyn as rd
from rotordyn import signal

FS = 2000
SPEED = {"fs": FS, "rpm": 3000}
TRANSFORMS = ["stft", "chirplet", "synchrosqueeze", "cwt", "gst", "wvd", "momssct"]


def recording(x):
    return rd.Recording(x, **SPEED, units="g")


CALLS = {
    **{name: lambda x, name=name: getattr(signal, name)(x, FS).values for name in TRANSFORMS},
    "order_amplitudes": partial(signal.order_amplitudes, orders=[1, 2], **SPEED),
    "order_phasors": partial(signal.order_phasors, orders=[1, 2], **SPEED),
    "order_waveforms": partial(signal.order_waveforms, orders=[1], **SPEED),
    "refine_speed": partial(signal.refine_speed, **SPEED),
    "track_speed": partial(signal.track_speed, fs=FS, rpm_range=(2000, 4000)),
    "tachometer_speed": partial(signal.tachometer_speed, fs=FS),
    "peak": signal.peak,
    "peak_to_peak": signal.peak_to_peak,
    "rms": signal.rms,
    "band_energy_ratios": partial(signal.band_energy_ratios, fs=FS, edges=[0, 75, 500]),
    "renyi_entropy": signal.renyi_entropy,
    "rmse": lambda x: signal.rmse(x, x[..., ::-1]),
    "snr": lambda x: signal.snr(x, x[..., ::-1]),
    "psnr": lambda x: signal.psnr(x, x[..., ::-1]),
    "Recording.orders": lambda x: recording(x).orders(),
    "Recording.to": lambda x: recording(x).to("um").signals,
    "Recording.spectrum": lambda x: recording(x).spectrum().amplitudes,
    "Recording.waterfall": lambda x: recording(x).waterfall().amplitudes,
    "Recording.velocity_rms": lambda x: recording(x).velocity_rms(band=(20, 900)),
    "Dataset": lambda x: rd.Dataset(x, [0, 1], fs=FS).X,
    "TimeFrequencyImage": lambda x: rd.learn.TimeFrequencyImage(FS, size=8).fit_transform(x),
}


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


FORMS = [
    lambda x: np.repeat(x, 2, axis=-1)[:, ::2],
    lambda x: x[:, ::-1].copy()[:, ::-1],
    lambda x: np.frombuffer(x.tobytes()).reshape(x.shape),
    lambda x: x.astype(np.int16),
    lambda x: x.astype(">f8"),
    lambda x: x.astype(">i4"),
    lambda x: x.astype(np.longdouble),
    np.asfortranarray,
    unaligned,
]


@pytest.mark.parametrize("name", CALLS)
def test_the_form_of_an_array_changes_nothing(name):
    tone = 100 * np.cos(2 * np.pi * np.arange(400) / 40)
    x = np.round(tone + np.random.default_rng(0).normal(size=(2, 400)))
    expected = CALLS[name](x)
    for form in FORMS:
        assert_allclose(CALLS[name](form(x)), expected, atol=1e-6 * abs(expected).max())


@pytest.mark.parametrize("name", CALLS)
def test_empty_and_non_finite_arrays_are_refused(name):
    holed = np.ones((2, 2051))
    holed[1, -1] = np.nan
    for x in (np.empty((2, 0)), np.empty((0, 400)), holed, np.nan_to_num(holed, nan=np.inf)):
        with pytest.raises(ValueError, match=r"shape|NaN"):
            CALLS[name](x)


def test_a_recording_is_not_mistaken_for_its_array():
    with pytest.raises(TypeError, match=r"recording\.signals"):
        signal.stft(recording(np.ones(400)), FS)


CAPPED = """
import resource, runpy, sys
import numpy as np, pytest, rotordyn as rd
from rotordyn.signal import *
resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
def refused(call, *given, **options):
    with pytest.raises(ValueError, match="limit|at most|must not exceed|too |or less"):
        call(*given, **options)
for call in runpy.run_path(sys.argv[1])["CALLS"].values():
    for shape in (2, 10**11), (10**6, 10**6):
        refused(call, np.broadcast_to(np.float32(1), shape))
x, long, big = np.arange(4000.0), np.zeros(2**23 + 1), 10**12
for transform in stft, chirplet, synchrosqueeze:
    for option in "n_fft", "window_length", "hop":
        refused(transform, x, 1, **{option: big})
refused(stft, x, 1, n_times=big, output="magnitude")
refused(stft, x, 1, n_fft=1_000_003)
for transform in cwt, gst:
    refused(transform, x, 1, n_times=big)
    for rows in big, np.broadcast_to(0.1, big):
        refused(transform, x, 1, frequencies=rows)
    refused(transform, long, 1, frequencies=[1e-7], n_times=10)
for option in "n_frequencies", "n_times":
    refused(wvd, x, 1, **{option: big})
for option in "sigma", "n_fft", "n_rates", "hop":
    refused(momssct, x, 1, **{option: big})
refused(momssct, x, 1, sigma=1e5, n_rates=127)
refused(momssct, long, 1, hop=1000)
refused(wvd, long, 1, n_frequencies=8, n_times=8)
refused(order_amplitudes, x, 1, orders=range(1, big), rpm=1)
refused(pulse_speed, [0, 1], 1, samples=big)
refused(pulse_speed, np.broadcast_to(0.0, big), 1, samples=10)
refused(rd.Recording(x, 1).waterfall, n_spectra=big)
refused(rd.Dataset.from_recording, rd.Recording(long, 1), 1e5, overlap=0.99999)
refused(rd.learn.TimeFrequencyImage(1, size=10**6).fit_transform, x[None])
for shape in (1, 3, 10**6, 10**6), (10**10, 3, 8, 8):
    refused(rd.learn.ResNetFeatures().transform, np.broadcast_to(0.0, shape))
stft(x, 1, n_fft=2**20, hop=4000)
cwt(x, 1, frequencies=2**16, n_times=1)
"""


@pytest.mark.unsanitized
@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_limits_hold_in_4_gib():
    done = subprocess.run([sys.executable, "-c", CAPPED, __file__], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


#: Each would take seconds.
LONG_JOBS = {
    "stft": partial(signal.stft, window_length=2, n_fft=4096, n_times=1, output="magnitude"),
    "cwt": partial(signal.cwt, frequencies=20_000, n_times=1, output="magnitude"),
    "wvd": partial(signal.wvd, n_frequencies=60_000, n_times=1),
    "momssct": partial(signal.momssct, n_rates=127, hop=2),
    "orders": partial(
        signal.order_amplitudes, orders=np.arange(1, 1025) / 128, rpm=np.linspace(6000, 7000, 2**18)
    ),
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize("name", LONG_JOBS)
def test_an_interrupt_arrives(name, n_jobs):
    x = np.random.default_rng(0).standard_normal((3, 2**18), np.float32)
    usual = system.signal(system.SIGALRM, system.default_int_handler)
    system.setitimer(system.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_JOBS[name](x, FS, n_jobs=n_jobs)
    finally:
        system.setitimer(system.ITIMER_REAL, 0)
        system.signal(system.SIGALRM, usual)
