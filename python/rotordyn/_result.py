"""The base of results: frozen objects with named arrays."""

from dataclasses import dataclass, fields

import numpy as np

_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Subclasses take the same decorator. The repr shows short arrays whole, others by shape."""

    def __repr__(self) -> str:
        shown = (f"{f.name}={_describe(getattr(self, f.name))}" for f in fields(self) if f.repr)
        return f"{type(self).__name__}({', '.join(shown)})"


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim > 1 or value.size > _MOST_SHOWN:
            kind = "str" if value.dtype.kind == "U" else value.dtype
            return f"<{' x '.join(map(str, value.shape))} {kind}>"
        return np.array2string(
            value, separator=", ", max_line_width=999, formatter={"float_kind": "{:.5g}".format}
        )
    if isinstance(value, tuple) and len(value) > _MOST_SHOWN:
        return f"<{len(value)} {type(value[0]).__name__}>"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_describe(item)}" for key, item in value.items()) + "}"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
