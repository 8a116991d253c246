import threading
import time

import pytest

from rotordyn._parallel import run_tasks


@pytest.mark.parametrize("n_jobs", [None, 1, 3, -1, -99])
@pytest.mark.parametrize("n", [0, 1, 100])
def test_outcomes_come_in_order(n, n_jobs):
    def square(task):
        time.sleep(1e-3 * (task % 7 == 0))
        return task**2

    assert list(run_tasks(square, iter(range(n)), n_jobs)) == [task**2 for task in range(n)]


def test_two_threads_work_at_once():
    meeting = threading.Barrier(2, timeout=10)
    assert sorted(run_tasks(lambda _: meeting.wait(), range(2), 2)) == [0, 1]


def test_threads_do_not_run_far_ahead_of_a_caller_that_has_stopped():
    begun = []
    outcomes = run_tasks(begun.append, range(1000), 2)
    next(outcomes)
    time.sleep(0.05)
    assert len(begun) < 20


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_a_bad_number_of_threads_is_refused(n_jobs):
    with pytest.raises((TypeError, ValueError), match="n_jobs"):
        list(run_tasks(abs, range(3), n_jobs))
