"""Calling a student's function without letting it hang, flood or end the kernel.

    with limited(each=1.5, in_all=10) as limits:
        outcome = limits.call(function, board)

This runs in the student's own process, so it cannot stop one long call into C (`time.sleep(999)`,
`10 ** 10 ** 9`), `os._exit`, or one huge allocation. `lifeteach grade` uses a process for that.
"""

import builtins
import io
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import FrameType
from typing import Any, NoReturn

from lifeteach_tools.running.watchdog import HAS_THREADS, Watchdog

Tracer = Callable[[FrameType, Any, Any], Any]  # frame, event and argument, for `sys.settrace`
MAX_PRINTED = 600  # characters kept from one call

# A widget's callback can run on another thread while a cell is running. Whatever swaps a global,
# or uses the solver, holds this lock, so that the two take turns.
TURN = threading.RLock()
_this_thread = threading.local()
# A browser cannot measure processor time, and its Python is several times slower. So there we
# use the clock on the wall, and count five of its seconds as one.
_work_clock = time.process_time if HAS_THREADS else lambda: time.monotonic() / 5


class Stopped(BaseException):
    """We stopped the function. Not an Exception, so that `except Exception` lets it through."""


FATAL = (Stopped, SystemExit, RecursionError, MemoryError)  # after one of these, try nothing more


class AskedForInput(Stopped):
    """The function called `input` or `breakpoint`."""


class OutOfTime(Stopped):
    """The function was still running when its budget was spent."""

    def __init__(self) -> None:
        # A bare `except:` would swallow this. So trace the student's frames, and raise it again
        # from the first line of their handler.
        frame: FrameType | None = sys._getframe(1)
        students_frames = []
        while frame and frame.f_code is not Limits.call.__code__:
            students_frames.append(frame)
            frame = frame.f_back
        if frame and students_frames:
            sys.settrace(lambda *_: None)
            for frame in students_frames:
                frame.f_trace = _raise_again


def _raise_again(frame: FrameType, event: str, _: object) -> Tracer:
    if event == "line":
        raise OutOfTime
    return _raise_again


@dataclass
class Outcome:
    """What one call returned or raised, and the start of what it printed."""

    value: Any = None
    error: BaseException | None = None
    printed: str = ""


class Budget:
    """Some seconds of processor time, so that a busy machine fails nobody.

    A loop around `time.sleep` uses almost none. So the budget is also spent if three times as
    long has gone by, and less than a fiftieth of it was work.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._work_at_start = _work_clock()
        self._started = time.monotonic()

    def spent(self) -> bool:
        work = _work_clock() - self._work_at_start
        elapsed = time.monotonic() - self._started
        is_asleep = elapsed > 3 * self.seconds and work < elapsed / 50
        return work > self.seconds or is_asleep

    def leave_out(self, pause: "Budget") -> None:
        """Do not count the time since another budget began."""
        self._work_at_start += _work_clock() - pause._work_at_start
        self._started += time.monotonic() - pause._started


class Limits:
    """Makes calls under a watchdog. Get one from `limited`."""

    def __init__(self, each: float, in_all: float) -> None:
        self.each = each
        self.in_all = Budget(in_all)
        self.budget: Budget | None = None  # of the call that is running
        self.output = _Printed()
        self.watchdog = Watchdog(self._is_overdue, OutOfTime)

    def _is_overdue(self) -> bool:
        budget = self.budget  # read once, since the other thread changes it
        return budget is not None and (budget.spent() or self.in_all.spent())

    def call(
        self,
        function: Callable[..., object],
        *args: object,
        tracer: Tracer | None = None,
        more: float = 0,
    ) -> Outcome:
        """Call the function, and report whatever it raises, except the user's own interrupt.

        `tracer` is given to `sys.settrace` meanwhile. `more` is extra seconds for this call.
        """
        outcome = Outcome()
        previous_tracer = sys.gettrace()
        self.output.text = ""
        self.watchdog.reset()
        # OutOfTime can arrive on any line, even in the `finally`. So the handler tidies up too.
        try:
            try:
                self.budget = Budget(self.each + more)
                use_tracer(tracer)
                outcome.value = function(*args)
            finally:
                self.budget = None
                use_tracer(previous_tracer)
                if self.watchdog.has_fired():  # even if the function caught it and returned
                    raise OutOfTime
        except BaseException as error:
            self.budget = None
            use_tracer(previous_tracer)
            cause: BaseException | None = error
            while isinstance(cause, OutOfTime):
                cause = cause.__context__
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            outcome.error = error
        outcome.printed = self.output.text
        return outcome

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the running call's clock, while it does some work of ours."""
        budget = self.budget
        self.budget = None
        pause = Budget(0)
        try:
            yield
        finally:
            if budget:
                budget.leave_out(pause)
            self.budget = budget


