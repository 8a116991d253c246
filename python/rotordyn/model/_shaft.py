"""The turning body: materials, shaft sections, sleeves and disks."""

import math
from typing import Annotated, Any, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from rotordyn.model._base import (
    Density,
    Description,
    Distance,
    Inertia,
    Length,
    Many,
    Mass,
    Modulus,
    Part,
    PlacedPart,
)

# Beyond these, in m and Pa, a value was surely meant in another unit.
_WIDEST, _SOFTEST = 5, 3e5


class Material(Description):
    """An isotropic solid: ``density`` in kg/m³, ``youngs_modulus`` in Pa, ``poisson_ratio``."""

    density: Density
    youngs_modulus: Modulus
    poisson_ratio: Annotated[float, Field(gt=-1, le=0.5)]


STEEL = Material(density=7850, youngs_modulus=2.05e11, poisson_ratio=0.3)


class Tube(NamedTuple):
    """One layer of a section, with its diameters at both ends."""

    outer_start: float
    outer_end: float
    inner_start: float
    inner_end: float
    material: Material

    @property
    def mass_per_length(self) -> float:
        a, b, c, d, material = self
        return material.density * math.pi / 12 * (a * a + a * b + b * b - c * c - c * d - d * d)


class Sleeve(Description):
    """A further layer over the whole length of a section, which adds its mass and stiffness.

    Parameters
    ----------
    outer_diameter : float
        In metres.
    inner_diameter : float, optional
        By default the sleeve sits on the layer beneath it.
    outer_diameter_end, inner_diameter_end : float, optional
        The diameters at the right end, for a taper.
    material : Material
        Give a sleeve that adds only mass a tiny Young's modulus.
    """

    outer_diameter: Length
    inner_diameter: Distance | None = None
    outer_diameter_end: Length | None = None
    inner_diameter_end: Distance | None = None
    material: Material = STEEL


class Section(Part):
    """A length of shaft. Sections follow one another from the left end.

    Parameters
    ----------
    length, outer_diameter, inner_diameter : float
        In metres.
    outer_diameter_end, inner_diameter_end : float, optional
        The diameters at the right end, for a taper.
    material : Material
    sleeves : sequence of Sleeve
        Further layers, from the inside out.
    elements : int, optional
        That many equal elements, split further only where a part needs a node. By default the
        mesh is as fine as the frequencies asked for need.
    """

    length: Length
    outer_diameter: Length
    inner_diameter: Distance = 0.0
    outer_diameter_end: Length | None = None
    inner_diameter_end: Distance | None = None
    material: Material = STEEL
    sleeves: Many[Sleeve] = ()
    elements: Annotated[int, Field(ge=1)] | None = None

    @model_validator(mode="after")
    def _check_walls(self) -> Self:
        stiffest = 0.0
        for outer_start, outer_end, inner_start, inner_end, material in self.tubes():
            stiffest = max(stiffest, material.youngs_modulus)
            if (outer := max(outer_start, outer_end)) > _WIDEST:
                raise ValueError(
                    f'outer_diameter={outer:g} is over {_WIDEST} m; give metres, or "{outer:g} mm"'
                )
            if inner_start >= outer_start:
                _refuse_bore(inner_start, outer_start)
            if inner_end >= outer_end:
                _refuse_bore(inner_end, outer_end)
        if stiffest < _SOFTEST:
            raise ValueError(
                f"a youngs_modulus of {stiffest:g} Pa makes no shaft; "
                'give pascals, or text such as "205 GPa"'
            )
        return self

    def tubes(self) -> list[Tube]:
        """The shaft itself, then its sleeves."""
        tubes: list[Tube] = []
        layers: tuple[Section | Sleeve, ...] = (self, *self.sleeves)
        for layer in layers:
            outer, inner = layer.outer_diameter, layer.inner_diameter
            inner, inner_end = tubes[-1][:2] if inner is None else (inner, inner)
            if layer.inner_diameter_end is not None:
                inner_end = layer.inner_diameter_end
            outer_end = layer.outer_diameter_end or outer
            tubes.append(Tube(outer, outer_end, inner, inner_end, layer.material))
        return tubes

    @property
    def mass(self) -> float:
        """In kg, sleeves included."""
        return self.length * sum(tube.mass_per_length for tube in self.tubes())


class _Ring(PlacedPart):
    model_config = ConfigDict(title="Disk.from_geometry")
    outer_diameter: Length
    inner_diameter: Distance
    width: Length


class Disk(PlacedPart):
    """A rigid body on the shaft, such as a wheel or a coupling half.

    Parameters
    ----------
    at : float
        Axial position in metres.
    mass : float
        In kg.
    polar_inertia, diametral_inertia : float
        About the shaft's axis, and about a diameter through its centre, in kg m².
    """

    mass: Mass
    polar_inertia: Inertia
    diametral_inertia: Inertia

    @classmethod
    def from_geometry(
        cls,
        *,
        at: float | str,
        outer_diameter: float | str,
        width: float | str,
        inner_diameter: float | str = 0.0,
        material: Material = STEEL,
        name: str | None = None,
    ) -> Self:
        """A uniform ring.

        Parameters
        ----------
        outer_diameter, width, inner_diameter : float
            In metres. The bore is usually the shaft's diameter.
        material : Material
        """
        lengths: dict[str, Any] = {"at": at, "width": width}
        lengths |= {"outer_diameter": outer_diameter, "inner_diameter": inner_diameter}
        size = _Ring(**lengths)
        outer, inner = size.outer_diameter, size.inner_diameter
        if inner >= outer:
            _refuse_bore(inner, outer)
        ring = Tube(outer, outer, inner, inner, material)
        mass = size.width * ring.mass_per_length
        polar = mass * (outer**2 + inner**2) / 8
        diametral = polar / 2 + mass * size.width**2 / 12
        return cls(
            at=size.at, mass=mass, polar_inertia=polar, diametral_inertia=diametral, name=name
        )


def _refuse_bore(inner: float, outer: float) -> None:
    raise ValueError(
        f"the bore leaves no wall: inner_diameter {inner} m must be less than "
        f"outer_diameter {outer} m"
    )
