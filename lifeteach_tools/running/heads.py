"""Running the real function, and stopping at each loop head. The prover and the stepper both do.

The function is compiled again with hooks, which call a `Watcher`. We call this copy its twin. So

    for k in range(n):              with _lt_watcher.enter(position, range(n)) as turns:
        total += f(a[k])                ...  # assign the variables that `turns.jump()` returns
                                        while turns.head():
                            becomes         k = turns.item
                                            total += _lt_watcher.called(f)(a[_lt_watcher.index(k)])

Every name that is added starts with `HOOK_PREFIX`, and every line keeps its number.
"""

import ast
import copy
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, Self, TypeVar

from lifeteach_tools.running.loops import Loop, is_range, reversal_of
from lifeteach_tools.running.source import (
    Definition,
    assigned_in,
    codes_within,
    definition,
    in_numpy,
    is_written_negative,
)

HOOK_PREFIX = "_lt_"
Position = tuple[str, int, int]  # of a loop: its file, line and column
T = TypeVar("T")
_NO_MORE = object()
_RANGE_ITERATORS = (type(iter(range(0))), type(iter(range(2**64))))


class Counting(NamedTuple):
    """How a `for` loop counts: after n turns, the variable is `start + n * step`."""

    name: str
    start: int
    step: int


class Watcher:
    """Follows some loops through a call of `watcher.called(function)`.

    A subclass overrides the methods from `wants` down.
    """

    def __init__(self, loops: Iterable[Loop]) -> None:
        self.loops = {position_of(loop): loop for loop in loops}
        self.running: list[Turns] = []  # the loops that are under way, outermost first
        self._twins: dict[FunctionType, FunctionType] = {}

    def called(self, function: Callable[..., T]) -> Callable[..., T]:
        """Return the function to call in place of this one."""
        if not inspect.isfunction(function):
            return function
        if function not in self._twins:
            self._twins[function] = _twin(function, self) if self.wants(function) else function
        return self._twins[function]

    def enter(self, position: Position, *source: Iterable[object]) -> "Turns":
        """Start a loop. `source` is what follows `in`, and a `while` loop has none."""
        items = iter(source[0]) if source else None
        return Turns(self, self.loops.get(position), sys._getframe(1), items)

    def backwards(self, numbers: range) -> range:
        """Reverse `range(a, b)` as `range(b - 1, a - 1, -1)`, which Python does unless it is empty.

        A clause sees the first index even of a loop that takes no turn, so the two must agree.
        """
        turns = -((numbers.start - numbers.stop) // numbers.step)  # negative if a is past b
        last = numbers.start + (turns - 1) * numbers.step
        return range(last, numbers.start - numbers.step, -numbers.step)

    def leave(self) -> None:
        self.at_return(sys._getframe(1))

    def wants(self, function: FunctionType) -> bool:
        """Say whether to add hooks to a function that is called."""
        return not in_numpy(function)

    def index(self, key: T) -> T:
        """See an index that is about to be used, unless it is written as, say, `-1`."""
        return key

    def jump(self, turns: "Turns") -> dict[str, object]:
        """See a loop that is just beginning, and return new values for any of its variables."""
        return {}

    def at_head(self, turns: "Turns") -> None:
        """See a loop's head, before its test is made or its next item is taken."""

    def after_test(self, turns: "Turns", goes_on: bool) -> None:
        """Hear whether the loop takes another turn."""

    def at_return(self, frame: FrameType) -> None:
        """See a function that is returning, or raising."""


class Turns:
    """One loop, from when it is reached until it is left. `loop` is None if it is not watched."""

    def __init__(
        self, watcher: Watcher, loop: Loop | None, frame: FrameType, items: Iterator[object] | None
    ) -> None:
        self.watcher = watcher
        self.loop = loop
        self.frame = frame
        self.turn = -1  # how many turns are finished, once the first head is reached
        self.counting = _counting(loop.node, items) if loop else None
        self.items = items  # None for a `while` loop
        self.item: object = None

    def __enter__(self) -> Self:
        self.watcher.running.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.watcher.running.remove(self)

    @property
    def counter(self) -> dict[str, int]:
        """The index that this turn is about to use, by name. At the exit it is one step further."""
        if not self.counting:
            return {}
        return {self.counting.name: self.counting.start + self.turn * self.counting.step}

    def jump(self) -> dict[str, object]:
        return self.watcher.jump(self) if self.loop else {}

    def head(self) -> bool:
        """Arrive at the head. For a `for` loop, say whether there is another turn."""
        self.turn += 1
        if self.loop:
            self.watcher.at_head(self)
        if self.items is None:
            return True
        self.item = next(self.items, _NO_MORE)
        return self.goes_on(self.item is not _NO_MORE)

    def goes_on(self, test: object) -> bool:
        """Tell the watcher how the loop's test came out, and pass it on."""
        going = bool(test)
        if self.loop:
            self.watcher.after_test(self, going)
        return going


def position_of(loop: Loop) -> Position:
    return loop.function.__code__.co_filename, loop.node.lineno, loop.node.col_offset


def _counting(node: ast.For | ast.While, items: Any) -> Counting | None:
    """Find how a loop counts, without using up its items.

    An iterator tells what it holds only through `__reduce__`, which is meant for pickling.
    """
    match node:
        case ast.For(ast.Tuple([ast.Name(name), _])) if type(items) is enumerate:
            return Counting(name, items.__reduce__()[1][1], 1)  # type: ignore[arg-type]
        case ast.For(ast.Name(name)) if type(items) in _RANGE_ITERATORS:
            _, (numbers,), already_taken = items.__reduce__()
            numbers = numbers[already_taken:] if already_taken else numbers
            return Counting(name, numbers.start, numbers.step)
    return None


def _twin(function: FunctionType, watcher: Watcher) -> FunctionType:
    """Return a function with hooks added. It shares the globals and the closure of the real one."""
    real = function.__code__
    has_hooks = "_lt_watcher" in real.co_freevars  # it was defined inside a twin
    if has_hooks or not (tree := definition(function)):
        return function
    code = _compiled_with_hooks(tree, real.co_filename, real.co_freevars)
    cells = dict(zip(real.co_freevars, function.__closure__ or (), strict=True))
    cells["_lt_watcher"] = CellType(watcher)
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


# The outer function is never run. It only makes these names free variables of the twin.
_TWIN = """
def _lt_outer(_lt_watcher, {free}):
    def _lt_twin():
        try: pass
        finally: _lt_watcher.leave()
"""


@lru_cache(maxsize=256)
def _compiled_with_hooks(tree: Definition, filename: str, free: tuple[str, ...]) -> CodeType:
    hooked = _AddHooks(filename).visit(copy.deepcopy(tree))
    outer = _statement(_TWIN.format(free=", ".join(free)), tree)
    twin = outer.body[0]
    twin.args = hooked.args
    twin.body[0].body = [ast.Return(hooked.body)] if isinstance(tree, ast.Lambda) else hooked.body
    module = compile(ast.fix_missing_locations(ast.Module([outer], [])), filename, "exec")
    code = next(code for code in codes_within(module) if code.co_name == "_lt_twin")
    return code.replace(co_name=getattr(tree, "name", "<lambda>"))


def _statement(text: str, where: ast.stmt | ast.expr) -> Any:
    """Parse a statement, and put all of it where another node starts.

    Its type is whichever kind of node the text makes, which mypy cannot know.
    """
    (statement,) = ast.parse(text).body
    start = ast.Pass(lineno=where.lineno, col_offset=0, end_lineno=where.lineno, end_col_offset=0)
    for part in ast.walk(statement):
        ast.copy_location(part, start)
    return statement


def _hook(name: str, argument: ast.expr) -> ast.expr:
    """Return the syntax of `_lt_watcher.name(argument)`."""
    call: ast.Call = _statement(f"_lt_watcher.{name}()", argument).value
    call.args = [argument]
    return call


def _hook_index(index: ast.expr) -> ast.expr:
    if isinstance(index, ast.Tuple):
        return ast.Tuple(list(map(_hook_index, index.elts)), ast.Load())
    if isinstance(index, ast.Slice | ast.Starred) or is_written_negative(index):
        return index
    return _hook("index", index)


class _AddHooks(ast.NodeTransformer):
    """Rewrite each call, index and loop, as at the top of this file."""

    def __init__(self, filename: str) -> None:
        self.filename = filename

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = _hook("called", node.func)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        self.generic_visit(node)
        node.slice = _hook_index(node.slice)
        return node

    def visit_For(self, node: ast.For) -> ast.stmt:
        match node.iter:
            case ast.Call(ast.Name("list"), [numbers]) if is_range(numbers):
                node.iter = numbers  # the same turns, and we can still tell how it counts
        if is_range(node.iter) and (forwards := reversal_of(node.iter)):
            node.iter = _hook("backwards", forwards)
        self.generic_visit(node)
        loop = _statement(f"while {_turns(node)}.head(): _ = {_turns(node)}.item", node)
        loop.body[0].targets = [node.target]
        loop.body += node.body
        return self._inside_with(node, loop, node.iter)

    def visit_While(self, node: ast.While) -> ast.stmt:
        self.generic_visit(node)
        loop = _statement(f"while {_turns(node)}.head() and {_turns(node)}.goes_on(): pass", node)
        loop.test.values[1].args = [node.test]
        loop.body = node.body
        return self._inside_with(node, loop)

    def _inside_with(
        self, node: ast.For | ast.While, loop: ast.While, *source: ast.expr
    ) -> ast.stmt:
        """Put a rewritten loop inside its `with`, after the lines that let a replay jump."""
        position = (self.filename, node.lineno, node.col_offset)
        lines = [f"with _lt_watcher.enter({position}) as {_turns(node)}:"]
        lines.append(f" _lt_jump = {_turns(node)}.jump()")
        for name in _assigned_in_order(node):
            lines.append(f" if {name!r} in _lt_jump: {name} = _lt_jump[{name!r}]")
        hooked = _statement("\n".join(lines), node)
        hooked.items[0].context_expr.args += source
        loop.orelse = node.orelse
        hooked.body.append(loop)
        return hooked  # type: ignore[no-any-return]


def _assigned_in_order(loop: ast.stmt) -> list[str]:
    """List the variables that a loop assigns, in source order, as a frame then lists them."""
    nodes = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    assigned = assigned_in([loop])
    return list(dict.fromkeys(node.id for node in nodes if node.id in assigned))


def _turns(node: ast.stmt) -> str:
    """Name the variable that holds a loop's `Turns`."""
    return f"{HOOK_PREFIX}{node.lineno}_{node.col_offset}"
