"""Rotors saved by ROSS, as TOML or JSON. ROSS itself is not needed."""

import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rotordyn.io._files import MAX_MODEL_BYTES, PathLike, about, check_size, parsing
from rotordyn.io._rotor_file import parse_toml
from rotordyn.model._bearings import COEFFICIENTS, LinearBearing
from rotordyn.model._housing import Housing, Pedestal
from rotordyn.model._rotor import Rotor
from rotordyn.model._shaft import Disk, Material, Section, Sleeve

#: Settings that rotordyn has no counterpart for, with the values that it assumes.
_SHAFT_SETTINGS = {
    "axial_force": 0,
    "torque": 0,
    "shear_effects": True,
    "rotary_inertia": True,
    "gyroscopic": True,
    "shear_method_calc": "cowper",
    "alpha": 0,
}
_ADDED_MASSES = ("mxx", "mxy", "myx", "myy")
_AXIAL = ("kzz", "czz", "mzz")


class _Element(NamedTuple):
    key: str
    kind: str
    data: dict[str, Any]


def load_ross_rotor(path: PathLike, *, strict: bool = True) -> Rotor:
    """Opens a rotor that ROSS 1.1 to 3.2 saved, with the same mesh.

    Shaft elements that share a node become a section with sleeves. Seals become bearings, point
    masses under bearings become pedestals, and tags become names.
    ROSS stores no unbalances or probes; add them with `Rotor.replace`.

    Parameters
    ----------
    path : str or path
    strict : bool
        Whether an element or setting that rotordyn cannot represent is an error. Otherwise the
        rotor is built without it, and a warning names it.
    """
    path = Path(path)
    with about(path):
        check_size(path, MAX_MODEL_BYTES)
        if path.suffix.lower() == ".json":
            with parsing("JSON"):
                table = dict(json.loads(path.read_bytes()))
        else:
            table = parse_toml(path)
        reader = _Reader(table)
        rotor = reader.rotor(strict)
    if left_out := reader.lost + reader.axial:
        warnings.warn("\n  ".join([f"{path} was opened without:", *left_out]), stacklevel=2)
    return rotor


