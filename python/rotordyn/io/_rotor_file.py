"""Rotors as TOML. The keys are the constructors' arguments, so a new part needs no code here."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from rotordyn.io._files import MAX_MODEL_BYTES, PathLike, about, check_size, replacing
from rotordyn.model._base import Description, Unit
from rotordyn.model._errors import explain
from rotordyn.model._rotor import Rotor

FORMAT, VERSION = "rotordyn.rotor", 1


def save_rotor(rotor: Rotor, path: PathLike) -> None:
    """Writes every part of the rotor to a TOML file, which `load_rotor` reads back exactly.

    A save that fails leaves an existing file as it was.
    """
    import tomlkit

    if not isinstance(rotor, Rotor):
        raise TypeError(f"rotor must be a Rotor, got {rotor!r}; the order is (rotor, path)")
    document = tomlkit.document()
    document.add(
        tomlkit.comment('Plain numbers are in SI units. Text such as "12.4 mm" works too.')
    )
    document.update(format=FORMAT, version=VERSION)
    _fill(document, rotor)
    with replacing(Path(path)) as scratch:
        scratch.write_text(tomlkit.dumps(document), encoding="utf-8")


def load_rotor(path: PathLike) -> Rotor:
    """Reads a rotor from a TOML file, saved by `save_rotor` or typed by hand.

    Raises
    ------
    ValueError
        Listing each unknown key, wrong unit or impossible value with its place in the file.
    """
    path = Path(path)
    with about(path):
        check_size(path, MAX_MODEL_BYTES)
        table = parse_toml(path)
        if any(key.startswith("ShaftElement") for key in table):
            raise ValueError("this is a ROSS model; open it with load_ross_rotor")
        if (kind := table.pop("format", FORMAT)) != FORMAT:
            raise ValueError(f"its format is {kind!r}, not {FORMAT!r}")
        if (version := table.pop("version", VERSION)) != VERSION:
            raise ValueError(
                f"it has format version {version!r}, and this rotordyn reads version {VERSION}; "
                "upgrade rotordyn"
            )
        problems: list[str] = []
        rotor: Rotor = _build(table, [Rotor], "", problems)
        if problems:
            raise ValueError("\n  ".join([f"{len(problems)} problem(s)", *problems[:20]]))
        return rotor


def parse_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"TOML must be saved as UTF-8 ({error})") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(
            f'this is not valid TOML: {error}. A value with a unit needs quotes: "12.4 mm"'
        ) from None


def _fill(table: Any, part: Description) -> None:
    """Defaults are written too, so that the file keeps its meaning if they change."""
    import tomlkit

    nested = {}
    for key, field in type(part).model_fields.items():
        value = getattr(part, key)
        follows = field.default_factory_takes_validated_data and key not in part.model_fields_set
        if follows or value is None or (not value and value == field.default):
            continue
        tagged = len(_kinds(field)) > 1
        if isinstance(value, Description):
            nested[key] = _table(value, tagged)
        elif isinstance(value, tuple) and value and isinstance(value[0], Description):
            nested[key] = tomlkit.aot()
            nested[key].extend(_table(item, tagged) for item in value)
        else:
            item = tomlkit.item(value)
            units = [found.symbol for found in _within(field) if isinstance(found, Unit)]
            table[key] = item.comment(units[0]) if units else item
    for key, item in nested.items():
        table[key] = item


def _table(part: Description, tagged: bool) -> Any:
    import tomlkit

    table = tomlkit.table()
    if tagged:
        table["type"] = type(part).__name__
    _fill(table, part)
    return table


def _build(value: Any, kinds: list[type[Description]], place: str, problems: list[str]) -> Any:
    """The part that a table describes. It is of no use once ``problems`` has grown."""
    if isinstance(value, list) and kinds:
        return [_build(item, kinds, f"{place}.{i}", problems) for i, item in enumerate(value)]
    if not (isinstance(value, dict) and kinds):
        return value
    arguments, before = dict(value), len(problems)
    label = f"{place} ({value['name']})" if "name" in value and place else place
    names = {kind.__name__: kind for kind in kinds}
    name = arguments.pop("type", None) or _best_fit(arguments, names)
    if not isinstance(name, str) or name not in names:
        problems.append(f"{label}.type: {name!r} is not one of {', '.join(names)}")
        return None
    fields = names[name].model_fields
    for key, item in arguments.items():
        if key in fields:
            if isinstance(item, dict) and _kinds(fields[key]) and _is_list(fields[key]):
                problems.append(f"{label}.{key}: write each of these as [[{key}]]".strip("."))
            below = f"{place}.{key}".strip(".")
            arguments[key] = _build(item, _kinds(fields[key]), below, problems)
            continue
        close = difflib.get_close_matches(key.lower(), list(fields), n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(fields)}"
        problems.append(f"{label}.{key}: {name} has no such key; {hint}".lstrip("."))
    if len(problems) == before:
        try:
            return names[name].model_validate(arguments)
        except ValidationError as error:
            problems += explain(error, label)
    return None


def _best_fit(keys: Mapping[str, Any], names: Mapping[str, type[Description]]) -> str:
    return max(names, key=lambda name: len(keys.keys() & names[name].model_fields.keys()))


def _is_list(field: FieldInfo) -> bool:
    return Ellipsis in get_args(field.annotation)


def _kinds(field: FieldInfo) -> list[type[Description]]:
    return [a for a in _within(field) if isinstance(a, type) and issubclass(a, Description)]


def _within(annotation: Any) -> Iterator[Any]:
    """Every class and marker that an annotation mentions."""
    yield annotation
    is_field = isinstance(annotation, FieldInfo)
    for inner in (
        (annotation.annotation, *annotation.metadata) if is_field else get_args(annotation)
    ):
        yield from _within(inner)
