"""Calling a student's function without letting it hang, flood or end the kernel.

This runs in the student's own process, so it cannot stop one long call into C (`time.sleep(999)`,
`10 ** 10 ** 9`), `os._exit`, or one huge allocation. `lifeteach grade` uses a process for that.
"""

import builtins
import ctypes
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

Tracer = Callable[[FrameType, Any, Any], Any]
MAX_PRINTED = 600  # characters kept from one call

# A widget's callback can run on another thread while a cell is running. Whatever swaps a global,
# or uses the solver, holds this lock, so that the two take turns.
TURN = threading.RLock()


class Stopped(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


FATAL = (Stopped, SystemExit, RecursionError, MemoryError)  # after one of these, try nothing more


class OutOfTime(Stopped):
    def __init__(self) -> None:
        # A bare `except:` would swallow this. So trace the student's frames, and raise it again
        # from the first line of their handler.
        frame: FrameType | None = sys._getframe(1)
        theirs = []
        while frame and frame.f_code is not Limits.call.__code__:
            theirs.append(frame)
            frame = frame.f_back
        if frame and theirs:
            sys.settrace(lambda *_: None)
            for frame in theirs:
                frame.f_trace = _raise_again


def _raise_again(frame: FrameType, event: str, _: Any) -> Tracer:
    if event == "line":
        raise OutOfTime
    return _raise_again


class AskedForInput(Stopped):
    pass


def _refuse_input(*_: Any, **__: Any) -> NoReturn:
    raise AskedForInput


def _bystanders() -> set[threading.Thread]:
    """Return the other threads that are running already, whose output is none of our business."""
    return set(threading.enumerate()) - {threading.current_thread()}


def _only_for(threads: set[threading.Thread], action: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *a, **k: action(*a, **k) if threading.current_thread() in threads else None


@contextmanager
def _swapped(owner: Any, name: str, value: Any) -> Iterator[None]:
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


@contextmanager
def no_printing() -> Iterator[None]:
    """Inside this `with`, print does nothing: printing a board is far slower than stepping it."""
    with TURN, _swapped(builtins, "print", _only_for(_bystanders(), builtins.print)):
        yield


class _Printed(io.TextIOBase):
    def __init__(self) -> None:
        self.text, self.others, self.stream = "", _bystanders(), sys.stdout

    def write(self, text: str) -> int:
        if threading.current_thread() in self.others:
            self.stream.write(text)
        elif len(self.text) < MAX_PRINTED:
            self.text += text[: MAX_PRINTED - len(self.text)]
        return len(text)


@dataclass
class Outcome:
    value: Any = None
    error: BaseException | None = None
    printed: str = ""


def use_tracer(tracer: Tracer | None) -> None:
    if sys.gettrace() != tracer:  # from Python 3.12, a change is slow when the stack is deep
        sys.settrace(tracer)


class Budget:
    """Seconds of work. Waiting counts for a third, so that a busy machine fails nobody."""

    def __init__(self, seconds: float) -> None:
        self.work, self.wait = time.process_time() + seconds, time.monotonic() + 3 * seconds

    def spent(self) -> bool:
        return time.process_time() > self.work or time.monotonic() > self.wait


class _OnThread:
    """A class attribute that is true only on the thread that made it."""

    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def __get__(self, *_: Any) -> bool:
        return threading.current_thread() is self.thread


class Limits:
    """Makes calls under a watchdog. Get one from `limited`."""

    active = False  # whether this thread is using one; it draws no pictures meanwhile

    def __init__(self, each: float, in_all: float) -> None:
        self.each, self.in_all, self.fired = each, Budget(in_all), False
        self.budget: Budget | None = None  # of the call that is running
        self.thread = ctypes.c_ulong(threading.get_ident())
        self.lock, self.output = threading.Lock(), _Printed()
        # Held until the end. Waiting on an Event would allocate, and count as the answer's storage.
        self.in_use = threading.Lock()
        self.in_use.acquire()

    def watch(self) -> None:
        # An asynchronous exception needs no signals, so it works on every system and thread. It is
        # never withdrawn: on Python 3.11, withdrawing one makes the next traced call hang.
        while not self.in_use.acquire(timeout=0.05):
            with self.lock:
                if (budget := self.budget) and (budget.spent() or self.in_all.spent()):
                    self.fired = True
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        self.thread, ctypes.py_object(OutOfTime)
                    )

    def call(
        self,
        function: Callable[..., Any],
        *args: Any,
        tracer: Tracer | None = None,
        more: float = 0,
    ) -> Outcome:
        """Call the function, and report whatever it raises, except the user's own interrupt."""
        outcome, previous, self.output.text, self.fired = Outcome(), sys.gettrace(), "", False
        try:
            try:
                self.budget = Budget(self.each + more)
                use_tracer(tracer)
                outcome.value = function(*args)
            finally:
                self.budget = None
                use_tracer(previous)
                with self.lock:  # after this, no OutOfTime is still on its way
                    if self.fired:
                        raise OutOfTime
        except BaseException as error:
            self.budget = None
            use_tracer(previous)
            cause: BaseException | None = error
            while isinstance(cause, OutOfTime):
                cause = cause.__context__
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            outcome.error = error
        outcome.printed = self.output.text
        return outcome


@contextmanager
def limited(each: float, in_all: float) -> Iterator[Limits]:
    """Limit the seconds of each call and of them all, capture printing, and refuse input."""
    with TURN, ExitStack() as stack:
        limits = Limits(each, in_all)
        stack.enter_context(redirect_stdout(limits.output))
        stack.enter_context(redirect_stderr(limits.output))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        swaps: list[tuple[Any, str, Any]] = [
            (builtins, "input", _refuse_input),
            (sys, "breakpointhook", _refuse_input),
            (sys, "stdin", io.StringIO()),
            (Limits, "active", _OnThread()),
        ]
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            publish = _only_for(limits.output.others, shell.display_pub.publish)
            swaps.append((shell.display_pub, "publish", publish))
            swaps.append((shell, "ask_exit", sys.exit))  # IPython's exit() ends the kernel
        for owner, name, value in swaps:
            stack.enter_context(_swapped(owner, name, value))
        threading.Thread(target=limits.watch, daemon=True).start()
        stack.callback(limits.in_use.release)
        yield limits
