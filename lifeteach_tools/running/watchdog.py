"""Interrupting Python code when its time is up. It needs no signals, so it works on Windows."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

HAS_THREADS = sys.platform != "emscripten"  # Python in a browser has none


class Watchdog:
    """Raises an exception in the thread that made it, whenever `is_overdue()` is true."""

    def __init__(self, is_overdue: Callable[[], bool], exception: type[BaseException]) -> None:
        self._is_overdue = is_overdue
        self._exception = exception
        self._lock = threading.Lock()
        self._has_fired = False

    def has_fired(self) -> bool:
        """Say whether the exception was sent since `reset`. None is still to be sent afterwards."""
        with self._lock:
            return self._has_fired

    def reset(self) -> None:
        self._has_fired = False

    @contextmanager
    def from_a_thread(self) -> Iterator[None]:
        """Look twenty times a second, which does not slow the watched code."""
        import ctypes

        thread = ctypes.c_ulong(threading.get_ident())
        exception = ctypes.py_object(self._exception)
        # Waiting on an Event would allocate memory, which would count as the answer's storage.
        in_use = threading.Lock()

        def watch() -> None:
            while not in_use.acquire(timeout=0.05):
                with self._lock:
                    if self._is_overdue():
                        self._has_fired = True
                        # Never withdraw it: on Python 3.11, the next traced call would hang.
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, exception)

        with in_use:
            threading.Thread(target=watch, daemon=True).start()
            yield

    @contextmanager
    def from_inside(self) -> Iterator[None]:
        """Look at every few hundredth jump or call. This needs no thread, but is slower."""
        monitoring = sys.monitoring  # type: ignore[attr-defined]  # browsers have Python 3.14
        tool = next(tool for tool in range(6) if monitoring.get_tool(tool) is None)
        countdown = 0

        def look(*_: object) -> None:
            nonlocal countdown
            countdown = (countdown + 1) % 250
            if countdown == 0 and self._is_overdue():
                self._has_fired = True
                raise self._exception

        monitoring.use_tool_id(tool, "lifeteach")
        monitoring.register_callback(tool, monitoring.events.JUMP, look)
        monitoring.register_callback(tool, monitoring.events.PY_START, look)
        monitoring.set_events(tool, monitoring.events.JUMP | monitoring.events.PY_START)
        try:
            yield
        finally:
            monitoring.set_events(tool, monitoring.events.NO_EVENTS)
            monitoring.free_tool_id(tool)
