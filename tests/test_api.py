"""Every public call explains its arguments and refuses those that it does not know."""

import inspect
import re
import runpy
from pathlib import Path

import pytest
from docstring_parser import numpydoc

API = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_api.py"))
COMMON = set(", ".join(API["COMMON"]).split(", "))
THINGS = {name: thing for _, name, thing in API["public_things"]()}
METHODS = {
    f"{name}.{member}": value
    for name, thing in THINGS.items()
    for member, value in API["members"](thing).items()
}
CALLS = {
    name: call for name, call in (THINGS | METHODS).items() if API["parameters"](call) is not None
}


def listed(call):
    entries = numpydoc.parse(inspect.getdoc(call)).params
    return {
        name for each in entries if each.args[0] == "param" for name in each.arg_name.split(", ")
    }


def test_every_public_name_has_a_docstring():
    assert [name for name, thing in THINGS.items() if not thing.__doc__] == []


def test_every_argument_is_listed_or_named_in_the_docstring():
    missing = {}
    for name, call in CALLS.items():
        quoted = re.findall(r"``(.+?)``", inspect.getdoc(call), re.DOTALL)
        explained = COMMON | listed(call) | set(re.findall(r"\w+", " ".join(quoted)))
        missing[name] = [
            each.name for each in API["parameters"](call) if each.name not in explained
        ]
    assert {name: arguments for name, arguments in missing.items() if arguments} == {}


def test_no_docstring_lists_an_argument_that_is_gone():
    stale = {
        name: listed(call) - {each.name for each in API["parameters"](call)}
        for name, call in CALLS.items()
    }
    assert {name: arguments for name, arguments in stale.items() if arguments} == {}


@pytest.mark.parametrize("name", [name for name in CALLS if name in THINGS])
def test_a_misspelt_keyword_is_refused_by_name(name):
    with pytest.raises((TypeError, ValueError), match="mispelt"):
        CALLS[name](mispelt=1)


def test_no_call_takes_keywords_that_it_could_swallow():
    kinds = {name: {each.kind for each in API["parameters"](call)} for name, call in CALLS.items()}
    assert [name for name in CALLS if inspect.Parameter.VAR_KEYWORD in kinds[name]] == []


def test_the_reference_is_current():
    stale = [path.name for path, text in API["pages"]().items() if path.read_text("utf-8") != text]
    assert stale == [], "run python docs/make_api.py"
