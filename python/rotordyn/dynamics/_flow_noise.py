"""The linear response to a rotor's broadband forces."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rotordyn import _checks
from rotordyn._checks import Array
from rotordyn._parallel import checkpoint
from rotordyn.dynamics import _recorder
from rotordyn.dynamics._response import receptances
from rotordyn.dynamics._structure import Structure
from rotordyn.model._excitations import FlowNoise
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import Rotor

#: The response is solved for at frequencies this far apart, relatively, and interpolated between.
_SPACING = 0.004
#: Of that spacing, around peaks: they resolve a damping ratio of 0.02 %.
_MOST_HALVINGS = 6
_PIECE = 2**19  # samples


def flow_noises(rotor: Rotor) -> list[FlowNoise]:
    return [part for part in rotor.excitations if isinstance(part, FlowNoise) and part.rms]


def add_flow_noise(
    signals: Array,
    rotor: Rotor,
    probes: Sequence[Probe],
    rpm: Array,
    fs: float,
    rng: np.random.Generator,
) -> None:
    sources = [source for source in flow_noises(rotor) if source.band[0] < fs / 2]
    if not sources:
        return
    low, high = min(s.band[0] for s in sources), min(max(s.band[1] for s in sources), fs / 2)
    structure = Structure(rotor, band=high, parts=probes)
    forces = np.array([structure.directed(each.at, each.angle, each.on) for each in sources])
    solved, response = _sampled(structure, rpm.mean(), low, high, forces, structure.sensors(probes))
    derivatives = np.array([[probe.derivative] for probe in probes])
    transfers = response.T * (2j * np.pi * solved) ** derivatives * _recorder.gain(solved / fs)

    # A short record is cut from a longer one, so that it holds its share of narrow peaks. A long
    # one is made of pieces that overlap by half, under windows whose squares add up to one.
    n_samples = len(rpm)
    length = max(2 * (n_samples // 2 + 1), int(min(fs / (low * _SPACING), 2**16)))
    firsts, window = range(1), np.ones(min(length, _PIECE))
    if length > _PIECE:
        length, firsts = _PIECE, range(-_PIECE // 2, n_samples, _PIECE // 2)
        window = np.sin(np.pi * (np.arange(length) + 0.5) / length)
    frequencies = np.fft.rfftfreq(length, 1 / fs)
    for first, (source, transfer) in product(firsts, zip(sources, transfers, strict=True)):
        lower, upper = source.band
        force = np.fft.rfft(rng.standard_normal(length)) * np.sqrt(fs / 2 / (upper - lower))
        force[(frequencies < lower) | (frequencies > upper)] = 0
        begin, end = max(first, 0), min(first + length, n_samples)
        within = slice(begin - first, end - first)
        level = source.rms * (rpm[begin:end] / source.rpm) ** 2 * window[within]
        for signal, own in zip(signals, transfer, strict=True):
            checkpoint()
            shaped = np.fft.irfft(force * np.interp(frequencies, solved, own), length)
            signal[begin:end] += level * shaped[within]


def _sampled(
    structure: Structure, rpm: float, low: float, high: float, forces: Array, sensors: Array
) -> tuple[Array, Array]:
    """Frequencies in Hz between which the response can be interpolated, and the response."""

    def solve(frequencies: Array) -> Array:
        speeds = np.full(len(frequencies), rpm)
        return receptances(structure, speeds, 2 * np.pi * frequencies, forces, sensors)

    count = 2 + int(np.log(high / low) / _SPACING)
    _checks.output_size(
        16 * count * len(forces) * len(sensors), "use fewer probes or FlowNoise", limit=2**28
    )
    frequencies = np.geomspace(low, high, count)
    response = solve(frequencies)
    for _ in range(_MOST_HALVINGS):
        # A sharp peak turns the phase quickly. A notch does too, but holds no power.
        sizes = np.abs(response)
        levels = np.maximum(np.maximum(sizes[1:], sizes[:-1]), sizes.mean(axis=0))
        rough = np.flatnonzero((np.abs(np.diff(response, axis=0)) > 0.25 * levels).any(axis=(1, 2)))
        middles = (frequencies[rough] + frequencies[rough + 1]) / 2
        frequencies = np.insert(frequencies, rough + 1, middles)
        response = np.insert(response, rough + 1, solve(middles), axis=0)
    return frequencies, response
