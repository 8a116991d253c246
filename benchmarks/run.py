"""Runs the benchmarks on both cores, and writes docs/performance.md and its chart.

The figures are kept in results.json, so a run of some suites leaves the others' sections.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import report
from timing import ONE_THREAD

HERE = Path(__file__).resolve().parent
DOCS, RESULTS = HERE.parent / "docs", HERE / "results.json"
#: The page follows the library from the model to the diagnosis. Other suites come after these.
ORDER = "rotor films calibration datasets signal orders resnet transfer diagnosis io startup"


def suites():
    names = sorted(path.stem.removeprefix("test_") for path in HERE.glob("test_*.py"))
    return [name for name in dict.fromkeys(ORDER.split() + names) if name in names]


def machine():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    return f"{processor} ({os.cpu_count()} cores), with Python {platform.python_version()}"


def measure(files):
    """The rows by test id, and whether every test passed or was skipped."""
    passes = [{"ROTORDYN_CORE": "avx2"}, {"ROTORDYN_CORE": "baseline", "ROTORDYN_SECOND_PASS": "1"}]
    with tempfile.TemporaryDirectory() as scratch:
        rows = Path(scratch, "rows.json")
        command = [sys.executable, "-m", "pytest", "-q", "-rfE", "--durations=10", *files]
        command += [f"--rows={rows}", "-o", f"cache_dir={scratch}"]
        codes = []
        for settings in passes:
            codes.append(subprocess.call(command, cwd=HERE, env=os.environ | ONE_THREAD | settings))
            if codes[-1] not in (
                0,
                pytest.ExitCode.TESTS_FAILED,
                pytest.ExitCode.NO_TESTS_COLLECTED,
            ):
                sys.exit("The run did not finish, so nothing was written.")
        return json.loads(rows.read_text()), pytest.ExitCode.TESTS_FAILED not in codes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(suites())}; by default all")
    parser.add_argument("--page-only", action="store_true", help="write from the kept figures")
    options = parser.parse_args()
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    passed = True
    if not options.page_only:
        files = [f"test_{name}.py" for name in options.suites or suites()]
        rows, passed = measure(files)
        for file in files:
            own = [row for test, row in rows.items() if Path(test.split("::")[0]).name == file]
            results[file] = {"machine": machine(), "rows": own}
    files = [f"test_{name}.py" for name in suites()]
    results = {file: results[file] for file in files if file in results}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    (DOCS / "performance.md").write_text(report.page(files, results), encoding="utf-8")
    report.chart(results).savefig(DOCS / "figures" / "performance.png", dpi=110)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
