"""Sensors."""

import math
from typing import Literal, Self

from pydantic import model_validator

from rotordyn.model._base import Angle, PlacedPart

_QUANTITIES = ("displacement", "velocity", "acceleration")
_UNITS = ("m", "m/s", "m/s^2")


class Probe(PlacedPart):
    """A sensor that reads one lateral direction.

    Parameters
    ----------
    at : float
        Axial position in metres.
    angle : float
        In radians: 0 reads x, and pi/2 reads y, which is up.
    quantity : {"displacement", "velocity", "acceleration"}
    on : {"shaft", "housing"}
    relative : bool
        Whether it reads the shaft from the housing, as a proximity probe does, not from the ground.
    name : str, optional
        The name of its channel.
    """

    angle: Angle = 0.0
    quantity: Literal["displacement", "velocity", "acceleration"] = "displacement"
    on: Literal["shaft", "housing"] = "shaft"
    relative: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.relative and self.on == "housing":
            raise ValueError('relative=True reads the shaft from the housing; use on="shaft"')
        return self

    @property
    def derivative(self) -> int:
        """How often the displacement is differentiated."""
        return _QUANTITIES.index(self.quantity)

    @property
    def unit(self) -> str:
        """Of its signal, in SI."""
        return _UNITS[self.derivative]

    @property
    def channel(self) -> str:
        """Its name, or else a description such as "x displacement at 0.4 m"."""
        degrees = round(math.degrees(self.angle), 1) % 360
        direction = {0.0: "x", 90.0: "y"}.get(degrees, f"{degrees:g}°")
        kind = "relative " if self.relative else "housing " if self.on == "housing" else ""
        return self.name or f"{kind}{direction} {self.quantity} at {self.at:g} m"
