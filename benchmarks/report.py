"""The page and the chart of docs/performance.md, from measured rows."""

import ast
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
from matplotlib.figure import Figure

HERE = Path(__file__).parent
COLUMNS = "Job", "Input", "Time", "Peer", "Times faster", "Baseline core", "Two threads", "Memory"
INTRODUCTION = """\
# Performance

Every public call on a small and a large input, beside its fastest peer or a plain NumPy, SciPy or
scikit-learn version. `python benchmarks/run.py` writes this page;
[CONTRIBUTING.md](../CONTRIBUTING.md#benchmarks) says how to install the peers.

![Times faster than each peer](figures/performance.png)

| Column | Meaning |
|---|---|
| Time | The least CPU time of the Python call on one thread of the AVX2 core |
| Times faster | The peer's time over ours, in the same run. † marks a ratio under the job's goal. |
| Baseline core | The same for the core without AVX2, or its time where there is no peer |
| Two threads | The gain from `n_jobs=2`, by the wall clock |
| Memory | How far one warm call raises the resident memory, its result included |

Calls are repeated after a warm-up, but one of over 3 s is timed once.
Measured on {machines}.
"""


def figure(value):
    """Two significant digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def ratio(row, key="seconds"):
    return row["peer_seconds"] / row[key] if row.get("peer_seconds") and key in row else None


def cells(row):
    found = {"Job": row["job"].replace("``", "`"), "Input": row["input"]}
    if "note" in row:
        return found | {"Peer": row["note"]}
    found |= {"Time": duration(row["seconds"]), "Peer": row["peer"] or "none"}
    if gain := ratio(row):
        found["Times faster"] = figure(gain) + " †" * (gain < (row["floor"] or 0))
    if seconds := row.get("baseline_seconds"):
        found["Baseline core"] = (
            figure(row["peer_seconds"] / seconds) if gain else duration(seconds)
        )
    if "two_threads" in row:
        found["Two threads"] = figure(row["two_threads"])
    if (size := row["bytes"]) is not None:
        found["Memory"] = f"{figure(size / 1e6)} MB" if size >= 1e6 else "< 1 MB"
    return found


def table(rows):
    """Markdown, without the columns that no row fills, and with each job named once."""
    jobs = list(dict.fromkeys(row["job"] for row in rows))
    body = [cells(row) for row in sorted(rows, key=lambda row: jobs.index(row["job"]))]
    for above, below in reversed(list(pairwise(body))):
        if below["Job"] == above["Job"]:
            below["Job"] = ""
    names = [name for name in COLUMNS if any(line.get(name) for line in body)]
    rule = ["---" if name in ("Job", "Input", "Peer") else "--:" for name in names]
    lines = [names, rule, *([line.get(name, "") for name in names] for line in body)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def title_and_method(suite):
    text = ast.get_docstring(ast.parse((HERE / suite).read_text("utf-8"))) or suite
    title, _, method = text.replace("``", "`").partition("\n")
    return title.rstrip("."), method.strip()


def section(suite, rows):
    title, method = title_and_method(suite)
    if not rows:
        return f"## {title}\n\nNot measured.\n"
    summary = f"{len(rows)} case" + "s" * (len(rows) > 1)
    if gains := [gain for row in rows if (gain := ratio(row))]:
        summary += (
            f": {figure(min(gains))} to {figure(max(gains))} times the peer's speed,"
            f" median {figure(median(gains))}"
        )
    if missing := sum("note" in row for row in rows):
        summary += f"; {missing} not measured"
    parts = [f"## {title}", f"<details><summary>{summary}</summary>", method, table(rows)]
    parts += [f"Source: [{suite}](../benchmarks/{suite})", "</details>"]
    return "\n\n".join(filter(None, parts)) + "\n"


def page(files, results):
    """``results`` maps those of the suites' ``files`` that have run to a "machine" and "rows"."""
    machines = "; and on ".join(sorted({suite["machine"] for suite in results.values()}))
    sections = (section(file, results.get(file, {}).get("rows")) for file in files)
    return "\n".join([INTRODUCTION.format(machines=machines or "no machine yet"), *sections])


def chart(results):
    """A line for each peer of each suite, with a dot for each case on each core."""
    lines = []
    for name, suite in results.items():
        by_peer = defaultdict(list)
        for row in filter(ratio, suite["rows"]):
            by_peer[row["peer"]].append(row)
        if by_peer:
            lines += [(title_and_method(name)[0], []), *by_peer.items()]
    picture = Figure(figsize=(9, 1.4 + 0.21 * len(lines)), layout="constrained")
    ax = picture.add_subplot(xscale="log", ylim=(len(lines) - 0.4, -0.6))
    for key, shift, style in [
        ("seconds", -0.13, {"label": "AVX2 core", "color": "C0", "marker": "o"}),
        ("baseline_seconds", 0.17, {"label": "Baseline core", "color": "C1", "marker": "^"}),
    ]:
        dots = [(ratio(row, key), y + shift) for y, (_, rows) in enumerate(lines) for row in rows]
        ax.scatter(*np.array(dots, float).reshape(-1, 2).T, s=16, alpha=0.75, lw=0, **style)
    ax.set_yticks(range(len(lines)), [name.replace("`", "") for name, _ in lines], fontsize=8.5)
    for y, (label, (_, rows)) in enumerate(zip(ax.get_yticklabels(), lines, strict=True)):
        if not rows:
            label.set_fontweight("bold")
            ax.axhspan(y - 0.45, y + 0.45, color="0.93", lw=0, zorder=0)
    ax.update_datalim([(0.5, 0), (10, 0)])
    ax.axvline(1, color="black", lw=1)
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.tick_params(left=False, labeltop=True)
    ax.grid(axis="x", color="0.85")
    ax.set(xlabel="Times faster than the peer, on one thread", axisbelow=True)
    picture.legend(loc="outside upper right", ncols=2, frameon=False)
    return picture
