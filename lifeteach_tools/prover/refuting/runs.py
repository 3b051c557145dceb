"""Running the real function, with a look at its variables at each loop head.

The function is compiled again with a call added at each head. That call can also put the loop
into a given state, which is how a counterexample that no run reaches is replayed.
"""

import ast
import copy
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from lifeteach_tools.prover.loops import Loop, assigned_in, in_numpy
from lifeteach_tools.prover.refuting.reasons import NegativeIndex, not_negative
from lifeteach_tools.running.limits import Stopped
from lifeteach_tools.running.source import codes_within, defaults, definition, parameters

MOST_TURNS = 10_000  # of one `while` loop, unless the input is large
AROUND = """
def _lt_outer(_lt_run, {}):
    def _lt_twin():
        try: pass
        finally: _lt_run.leave(_lt_run.locals())
"""


class Endless(Stopped):
    """A `while` loop has taken far more turns than its input can account for."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop


class Arrived(Stopped):
    """A replay has taken the step that it was asked for."""


@dataclass(eq=False)
class Visit:
    """One arrival at a loop's head."""

    loop: Loop
    state: dict[str, Any]
    last: bool  # whether the loop's test is about to fail
    turn: int
    serial: int  # counts every visit, whether it was recorded or not


@dataclass
class Jump:
    """A state to put a loop in as soon as it is reached."""

    loop: Loop
    turn: int
    values: dict[str, Any]


def copied(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(copied, value))
    return value.copy() if isinstance(value, np.ndarray | bytearray) else value


@dataclass
class Run:
    """One call, on copies of the arguments. Use `go` under `limited`."""

    function: Callable[..., Any]
    args: Sequence[Any]
    loops: Collection[Loop]
    jumps: list[Jump] | None = None
    watched: Callable[[Loop, int], bool] = lambda loop, turn: True  # the turns to record
    wraps: bool = False  # whether a negative index counts from the end, as it really does
    hooked: bool = True  # if not, the function itself is called, and none of its variables is seen
    patience: int = 0  # more turns for a `while` loop, as the numbers in the code may call for
    arrivals: int = 0
    visits: list[Visit] = field(default_factory=list)
    final: dict[str, Any] = field(default_factory=dict)  # what `ensures` sees
    locals = locals  # for the hooks, as the function may have a variable of that name

    def go(self) -> None:
        self.twins: dict[Callable[..., Any], Callable[..., Any]] = {}
        self.by_position = {_position(loop.function, loop.node): loop for loop in self.loops}
        self.running: list[_Turns] = []
        given = dict(zip(parameters(self.function), self.args, strict=False))
        self.olds = {f"old_{n}": value for n, value in (defaults(self.function) | given).items()}
        given = {name: copied(value) for name, value in given.items()}
        size = sum(abs(int(a)) if np.ndim(a) == 0 else np.size(a) for a in self.args)
        self.most_turns = MOST_TURNS + 10 * size + self.patience
        self.negative: NegativeIndex | None = None
        try:
            result = self.called(self.function)(*given.values())
        finally:
            if self.negative:  # which the function's own `except IndexError` may have caught
                raise self.negative
        # The caller sees the arrays that it passed, whatever their names came to mean.
        arrays = {n: v for n, v in given.items() if isinstance(v, list | np.ndarray)}
        self.final = self.final | arrays | self.olds | {"result": result}

    def called(self, function: Any) -> Any:
        """Return the function to call in place of this one."""
        if not self.hooked or not inspect.isfunction(function) or in_numpy(function):
            return function
        if function not in self.twins:
            self.twins[function] = _twin(function, self)
        return self.twins[function]

    def index(self, key: Any) -> Any:
        try:
            return key if self.wraps else not_negative(key)
        except NegativeIndex as error:
            self.negative = error
            raise

    def enter(self, position: tuple[str, int, int], source: Iterable[Any] | None) -> "_Turns":
        return _Turns(self, self.by_position.get(position), source)

    def leave(self, variables: dict[str, Any]) -> None:
        self.final = dict(variables)  # the function itself is the last to leave


class _Turns:
    """One loop, from when it is reached until it is left."""

    def __init__(self, run: Run, loop: Loop | None, source: Iterable[Any] | None) -> None:
        self.run, self.loop, self.turn, self.jumped = run, loop, -1, False
        self.items = None if source is None else iter(source)
        self.start, self.step = _counting(source) if loop and loop.counter else (0, 1)
        self.visit: Visit | None = None

    def __enter__(self) -> "_Turns":
        self.run.running.append(self)
        return self

    def __exit__(self, *_: Any) -> None:
        self.run.running.pop()

    def jump(self, variables: dict[str, Any]) -> dict[str, Any]:
        """Take up the next state of a replay. Return the variables that have to be assigned."""
        if not self.loop or not self.run.jumps or self.run.jumps[0].loop != self.loop:
            return {}
        jump, assigned = self.run.jumps.pop(0), assigned_in([self.loop.node])
        self.turn, self.jumped = jump.turn - 1, True
        self.items = self.items and islice(self.items, jump.turn, None)
        for name, value in jump.values.items():
            if name not in assigned and isinstance(value, list | bytearray | np.ndarray):
                variables[name][:] = value
        return {name: copied(value) for name, value in jump.values.items()}

    def head(self, variables: dict[str, Any]) -> bool:
        """Arrive at the head. For a `for` loop, say whether there is another turn."""
        self.turn, self.visit = self.turn + 1, None
        self.item = next(self.items, self) if self.items else None
        if self.loop:
            self.run.arrivals += 1
            if not self.items and (self.turn > self.run.most_turns or _huge(variables.values())):
                raise Endless(self.loop)
            if all(self.run.watched(t.loop, t.turn) for t in self.run.running if t.loop):
                self.record(self.loop, variables)
        return not self.items or self.goes(self.item is not self)

    def record(self, loop: Loop, variables: dict[str, Any]) -> None:
        state = {f"turn_{t.loop.number}": t.turn for t in self.run.running if t.loop}
        state["turn"] = self.turn
        state |= {name: copied(variables[name]) for name in loop.variables if name in variables}
        state |= self.run.olds
        if loop.counter and loop.counter not in self.run.olds:
            state[loop.counter] = self.start + self.turn * self.step
        self.visit = Visit(loop, state, False, self.turn, self.run.arrivals)
        self.run.visits.append(self.visit)

    def goes(self, test: Any) -> bool:
        going = bool(test)
        if self.visit:
            self.visit.last = not going
            if self.run.jumps is not None and not self.jumped:
                raise Arrived
        self.jumped = False
        return going


