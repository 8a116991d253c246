"""Where the rotor rests."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from rotordyn._checks import Array
from rotordyn._result import Result
from rotordyn.dynamics import _arguments
from rotordyn.dynamics._laws import Laws
from rotordyn.dynamics._loads import Setting, loads_of, preload
from rotordyn.dynamics._speed import one_speed
from rotordyn.dynamics._structure import Structure
from rotordyn.model._faults import Fault
from rotordyn.model._rotor import Rotor

if TYPE_CHECKING:
    from matplotlib.axes import Axes


#: Any mesh is exact at its nodes. This band, in Hz, gives enough of them for a smooth curve.
_FINE = 5e3


@dataclass(frozen=True, eq=False, repr=False)
class StaticDeflection(Result):
    """The rotor's static position.

    Attributes
    ----------
    positions : array
        Of the nodes, in metres.
    deflection, slope : array, (2, nodes)
        In x and y, from the line of the bearings' centres, in metres and radians.
    bearing_positions : array
    bearing_loads : array, (bearings, 2)
        What the shaft puts on each bearing, in newtons. Its weight is negative in y.
    housing_positions, housing_deflection : array
        Where a housing carries the rotor, and how far that bends it: (2, places).
    """

    positions: Array
    deflection: Array
    slope: Array
    bearing_positions: Array
    bearing_loads: Array
    housing_positions: Array = field(repr=False)
    housing_deflection: Array = field(repr=False)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the deflection, with the load on each bearing."""
        from rotordyn.plot._analyses import draw_static

        return draw_static(
            ax, self.positions, self.deflection, self.bearing_positions, self.bearing_loads
        )


def static(
    rotor: Rotor, *, rpm: float | None = None, faults: Iterable[Fault] = ()
) -> StaticDeflection:
    """Finds the deflection and bearing loads under gravity.

    Parameters
    ----------
    rotor : Rotor
    rpm : float, optional
        The speed at which the bearings are taken. By default the lowest that their tables cover,
        or 0, where a journal rests on the wall of its oil film.
    faults : sequence of faults
        A coupling's preload counts, and so do a bow, crack, looseness, wear or rub with the shaft
        at angle zero. `Unbalance`, `Misalignment` and `RubPulse` have no effect.

    Returns
    -------
    StaticDeflection
    """
    faults = _arguments.present_faults(_arguments.check_rotor(rotor), faults)
    if rpm is None:
        rpm = max((table[0] for table in rotor.speed_tables), default=0.0)
    rpm = one_speed(rpm)
    structure = Structure(rotor, band=_FINE, parts=faults)
    laws = Laws(structure, faults, np.array([rpm]))
    loads = loads_of(Setting(structure, rpm, 0), [faults])
    motion = laws.equilibrium(preload(structure, loads))
    deflection, seats = structure.displacements(motion)
    return StaticDeflection(
        positions=structure.nodes,
        deflection=deflection,
        slope=motion[:, 1 : structure.shaft_size : 2],
        bearing_positions=structure.nodes[structure.bearing_nodes],
        bearing_loads=laws.bearing_loads(motion),
        housing_positions=structure.nodes[structure.seats],
        housing_deflection=seats,
    )
