import sys
import time
from types import SimpleNamespace

import pytest
from support import define

from lifeteach_tools.running import limits
from lifeteach_tools.running.limits import Budget, OutOfTime, limited


@pytest.fixture
def clocks(monkeypatch):
    now = SimpleNamespace(work=0.0, wall=0.0)
    monkeypatch.setattr(limits, "_work_clock", lambda: now.work)
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: now.wall))
    return now


@pytest.mark.parametrize(
    "work, wall, spent",
    [
        (1.9, 1.9, False),
        (2.1, 2.1, True),
        (1.9, 1.9 * 15, False),  # a fifteenth of a core
        (1.9, 1.9 * 45, False),
        (0.01, 5.9, False),
        (0.01, 6.1, True),  # asleep
    ],
)
def test_a_budget_counts_work_and_sleep_but_not_a_busy_machine(clocks, work, wall, spent):
    budget = Budget(2)
    clocks.work = work
    clocks.wall = wall
    assert budget.spent() is spent


def test_a_pause_is_not_charged(clocks):
    def with_a_long_pause():
        with calls.paused():
            clocks.work = clocks.wall = 50
        return calls.budget.spent()

    with limited(1, 100) as calls:
        assert calls.call(with_a_long_pause).value is False


RUNAWAYS = [
    "def f():\n    while True: pass",
    "def f():\n    while True:\n        try:\n            while True: pass\n        except: pass",
    "def f(n=60):\n    return n and f(n - 1) + f(n - 1)",
    "def f():\n    return sum(1 for _ in iter(int, 1))",
]


@pytest.mark.parametrize("source", RUNAWAYS)
@pytest.mark.parametrize("has_threads", [True, False])
def test_a_runaway_is_stopped_and_the_next_call_is_not(source, has_threads, monkeypatch):
    if not has_threads and sys.version_info < (3, 12):
        pytest.skip("sys.monitoring came in Python 3.12")
    monkeypatch.setattr(limits, "HAS_THREADS", has_threads)
    with limited(0.1, 100) as calls:
        assert isinstance(calls.call(define(source, "f")).error, OutOfTime)
        assert calls.call(lambda: sum(k for k in range(2000))).value == 1999000


def test_a_loop_that_sleeps_is_stopped():
    def animate():
        while True:
            time.sleep(0.05)

    with limited(0.1, 100) as calls:
        assert isinstance(calls.call(animate).error, OutOfTime)
