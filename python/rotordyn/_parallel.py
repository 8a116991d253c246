"""Long jobs: threads, a progress bar and Ctrl-C."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from itertools import chain, islice
from typing import Literal, TypeAlias, TypeVar

from rotordyn._checks import choice, count

Progress: TypeAlias = bool | Literal["auto"]
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


def checkpoint() -> None:
    """Ends a worker thread whose job was interrupted or failed: Ctrl-C does not reach it."""
    if (event := _cancelled.get()) is not None and event.is_set():
        raise KeyboardInterrupt


@contextmanager
def progress_bar(progress: Progress, total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function that advances the bar. An "auto" bar appears after half a second."""
    auto = choice("progress", progress, (True, False, "auto")) == "auto"
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (watched if auto else progress):
        yield lambda _: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, unit=unit, delay=0.5 if auto else 0, leave=not auto) as bar:
        yield bar.update


def run_tasks(
    function: Callable[[Task], Outcome], tasks: Iterable[Task], n_jobs: int | None
) -> Iterator[Outcome]:
    """Yields ``function(task)`` in order, from ``n_jobs`` threads (None: one; -1: every core)."""
    tasks = list(tasks)
    if (n_threads := min(_n_threads(n_jobs), len(tasks))) <= 1:
        yield from map(function, tasks)
        return
    # Not joblib's pool, which polls: it takes 30 ms for the shortest job.
    with ThreadPoolExecutor(n_threads) as pool, _cancellable(function) as run:
        futures = (pool.submit(run, task) for task in tasks)
        ahead = deque(islice(futures, 8 * n_threads))  # the threads stop if the caller does
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(islice(futures, 1))


def _n_threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 1
    if (number := count("n_jobs", n_jobs, minimum=-sys.maxsize)) == 0:
        raise ValueError("n_jobs must not be 0; give 1 for one thread, or -1 for every core")
    if number > 0:
        return number
    import joblib

    return max(int(joblib.cpu_count()) + 1 + number, 1)


def spread_tasks(
    function: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    n_jobs: int | None,
    *,
    ahead: int | None = None,
) -> Iterator[Outcome]:
    """Yields ``function(task)`` as each is done, on threads or the user's joblib backend.

    Tasks and outcomes must pickle. At most about ``ahead`` outcomes wait to be taken.
    """
    import joblib

    _n_threads(n_jobs)
    backend, configured = joblib.parallel.get_active_backend(prefer="threads")
    is_local = getattr(backend, "supports_sharedmem", False)
    if is_local and (n_jobs or configured or 1) == 1:
        yield from map(function, tasks)
        return
    tasks = iter(tasks)
    with (
        joblib.Parallel(n_jobs, prefer="threads", return_as="generator_unordered") as pool,
        _cancellable(function) if is_local else nullcontext(function) as run,
    ):
        window = ahead and max(ahead, 4 * backend.effective_n_jobs(pool.n_jobs))
        # joblib goes on whether or not outcomes are taken, so it gets a window at a time.
        for first in tasks:
            yield from pool(map(joblib.delayed(run), chain([first], islice(tasks, window))))


@contextmanager
def _cancellable(function: Callable[[Task], Outcome]) -> Iterator[Callable[[Task], Outcome]]:
    """Leaving stops the threads and waits for them: Python aborts if it exits with one in C++."""
    event, idle, running = threading.Event(), threading.Condition(), 0

    def run(task: Task) -> Outcome:
        nonlocal running
        token = _cancelled.set(event)
        with idle:
            running += 1
        try:
            checkpoint()
            return function(task)
        finally:
            _cancelled.reset(token)
            with idle:
                running -= 1
                idle.notify()

    try:
        yield run
    finally:
        event.set()
        with idle:
            idle.wait_for(lambda: not running)
