"""Checks of the arguments that the simulation and the analyses share."""

from collections.abc import Iterable
from typing import TypeVar

from rotordyn import _checks
from rotordyn.model._base import Description
from rotordyn.model._faults import Fault
from rotordyn.model._probe import Probe
from rotordyn.model._rotor import Rotor, check_places

P = TypeVar("P", bound=Description)


def check_rotor(rotor: object) -> Rotor:
    if not isinstance(rotor, Rotor):
        raise TypeError(f"rotor must be a Rotor, got {rotor!r}")
    return rotor


def listed(name: str, parts: Iterable[P], kind: type[P]) -> list[P]:
    if isinstance(parts, Description | str) or not isinstance(parts, Iterable):
        raise TypeError(f"{name} must be a list of {kind.__name__} objects, got {parts!r}")
    parts = list(parts)
    for part in parts:
        if not isinstance(part, kind):
            raise TypeError(f"{name} must hold {kind.__name__} objects, got {part!r}")
    return parts


def present_faults(rotor: Rotor, faults: Iterable[Fault]) -> list[Fault]:
    """Checks all the faults, and returns those whose size is not zero."""
    faults = listed("faults", faults, Fault)
    check_places(rotor, faults)
    return [fault for fault in faults if fault.is_present]


def chosen_probes(rotor: Rotor, probes: Iterable[Probe] | None) -> list[Probe]:
    chosen = list(rotor.probes) if probes is None else listed("probes", probes, Probe)
    if not chosen:
        raise ValueError("there are no probes to read; give probes=[Probe(at=...)]")
    check_places(rotor, chosen)
    return chosen


def sample_count(duration: float, fs: float) -> int:
    samples = _checks.positive("duration", duration) * _checks.positive("fs", fs)
    _checks.output_size(8 * samples, "lower duration or fs")
    if round(samples) < 1:
        raise ValueError(f"duration={duration} holds no sample at fs={fs}; raise one of them")
    return round(samples)
