"""The ``race`` and ``ross`` fixtures, and a row of results for each test that races."""

import hashlib
import inspect
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))

from report import table  # noqa: E402
from timing import ONE_THREAD, SECOND_PASS, least_time, measure  # noqa: E402

#: By test id. A row has figures, or a "note" that says why not.
ROWS = {}


@pytest.fixture
def race(request):
    """``race(ours, peer_name, peer, *, floor=None)`` times both and returns our result.

    ``peer`` is a function, its seconds where it was timed elsewhere, or None. ``floor`` is the
    least ratio that we aim for. If ``ours`` takes ``n_jobs``, it is also timed on two threads.
    """
    row = ROWS[request.node.nodeid]

    @threadpool_limits.wrap(limits=1)
    def run(ours, peer_name, peer, *, floor=None):
        threaded = "n_jobs" in inspect.signature(ours).parameters
        job = partial(ours, n_jobs=1) if threaded else ours
        if SECOND_PASS:
            row["baseline_seconds"] = measure(job)[1]
            pytest.skip("timed; the comparison with the peer belongs to the first pass")
        peer_seconds = least_time(peer) if callable(peer) else peer
        result, seconds, peak = measure(job)
        row.update(seconds=seconds, bytes=peak, peer=peer_name, peer_seconds=peer_seconds)
        row["floor"] = floor
        if threaded:
            one, two = (measure(partial(ours, n_jobs=n), time.perf_counter)[1] for n in (1, 2))
            row["two_threads"] = one / two
        return result

    return run


@pytest.fixture(scope="session")
def ross(pytestconfig):
    """``ross(module, function, **arguments)`` gives (result, seconds) from ROSS's environment.

    ``module`` is a file of this folder, and ``ROSS_PYTHON`` the interpreter that has ROSS.
    """
    if "ROSS_PYTHON" not in os.environ:
        pytest.skip("ROSS_PYTHON does not name an interpreter that has ROSS 3.2")
    with subprocess.Popen(
        [os.environ["ROSS_PYTHON"], HERE / "peer_worker.py"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=HERE,
        env=os.environ | ONE_THREAD,
    ) as worker:
        asked = {}

        def run(module, function, **arguments):
            # The second pass replays a test's answers in order: its arguments may round otherwise.
            test = os.environ["PYTEST_CURRENT_TEST"]
            asked[test] = asked.get(test, 0) + 1
            key = f"ross/{hashlib.sha256(test.encode()).hexdigest()}/{asked[test]}"
            if not SECOND_PASS:
                print(json.dumps([module, function, arguments]), file=worker.stdin, flush=True)
                pytestconfig.cache.set(key, json.loads(worker.stdout.readline()))
            return pytestconfig.cache.get(key, None)

        yield run


def pytest_addoption(parser):
    parser.addoption("--rows", type=Path, help="the JSON file for the measured rows")


def pytest_collection_modifyitems(config, items):
    if SECOND_PASS:
        ROWS.update(json.loads(config.getoption("rows").read_text()))
        items[:] = [item for item in items if "seconds" in ROWS.get(item.nodeid, ())]
        return
    for item in (item for item in items if "race" in item.fixturenames):
        ids = item.callspec._idlist if hasattr(item, "callspec") else []
        ROWS[item.nodeid] = {
            "job": (inspect.getdoc(item.function) or item.originalname).splitlines()[0].rstrip("."),
            "input": ", ".join(ids).encode().decode("unicode_escape"),
        }


def pytest_collectreport(report):
    if report.skipped:
        ROWS[report.nodeid] = {"job": "Every job", "input": "", "note": report.longrepr[2]}


def pytest_runtest_logreport(report):
    if report.nodeid in ROWS and (report.failed or (report.skipped and not SECOND_PASS)):
        note = "Failed" if report.failed else report.longrepr[2]
        ROWS[report.nodeid] = {key: ROWS[report.nodeid][key] for key in ("job", "input")}
        ROWS[report.nodeid]["note"] = note


def pytest_terminal_summary(terminalreporter, config):
    rows = {test: row for test, row in ROWS.items() if "seconds" in row or "note" in row}
    if path := config.getoption("rows", None):
        path.write_text(json.dumps(rows))
    if rows:
        terminalreporter.write_line(table(list(rows.values())))
