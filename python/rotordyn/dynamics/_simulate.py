"""From a rotor and its faults to a recording."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array, RandomState
from rotordyn._parallel import Progress, progress_bar
from rotordyn.dynamics import _arguments
from rotordyn.dynamics._flow_noise import add_flow_noise, flow_noises
from rotordyn.dynamics._harmonic import SteadyResponse
from rotordyn.dynamics._laws import state_counts
from rotordyn.dynamics._loads import is_load
from rotordyn.dynamics._recorder import Noise
from rotordyn.dynamics._speed import Ramp, Speed, extremes, sample_speed
from rotordyn.dynamics._structure import has_films
from rotordyn.dynamics._transient import integrate
from rotordyn.model._faults import Fault
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import Rotor
from rotordyn.records._recording import Recording


def simulate(
    rotor: Rotor,
    *,
    rpm: Speed,
    duration: float,
    fs: float,
    faults: Iterable[Fault] = (),
    probes: Iterable[Probe] | None = None,
    start: Literal["steady", "rest"] = "steady",
    step_refinement: int = 1,
    snr_db: float | None = None,
    noise_rms: float | None = None,
    random_state: RandomState = None,
    progress: Progress = "auto",
) -> Recording:
    """Records the rotor's vibration, as an analyser would.

    Parameters
    ----------
    rotor : Rotor
    rpm : float, Ramp or callable
        The shaft speed, or a function that gives it from the time in seconds.
    duration : float
        In seconds.
    fs : float
        Sampling rate in Hz. The signals are flat to 0.1 % up to 0.4 ``fs`` and free of aliases.
    faults : sequence of faults
    probes : sequence of Probe, optional
        By default the rotor's own.
    start : {"steady", "rest"}
        Settle at the first speed before recording, or start from the static position.
    step_refinement : int
        Divides the time step, to check that a nonlinear or transient run has converged.
    snr_db : float, optional
        Adds white noise this far below each channel's power about its mean.
    noise_rms : float, optional
        Adds white noise of this size, in each channel's unit.
    random_state : int or numpy.random.Generator, optional
        Seeds the noise, and any `FlowNoise`.
    progress : bool or "auto"

    Returns
    -------
    Recording
        Displacements are measured from the healthy rotor's equilibrium at the first speed.

    Raises
    ------
    ValueError
        If a wholly linear rotor is unstable and a steady start is asked for.
    DivergenceError
        If the motion grows without bound, or an oil film collapses.
    """
    n_samples = _arguments.sample_count(duration, fs)
    _checks.choice("start", start, ("steady", "rest"))
    refinement = _checks.count("step_refinement", step_refinement)
    noise = Noise(snr_db, noise_rms)
    faults = _arguments.present_faults(_arguments.check_rotor(rotor), faults)
    probes = _arguments.chosen_probes(rotor, probes)
    varies = isinstance(rpm, Ramp) or callable(rpm)
    n_rows = len(probes) + varies + sum(state_counts(rotor, faults).values())
    _checks.output_size(8 * n_samples * n_rows, "lower duration or fs, or use fewer probes")
    speeds = sample_speed(rpm, duration, fs, n_samples)
    lowest, highest = extremes(speeds)

    states: dict[str, Array]
    with progress_bar(progress, n_samples, "sample") as advance:
        if start == "steady" and lowest == highest and is_linear(rotor, faults):
            response = SteadyResponse(rotor, probes, faults, speeds[0], fs)
            signals, states = response.record([faults], np.zeros(1), n_samples)[0], {}
            advance(n_samples)
        else:
            signals, states = integrate(
                rotor, probes, faults, speeds, fs, start, refinement, advance
            )
    if flow_noises(rotor):
        random_state = np.random.default_rng(random_state)
        add_flow_noise(signals, rotor, probes, speeds, fs, random_state)
    noise.add_to(signals, random_state)
    return Recording(signals, fs, rpm=speeds if varies else lowest, probes=probes, states=states)


def is_linear(rotor: Rotor, faults: Iterable[Fault]) -> bool:
    """Whether every force is either linear in the motion or fixed by the shaft's angle."""
    return all(map(is_load, faults)) and not has_films(rotor)


def is_periodic(rotor: Rotor, faults: Iterable[Fault]) -> bool:
    """Whether harmonic solves give the whole of the steady state."""
    return is_linear(rotor, faults) and not flow_noises(rotor)
