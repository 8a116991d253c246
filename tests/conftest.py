import json
import os
import signal
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A shell's background job ignores it, so the tests that send it would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def reference():
    """Loads a file of right answers from tests/reference by its name."""
    return lambda name: json.loads((Path(__file__).parent / "reference" / name).read_text())


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's recordings and files."""
    if "ROTORDYN_DATA" not in os.environ:
        pytest.skip("ROTORDYN_DATA does not name a folder of measured data")
    return Path(os.environ["ROTORDYN_DATA"])
