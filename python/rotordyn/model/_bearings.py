"""Bearings and seals given by their eight coefficients."""

from itertools import pairwise
from typing import Annotated, Any, Self, TypeAlias, TypeVar

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from rotordyn._checks import Array
from rotordyn.model._base import PlacedPart, Rpm, Unit

COEFFICIENTS = ("kxx", "kxy", "kyx", "kyy", "cxx", "cxy", "cyx", "cyy")


def _unwrap(value: Any) -> Any:
    """Arrays become lists, whether they are NumPy's or pint's."""
    return list(value) if getattr(value, "ndim", 0) else value


def _form(value: Any) -> str:
    return "table" if isinstance(value, list | tuple) else "number"


T = TypeVar("T")
Tabled: TypeAlias = Annotated[
    Annotated[T, Tag("number")] | Annotated[tuple[T, ...], Tag("table")],
    Discriminator(_form),
    BeforeValidator(_unwrap),
]
Spring: TypeAlias = Tabled[Annotated[float, Unit("N/m")]]
Damper: TypeAlias = Tabled[Annotated[float, Unit("N*s/m")]]


class LinearBearing(PlacedPart):
    """A bearing or seal that pushes on the shaft with ``-(K q + C q')``.

    Parameters
    ----------
    at : float
        Axial position in metres.
    kxx, kxy, kyx, kyy : float or sequence
        Stiffness in N/m. Unless given, ``kyy`` follows ``kxx``, also through ``Rotor.replace``.
    cxx, cxy, cyx, cyy : float or sequence
        Damping in N s/m. Unless given, ``cyy`` follows ``cxx``.
    rpm : sequence, optional
        The rising speeds at which sequences of coefficients are given. They are interpolated
        linearly, and a speed outside the table is refused.
    """

    kxx: Spring
    kxy: Spring = 0.0
    kyx: Spring = 0.0
    kyy: Spring = Field(default_factory=lambda given: given.get("kxx"))
    cxx: Damper = 0.0
    cxy: Damper = 0.0
    cyx: Damper = 0.0
    cyy: Damper = Field(default_factory=lambda given: given.get("cxx"))
    rpm: Annotated[tuple[Rpm, ...], Field(min_length=2)] | None = None

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        speeds = self.rpm or ()
        if any(lower >= higher for lower, higher in pairwise(speeds)):
            raise ValueError(f"rpm must rise from entry to entry, got {speeds}")
        for name in COEFFICIENTS:
            values = getattr(self, name)
            if isinstance(values, tuple) and not 0 < len(values) == len(speeds):
                raise ValueError(
                    f"{name} has {len(values)} entries and rpm has {len(speeds)}; "
                    "give one for each speed in rpm=[...], or a single number"
                )
        return self

    def coefficients(self, rpm: Array) -> tuple[Array, Array]:
        """Stiffness and damping at each speed of ``rpm``, both (speeds, 2, 2)."""
        values = np.empty((len(rpm), 8))
        speeds = self.rpm or ()
        for column, name in enumerate(COEFFICIENTS):
            given = getattr(self, name)
            values[:, column] = np.interp(rpm, speeds, given) if isinstance(given, tuple) else given
        if speeds and (rpm.min() < speeds[0] * (1 - 1e-9) or rpm.max() > speeds[-1] * (1 + 1e-9)):
            raise ValueError(
                f"rpm={rpm.min() if rpm.min() < speeds[0] else rpm.max():g} is outside the table "
                f"of the bearing at {self.at} m, which covers {speeds[0]:g} to {speeds[-1]:g} rpm; "
                "extend the table"
            )
        return values[:, :4].reshape(-1, 2, 2), values[:, 4:].reshape(-1, 2, 2)
