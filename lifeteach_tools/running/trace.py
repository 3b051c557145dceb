"""Recording a real run of any function: each statement, each loop head, each read and write."""

import ast
import copy
import inspect
import sys
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from lifeteach_tools.running.limits import Limits, Outcome, OutOfTime
from lifeteach_tools.running.outline import Counter, Loop, Outline, assigned_beside, fresh_levels
from lifeteach_tools.running.source import Place, is_students, students_line
from lifeteach_tools.running.watched import Index, Storage, differences, snapshot, watch

MAX_MOMENTS = 100_000
MAX_KEPT = 2_000_000  # entries in all the snapshots: a runaway loop may be growing a list
SCALARS = (int, float, str, tuple, range, np.generic, type(None))
Entry = tuple[Storage, Index]


@dataclass
class Head:
    """One arrival at the top of a loop, which is where its invariant should hold."""

    loop: Loop
    turn: int  # how many turns are finished
    moment: int
    counter: Counter | None
    leaving: bool = False  # the loop ends here


@dataclass(slots=True)
class Moment:
    """The state just before one statement runs, and what that statement then does."""

    call: "Call"
    line: int | None  # None once the function has ended
    statement: ast.stmt | None
    values: dict[str, Any]  # at a `for` loop's head, its variables are those about to be used
    arrays: dict[str, Storage]  # the variables that are whole lists or arrays, and not views
    inside: tuple[Head, ...]  # the latest head of each loop under way, outermost first
    head: Head | None = None
    reads: dict[Entry, None] = field(default_factory=dict)  # in order, without repeats
    writes: dict[Entry, None] = field(default_factory=dict)


@dataclass(eq=False)
class Call:
    """One call of the function, or of another of the user's that has a loop."""

    frame: FrameType
    outline: Outline
    around: tuple[Head, ...]  # the callers' loops
    heads: list[Head] = field(default_factory=list)  # its own
    last: Moment | None = None
    undecided: Head | None = None  # only the next line shows whether the loop went on


class StaleRead(NamedTuple):
    """A read of an entry that had been overwritten and changed."""

    cell: Index
    moment: int
    place: Place | None
    of_argument: bool  # and not of some copy


