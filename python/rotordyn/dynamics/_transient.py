"""Everything nonlinear or transient: sets up the core's time stepper for one run."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._native import core
from rotordyn._parallel import checkpoint
from rotordyn.dynamics._discrete import DiscreteSystem
from rotordyn.dynamics._film_run import FilmRun
from rotordyn.dynamics._laws import Laws, state_counts
from rotordyn.dynamics._loads import Load, Setting, loads_of, preload
from rotordyn.dynamics._recorder import REACH
from rotordyn.dynamics._resolution import Resolution
from rotordyn.dynamics._roots import require_stable
from rotordyn.dynamics._settling import of_laws, settle
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.dynamics._stepping import Driver
from rotordyn.dynamics._structure import Structure, flat, in_both_planes
from rotordyn.model._faults import Fault, Rub
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import Rotor

_ONE, _SPEED_SQUARED, _ACCELERATION = range(3)  # the core's Excitation::Factor


def integrate(
    rotor: Rotor,
    probes: Sequence[Probe],
    faults: Sequence[Fault],
    rpm: Array,
    fs: float,
    start: str,
    refinement: int,
    progress: Callable[[int], object],
) -> tuple[Array, dict[str, Array]]:
    """The probes' signals and the laws' states, given the speed at each sample."""
    resolution = Resolution(rotor, faults, rpm, fs, steady=start == "steady", refinement=refinement)
    speeds = resolution.speeds
    structure = Structure(rotor, band=resolution.band, parts=(*probes, *faults))
    if start == "steady" and not resolution.nonlinear:
        require_stable(structure, rpm[0])
    laws = Laws(structure, faults, speeds, int(np.searchsorted(speeds, rpm[0])))
    loads = loads_of(Setting(structure, rpm[0], resolution.top_order), [faults])
    model, substeps = resolution.reduce(laws, loads)
    rate = substeps * fs

    # A shaft that turns a thousand times slower than it swings has nothing to settle from.
    settles = start == "steady" and rpm[0] * RAD_PER_S > 1e-3 * model.frequencies[0]
    position = laws.equilibrium(preload(structure, [] if settles else loads))
    forces, excitation = _excitation(laws.weight, loads, speeds, rate)
    forces, ports = model.project(forces), model.project(laws.ports())
    native, freed = list(laws.native), list(laws.freed.values())
    films = None
    if structure.films and laws.film_state:
        films = FilmRun(structure.films, laws.film_state, model, rpm[0], len(ports))
        native.append(films.law)
        freed += range(len(ports), len(ports) + len(films.ports), 2)
        forces[0] += films.weight
        ports = np.vstack([ports, films.ports])

    # Soft springs hold the structure where only laws do, and one more law takes them away again.
    anchor = rotor.mass * (0.005 * rate) ** 2 if freed else 0.0
    if freed:
        native.append(core.dynamics.springs([(port, -anchor, 0.0) for port in freed]))
    matrices = (
        model.state_matrix(*at, films.anchors(anchor) if films else None)
        for at in zip(speeds, laws.anchored(anchor), laws.damping, strict=True)
    )
    sensors = structure.sensors(probes)
    system = DiscreteSystem(
        speeds, matrices, model.frequencies, forces, ports, model.project(sensors), rate
    )
    amplitudes = films.start(position, nudged=settles) if films else model.amplitudes(position)
    stepper = core.dynamics.Stepper(
        system.state(amplitudes, laws.first),
        ports @ amplitudes,
        native,
        excitation,
        0.1 * structure.geometry.length + np.abs(position[:, ::2]).max(),
        checkpoint,
    )
    driver = Driver(stepper, lambda: _likely_cause(system, laws, faults))
    lead = REACH + 2 if settles else 0
    if settles:
        steps_per_turn = round(rate * 60 / rpm[0])
        stepper.angle = -lead / fs * rpm[0] * RAD_PER_S % (2 * np.pi)
        system.install(stepper, steps_per_turn * rpm[0] / 60, laws.first, alone=True)
        plan = films.settling() if films else of_laws(rpm[0], system.roots(laws.first))
        settle(driver, rpm[0], steps_per_turn, plan)
    system.install(stepper, rate, laws.first)
    counts = state_counts(rotor, faults)
    signals, states = driver.record(
        rpm,
        fs,
        substeps,
        lead=lead,
        initial=flat(sensors) @ (position - laws.origin).ravel(),
        origin=flat(sensors) @ laws.origin.ravel(),
        derivatives=[probe.derivative for probe in probes],
        n_states=sum(counts.values()),
        progress=progress,
    )
    spans = pairwise(accumulate(counts.values(), initial=0))
    return signals, {name: states[slice(*span)] for name, span in zip(counts, spans, strict=True)}


def _excitation(
    weight: Array, loads: Sequence[Load], speeds: Array, rate: float
) -> tuple[Array, Any]:
    """The weight and each channel's force, (forces, 2, planar), and the channels over a turn."""
    top_order = int(max((load.orders[-1] for load in loads), default=1))
    n_angles = max(256, 1 << (32 * top_order - 1).bit_length())
    forces, factors, series = [weight[None]], [], []
    for load in loads:
        amplitudes, orders = load.amplitudes[0], load.orders[:, None]
        # Holding a force over a step weakens it by a sinc. What the step cannot follow is left out.
        cycles = orders * (speeds[0] / 60 / rate)
        amplitudes = amplitudes * ((cycles < 0.5) / np.sinc(np.minimum(cycles, 0.5)))
        terms = {_SPEED_SQUARED if load.with_speed else _ONE: amplitudes}
        if load.inertial and len(speeds) > 1:
            terms[_ACCELERATION] = -1j * amplitudes / orders
        for factor, term in terms.items():
            forces.append(in_both_planes(load.pattern[None]))
            factors += [factor] * 2
            series.append((load.orders, term))
    series.append((np.array([1]), np.array([1, -1j])))  # the cosine and the sine
    _checks.output_size(16 * n_angles * len(series), "use fewer faults", limit=2**29)
    spectrum = np.zeros((top_order + 1, len(series), 2), complex)
    for index, (orders, term) in enumerate(series):
        spectrum[orders, index] = term
    spectrum[1:] /= 2
    table = np.fft.irfft(flat(spectrum), n_angles, axis=0, norm="forward")
    return np.concatenate(forces), core.dynamics.Excitation(table, factors)


def _likely_cause(system: DiscreteSystem, laws: Laws, faults: Sequence[Fault]) -> str:
    for index, rpm in enumerate(laws.speeds):
        roots = system.roots(index)
        worst = roots[np.argmax(roots.real / np.abs(roots))]
        if worst.real > 1e-7 * abs(worst):
            return (
                f"the rotor is unstable on its bearings at {rpm:g} rpm, in its mode at "
                f"{worst.imag / (2 * np.pi):.4g} Hz; see modal()"
            )
    if any(isinstance(fault, Rub) for fault in faults):
        return "the friction of a rub drives a backward whip; lower friction or add damping"
    if laws.native:
        return "a crack or a loose bearing makes the rotor unstable at this speed; add damping"
    return "a resonance with too little damping, or a force too large for this rotor"
