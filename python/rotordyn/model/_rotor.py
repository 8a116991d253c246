"""The whole machine."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from rotordyn.model import _paths
from rotordyn.model._base import Description, Many, NonNegative, Part, PlacedPart, Unit
from rotordyn.model._bearings import LinearBearing
from rotordyn.model._excitations import BladePass, FlowForce, FlowNoise
from rotordyn.model._faults import Unbalance
from rotordyn.model._film_bearings import FloatingRingBearing, JournalBearing
from rotordyn.model._housing import Housing
from rotordyn.model._probe import Probe
from rotordyn.model._shaft import Disk, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Places closer than this share of the shaft's length are one place.
SAME_PLACE = 1e-6

_GROUPS = ("sections", "disks", "bearings", "unbalances", "excitations", "probes")


class Rotor(Description):
    """A shaft with its disks, bearings, residual unbalance and sensors.

    Parameters
    ----------
    sections : sequence of Section
        From the left end.
    disks : sequence of Disk
    bearings : sequence of LinearBearing, JournalBearing or FloatingRingBearing
        At two or more places; up to 100.
    unbalances : sequence of Unbalance
        What the healthy rotor has. Faults add to it.
    excitations : sequence of BladePass or FlowNoise
        Forces of the flow, the same under every fault.
    probes : sequence of Probe
    housing : Housing, optional
        Without one the bearings stand on rigid ground.
    gravity : float
        In m/s², along -y. Use 0 for a vertical shaft.
    shaft_damping : float
        In seconds: the shaft's damping matrix is this times its stiffness matrix, in the fixed
        frame. A shaft mode at ``f`` Hz gains the damping ratio ``pi f shaft_damping``.
    """

    sections: Many[Section]
    disks: Many[Disk] = ()
    bearings: Annotated[
        Many[LinearBearing | JournalBearing | FloatingRingBearing], Field(max_length=100)
    ]
    unbalances: Many[Unbalance] = ()
    excitations: Many[BladePass | FlowNoise] = ()
    probes: Many[Probe] = ()
    housing: Housing | None = None
    gravity: Annotated[NonNegative, Unit("m/s^2")] = 9.81
    shaft_damping: Annotated[NonNegative, Unit("s")] = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.sections:
            raise ValueError("sections is empty; a rotor needs at least one Section")
        check_places(
            self, (*self.disks, *self.bearings, *self.unbalances, *self.excitations, *self.probes)
        )
        places = [bearing.at for bearing in self.bearings]
        if not places or max(places) - min(places) <= SAME_PLACE * self.length:
            raise ValueError(
                f"a rotor needs bearings at two or more places to hold it, got bearings at {places}"
            )
        for pedestal in self.housing.pedestals if self.housing else ():
            if not _is_among(self, pedestal.at, places):
                raise ValueError(f"the Pedestal at {pedestal.at} m is under no bearing of {places}")
        taken = set(type(self).model_fields)
        for name, _ in self._named_parts():
            if name in taken:
                raise ValueError(f"the name {name!r} is taken; give each part a name of its own")
            taken.add(name)
        return self

    @property
    def length(self) -> float:
        """In metres."""
        return sum([section.length for section in self.sections])

    @property
    def mass(self) -> float:
        """Of the shaft and its disks, in kg."""
        return sum(section.mass for section in self.sections) + sum(d.mass for d in self.disks)

    @property
    def speed_tables(self) -> list[Sequence[float]]:
        """The rpm of each bearing whose coefficients are tabulated."""
        return [b.rpm for b in self.bearings if isinstance(b, LinearBearing) and b.rpm]

    def get(self, path: str) -> Any:
        """The value at a parameter path; see `replace`."""
        return _paths.read(self, self._steps(path), path)

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values.

        A path starts at a part's name or at an argument of the rotor: ``"impeller.mass"``,
        ``"bearings.0.kxx"`` (or ``"bearings[0].kxx"``), ``"sections.1.material.density"``,
        ``"gravity"``. ``changes`` maps each path to its new value.
        """
        placed = {self._steps(path): (path, value) for path, value in changes.items()}
        if len(placed) < len(changes):
            raise ValueError(f"two of the paths {list(changes)} mean the same parameter")
        changed: Self = _paths.rebuild(self, placed)
        return changed

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the rotor to scale, over a sketch of any housing.

        A disk is drawn as a solid of its mass and inertias.
        """
        from rotordyn.plot._rotor import HousingOutline, draw_rotor

        outline = None
        if housing := self.housing:
            outline = HousingOutline(
                mounts=[mount.at for mount in housing.mounts],
                pedestals=[pedestal.at for pedestal in housing.pedestals],
                stations=housing.stations if housing.modes else (),
                probes=[probe.at for probe in self.probes if probe.on == "housing"],
            )
        return draw_rotor(
            ax,
            sections=[(s.length, [tube[:4] for tube in s.tubes()]) for s in self.sections],
            disks=[(d.at, d.mass, d.polar_inertia, d.diametral_inertia) for d in self.disks],
            bearings=[bearing.at for bearing in self.bearings],
            unbalances=[unbalance.at for unbalance in self.unbalances],
            probes=[probe.at for probe in self.probes if probe.on == "shaft"],
            housing=outline,
        )

    def _named_parts(self) -> Iterator[tuple[str, _paths.Steps]]:
        groups: dict[_paths.Steps, Sequence[Part]] = {(g,): getattr(self, g) for g in _GROUPS}
        if housing := self.housing:
            groups["housing", "mounts"] = housing.mounts
            groups["housing", "pedestals"] = housing.pedestals
            if housing.name not in (None, "housing"):
                yield str(housing.name), ("housing",)
        for steps, parts in groups.items():
            for index, part in enumerate(parts):
                if part.name is not None:
                    yield part.name, (*steps, str(index))

    def _steps(self, path: str) -> _paths.Steps:
        named = dict(self._named_parts())
        starts = [name for name in named if f"{path}.".startswith(f"{name}.")]
        name = max(starts, key=len, default="")
        steps = tuple(re.findall(r"[^.\[\]]+", path[len(name) :]))
        if not name and (not steps or steps[0] not in type(self).model_fields):
            options = ", ".join([*named, *type(self).model_fields])
            raise ValueError(f"the path {path!r} must start with one of {options}")
        return named.get(name, ()) + steps


def check_places(rotor: Rotor, parts: Iterable[Part]) -> None:
    """Raises if one of the parts has nothing to sit on."""
    length = rotor.length
    for part in parts:
        if isinstance(part, PlacedPart) and abs(part.at / length - 0.5) > 0.5 + SAME_PLACE:
            raise ValueError(
                f"{type(part).__name__} with at={part.at} is off the shaft, "
                f"which runs from 0 to {length:g} m"
            )
        if isinstance(part, Probe | FlowForce) and part.on == "housing":
            _check_on_housing(rotor, part)


def _check_on_housing(rotor: Rotor, part: PlacedPart) -> None:
    what = f'{type(part).__name__} with at={part.at} has on="housing"'
    if (housing := rotor.housing) is None:
        raise ValueError(f"{what}, but the rotor has no housing")
    known = housing.stations or [pedestal.at for pedestal in housing.pedestals]
    if (housing.modes or not housing.mounts) and not _is_among(rotor, part.at, known):
        raise ValueError(f"{what}, but no part of the housing is there; use one of {known}")


def _is_among(rotor: Rotor, at: float, places: Iterable[float]) -> bool:
    tolerance = SAME_PLACE * rotor.length
    return any(abs(at - place) <= tolerance for place in places)
