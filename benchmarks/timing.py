"""The one way that jobs are measured, in this environment and in a peer's. It needs Linux."""

import ctypes
import gc
import math
import os
import resource
import time
from pathlib import Path

#: Seconds from which one warm call is a good enough measure, and from which a cold one is.
SLOW, VERY_SLOW = 1.0, 3.0
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
#: Set by run.py for its second pass, which times only our side, on the other core.
SECOND_PASS = "ROTORDYN_SECOND_PASS" in os.environ


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_time():
    """Of this process and the children that it has waited for."""
    return time.process_time() + children_time()


def timed(job, clock=cpu_time):
    """The result and the seconds of one call."""
    start = clock()
    result = job()
    return result, clock() - start


def least_time(job, budget=0.25, *, so_far=(), clock=cpu_time):
    """The least of the times ``so_far`` and further calls. The first call only warms caches.

    Warm calls go on for ``budget`` seconds; there are three or more, unless they are slow.
    """
    first, *warm = so_far or [timed(job, clock)[1]]
    spent = sum(warm)
    while spent < (budget if len(warm) >= 3 else SLOW):
        warm.append(timed(job, clock)[1])
        spent += warm[-1]
    return min(first, *warm)


def best_time(peer, budget=0.25):
    """A peer's least CPU time, for suites that try several of its options."""
    return math.nan if SECOND_PASS else least_time(peer, budget)


def with_peak_memory(job):
    """The result of one call, and how far it raised the resident memory, in bytes.

    The bytes are None where the job ran in a child process.
    """

    def status(name):
        return 1024 * int(Path("/proc/self/status").read_text().split(f"{name}:")[1].split()[0])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the job would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before, children = status("VmRSS"), children_time()
    result = job()
    return result, max(status("VmHWM") - before, 0) if children_time() == children else None


def measure(job, clock=cpu_time):
    """Our side's result, least time and peak memory. A cold call can only count against us."""
    times = []
    while len(times) < 2:
        result = None
        (result, seconds), peak = with_peak_memory(lambda: timed(job, clock))
        if seconds > VERY_SLOW:
            return result, min([*times, seconds]), peak
        times.append(seconds)
    return result, least_time(job, so_far=times, clock=clock), peak
