"""The fitted parameters, as a point in a unit cube."""

from collections.abc import Mapping, Sequence
from math import tau
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rotordyn._checks import Array, finite_array
from rotordyn.model import _paths
from rotordyn.model._faults import Fault
from rotordyn.model._rotor import Rotor

#: A path, or several that share one value.
Key: TypeAlias = str | tuple[str, ...]


class Machine(NamedTuple):
    rotor: Rotor
    faults: tuple[Fault, ...]


class Parameters:
    """Maps the cube to machines: evenly in the logarithm where both bounds are positive."""

    def __init__(self, machine: Machine, bounds: Mapping[Any, Sequence[float | str]]) -> None:
        if not isinstance(bounds, Mapping) or not bounds:
            raise ValueError(f"parameters must map paths to (low, high) bounds, got {bounds!r}")
        self._machine = machine
        self.keys: list[Key] = list(bounds)
        self._paths = [(key,) if isinstance(key, str) else tuple(key) for key in self.keys]
        every = [path for paths in self._paths for path in paths]
        if len(set(every)) < len(every):
            raise ValueError(f"a path stands twice in parameters: {every}")
        current = {path: _read(machine, path) for path in every}
        low, high = np.array([self._bounds(key, bounds[key]) for key in self.keys]).T
        given = np.array([current[paths[0]] for paths in self._paths])

        #: Angles fixed in the shaft, which only a phase reference can show.
        self.is_phase = np.array([paths[0].endswith(".phase") for paths in self._paths])
        is_angle = self.is_phase | [paths[0].endswith(".angle") for paths in self._paths]
        #: Angles free to go all the way round, which wrap instead of meeting a bound.
        self.periodic = is_angle & (high - low > 0.999 * tau)
        self._logarithmic = (low > 0) & ~is_angle
        self._origin = self._scaled(low)
        self._span = np.where(self.periodic, tau, self._scaled(high) - self._origin)
        inside = np.where(self.periodic, given, np.clip(given, low, high))
        self.start = (self._scaled(inside) - self._origin) / self._span

    def values(self, point: Array) -> Array:
        """The parameters in their own units."""
        values = self._origin + self._span * np.where(self.periodic, point % 1, point)
        return np.asarray(np.exp(values, out=values, where=self._logarithmic))

    def slopes(self, point: Array) -> Array:
        """The derivative of each value along its own edge of the cube."""
        return np.asarray(self._span * np.where(self._logarithmic, self.values(point), 1))

    def distances(self, one: Array, other: Array) -> Array:
        """How far two points lie apart along each edge."""
        return np.abs(np.where(self.periodic, (one - other + 0.5) % 1 - 0.5, one - other))

    def machine(self, point: Array) -> Machine:
        """The rotor and faults with the parameters put in."""
        values = zip(self._paths, self.values(point).tolist(), strict=True)
        return _replace(self._machine, {path: value for paths, value in values for path in paths})

    def _scaled(self, values: Array) -> Array:
        return np.log(values, out=values.astype(float), where=self._logarithmic)

    def _bounds(self, key: Key, given: Sequence[float | str]) -> Array:
        path = key if isinstance(key, str) else key[0]

        def in_si(bound: Any) -> Any:
            has_unit = isinstance(bound, str) or hasattr(bound, "units")
            return _read(_replace(self._machine, {path: bound}), path) if has_unit else bound

        each = list(map(in_si, given)) if isinstance(given, tuple | list) else given
        pair = finite_array(f"the bounds of {key!r}", each)
        if pair.shape != (2,) or pair[0] >= pair[1]:
            raise ValueError(
                f"the bounds of {key!r} must be (low, high) with low < high, got {given}"
            )
        return pair


def _replace(machine: Machine, changes: Mapping[str, Any]) -> Machine:
    of_rotor, of_faults = {}, {}
    for path, value in changes.items():
        if steps := _fault_steps(machine, path):
            of_faults[steps] = path, value
        else:
            of_rotor[path] = value
    return Machine(machine.rotor.replace(of_rotor), _paths.rebuild(machine.faults, of_faults))


def _read(machine: Machine, path: str) -> float:
    steps = _fault_steps(machine, path)
    value = _paths.read(machine.faults, steps, path) if steps else machine.rotor.get(path)
    if not isinstance(value, float):
        raise ValueError(f"the path {path!r} leads to {value!r}; only real numbers are fitted")
    return value


def _fault_steps(machine: Machine, path: str) -> _paths.Steps:
    """The steps from the tuple of faults, for ``"faults.0.force"`` or a fault's name."""
    if path.startswith("faults."):
        return tuple(path.split(".")[1:])
    for index, fault in enumerate(machine.faults):
        if fault.name and path.startswith(f"{fault.name}."):
            return str(index), *path[len(fault.name) + 1 :].split(".")
    return ()