class Trace:
    """A run of `function(*args)`, on copies of the arguments."""

    def __init__(self, limits: Limits, function: Callable[..., Any], *args: Any) -> None:
        self.code = function.__code__
        self.outlines = {self.code: Outline(self.code)}
        self.moments: list[Moment] = []
        self.heads: list[Head] = []
        self.stale: list[StaleRead] = []
        self.last_locals: dict[str, Any] = {}
        self._calls: list[Call] = []
        self._unwatched: dict[int, Storage] = {}
        self._kept = 0

        self.args: list[Any] = [self._watch_argument(value) for value in args]
        self.given: list[Storage] = [a.storage for a in self.args if hasattr(a, "storage")]
        self.outcome: Outcome = limits.call(function, *self.args, tracer=self._enter)
        call = self.moments[0].call if self.moments else None
        call = call or Call(sys._getframe(), self.outlines[self.code], ())
        values, arrays = self._look(self.last_locals or call.frame.f_locals if call.last else {})
        self.moments.append(Moment(call, None, None, values, arrays, ()))

    @cached_property
    def needed(self) -> dict[int, set[str]]:
        """For each head's moment, the variables whose values the rest of the run goes on to use."""
        later: dict[Call, set[str]] = {}
        found = {}
        for moment in reversed(self.moments):
            if moment.statement:
                read, assigned = moment.call.outline.uses(moment.statement)
                assigned = assigned | assigned_beside(moment.statement, moment.values)
                later[moment.call] = later.get(moment.call, set()) - assigned | read
            if moment.head:
                found[moment.head.moment] = later[moment.call]
        return found

    def _watch_argument(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim in (1, 2):
            watched = watch(np.array(value, order="C"), self._report)
        elif type(value) is list:
            watched = watch(copy.deepcopy(value), self._report)
        else:
            return copy.deepcopy(value)
        watched.storage.given = self._refresh(watched.storage)
        return watched

    def _report(self, storage: Storage, action: str, indices: list[Index]) -> None:
        if not self.moments or self.moments[-1].line is None:
            return
        now = len(self.moments) - 1
        record = self.moments[now].writes if action == "write" else self.moments[now].reads
        for index in indices:
            record[storage, index] = None
            if action == "write":
                storage.written.setdefault(index, now)
            elif index in storage.written and len(self.stale) < 9999 and _changed(storage, index):
                place = None if self.stale else self._students_line()
                self.stale.append(StaleRead(index, now, place, storage in self.given))

    def _students_line(self) -> Place | None:
        stack = list(traceback.walk_stack(sys._getframe()))
        depth = [frame for frame, _ in stack].index(self.moments[0].call.frame)
        return students_line(stack[: depth + 1])

    def _enter(self, frame: FrameType, *_: Any) -> Any:
        """Decide whether to follow a call. Otherwise what it does belongs to the calling line."""
        if self._calls and not self._has_loops(frame.f_code):
            return None
        if not self._calls and (self.moments or frame.f_code is not self.code):
            return None
        around = self.moments[-1].inside if self.moments else ()
        self._calls.append(Call(frame, self.outlines[frame.f_code], around))
        return self._follow

    def _has_loops(self, code: CodeType) -> bool:
        if not is_students(code) or code.co_flags & inspect.CO_GENERATOR:
            return False
        if code not in self.outlines:
            self.outlines[code] = Outline(code)
        return bool(self.outlines[code].loops)

    def _follow(self, frame: FrameType, event: str, detail: Any) -> Any:
        call = self._calls[-1]
        if event == "line":
            if len(self.moments) >= MAX_MOMENTS or self._kept > MAX_KEPT:
                raise OutOfTime
            self._arrive(call, frame.f_lineno)
        elif event == "exception" and not issubclass(detail[0], StopIteration):
            call.undecided = None
        elif event == "return":
            self._decide(call, 0, frame.f_locals)
            self._calls.pop()
            if not self._calls:
                self.last_locals = dict(frame.f_locals)
            elif last := self._calls[-1].last:  # the caller's statement has more to do
                self._record(last.call, last.line, last.call.frame.f_locals)
        return self._follow

    def _arrive(self, call: Call, line: int) -> None:
        statement = call.outline.statements.get(line)
        loop = call.outline.loops.get(statement) if statement else None
        repeated = statement and call.last and statement is call.last.statement
        if repeated and not (loop and loop.has_in_body(line)):
            return  # a statement of several lines, or a comprehension, is one moment
        local = call.frame.f_locals
        self._adopt(call, local)
        self._decide(call, line, local)
        while call.heads and (
            call.heads[-1].leaving
            or not (call.heads[-1].loop is loop or call.heads[-1].loop.has_in_body(line))
        ):
            call.heads.pop()
        if loop:
            self._record_head(call, loop, local)
        else:
            self._record(call, statement.lineno if statement else line, local)

    def _record(self, call: Call, line: int | None, local: dict[str, Any]) -> Moment:
        statement = call.outline.statements.get(line or 0)
        call.last = Moment(call, line, statement, *self._look(local), (*call.around, *call.heads))
        self.moments.append(call.last)
        return call.last

    def _record_head(self, call: Call, loop: Loop, local: dict[str, Any]) -> Head:
        before = call.heads.pop() if call.heads and call.heads[-1].loop is loop else None
        head = Head(loop, before.turn + 1 if before else 0, len(self.moments), None)
        call.heads.append(head)
        moment = self._record(call, loop.node.lineno, local)
        head.counter = (
            before.counter if before else loop.counter(call.frame.f_globals | moment.values)
        )
        for name in loop.targets:  # they still have their values from the last turn
            moment.values.pop(name, None)
        if head.counter:
            moment.values[head.counter.name] = head.counter.start + head.turn * head.counter.step
        call.undecided = moment.head = head
        self.heads.append(head)
        return head

    def _decide(self, call: Call, line: int, local: dict[str, Any]) -> None:
        """Complete the last head, now that the line after it is known."""
        head, call.undecided = call.undecided, None
        if not head:
            return
        loop, values = head.loop, self.moments[head.moment].values
        if loop.has_in_body(line):
            values |= self._look({name: local[name] for name in loop.targets if name in local})[0]
            return
        if isinstance(loop.node, ast.While) and loop.has_in_body(loop.node.lineno):
            # Python does not report the last test of a `while` loop that is all on one line.
            if any(value is not values.get(name) for name, value in self._look(local)[0].items()):
                head, call.undecided = self._record_head(call, loop, local), None
        head.leaving = True

    def _adopt(self, call: Call, local: dict[str, Any]) -> None:
        """Watch a list or an array that was just made, by swapping it as a debugger can."""
        match call.last and call.last.statement:
            case ast.Assign([ast.Name(name)], made) | ast.AnnAssign(ast.Name(name), _, made) if (
                made
            ):
                value = local.get(name)
                if id(value) in self._unwatched or getattr(value, "storage", None):
                    return
                if (type(value) is list and fresh_levels(made)) or _owns_its_entries(value):
                    local[name] = watch(value, self._report, fresh_levels(made))

    def _look(self, local: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Storage]]:
        """Return the variables' values as they are now, and the storage of the whole arrays."""
        states = {storage: self._refresh(storage) for storage in self.given}
        values, arrays = dict[str, Any](), dict[str, Storage]()
        for name, value in local.items():
            if isinstance(value, SCALARS):
                values[name] = value
            elif isinstance(value, list | bytearray | deque) or np.ndim(_array(value)) in (1, 2):
                if storage := self._storage_of(value):
                    values[name] = states[storage] if storage in states else self._refresh(storage)
                    arrays[name] = storage
                else:
                    values[name] = snapshot(value)
            elif isinstance(value, dict | set):
                values[name] = value.copy()
                self._kept += len(value)
        return values, arrays

    def _storage_of(self, array: Any) -> Storage | None:
        """Return None for a view of part of another array."""
        storage: Storage | None = getattr(array, "storage", None)
        if storage:
            whole = (
                storage.live is array
                or storage.live.__class__ is np.ndarray
                and (storage.live.shape == array.shape and storage.live.strides == array.strides)
            )
            return storage if whole else None
        if id(array) not in self._unwatched:
            self._unwatched[id(array)] = Storage(array, self._report)
        return self._unwatched[id(array)]

    def _refresh(self, storage: Storage) -> Any:
        """Keep a snapshot if there has been a change, which also shows writes such as `append`."""
        if not storage.states or not storage.is_unchanged():
            state = snapshot(storage.live)
            if storage.states:
                self._report(storage, "write", differences(storage.states[-1], state))
            storage.times.append(len(self.moments))
            storage.states.append(state)
            self._kept += _size(state)
        return storage.states[-1]


def _array(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, np.ndarray) else 0


def _size(state: Any) -> int:
    if isinstance(state, np.ndarray):
        return state.nbytes // 8
    return sum(len(row) if isinstance(row, list) else 1 for row in state)


def _owns_its_entries(value: Any) -> bool:
    flags = value.flags if isinstance(value, np.ndarray) and value.ndim in (1, 2) else None
    return bool(flags and flags.owndata and flags.c_contiguous)


def _changed(storage: Storage, index: Index) -> bool:
    """Say whether an entry of an argument, or of a copy of one, is not what it was at the call."""
    if storage.given is None:
        return False
    then, now = storage.given, storage.live
    try:
        for k in index:
            then, now = then[k], list.__getitem__(now, k) if isinstance(now, list) else now[k]
        return bool(then != now)
    except (IndexError, TypeError, ValueError):  # the list has changed shape
        return False
