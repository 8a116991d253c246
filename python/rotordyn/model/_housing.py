"""What carries the bearings: a body on mounts, pedestals, and elastic modes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from rotordyn.model._base import (
    Damping,
    Description,
    Many,
    Part,
    PlacedPart,
    Position,
    Positive,
    Unit,
)

Spring = Annotated[Positive, Unit("N/m")]


class Mount(PlacedPart):
    """Springs and dampers from a housing's body to the ground.

    Parameters
    ----------
    kxx, kyy : float
        In N/m. Unless given, y follows x.
    cxx, cyy : float
        In N s/m, likewise.
    """

    kxx: Spring
    kyy: Spring = Field(default_factory=lambda given: given.get("kxx"))
    cxx: Damping = 0.0
    cyy: Damping = Field(default_factory=lambda given: given.get("cxx"))


class Pedestal(Mount):
    """A sprung mass that carries the bearing at ``at``.

    Parameters
    ----------
    mass : float
        In kg.
    kxx, kyy, cxx, cyy : float
        What it stands on, as for a `Mount`.
    """

    mass: Annotated[Positive, Unit("kg")]


class HousingMode(Description):
    """One elastic mode.

    Parameters
    ----------
    frequency : float
        Undamped, in Hz.
    damping_ratio : float
    shape : sequence of (float, float)
        Its x and y at each of the housing's ``stations``, for unit modal mass: in 1/sqrt(kg).
    """

    frequency: Annotated[Positive, Unit("Hz")]
    damping_ratio: Annotated[float, Field(ge=0, le=1)]
    shape: Many[tuple[float, float]]


class Housing(Part):
    """The structure under the bearings, and around a rub's stator. Its three forms combine.

    Parameters
    ----------
    mass, diametral_inertia, centre : float, optional
        A rigid body: kg, kg m² about its centre of mass, and that centre's axial position.
    mounts : sequence of Mount
        From that body to the ground, at two or more places.
    pedestals : sequence of Pedestal
        Each under one bearing, standing on the body or else on the ground.
    stations : sequence of float
        The axial positions at which ``modes`` are known. They must include every bearing, and
        every probe, rub and excitation that involves the housing.
    modes : sequence of HousingMode
        Their motion adds to that of the body. See also `from_matrices`.
    """

    mass: Annotated[Positive, Unit("kg")] | None = None
    diametral_inertia: Annotated[Positive, Unit("kg*m^2")] | None = None
    centre: Position | None = None
    mounts: Annotated[Many[Mount], Field(max_length=100)] = ()
    pedestals: Many[Pedestal] = ()
    stations: Many[Position] = ()
    modes: Annotated[Many[HousingMode], Field(max_length=400)] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        body = {name: getattr(self, name) for name in ("mass", "diametral_inertia", "centre")}
        missing = [name for name, value in body.items() if value is None]
        if missing and (self.mounts or len(missing) < len(body)):
            raise ValueError(f"a housing's rigid body also needs {' and '.join(missing)}")
        if not missing and len({mount.at for mount in self.mounts}) < 2:
            raise ValueError("a housing's rigid body needs mounts at two or more places")
        if not (self.mounts or self.pedestals or self.modes):
            raise ValueError("a Housing needs a body on mounts, pedestals or modes")
        for name, places in (
            ("stations", self.stations),
            ("pedestals", [p.at for p in self.pedestals]),
        ):
            if len(set(places)) < len(places):
                raise ValueError(f"two {name} share a place: {list(places)}")
        for index, mode in enumerate(self.modes):
            if len(mode.shape) != len(self.stations):
                raise ValueError(
                    f"the shape of mode {index} has {len(mode.shape)} entries for "
                    f"{len(self.stations)} stations; give an (x, y) for each"
                )
        return self

    @classmethod
    def from_matrices(
        cls,
        mass: Any,
        stiffness: Any,
        *,
        stations: Mapping[float, Sequence[int]],
        n_modes: int = 20,
        damping_ratio: float = 0.02,
        name: str | None = None,
    ) -> Self:
        """Reduces a finite-element model by the method of Craig and Bampton.

        Parameters
        ----------
        mass, stiffness : sparse matrix or array
            Symmetric, in SI units, with the housing held to the ground: include its mounts.
        stations : mapping
            From an axial position to the indices of the x and y coordinates there.
        n_modes : int
            How many modes to keep of the housing clamped at its stations. The static flexibility
            at the stations is exact with any number.
        damping_ratio : float
            Of every mode. The default is an assumed value.
        """
        from rotordyn.model._craig_bampton import craig_bampton

        frequencies, shapes = craig_bampton(mass, stiffness, list(stations.values()), n_modes)
        modes = [
            HousingMode(frequency=frequency, damping_ratio=damping_ratio, shape=shape)
            for frequency, shape in zip(frequencies.tolist(), shapes.tolist(), strict=True)
        ]
        return cls(stations=list(stations), modes=modes, name=name)
