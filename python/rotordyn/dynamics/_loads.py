"""Faults that push on the shaft with a force fixed by its angle."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rotordyn._checks import Array
from rotordyn.dynamics import _response
from rotordyn.dynamics._speed import RAD_PER_S
from rotordyn.dynamics._structure import Structure, in_both_planes
from rotordyn.model._excitations import BladePass
from rotordyn.model._faults import (
    Bow,
    CouplingMisalignment,
    Fault,
    Misalignment,
    RubPulse,
    Unbalance,
)

#: A pulse's series ends here at the latest.
MAX_ORDER = 4096
_FORWARD = np.array([1, -1j])  # (cos, sin)


class Load(NamedTuple):
    """The force ``pattern * Re sum(amplitudes exp(i orders angle))``, for each of several runs."""

    pattern: Array  #: planar
    orders: Array
    amplitudes: Array  #: (runs, orders, 2), for x and y
    #: Whether it is multiplied by the square of the speed.
    with_speed: bool = False
    #: Whether it is the force of a whirling mass, which has a term in the acceleration too.
    inertial: bool = False
    #: The x and y that count in the static position, (runs, 2), if any do.
    preload: Array | None = None


class Setting(NamedTuple):
    structure: Structure
    rpm: float
    max_order: int


def loads_of(setting: Setting, runs: Sequence[Sequence[Fault]]) -> list[Load]:
    """The loads of runs whose faults differ only in size, after the rotor's own."""
    rotor = setting.structure.rotor
    own = [(part,) for part in (*rotor.unbalances, *rotor.excitations)]
    return [
        load
        for alike in (*own, *zip(*runs, strict=True))
        if (make := _MAKERS.get(type(alike[0])))
        for load in make(setting, alike)
    ]


def is_load(fault: Fault) -> bool:
    return type(fault) in _MAKERS


def preload(structure: Structure, loads: Sequence[Load]) -> Array:
    """The steady force of one run's loads on a shaft at angle zero, (2, planar)."""
    parts = (np.outer(load.preload[0], load.pattern) for load in loads if load.preload is not None)
    return sum(parts, np.zeros((2, structure.size)))


def _turning(order: int, sizes: Array) -> tuple[Array, Array]:
    return np.array([order]), sizes[:, None, None] * _FORWARD


def _phasors(faults: Sequence[Unbalance | Bow]) -> Array:
    magnitude, phase = np.array([(f.magnitude, f.phase) for f in faults]).T
    return np.asarray(magnitude * np.exp(1j * phase))


def _unbalance(setting: Setting, faults: Sequence[Unbalance]) -> list[Load]:
    place = setting.structure.point(faults[0].at)
    return [Load(place, *_turning(1, _phasors(faults)), with_speed=True, inertial=True)]


def _misalignment(setting: Setting, faults: Sequence[Misalignment]) -> list[Load]:
    sizes = np.array([fault.coupling_mass * fault.offset for fault in faults])
    place = setting.structure.point(faults[0].at)
    return [Load(place, *_turning(2, sizes), with_speed=True, inertial=True)]


def _rub_pulse(setting: Setting, faults: Sequence[RubPulse]) -> list[Load]:
    force, width, phase = np.array([(f.force, f.width, f.phase) for f in faults]).T[..., None]
    orders = np.arange(min(setting.max_order, MAX_ORDER) + 1)
    series = force * width * np.sinc(orders * width / 2) ** 2 * powers(-phase[:, 0], len(orders))
    series[:, 0] /= 2
    both = np.broadcast_to(series[..., None], (*series.shape, 2))
    return [Load(setting.structure.point(faults[0].at), orders, both)]


def _blade_pass(setting: Setting, faults: Sequence[BladePass]) -> list[Load]:
    force, rpm, phase, angle = np.array([(f.force, f.rpm, f.phase, f.angle) for f in faults]).T
    sizes = force * np.exp(1j * phase) / (rpm * RAD_PER_S) ** 2
    amplitudes = (sizes * np.stack([np.cos(angle), np.sin(angle)])).T[:, None]
    place = setting.structure.point(faults[0].at, on=faults[0].on)
    return [Load(place, np.array([faults[0].blades]), amplitudes, with_speed=True)]


def layout(fault: Fault) -> tuple[object, ...]:
    """Equal for faults that differ only in size."""
    given = vars(fault)
    return type(fault), fault.is_present, given.get("at"), given.get("on"), given.get("blades")


def _bow(setting: Setting, faults: Sequence[Bow]) -> list[Load]:
    """The shaft is free of stress when bent to the bow, which is the force K q_bow."""
    structure = setting.structure
    z, supports = structure.nodes, structure.nodes[structure.bearing_nodes]
    left, right = supports.min(), supports.max()
    shape = 4 / (right - left) ** 2 * np.stack([(z - left) * (right - z), left + right - 2 * z])
    pattern = structure.times(structure.shaft.stiffness, shape.T.ravel())
    orders, amplitudes = _turning(1, _phasors(faults))
    return [Load(pattern, orders, amplitudes, preload=amplitudes[:, 0].real)]


def _coupling(setting: Setting, faults: Sequence[CouplingMisalignment]) -> list[Load]:
    """The coupling and the rotor, as springs in series, take up the misalignment at each angle."""
    structure, at = setting.structure, faults[0].at
    patterns = np.stack([structure.point(at), structure.point(at, rotation=True)])
    ends = in_both_planes(patterns)
    stiffness = structure.coefficients(np.array([setting.rpm]))[0][0]
    motions = _response.deflections(
        structure, stiffness, ends, _response.film_state(structure, setting.rpm)
    )
    flexibility = np.einsum("ipn,jpn->ij", ends, motions)

    n_angles = 32  # over half a turn, which is the period
    twice = np.arange(n_angles) * (2 * np.pi / n_angles)
    series = []
    for f in faults:
        cos, sin = np.cos(twice + 2 * f.phase), np.sin(twice + 2 * f.phase)
        mirror = np.array([[cos, sin], [sin, -cos]]).transpose(2, 0, 1)
        soft = (np.eye(2) - f.asymmetry * mirror) / (1 - f.asymmetry**2)
        compliance = np.kron(np.diag([1 / f.stiffness, 1 / f.angular_stiffness])[None], soft)
        forces = np.linalg.solve(compliance + flexibility, np.array([*f.offset, *f.tilt]))
        series.append(np.fft.rfft(forces, axis=0)[:6] * (2 / n_angles))
    amplitudes = np.array(series)
    amplitudes[:, 0] /= 2
    return [
        Load(pattern, 2 * np.arange(6), part, preload=part[:, 0].real)
        for pattern, part in zip(patterns, np.split(amplitudes, 2, axis=-1), strict=True)
    ]


def powers(angles: Array, count: int) -> Array:
    """``exp(i n angles)`` for n from 0 below ``count``, along a new last axis."""
    factors = np.empty((*angles.shape, count), complex)
    factors[..., 0], factors[..., 1:] = 1, np.exp(1j * angles)[..., None]
    return np.cumprod(factors, axis=-1, out=factors)


_MAKERS: dict[type, Callable[[Setting, Any], list[Load]]] = {
    Unbalance: _unbalance,
    Misalignment: _misalignment,
    RubPulse: _rub_pulse,
    BladePass: _blade_pass,
    Bow: _bow,
    CouplingMisalignment: _coupling,
}
