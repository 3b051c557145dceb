"""Recording a real run of any function: each statement, each loop head, each read and write.

Three things report to a `Trace`: `sys.settrace` gives the statements, `heads.py` the loop heads,
and `watched.py` the reads and writes.
"""

import ast
import copy
import inspect
import sys
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from lifeteach_tools.running.heads import HOOK_PREFIX, Counting, Turns, Watcher, position_of
from lifeteach_tools.running.limits import Limits, OutOfTime, Tracer
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.outline import Outline, assigned_beside, fresh_levels
from lifeteach_tools.running.source import (
    Definition,
    Place,
    definition,
    is_students,
    start_of,
    students_line,
)
from lifeteach_tools.running.values import copied
from lifeteach_tools.running.watched import (
    Action,
    Index,
    Snapshot,
    Storage,
    differences,
    snapshot,
    watch,
)

MAX_MOMENTS = 100_000
MAX_KEPT = 2_000_000  # entries in all the snapshots: a runaway loop may be growing a list
MAX_STALE_READS = 9999
UNCHANGING = (int, float, str, tuple, range, np.generic, type(None))
Entry = tuple[Storage, Index]


@dataclass
class Head:
    """One arrival at the top of a loop, which is where its invariant should hold."""

    loop: Loop
    turn: int  # how many turns are finished
    moment: int
    counter: Counting | None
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
    last: Moment | None = None


class StaleRead(NamedTuple):
    """A read of an entry that had been overwritten and changed."""

    cell: Index
    moment: int
    place: Place | None
    of_argument: bool  # and not of some copy