@contextmanager
def limited(each: float, in_all: float) -> Iterator[Limits]:
    """Limit the seconds of each call and of them all, capture printing, and refuse input."""
    with TURN, ExitStack() as stack:
        limits = Limits(each, in_all)
        enter = stack.enter_context
        enter(redirect_stdout(limits.output))
        enter(redirect_stderr(limits.output))
        enter(warnings.catch_warnings(action="ignore"))
        enter(_swapped(builtins, "input", _refuse_input))
        enter(_swapped(sys, "breakpointhook", _refuse_input))
        enter(_swapped(sys, "stdin", io.StringIO()))
        enter(_swapped(_this_thread, "is_limited", True))
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            enter(_swapped(shell.display_pub, "publish", _muted(shell.display_pub.publish)))
            enter(_swapped(shell, "ask_exit", sys.exit))  # IPython's exit() would end the kernel
        enter(limits.watchdog.from_a_thread() if HAS_THREADS else limits.watchdog.from_inside())
        yield limits


def is_limited() -> bool:
    """Say whether this thread is inside `limited`, where nobody would see a picture."""
    return hasattr(_this_thread, "is_limited")


@contextmanager
def no_printing() -> Iterator[None]:
    """Inside this `with`, print does nothing: printing a board is far slower than stepping it."""
    with TURN, _swapped(builtins, "print", _muted(builtins.print)):
        yield


def use_tracer(tracer: Tracer | None) -> None:
    """Call `sys.settrace`, unless that would change nothing."""
    if sys.gettrace() != tracer:  # from Python 3.12, a change is slow when the stack is deep
        sys.settrace(tracer)


def _refuse_input(*_: object, **__: object) -> NoReturn:
    raise AskedForInput


def _bystanders() -> set[threading.Thread]:
    """Return the other threads that are running already, whose output is none of our business."""
    return set(threading.enumerate()) - {threading.current_thread()}


def _muted(action: Callable[..., object]) -> Callable[..., object]:
    """Return a version of an action that does nothing, except on a bystander's thread."""
    bystanders = _bystanders()

    def only_for_bystanders(*args: object, **options: object) -> object:
        return action(*args, **options) if threading.current_thread() in bystanders else None

    return only_for_bystanders


class _Printed(io.TextIOBase):
    """Stands in for stdout, and keeps the start of what is written."""

    def __init__(self) -> None:
        self.text = ""
        self._bystanders = _bystanders()
        self._stdout = sys.stdout

    def write(self, text: str) -> int:
        if threading.current_thread() in self._bystanders:
            self._stdout.write(text)
        elif len(self.text) < MAX_PRINTED:
            self.text += text[: MAX_PRINTED - len(self.text)]
        return len(text)


@contextmanager
def _swapped(owner: object, name: str, value: object) -> Iterator[None]:
    """Replace an attribute for a while. `unittest.mock` would do, but it is slow to import."""
    before = dict(vars(owner))  # a method is not there, since it belongs to the class
    setattr(owner, name, value)
    try:
        yield
    finally:
        if name in before:
            setattr(owner, name, before[name])
        else:
            delattr(owner, name)
