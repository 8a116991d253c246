import os
import subprocess
import sys

import numpy as np
import pytest

from rotordyn import _native


def run_python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


def test_importing_and_simulating_load_no_heavy_library():
    code = """
import sys, rotordyn as rd
rd.simulate, rd.Rotor, rd.signal, rd.datasets.make_dataset
print(sorted({"matplotlib", "sklearn", "torch", "pint"} & set(sys.modules)))
"""
    assert run_python(code).stdout.strip() == "[]"


@pytest.mark.parametrize("name", _native.AVAILABLE)
def test_each_core_loads_and_gives_the_same_answers(name):
    code = """
import rotordyn as rd
from rotordyn._native import core
rotor = rd.presets.turbine_rig()
run = rd.simulate(rotor, rpm=1000, duration=1, fs=2000, faults=[rd.Crack(at=0.4, depth_ratio=0.3)])
answers = [*run.orders()[0], *rd.modal(rotor, rpm=1000).frequencies]
answers.append(rd.signal.cwt(run.signals, run.fs, output="magnitude").values.sum())
"""
    ours = {}
    exec(code, ours)
    loaded, *answers = run_python(
        code + "print(core.__name__, *answers)", ROTORDYN_CORE=name
    ).stdout.split()
    assert loaded == f"rotordyn._core_{name}"
    np.testing.assert_allclose(np.array(answers, float), ours["answers"], rtol=1e-5)


def test_the_import_alone_loads_not_even_numpy():
    assert run_python("import sys, rotordyn; print('numpy' in sys.modules)").stdout == "False\n"


def test_an_unknown_core_is_refused():
    assert (
        "ROTORDYN_CORE='sse9'" in run_python("import rotordyn._native", ROTORDYN_CORE="sse9").stderr
    )
