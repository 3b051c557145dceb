"""Working out the expressions of a real function on symbolic values.

Each kind of node has a method, as `ast.BinOp` has `value_BinOp`. One that has none is unsupported.
"""

import ast
import builtins
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from lifeteach_tools.prover.model import (
    arrays,
    comparisons,
    library,
    numbers,
    numpy_library,
    streams,
)
from lifeteach_tools.prover.model.arrays import FromEnd, Key, Slice, new_list, sequence
from lifeteach_tools.prover.model.machine import Machine
from lifeteach_tools.prover.model.streams import Stream
from lifeteach_tools.prover.model.terms import Term, both, greatest, negate
from lifeteach_tools.prover.model.values import Array, List, Num, Seq, Span, Unknown, boolean
from lifeteach_tools.prover.proof import Miswritten, Unsupported
from lifeteach_tools.running.source import (
    assigned_in,
    indices_of,
    is_written_negative,
    names_in,
    place_of,
    surroundings,
)

ALL = ast.Name("all", ast.Load())
NEGATIVE = "this index in `requires` may be negative: first require that it is 0 or more"


@dataclass(eq=False)
class Frame:
    """One call of a function, or one turn of a comprehension."""

    function: Callable[..., Any]  # the real function, whose globals these lines use
    names: set[str]
    parent: "Frame | None" = None


