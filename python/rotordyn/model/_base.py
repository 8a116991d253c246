"""What every description shares: keyword-only, validated, immutable, equal by value."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, ValidationError
from pydantic_core import CoreSchema, core_schema

from rotordyn.model._errors import complaint
from rotordyn.model._units import to_si


@dataclass(frozen=True)
class Unit:
    """Marks a field's unit, so that it also takes text such as ``"12.4 mm"``.

    It goes after the bounds: ``Annotated[float, Field(le=1e-6), Unit("1/Pa")]``.
    """

    symbol: str

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        symbol = self.symbol

        def convert(value: Any) -> Any:
            return value if type(value) is float or type(value) is int else to_si(value, symbol)

        def convert_angle(value: Any) -> Any:
            if type(value) in (float, int) and abs(value) >= 15 and value % 1 == 0:
                advice = f'an angle of {value} is read as radians; for degrees write "{value} deg"'
                warnings.warn(advice, stacklevel=4)
            return convert(value)

        before = convert_angle if symbol == "rad" else convert
        return core_schema.no_info_before_validator_function(before, handler(kind))


Positive: TypeAlias = Annotated[float, Field(gt=0)]
NonNegative: TypeAlias = Annotated[float, Field(ge=0)]

Position: TypeAlias = Annotated[float, Unit("m")]
Length: TypeAlias = Annotated[Positive, Unit("m")]
Distance: TypeAlias = Annotated[NonNegative, Unit("m")]
Angle: TypeAlias = Annotated[float, Unit("rad")]
Mass: TypeAlias = Annotated[NonNegative, Unit("kg")]
Inertia: TypeAlias = Annotated[NonNegative, Unit("kg*m^2")]
Density: TypeAlias = Annotated[Positive, Unit("kg/m^3")]
Modulus: TypeAlias = Annotated[Positive, Unit("Pa")]
Stiffness: TypeAlias = Annotated[NonNegative, Unit("N/m")]
Damping: TypeAlias = Annotated[NonNegative, Unit("N*s/m")]
Rpm: TypeAlias = Annotated[NonNegative, Unit("rpm")]

T = TypeVar("T")
# Any sequence may be given, and it is kept as a tuple.
if TYPE_CHECKING:
    Many: TypeAlias = Sequence[T]
else:
    Many = tuple[T, ...]


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _Kind
else:

    class _Kind(type(BaseModel)):
        """Constructors raise one plain error in place of pydantic's report."""

        __instancecheck__ = type.__instancecheck__  # pydantic's is several times slower

        def __call__(cls, *positional, **given):
            if positional and not cls.__pydantic_custom_init__:
                names = [name for name, field in cls.model_fields.items() if field.is_required()]
                example = ", ".join(f"{name}=..." for name in names)
                raise TypeError(f"arguments are keyword-only: {cls.__name__}({example})")
            try:
                return type.__call__(cls, *positional, **given)
            except ValidationError as error:
                raise ValueError(complaint(error, cls, given)) from None


class Description(BaseModel, metaclass=_Kind):
    """Refuses unknown arguments, NaN and infinity with a ``ValueError``."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        """Defaults are left out."""
        for name, field in type(self).model_fields.items():
            if name in self.model_fields_set and (value := getattr(self, name)) != field.default:
                yield name, value


class Part(Description):
    """A description that a parameter path such as ``"impeller.mass"`` can find by its name."""

    name: Annotated[str, Field(min_length=1)] | None = None


class PlacedPart(Part):
    """A part at the axial position ``at``, in metres from the left end of the shaft."""

    at: Position