def _huge(values: Iterable[Any]) -> bool:
    """Notice a number that is running away before one multiplication takes minutes."""
    return any(type(value) is int and value.bit_length() > 100_000 for value in values)


def _counting(source: Any) -> tuple[int, int]:
    """Return the first index, and the step, of a range, a reversed range or an enumeration."""
    if isinstance(source, enumerate):
        return source.__reduce__()[1][1], 1  # type: ignore[return-value]
    numbers = source if isinstance(source, range) else source.__reduce__()[1][0]
    return numbers.start, numbers.step


def _position(function: Callable[..., Any], node: ast.stmt) -> tuple[str, int, int]:
    return function.__code__.co_filename, node.lineno, node.col_offset


def _twin(function: FunctionType, run: Run) -> FunctionType:
    """Return a function with hooks added. It shares the globals and the closure of the real one."""
    real = function.__code__
    if "_lt_run" in real.co_freevars or not (tree := definition(function)):
        return function
    code = _with_hooks(tree, real.co_filename, real.co_freevars)
    cells = dict(zip(real.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(CellType(run) if n == "_lt_run" else cells[n] for n in code.co_freevars)
    twin = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


@lru_cache(maxsize=256)
def _with_hooks(tree: ast.FunctionDef | ast.Lambda, file: str, free: tuple[str, ...]) -> CodeType:
    hooked = _Hooks(file).visit(copy.deepcopy(tree))
    (outer,) = _statements(AROUND.format(", ".join(free)), tree)
    twin = outer.body[0]
    twin.args = hooked.args
    twin.body[0].body = hooked.body if isinstance(hooked.body, list) else [ast.Return(hooked.body)]
    module = compile(ast.fix_missing_locations(ast.Module([outer], [])), file, "exec")
    code = next(code for code in codes_within(module) if code.co_name == "_lt_twin")
    return code.replace(co_name=getattr(tree, "name", "<lambda>"))


def _statements(text: str, where: ast.AST) -> list[Any]:
    body = ast.parse(text).body
    for part in (part for statement in body for part in ast.walk(statement)):
        ast.copy_location(part, where)
    return body


def _hook(name: str, argument: ast.expr) -> ast.expr:
    call = ast.Call(
        ast.Attribute(ast.Name("_lt_run", ast.Load()), name, ast.Load()), [argument], []
    )
    return ast.copy_location(call, argument)


def is_written_negative(index: ast.expr) -> bool:
    """`values[-1]` means what it says, unlike an index that only comes out negative."""
    return isinstance(index, ast.UnaryOp) and isinstance(index.operand, ast.Constant)


def indices_of(node: ast.Subscript) -> Iterator[ast.expr]:
    yield from node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


class _Hooks(ast.NodeTransformer):
    """Send each call and each index through the Run, and make each loop a `while` over _Turns."""

    def __init__(self, filename: str) -> None:
        self.filename = filename

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = _hook("called", node.func)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        self.generic_visit(node)
        tested = [
            k if isinstance(k, ast.Slice) or is_written_negative(k) else _hook("index", k)
            for k in indices_of(node)
        ]
        node.slice = ast.Tuple(tested, ast.Load()) if len(tested) > 1 else tested[0]
        return node

    def visit_For(self, node: ast.For | ast.While) -> ast.stmt:
        self.generic_visit(node)
        turns = f"_lt_{node.lineno}_{node.col_offset}"
        position, variables = (self.filename, node.lineno, node.col_offset), "_lt_run.locals()"
        lines = [
            f"with _lt_run.enter({position}, None) as {turns}:",
            f" _lt_jump = {turns}.jump({variables})",
            *(f" if {n!r} in _lt_jump: {n} = _lt_jump[{n!r}]" for n in assigned_in([node])),
            f" while {turns}.head({variables}) and {turns}.goes(None): _ = {turns}.item",
        ]
        (hooked,) = _statements("\n".join(lines), node)
        loop = hooked.body[-1]
        if isinstance(node, ast.For):
            hooked.items[0].context_expr.args[1] = node.iter
            loop.test, loop.body[0].targets = loop.test.values[0], [node.target]
            loop.body += node.body
        else:
            loop.test.values[1].args, loop.body = [node.test], node.body
        loop.orelse = node.orelse
        return hooked  # type: ignore[no-any-return]

    visit_While = visit_For
