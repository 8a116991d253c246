"""Pydantic's complaints about a description, in plain words."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

_MOST_LINES = 5


def explain(error: ValidationError, place: str) -> list[str]:
    """One line for each complaint, with its path from ``place``."""
    lines = []
    for found in error.errors():
        steps = [str(step) for step in found["loc"] if step not in ("number", "table")]
        message = found["msg"].removeprefix("Value error, ")
        if found["type"] == "missing":
            message = "this key is missing"
        elif found["type"] == "default_factory_not_called":
            continue
        elif steps:
            message += f" (got {found['input']!r:.60})"
        lines.append(f"{'.'.join([place, *steps]).strip('.') or 'the rotor'}: {message}")
    return lines


def complaint(error: ValidationError, kind: type[BaseModel], given: Mapping[str, Any]) -> str:
    """What is wrong with a constructor's arguments. The commonest slips come with their remedy."""
    name, fields = error.title, list(kind.model_fields)
    for key in given:
        if key not in fields:
            close = difflib.get_close_matches(key, fields, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(fields)}"
            return f"{name} has no argument {key!r}; {hint}"
    for steps in (found["loc"] for found in error.errors() if len(found["loc"]) > 1):
        key = str(steps[0])
        if isinstance(part := given.get(key), BaseModel) and isinstance(steps[1], int):
            return f"{name}.{key} must be a list; write {key}=[{type(part).__name__}(...)]"
    return "; ".join(explain(error, name)[:_MOST_LINES])