class Expressions(Machine):
    frame: Frame

    def call(self, function: Any, args: list[Any], options: dict[str, Any]) -> Any:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Any) -> None:
        raise NotImplementedError

    @contextmanager
    def at(self, node: ast.AST, function: Callable[..., Any] | None = None) -> Iterator[None]:
        """Remember which line is running, and put it on any Unsupported."""
        with self.setting(place=place_of(function or self.frame.function, node)):
            try:
                yield
            except Unsupported as error:
                error.place = error.place or self.place
                raise

    def value(self, node: ast.expr) -> Any:
        if not (method := getattr(self, f"value_{type(node).__name__}", None)):
            raise Unsupported(f"`{ast.unparse(node)}` is not modelled here")
        if self.place and node.lineno != self.place.number:
            with self.at(node):
                return method(node)
        return method(node)

    def test(self, node: ast.expr) -> Any:
        return streams.truth(self, self.value(node))

    def key_of(self, name: str) -> tuple[Frame, str] | None:
        frame: Frame | None = self.frame
        while frame and name not in frame.names:
            frame = frame.parent
        return (frame, name) if frame else None

    def value_Name(self, node: ast.Name) -> Any:
        if key := self.key_of(node.id):
            return self.usable(self.store[key])
        function, name = self.frame.function, node.id
        scope = surroundings(function) if name in function.__code__.co_freevars else None
        if name in (function.__globals__ if scope is None else scope):
            return self.usable(library.from_python(self, (scope or function.__globals__)[name]))
        if scope is None and name in vars(builtins):
            found = self.usable(library.from_python(self, vars(builtins)[name]))
            return library.PRINT if name == "print" else found
        raise Unsupported(f"`{name}` is not defined, or has no value yet")

    def value_Constant(self, node: ast.Constant) -> Any:
        return library.from_python(self, node.value)

    def value_Tuple(self, node: ast.Tuple | ast.List | ast.Set) -> tuple[Any, ...]:
        return tuple(map(self.value, node.elts))

    def value_List(self, node: ast.List) -> List:
        return new_list(self, Seq.of(self.value_Tuple(node)))

    def value_Set(self, node: ast.Set) -> streams.Bag:
        return comparisons.bag(self, self.value_Tuple(node), set)

    def value_JoinedStr(self, node: ast.JoinedStr) -> Any:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                value = self.value(part.value)
                if part.format_spec:
                    self.number(value)
                    if not re.fullmatch(r"f?'[<>^]?[1-9]\d?'", ast.unparse(part.format_spec)):
                        raise Unsupported("only a width, as in `{n:3}`, is modelled in an f-string")
        return library.TEXT

    def value_Attribute(self, node: ast.Attribute) -> Any:
        return self.each(self.value(node.value), partial(self.attribute, node.attr))

    def attribute(self, name: str, owner: Any) -> Any:
        if inspect.ismodule(owner) and hasattr(owner, name):
            return self.usable(library.from_python(self, getattr(owner, name)))
        if isinstance(owner, Array) and name in numpy_library.ATTRIBUTES:
            return numpy_library.ATTRIBUTES[name](owner)
        raise Unsupported(f"`.{name}` is not modelled here: do it with a loop and single entries")

    def key(self, node: ast.Subscript) -> Key:
        def part(index: ast.expr) -> Any:
            if isinstance(index, ast.Slice):
                ends = (index.lower, index.upper, index.step)
                return Slice(*(end and self.value(end) for end in ends))
            value = self.value(index)
            if self.in_try:  # NumPy raises OverflowError before it tries any of the indices
                self.limit(numbers.fits(self.number(value).n, np.int64), numbers.too_large())
            if self.in_requires:  # as a false clause, it would excuse wrong code
                self.limit(self.number(value).n >= 0, NEGATIVE)
            from_end = is_written_negative(index) and value.n < 0 and int in value.kinds
            return FromEnd(value.n) if from_end and not self.in_clause else value

        return Key(tuple(map(part, indices_of(node))), isinstance(node.slice, ast.Tuple))

    def value_Subscript(self, node: ast.Subscript) -> Any:
        container, key = self.value(node.value), self.key(node)
        return self.each(container, lambda option: arrays.load(self, option, key))

    def value_UnaryOp(self, node: ast.UnaryOp) -> Num:
        if isinstance(node.op, ast.Not):
            return boolean(negate(self.test(node.operand)))
        operand = self.number(self.value(node.operand))
        return numbers.unary(self, numbers.OPERATORS[type(node.op)], operand)

    def value_BinOp(self, node: ast.BinOp) -> Any:
        return self.operate(type(node.op), self.value(node.left), self.value(node.right))

    def operate(self, op: type, a: Any, b: Any) -> Any:
        match a, b:
            case tuple(), tuple() if op is ast.Add:
                return a + b
            case List(), List() if op is ast.Add and a.kind is b.kind:
                return new_list(self, sequence(self, a) + sequence(self, b), a.kind)
            case (List() as some, times) | (times, List() as some) if op is ast.Mult:
                return new_list(self, self.repeated(sequence(self, some), times), some.kind)
            case (Array(), _) | (_, Array()):
                raise Unsupported("arithmetic on a whole array is not modelled: use single entries")
        return numbers.arithmetic(self, op, self.number(a), self.number(b))

    def repeated(self, items: Seq, times: Any) -> Seq:
        count = self.number(times)
        self.limit(numbers.is_one_of(count, (int, bool)), "put `int(...)` round this number")
        self.limit(count.n >= -(2**63), numbers.too_large())
        if isinstance(items.length, int) and items.length == 1:
            return Seq((Span(0, greatest(count.n, 0), lambda _: items.item(0)),))
        if isinstance(count.n, int) and self.most(count.n) is not None:
            return Seq(items.spans * count.n)
        raise Unsupported("only a list of one value can be repeated many times")

    def value_BoolOp(self, node: ast.BoolOp) -> Any:
        def from_operand(k: int) -> Any:
            value, stops_on = self.value(node.values[k]), isinstance(node.op, ast.Or)
            if k + 1 == len(node.values):
                return value
            true = streams.truth(self, value)
            if isinstance(value, Num) and numbers.is_one_of(value, numbers.BOOLEANS) is True:
                value = boolean(stops_on, value.kinds)
            stops = true if stops_on else negate(true)
            return self.branch(stops, lambda: value, lambda: from_operand(k + 1))

        return from_operand(0)

    def value_IfExp(self, node: ast.IfExp) -> Any:
        sides = (partial(self.value, side) for side in (node.body, node.orelse))
        return self.branch(self.test(node.test), *sides)

    def value_Compare(self, node: ast.Compare) -> Any:
        def from_operand(k: int, left: Any) -> Any:
            right = self.value(node.comparators[k])
            result = self.compare(type(node.ops[k]), left, right)
            if k + 1 == len(node.ops):
                return result
            holds, false = streams.truth(self, result), boolean(False, self.number(result).kinds)
            return self.branch(holds, lambda: from_operand(k + 1, right), lambda: false)

        return from_operand(0, self.value(node.left))

    def compare(self, op: type, a: Any, b: Any) -> Any:
        if op in (ast.Is, ast.IsNot):
            return self.each(a, lambda option: self.identical(op, option, b))
        if op in (ast.In, ast.NotIn):
            found = comparisons.contains(self, b, a)
            return boolean(found if op is ast.In else negate(found))
        if isinstance(a, Array) or isinstance(b, Array):
            return comparisons.entry_by_entry(self, op, a, b)
        if op in (ast.Eq, ast.NotEq):
            alike = comparisons.equal(self, a, b)
            return alike if op is ast.Eq else boolean(negate(alike.truth), alike.kinds)
        if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
            if not a:
                return boolean(op in (ast.LtE, ast.GtE))
            rest, first = (partial(self.compare, op, a[k], b[k]) for k in (slice(1, None), 0))
            return self.branch(comparisons.equal(self, a[0], b[0]).truth, rest, first)
        return numbers.compare(self, op, self.number(a), self.number(b))

    def identical(self, op: type, a: Any, b: Any) -> Num:
        """Model `is None`, and `is True` where no NumPy boolean can make it a trap."""
        if b is None:
            return boolean((a is None) == (op is ast.Is))
        if isinstance(b, Num) and list(b.kinds) == [bool]:
            if not isinstance(a, Num):
                return boolean(op is ast.IsNot)
            if np.bool_ not in a.kinds:
                found = both(a.kinds.get(bool, False), a.n == b.n)
                return boolean(found if op is ast.Is else negate(found))
            raise Unsupported("use `==` in place of `is`: a NumPy boolean is never `True`")
        raise Unsupported("`is` is modelled only before `None`, `True` or `False`: use `==`")

    def value_Call(self, node: ast.Call) -> Any:
        if any(keyword.arg is None for keyword in node.keywords):
            raise Unsupported("`**` in a call is not modelled: name each argument")
        if not isinstance(node.func, ast.Attribute):
            return self.call_with(self.value(node.func), node)
        name = node.func.attr

        def call_method(owner: Any) -> Any:
            if model := library.METHODS.get(type(owner), {}).get(name):
                args = [owner, *map(self.value, node.args)]
                return library.apply(self, name, model, args, self.options(node))
            return self.call_with(self.attribute(name, owner), node)

        return self.each(self.value(node.func.value), call_method)

    def options(self, node: ast.Call) -> dict[str, Any]:
        return {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}

    def call_with(self, function: Any, node: ast.Call) -> Any:
        match node.args:
            case [ast.ListComp() as made] if function is len:
                args = [self.stream(made)]
            case [source] if is_among(function, library.CONSUMERS) and not node.keywords:
                plain = function is all and self.value(ast.copy_location(ALL, node)) is all
                args = [self.consumed(_flattened(source) if plain else source)]
            case [ast.GeneratorExp() as source, *rest] if (
                (function is sum or not rest and (function is max or function is min))
                # The generator really runs after the other arguments, so they must be inert.
                and not any(
                    isinstance(n, ast.Call) for a in rest + node.keywords for n in ast.walk(a)
                )
            ):
                args = [self.stream(source), *map(self.value, rest)]
            case _:
                args = list(map(self.value, node.args))
        options = self.options(node)
        return self.each(function, lambda option: self.call(option, args, options))

    def consumed(self, node: ast.expr) -> Any:
        """Work out an argument that is gone through once, straight away."""
        if isinstance(node, ast.GeneratorExp):
            return self.stream(node)
        if isinstance(node, ast.ListComp):
            return Stream(streams.finished(self, self.stream(node).pieces))
        return self.iterable(node)()

    def iterable(self, node: ast.expr) -> Callable[[], Any]:
        """Work out what a `for` goes through. The result reads it as it is at any later time."""
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            if is_among(function := self.value(node.func), library.ITERATORS):
                sources, options = list(map(self.iterable, node.args)), self.options(node)
                model = partial(library.apply, self, node.func.id, library.ITERATORS[function])

                def read() -> Any:
                    return model([source() for source in sources], options)

                return partial(self.unchanged, read, read().length)
        value = self.value(node)
        return lambda: value

    def unchanged(self, source: Callable[[], Any], length: Term) -> Seq:
        """Read what is being gone through. Its entries may have changed, but not its length."""
        items = sequence(self, source())
        self.limit(items.length == length, "a list changes length while `for` goes through it")
        return items

    def stream(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Stream:
        """Run a comprehension, once for each value of a short range and once for a long one."""

        def level(k: int, source: Any) -> None:
            streams.each_item(self, sequence(self, source), partial(turn, k))

        def turn(k: int, item: Any) -> None:
            target, tests = node.generators[k].target, node.generators[k].ifs
            with self.setting(frame=Frame(self.frame.function, assigned_in([target]), self.frame)):
                self.assign(target, item)
                passing(k, tests)

        def passing(k: int, tests: list[ast.expr]) -> None:
            if tests:
                self.branch(self.test(tests[0]), lambda: passing(k, tests[1:]), lambda: None)
            elif node.generators[k + 1 :]:
                level(k + 1, self.iterable(node.generators[k + 1].iter)())
            else:
                hand_over(self.value(node.elt))

        first = self.iterable(node.generators[0].iter)()
        scope = Frame(
            self.frame.function, assigned_in(g.target for g in node.generators), self.frame
        )
        self.store |= {(scope, n): Unknown(f"`{n}` is used before its `for`") for n in scope.names}
        with self.setting(frame=scope), self.collecting() as (pieces, hand_over):
            level(0, first)
        return Stream(pieces)

    def value_GeneratorExp(self, node: ast.GeneratorExp) -> NoReturn:
        raise Miswritten("put `all`, `any`, `sum` or `list` in front of this `(... for ...)`")

    def value_ListComp(self, node: ast.ListComp) -> List:
        return new_list(self, streams.listed(self, self.stream(node)))

    def value_SetComp(self, node: ast.SetComp) -> streams.Bag:
        return comparisons.bag(self, self.stream(node), set)


def is_among(function: Any, table: Iterable[Any]) -> bool:
    """Like `in`, for a value that may be unhashable or have an `==` of its own."""
    return any(function is entry for entry in table)


def _flattened(node: ast.expr) -> ast.expr:
    """Turn `all(all(... for q) for p)` into one `all`, which the solver finds far easier."""
    match node:
        case ast.GeneratorExp(ast.Call(ast.Name("all"), [ast.GeneratorExp() as inner], []), loops):
            theirs = assigned_in(loop.target for loop in inner.generators)
            ours = names_in([*loops, inner.generators[0].iter], ast.expr_context)
            if not ours & theirs and "all" not in assigned_in(loop.target for loop in loops):
                merged = ast.GeneratorExp(inner.elt, loops + inner.generators)
                return _flattened(ast.copy_location(merged, node))
    return node
