"""Writes the API reference, api.md and the pages under api/, from signatures and docstrings."""

import inspect
import re
import textwrap
from dataclasses import is_dataclass
from pathlib import Path

from docstring_parser import numpydoc
from pydantic import BaseModel

import rotordyn as rd

DOCS = Path(__file__).parent
INDEX = """\
# API reference

Every public name, from its docstring. `python docs/make_api.py` writes these pages. Values are in
SI units and radians, shaft speeds in rpm and frequencies in Hz. These arguments mean the same
wherever they appear:
"""
#: Arguments that a docstring need not explain again.
COMMON = {
    "at": "The axial position, in metres from the left end of the shaft.",
    "ax": "Matplotlib axes to draw on, one for each panel; by default those of a new figure.",
    "fs": "The sampling rate in Hz.",
    "input_features": "The names of the input columns, as in scikit-learn.",
    "n_jobs": "Threads: None is one, and -1 is every core. The result does not depend on it.",
    "name": 'What a parameter path, such as `"fan.mass"`, calls a part or a fault.',
    "path": "A file's path, as text or a `pathlib.Path`.",
    "progress": 'Whether to show a bar; `"auto"` shows it on a terminal or in a notebook.',
    "random_state": "A seed or a `numpy.random.Generator`; None draws fresh numbers.",
    "rotor": "A `Rotor`.",
    "x": "Signals, with time on the last axis; leading axes are a batch.",
    "X, y": "Records or rows of features, and their labels, as in scikit-learn.",
}
HEADINGS = {"param": "Parameters", "attribute": "Attributes"}
#: Each page's title. The top-level names are split between the first three by their source.
TITLES = {
    "model": "The machine and its faults",
    "dynamics": "Simulation, analyses and calibration",
    "records": "Recordings and data sets",
} | {name: f"`rd.{name}`" for name in ("signal", "datasets", "presets", "io", "learn")}


def public_things():
    """Yields each public object's page, its name and itself."""
    for name in sorted(rd.__all__, key=str.lower):
        thing = getattr(rd, name)
        if not inspect.ismodule(thing):
            yield thing.__module__.split(".")[1].replace("calibration", "dynamics"), name, thing
        elif name in TITLES:
            yield from ((name, each, getattr(thing, each)) for each in sorted(thing.__all__))


def members(kind):
    """The methods and properties that rotordyn gives a class and that have a docstring."""
    names = (
        name
        for owner in getattr(kind, "__mro__", ())
        if owner.__module__.startswith("rotordyn")
        for name, value in list(vars(owner).items())
        if hasattr(value, "__get__")
        and name not in getattr(owner, "_fields", ())
        and not re.match(r"_|model_|set_\w+_request", name)
    )
    return {name: getattr(kind, name) for name in names if inspect.getdoc(getattr(kind, name))}


def parameters(thing):
    """What a user passes, or None for results, errors, properties and constants."""
    is_class = inspect.isclass(thing)
    is_result = is_dataclass(thing) and thing.__dataclass_params__.init
    if not callable(thing) or is_result or (is_class and issubclass(thing, Exception | tuple)):
        return None
    if is_class and issubclass(thing, BaseModel) and thing is not rd.Ramp:
        fields = sorted(thing.model_fields.items(), key=lambda item: not item[1].is_required())
        return [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default_of(field))
            for name, field in fields
        ]
    found = inspect.signature(thing.__init__ if thing is rd.Ramp else thing).parameters.values()
    return [each for each in found if each.name != "self"]


def default_of(field):
    if field.is_required():
        return inspect.Parameter.empty
    return ... if field.default_factory else field.default


def call(name, thing):
    if (arguments := parameters(thing)) is None:
        return name
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in arguments])
    text = name + re.sub(r"Ellipsis|\b[A-Z]\w+\([^()]*\)", "...", str(bare))
    returns = getattr(thing, "__annotations__", {}).get("return")
    is_ours = inspect.isclass(returns) and returns.__module__.startswith("rotordyn")
    return f"{text} -> {returns.__name__}" if is_ours else text


def markdown(text):
    return (text or "").replace("``", "`").replace("]_", "]").strip()


def item(entry):
    """One parameter, attribute, result or error, as an item of a list."""
    names = getattr(entry, "arg_name", None) or getattr(entry, "return_name", None)
    head = f"`{entry.type_name}`" if entry.type_name else ""
    if names:
        head = ", ".join(f"**{name}**" for name in names.split(", ")) + f" ({head})" * bool(head)
    text = textwrap.indent(markdown(entry.description), "  ").lstrip()
    return f"- {head}: {text}" if text else f"- {head}"


def body(thing):
    doc = numpydoc.parse(inspect.getdoc(thing))
    parts, heading = [markdown(doc.description)], None
    for entry in doc.meta:
        if heading != (heading := entry.args[0]):
            parts.append(f"*{HEADINGS.get(heading, heading.capitalize())}*\n")
        if hasattr(entry, "type_name"):
            parts[-1] += "\n" + item(entry)
        elif hasattr(entry, "snippet"):
            parts[-1] += f"\n```pycon\n{entry.snippet}\n{entry.description}\n```"
        else:
            parts[-1] += "\n" + re.sub(r"^\.\. ", "- ", markdown(entry.description), flags=re.M)
    return "\n\n".join(parts)


def section(name, thing):
    if not callable(thing):
        return f"## `{name}`\n\n`{thing!r}`\n"
    parts = [f"## `{name}`"]
    if parameters(thing) is not None:
        parts.append(
            f"```py\n{textwrap.fill(call(name, thing), 96, subsequent_indent='    ')}\n```"
        )
    parts.append(body(thing))
    for member, value in members(thing).items():
        parts += [f"#### `{name}.{call(member, value)}`", body(value)]
    return "\n\n".join(parts) + "\n"


def pages():
    """The text of each file, by its path."""
    texts, rows = {}, []
    for page, title in TITLES.items():
        things = [(name, thing) for where, name, thing in public_things() if where == page]
        entries = (section(name, thing) for name, thing in things)
        texts[DOCS / "api" / f"{page}.md"] = "\n".join([f"# {title}\n", *entries])
        links = (f"[`{name}`](api/{page}.md#{name.lower()})" for name, _ in things)
        rows.append(f"## [{title}](api/{page}.md)\n\n" + ",\n".join(links) + "\n")
    common = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in COMMON.items())
    index = [INDEX, f"| Argument | Meaning |\n|---|---|\n{common}", *rows]
    return texts | {DOCS / "api.md": "\n".join(index)}


if __name__ == "__main__":
    (DOCS / "api").mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
