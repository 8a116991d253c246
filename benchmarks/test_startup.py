"""Starting up.

Each call is a new interpreter, whose own start is included. Sub-packages load on first use, so
`import rotordyn` loads neither NumPy, matplotlib nor scikit-learn.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest


def interpreter(code, python=sys.executable):
    return partial(subprocess.check_output, [python, "-c", code], cwd=Path(__file__).parent)


def test_import(race):
    """`import rotordyn`"""
    code = "import sys, rotordyn; print(*{'numpy', 'matplotlib', 'sklearn'} & set(sys.modules))"
    assert race(interpreter(code), "`import numpy`", interpreter("import numpy")).split() == []


@pytest.mark.skipif("ROSS_PYTHON" not in os.environ, reason="ROSS_PYTHON is not set")
def test_first_answer(race):
    """From the import to a first `modal`"""
    ours = interpreter(
        "import rotordyn as rd; print(*rd.modal(rd.presets.turbine_rig(), rpm=0).frequencies)"
    )
    theirs = interpreter(
        "import ross; ross.rotor_example().run_modal(0)", os.environ["ROSS_PYTHON"]
    )
    assert len(race(ours, "ROSS, on its example", theirs).split()) == 6