class Trace(Watcher):
    """A run of `function(*args)`, on copies of the arguments."""

    def __init__(self, limits: Limits, function: Callable[..., object], *args: object) -> None:
        super().__init__(loops_of(function))
        self.moments: list[Moment] = []
        self.heads: list[Head] = []
        self.stale: list[StaleRead] = []
        self._function = function
        self._trees: dict[tuple[str, str, int], Definition] = {}  # by file, name and first line
        self._calls: list[Call] = []  # those under way that are being followed
        self._latest: dict[Turns, Head] = {}
        self._unwatched: dict[int, Storage] = {}  # by the id of the list or array
        self._kept = 0
        self._last_variables: dict[str, object] = {}

        twin = self.called(function)
        self.code = twin.__code__
        self.outlines = {self.code: Outline(definition(function))}
        self.given: list[Storage] = []  # the arguments that are lists or arrays
        self.args = [self._watch_argument(value) for value in args]
        self.outcome = limits.call(twin, *self.args, tracer=self._on_call)

        if self.moments:
            call = self.moments[0].call
            variables = self._last_variables or call.frame.f_locals
        else:  # it could not even be called
            call = Call(sys._getframe(), self.outlines[self.code])
            variables = {}
        self.moments.append(Moment(call, None, None, *self._look(variables), ()))

    @cached_property
    def needed(self) -> dict[int, set[str]]:
        """For each head's moment, the live variables: those whose values the run goes on to use."""
        later: dict[Call, set[str]] = defaultdict(set)
        found = {}
        for moment in reversed(self.moments):
            if moment.statement:
                read, assigned = moment.call.outline.uses(moment.statement)
                assigned = assigned | assigned_beside(moment.statement, moment.values)
                later[moment.call] = (later[moment.call] - assigned) | read
            if moment.head:
                found[moment.head.moment] = later[moment.call]
        return found

    # Loop heads

    def wants(self, function: FunctionType) -> bool:
        """Want the student's functions, and note each one's loops and inner functions."""
        if function is not self._function and not is_students(function.__code__):
            return False
        for loop in loops_of(function):
            self.loops.setdefault(position_of(loop), loop)
        for node in ast.walk(definition(function) or ast.Pass()):
            if isinstance(node, Definition):
                filename = function.__code__.co_filename
                name, line = start_of(node)
                # A twin has no decorators, so it starts at its `def`.
                self._trees[filename, name, line] = self._trees[filename, name, node.lineno] = node
        return True

    def at_head(self, turns: Turns) -> None:
        call = self._calls[-1]
        if not turns.loop or turns.frame is not call.frame:  # a generator, which is not followed
            return
        if turns.turn > 0:  # the first head is the moment at which the statement was reached
            self._record(call, turns.loop.node.lineno, call.frame.f_locals)
        head = Head(turns.loop, turns.turn, len(self.moments) - 1, turns.counting)
        self._latest[turns] = head
        self.heads.append(head)

        moment = self.moments[-1]
        moment.head = head
        moment.inside = self._inside()
        for name in turns.loop.targets:  # they still have their values from the last turn
            moment.values.pop(name, None)
        moment.values |= turns.counter

    def after_test(self, turns: Turns, goes_on: bool) -> None:
        if head := self._latest.get(turns):
            head.leaving = not goes_on
            if goes_on and isinstance(head.loop.node, ast.For):
                items = _bound(head.loop.node.target, turns.item)
                self.moments[head.moment].values |= self._look(items)[0]

    def _inside(self) -> tuple[Head, ...]:
        heads = map(self._latest.get, self.running)
        return tuple(head for head in heads if head and not head.leaving)

    # Statements

    def _on_call(self, frame: FrameType, *_: object) -> Tracer | None:
        """Decide whether to follow a call. Otherwise what it does belongs to the calling line."""
        if self._calls:
            is_followed = self._has_loop(frame.f_code)
        else:
            is_followed = frame.f_code is self.code and not self.moments
        if not is_followed:
            return None
        self._calls.append(Call(frame, self.outlines[frame.f_code]))
        return self._on_event

    def _has_loop(self, code: CodeType) -> bool:
        tree = self._trees.get((code.co_filename, code.co_name, code.co_firstlineno))
        if not tree or code.co_flags & inspect.CO_GENERATOR:
            return False
        if code not in self.outlines:
            self.outlines[code] = Outline(tree)
        return self.outlines[code].has_loop

    def _on_event(self, frame: FrameType, event: str, _: object) -> Tracer:
        if event == "line":
            self._on_line(self._calls[-1], frame.f_lineno)
        elif event == "return":
            self._calls.pop()
            if not self._calls:
                self._last_variables = dict(frame.f_locals)
            elif last := self._calls[-1].last:  # the caller's statement has more to do
                self._record(last.call, last.line, last.call.frame.f_locals)
        return self._on_event

    def _on_line(self, call: Call, line: int) -> None:
        # Fetch it only once: before Python 3.13, that would undo what `_adopt` puts in it.
        variables = call.frame.f_locals
        statement = call.outline.statements.get(line)
        if statement and call.last and statement is call.last.statement:
            return  # a statement of several lines, or a comprehension, is one moment
        if call.outline.statements and not _is_real(statement):
            return
        self._adopt(call, variables)
        if not self._is_running(call, statement):  # `at_head` records its later turns
            self._record(call, statement.lineno if statement else line, variables)

    def _is_running(self, call: Call, statement: ast.stmt | None) -> bool:
        loops = (turns.loop for turns in self.running if turns.frame is call.frame)
        return any(loop and loop.node is statement for loop in loops)

    def _record(self, call: Call, line: int | None, variables: Mapping[str, object]) -> None:
        if len(self.moments) >= MAX_MOMENTS or self._kept > MAX_KEPT:
            raise OutOfTime
        statement = call.outline.statements.get(line or 0)
        values, arrays = self._look(variables)
        call.last = Moment(call, line, statement, values, arrays, self._inside())
        self.moments.append(call.last)

    # Reads and writes

    def _watch_argument(self, value: Any) -> Any:
        if _is_table(value):
            own_copy = copied(value)
        elif type(value) is list:
            own_copy = copy.deepcopy(value)  # unlike `copied`, it lets the student see aliased rows
        else:
            return copied(value)
        watched, storage = watch(own_copy, self._report)
        storage.given = self._refresh(storage)
        self.given.append(storage)
        return watched

    def _adopt(self, call: Call, variables: dict[str, object]) -> None:
        """Watch a list or an array that was just made, by swapping it as a debugger can."""
        match call.last and call.last.statement:
            case ast.Assign([ast.Name(name)], made) | ast.AnnAssign(ast.Name(name), _, made):
                value: Any = variables.get(name)
                if not made or id(value) in self._unwatched or getattr(value, "storage", None):
                    return
                if (type(value) is list and fresh_levels(made)) or _owns_its_entries(value):
                    variables[name], _ = watch(value, self._report, fresh_levels(made))

    def _report(self, storage: Storage, action: Action, indices: list[Index]) -> None:
        """Note that the running statement has read or written these entries."""
        if not self.moments or self.moments[-1].line is None:
            return
        now = len(self.moments) - 1
        for index in indices:
            if action == "write":
                self.moments[now].writes[storage, index] = None
                storage.written.setdefault(index, now)
                continue
            self.moments[now].reads[storage, index] = None
            if len(self.stale) < MAX_STALE_READS and storage.has_changed(index):
                place = None if self.stale else self._students_line()  # it is slow to find
                self.stale.append(StaleRead(index, now, place, storage in self.given))

    def _students_line(self) -> Place | None:
        """Return the line that is running, looking no further out than the traced function."""
        stack = list(traceback.walk_stack(sys._getframe()))
        depth = [frame for frame, _ in stack].index(self.moments[0].call.frame)
        return students_line(stack[: depth + 1])

    def _look(self, variables: Mapping[str, Any]) -> tuple[dict[str, object], dict[str, Storage]]:
        """Return the variables' values as they are now, and the storage of the whole arrays."""
        states = {storage: self._refresh(storage) for storage in self.given}
        values: dict[str, object] = {}
        arrays: dict[str, Storage] = {}
        for name, value in variables.items():
            if name.startswith(HOOK_PREFIX):
                continue
            if isinstance(value, UNCHANGING):
                values[name] = value
            elif isinstance(value, list | bytearray | deque) or _is_table(value):
                if storage := self._storage_of(value):
                    values[name] = states[storage] if storage in states else self._refresh(storage)
                    arrays[name] = storage
                else:
                    values[name] = snapshot(value)
            elif isinstance(value, dict | set):
                values[name] = value.copy()
                self._kept += len(value)
        return values, arrays

    def _storage_of(self, array: object) -> Storage | None:
        """Return the storage of a list or an array, or None if it is a view of part of another."""
        storage: Storage | None = getattr(array, "storage", None)
        if storage:
            return storage if storage.is_all_shown_by(array) else None
        if id(array) not in self._unwatched:
            self._unwatched[id(array)] = Storage(array, self._report)
        return self._unwatched[id(array)]

    def _refresh(self, storage: Storage) -> Snapshot:
        """Keep a snapshot if there has been a change, which also shows writes such as `append`."""
        if not storage.states or not storage.is_unchanged():
            state = snapshot(storage.live)
            if storage.states:
                self._report(storage, "write", differences(storage.states[-1], state))
            storage.times.append(len(self.moments))
            storage.states.append(state)
            self._kept += _size(state)
        return storage.states[-1]  # type: ignore[no-any-return]


def _bound(target: ast.expr, item: object) -> dict[str, object]:
    """Return the variables that `for target in ...` is about to assign, given the item."""
    if isinstance(target, ast.Name):
        return {target.id: item}
    variables: dict[str, object] = {}
    if isinstance(target, ast.Tuple) and isinstance(item, tuple | list | np.ndarray):
        for part, value in zip(target.elts, copied(item, levels=1), strict=False):
            variables |= _bound(part, value)
    return variables


def _is_real(statement: ast.stmt | None) -> bool:
    """Tell a statement from a docstring, and from the `def` line, where a twin has hooks."""
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Constant)
    return statement is not None


def _is_table(value: object) -> TypeGuard[np.ndarray]:
    return isinstance(value, np.ndarray) and value.ndim in (1, 2)


def _owns_its_entries(value: object) -> bool:
    return _is_table(value) and value.flags.owndata and value.flags.c_contiguous


def _size(state: Snapshot) -> int:
    if isinstance(state, np.ndarray):
        return state.nbytes // 8
    return sum(len(row) if isinstance(row, list) else 1 for row in state)
