"""The lubricant."""

import math
from typing import Annotated, TypeAlias

from pydantic import Field

from rotordyn.model._base import Density, Description, Positive, Unit

#: The lower bound catches a temperature given in degrees Celsius.
Kelvin: TypeAlias = Annotated[float, Field(ge=200, le=700), Unit("K")]


class Oil(Description):
    """An oil whose viscosity is ``viscosity * exp(alpha p - beta (T - temperature))``.

    Given only a viscosity, it is isoviscous and its films stay at the supply temperature.

    Parameters
    ----------
    viscosity : float
        Dynamic viscosity at `temperature` and ambient pressure, Pa s.
    temperature : float, default 313.15
        Where `viscosity` holds, K.
    pressure_coefficient : float, default 0
        Barus's alpha, 1/Pa; about 2e-8 for mineral oils. It thickens the oil at most 20 times.
    temperature_coefficient : float, default 0
        Beta, 1/K; about 0.03 for mineral oils. Above zero, each film has a heat balance.
    density : float, default 860
        kg/m^3.
    specific_heat : float, default 1950
        J/(kg K).
    """

    viscosity: Annotated[Positive, Unit("Pa*s")]
    temperature: Kelvin = 313.15
    pressure_coefficient: Annotated[float, Field(ge=0, le=1e-6), Unit("1/Pa")] = 0.0
    temperature_coefficient: Annotated[float, Field(ge=0, le=0.3), Unit("1/K")] = 0.0
    density: Density = 860.0
    specific_heat: Annotated[Positive, Unit("J/(kg*K)")] = 1950.0

    def viscosity_at(self, temperature: float) -> float:
        """The viscosity at ambient pressure and a ``temperature`` in K, in Pa s."""
        rise = temperature - self.temperature
        return self.viscosity * math.exp(-self.temperature_coefficient * rise)