class _Reader:
    def __init__(self, table: Mapping[str, Any]) -> None:
        self.lost: list[str] = []
        self.axial: list[str] = []  # without effect on lateral motion
        self._table = table
        self._names: set[str] = set(Rotor.model_fields)
        self._elements = [
            _Element(key, key.partition("_")[0].removesuffix("6DoF"), data)
            for key, data in table.items()
            if isinstance(data, dict) and key != "parameters"
        ]
        self._at_node: dict[Any, list[_Element]] = defaultdict(list)
        with _converting("a node number"):
            self._links = Counter(element.data.get("n_link") for element in self._elements)
            for element in self._elements:
                self._at_node[element.data.get("n")].append(element)

    def rotor(self, strict: bool) -> Rotor:
        if (kind := self._table.get("rotor_type", "Rotor")) != "Rotor":
            raise ValueError(f"it holds a {kind}, and rotordyn models a single shaft")
        first, sections = self._sections()
        places = dict(enumerate(accumulate((s.length for s in sections), initial=0.0), first))
        disks, bearings = [], []
        with _converting("a linked bearing"):
            pedestals = [p for node, at in places.items() for p in self._take_pedestal(node, at)]
        for element in self._elements:
            key, kind, data = element
            with _converting(key):
                if kind == "ShaftElement":
                    continue
                if data.get("n_link") is not None:
                    self.lost.append(f"{key}: it links node {data['n']} to {data['n_link']}")
                elif "n" in data and data["n"] not in places:
                    self.lost.append(f"{key}: node {data['n']} is not on the shaft")
                elif kind in ("DiskElement", "GearElement", "PointMass"):
                    disks += self._disk(element, places[data["n"]])
                elif "kxx" in data and not kind.startswith("Magnetic"):
                    bearings += self._bearing(element, places[data["n"]])
                else:
                    self.lost.append(f"{key}: rotordyn has no {kind}")
        with _converting("parameters"):
            damping = self._shaft_damping()
        if strict and self.lost:
            raise ValueError(
                "\n  ".join(["rotordyn cannot represent:", *self.lost])
                + "\nGive strict=False to open it without these."
            )
        with _converting(""):
            return Rotor(
                sections=sections,
                disks=disks,
                bearings=bearings,
                housing=Housing(pedestals=pedestals) if pedestals else None,
                shaft_damping=damping,
            )

    def _take_pedestal(self, node: int, at: float) -> list[Pedestal]:
        """A node's only bearing may be linked to a point mass that stands on a plain spring."""
        bearings = [e for e in self._at_node[node] if "kxx" in e.data]
        link = bearings[0].data.get("n_link") if len(bearings) == 1 else None
        below = sorted(self._at_node[link], key=lambda e: "kxx" in e.data) if link else []
        if len(below) != 2 or below[0].kind != "PointMass" or self._links[link] > 1:
            return []
        mass, spring = _point_mass(below[0].data), below[1].data
        direct = {n: set(np.ravel(spring.get(n, 0))) for n in ("kxx", "kyy", "cxx", "cyy")}
        others = [
            spring.get(n) or 0 for n in ("kxy", "kyx", "cxy", "cyx", "n_link", *_ADDED_MASSES)
        ]
        if not mass or any(map(np.any, others)) or max(map(len, direct.values())) > 1:
            return []
        bearings[0].data["n_link"] = None
        self.axial += _present(below[1], _AXIAL)
        self._elements = [e for e in self._elements if e.data.get("n") != link]
        given = {name: values.pop() for name, values in direct.items() if name in spring}
        return [Pedestal(at=at, mass=mass, name=self._name(below[0]), **given)]

    def _sections(self) -> tuple[int, list[Section]]:
        layers = defaultdict(list)
        for key, kind, data in self._elements:
            if kind == "ShaftElement":
                with _converting(key):
                    layers[int(data["n"])].append((data["idl"], data["odl"], key, data))
                self.lost += [
                    f"{key}: {setting} = {data[setting]!r}"
                    for setting, assumed in _SHAFT_SETTINGS.items()
                    if data.get(setting) not in (None, assumed)
                ]
        if not layers:
            raise ValueError("it has no ShaftElement tables, so it is not a rotor saved by ROSS")
        sections = []
        for node in range(min(layers), min(layers) + len(layers)):
            if node not in layers:
                others = [
                    e.key for e in self._elements if e.data.get("n") == node and "L" in e.data
                ]
                cause = f"rotordyn cannot represent {others[0]}" if others else "it has a gap there"
                raise ValueError(f"no ShaftElement joins nodes {node} and {node + 1}: {cause}")
            (*_, key, core), *outer = sorted(layers[node], key=lambda layer: layer[:3])
            sleeves = []
            for *_, own_key, data in outer:
                with _converting(own_key):
                    if not np.isclose(data["L"], core["L"], rtol=1e-6):
                        raise ValueError(f"{own_key} and {key} share a node but differ in length")
                    sleeves.append(Sleeve(**_tube(data)))
            with _converting(key):
                sections.append(
                    Section(length=core["L"], sleeves=sleeves, elements=1, **_tube(core))
                )
        return min(layers), sections

    def _disk(self, element: _Element, at: float) -> list[Disk]:
        key, kind, data = element
        if kind != "PointMass":
            mass, polar, diametral = data["m"], data["Ip"], data["Id"]
        else:
            mass, polar, diametral = _point_mass(data), 0.0, 0.0
            if mass is None:
                self.lost.append(f"{key}: its mass differs between x and y")
                return []
        name = self._name(element)
        return [Disk(at=at, mass=mass, polar_inertia=polar, diametral_inertia=diametral, name=name)]

    def _bearing(self, element: _Element, at: float) -> list[LinearBearing]:
        key, _, data = element
        modern = str(self._table.get("ross_version", "0")) >= "3"
        whirl = data.get("frequency") if modern or "speed" in data else None
        if np.size(whirl or 0) > 1:
            self.lost.append(f"{key}: its coefficients vary with the whirl frequency")
            return []
        self.lost += _present(element, _ADDED_MASSES)
        self.axial += _present(element, _AXIAL)
        values: dict[str, Any] = {}
        for name in COEFFICIENTS:
            if data.get(name) is not None:
                column = np.ravel(data[name]).astype(float)
                values[name] = column if np.ptp(column) else column[0]
        if any(np.ndim(column) for column in values.values()):
            speeds = np.asarray(data.get("speed") or data["frequency"], float) * (30 / np.pi)
            values = _tabulate(speeds, values, data.get("interpolation", "pchip"))
        return [LinearBearing(at=at, name=self._name(element), **values)]

    def _shaft_damping(self) -> float:
        """ROSS's beta, for the rotor or on every element alike, is rotordyn's shaft_damping."""
        parameters = self._table.get("parameters", {})
        for setting in ("alpha", "modal_damping", "modal_damping_ratio"):
            if np.any(parameters.get(setting) or 0):
                self.lost.append(f"parameters: {setting} = {parameters[setting]!r}")
        betas = {e.key: e.data.get("beta") or 0 for e in self._elements if e.kind == "ShaftElement"}
        if parameters.get("beta") or len(set(betas.values())) == 1:
            return float(parameters.get("beta") or max(betas.values()))
        self.lost += [f"{key}: beta = {beta!r}" for key, beta in betas.items() if beta]
        return 0.0

    def _name(self, element: _Element) -> str:
        name = str(element.data.get("tag") or element.key)
        name = element.key if name in self._names else name
        self._names.add(name)
        return name


def _point_mass(data: Mapping[str, Any]) -> Any:
    """None where it differs between x and y."""
    mass = data["mx"] if "mx" in data else data["m"]
    return mass if data.get("my", mass) == mass else None


def _tube(data: Mapping[str, Any]) -> dict[str, Any]:
    solid = data["material"]
    return {
        "outer_diameter": data["odl"],
        "inner_diameter": data["idl"],
        "outer_diameter_end": None if data["odr"] == data["odl"] else data["odr"],
        "inner_diameter_end": None if data["idr"] == data["idl"] else data["idr"],
        "material": Material(
            density=solid["rho"],
            youngs_modulus=solid["E"],
            poisson_ratio=solid["E"] / (2 * solid["G_s"]) - 1,
        ),
    }


def _present(element: _Element, settings: Sequence[str]) -> list[str]:
    found = [name for name in settings if np.any(element.data.get(name) or 0)]
    return [f"{element.key}: {', '.join(found)}"] if found else []


def _tabulate(rpm: Any, values: dict[str, Any], interpolation: str) -> dict[str, Any]:
    """ROSS joins entries by cubics and rotordyn by lines, so three are added between each two."""
    from scipy.interpolate import PchipInterpolator

    rpm = np.round(rpm, 6)
    if interpolation == "linear" or len(rpm) < 3:
        return values | {"rpm": rpm}
    fine = np.interp(np.arange(4 * len(rpm) - 3) / 4, np.arange(len(rpm)), rpm)
    curves = {name: PchipInterpolator(rpm, v)(fine) for name, v in values.items() if np.ndim(v)}
    return values | curves | {"rpm": fine}


@contextmanager
def _converting(key: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{key} lacks {error}") from None
    except (AttributeError, TypeError, ValueError, ZeroDivisionError) as error:
        raise ValueError(f"{key or 'the rotor'} cannot be read: {error}") from None
