"""Names, constants, operators and subscripts."""

import ast
import builtins
import inspect
import operator
import re
from functools import partial

import numpy as np

from lifeteach_tools.prover.model.goals import Limit, Miswritten, Unsupported
from lifeteach_tools.prover.model.nodes.dispatch import assign, evaluate, expression, test
from lifeteach_tools.prover.model.operations import (
    comparisons,
    library,
    numbers,
    numpy_library,
    streams,
    subscripts,
)
from lifeteach_tools.prover.model.operations.numbers import Operation
from lifeteach_tools.prover.model.operations.sequences import (
    FromEnd,
    Slice,
    Subscript,
    new_list,
    sequence,
)
from lifeteach_tools.prover.model.operations.subscripts import ONLY_ENTRIES, Key
from lifeteach_tools.prover.model.symbolic.guards import (
    ONLY_READ,
    each,
    each_test,
    fail,
    may_overflow,
    number,
    require,
    rule_out_unless,
    usable,
)
from lifeteach_tools.prover.model.symbolic.state import State, Variable
from lifeteach_tools.prover.model.symbolic.terms import Formula, both, greatest, negate, same
from lifeteach_tools.prover.model.symbolic.values import (
    AnyList,
    Array,
    Grid,
    GridRow,
    Num,
    Opaque,
    Role,
    Seq,
    String,
    Value,
    boolean,
)
from lifeteach_tools.running.source import indices_of, is_written_negative, surroundings

OPERATORS: dict[type, Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FORMATTED = Opaque(object())  # an f-string, which is good only for printing


def operation_of(symbol: ast.AST) -> Operation:
    if type(symbol) not in OPERATORS:
        raise Unsupported("only whole numbers are modelled, so write `//` in place of `/`")
    return OPERATORS[type(symbol)]


# Names and constants


@expression.register
def _name(node: ast.Name, state: State) -> Value:
    """Look a name up as Python does: among the variables, the globals, and then the built-ins."""
    name = node.id
    if variable := state.variable(name):
        return usable(state, state.store[variable])
    function = state.frame.function
    is_borrowed = name in function.__code__.co_freevars  # from a function round the real one
    scope = surroundings(function) if is_borrowed else function.__globals__
    if name in scope:
        return usable(state, library.from_python(state, scope[name]))
    if is_borrowed or name not in vars(builtins):
        raise Unsupported(f"`{name}` is not defined, or has no value yet")
    if name == "print":
        return Opaque(library.PRINT)
    return usable(state, library.from_python(state, vars(builtins)[name]))


@assign.register
def _assign_name(target: ast.Name, state: State, value: Value) -> None:
    state.store[Variable(state.frame, target.id)] = value


@expression.register
def _constant(node: ast.Constant, state: State) -> Value:
    return library.from_python(state, node.value)


@expression.register
def _display(node: ast.Tuple | ast.List | ast.Set, state: State) -> Value:
    """Make a tuple, a list or a set whose values are written out."""
    values = tuple(evaluate(part, state) for part in node.elts)
    if isinstance(node, ast.List):
        return new_list(state, Seq.of(values))
    return comparisons.bag(state, values, set) if isinstance(node, ast.Set) else values


@assign.register
def _unpack(target: ast.Tuple | ast.List, state: State, value: Value) -> None:
    items = sequence(state, value)
    require(state, items.length == len(target.elts))
    for k, part in enumerate(target.elts):
        assign(part, state, items.item(k))


@expression.register
def _f_string(node: ast.JoinedStr, state: State) -> Value:
    """Evaluate the parts, since they may raise. The text itself is not modelled."""
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = evaluate(part.value, state)
            match part.format_spec:
                case None:
                    pass
                case ast.JoinedStr([ast.Constant(str(width))]) if _is_width(width):
                    number(state, value)
                case _:
                    raise Unsupported("only a width, as in `{n:3}`, is modelled in an f-string")
    return FORMATTED


def _is_width(specifier: str) -> bool:
    return bool(re.fullmatch(r"[<>^]?[1-9][0-9]?", specifier))


@expression.register
def _attribute(node: ast.Attribute, state: State) -> Value:
    return each(state, evaluate(node.value, state), partial(attribute, state, node.attr))


def attribute(state: State, name: str, owner: Value) -> Value:
    match owner:
        case Opaque(module) if inspect.ismodule(module) and hasattr(module, name):
            return usable(state, library.from_python(state, getattr(module, name)))
        case Array() if name in numpy_library.ATTRIBUTES:
            return numpy_library.ATTRIBUTES[name](owner)
        case String():
            raise Unsupported(f"`.{name}` is not modelled: {ONLY_READ}")
        case Grid() | GridRow():
            raise Unsupported(f"`.{name}` is not modelled here: {ONLY_ENTRIES}")
    raise Unsupported(f"`.{name}` is not modelled here: do it with a loop and single entries")


# Subscripts


@expression.register
def _subscript(node: ast.Subscript, state: State) -> Value:
    container = evaluate(node.value, state)
    key = key_of(node, state)
    return each(state, container, lambda option: subscripts.load(state, option, key))


@assign.register
def _assign_subscript(target: ast.Subscript, state: State, value: Value) -> None:
    container = evaluate(target.value, state)
    key = key_of(target, state)
    each(state, container, lambda option: subscripts.store(state, option, key, value))


def key_of(node: ast.Subscript, state: State) -> Key:
    parts = tuple(_key_part(index, node, state) for index in indices_of(node))
    return Key(parts, has_comma=isinstance(node.slice, ast.Tuple))


def _key_part(index: ast.expr, whole: ast.Subscript, state: State) -> Subscript:
    """Evaluate one index or slice, and refuse one that might count from the end unnoticed."""
    if isinstance(index, ast.Slice):
        ends = index.lower, index.upper, index.step
        return Slice(*(evaluate(end, state) if end else None for end in ends))
    value = evaluate(index, state)
    role = state.frame.role
    if state.in_try:  # NumPy raises OverflowError before it tries any of the indices
        may_overflow(state, Limit.LARGE_INDEX, numbers.fits(number(state, value).n))
    if role is Role.REQUIRES:  # the clause would count as false, and so excuse wrong code
        rule_out_unless(state, Limit.INDEX_IN_REQUIRES, number(state, value).n >= 0)
    if is_written_negative(index):
        match value:
            case Num(int(n), kinds) if n < 0 and int in kinds and role is Role.CODE:
                return FromEnd(n)
    elif _starts_with_minus(index) and state.decided(number(state, value).n >= 0) is not True:
        owner = ast.unparse(whole.value)
        is_columns = index is not indices_of(whole)[0]
        length = f"{owner}.shape[1]" if is_columns else f"len({owner})"
        refusal = Unsupported if role is Role.CODE else Miswritten
        raise refusal(
            f"the index `{ast.unparse(index)}` counts from the end, and the proof needs every "
            f"index to be 0 or more: write `{length} - {ast.unparse(index)[1:]}`"
        )
    return value


def _starts_with_minus(index: ast.expr) -> bool:
    """Recognise `-i`, `-1 - i` and `-i - 1`."""
    match index:
        case ast.UnaryOp(ast.USub()) | ast.BinOp(ast.UnaryOp(ast.USub()), ast.Sub()):
            return True
    return False


# Operators


@expression.register
def _unary(node: ast.UnaryOp, state: State) -> Value:
    if isinstance(node.op, ast.Not):
        return boolean(negate(test(node.operand, state)))
    return numbers.unary(state, operation_of(node.op), number(state, evaluate(node.operand, state)))


@expression.register
def _binary(node: ast.BinOp, state: State) -> Value:
    a = evaluate(node.left, state)
    b = evaluate(node.right, state)
    match a, node.op, b:
        case (Array(), _, _) | (_, _, Array()):
            raise Unsupported("arithmetic on a whole array is not modelled: use single entries")
        case tuple(), ast.Add(), tuple():
            return a + b
        case _, ast.Add(), _ if isinstance(a, AnyList) and isinstance(b, AnyList):
            if a.kind is b.kind:
                return new_list(state, sequence(state, a) + sequence(state, b), a.kind)
        case _, ast.Mult(), _ if isinstance(a, AnyList):
            return _repeat(state, a, b)
        case _, ast.Mult(), _ if isinstance(b, AnyList):
            return _repeat(state, b, a)
    return numbers.arithmetic(state, operation_of(node.op), number(state, a), number(state, b))


def _repeat(state: State, original: AnyList, times: Value) -> Value:
    """Model `[0] * n`."""
    items = sequence(state, original)
    count = number(state, times)
    rule_out_unless(state, Limit.REPEAT_TYPE, numbers.is_one_of(count, (int, bool)))
    may_overflow(state, Limit.REPEAT_SIZE, count.n >= -(2**63))
    if same(items.length, 1):
        copies = Seq.indexed(greatest(count.n, 0), lambda _: items.item(0))
    elif isinstance(count.n, int) and state.most(count.n) is not None:
        copies = Seq(items.spans * max(count.n, 0))
    else:
        raise Unsupported("only a list of one value can be repeated many times")
    return new_list(state, copies, original.kind)


@expression.register
def _and_or(node: ast.BoolOp, state: State) -> Value:
    """Evaluate each operand only on the path where those before it have not settled the result."""
    stops_on = isinstance(node.op, ast.Or)

    def from_operand(k: int) -> Value:
        value = evaluate(node.values[k], state)
        if k + 1 == len(node.values):
            return value
        is_true = streams.truth(state, value)
        if isinstance(value, Num) and numbers.is_boolean(value):
            value = boolean(stops_on, value.kinds)  # which is what it must be, to be the result
        stops = is_true if stops_on else negate(is_true)
        return state.branch(stops, lambda: value, partial(from_operand, k + 1))

    return from_operand(0)


@expression.register
def _if_else(node: ast.IfExp, state: State) -> Value:
    sides = (partial(evaluate, side, state) for side in (node.body, node.orelse))
    return state.branch(test(node.test, state), *sides)


@expression.register
def _comparison(node: ast.Compare, state: State) -> Value:
    """Evaluate a chain such as `0 <= k < n`, which stops at the first link that is false."""

    def from_operand(k: int, left: Value) -> Value:
        right = evaluate(node.comparators[k], state)
        result = _compare(state, node.ops[k], left, right)
        if k + 1 == len(node.ops):
            return result
        holds = streams.truth(state, result)
        false = boolean(False, number(state, result).kinds)
        return state.branch(holds, partial(from_operand, k + 1, right), lambda: false)

    return from_operand(0, evaluate(node.left, state))


def _compare(state: State, symbol: ast.cmpop, a: Value, b: Value) -> Value:
    if isinstance(symbol, ast.Is | ast.IsNot):
        found = each_test(state, a, lambda option: _identical(option, b))
        return boolean(found if isinstance(symbol, ast.Is) else negate(found))
    if isinstance(symbol, ast.In | ast.NotIn):
        found = comparisons.contains(state, b, a)
        return boolean(found if isinstance(symbol, ast.In) else negate(found))
    if isinstance(a, Array) or isinstance(b, Array):
        return comparisons.entry_by_entry(state, operation_of(symbol), a, b)
    if isinstance(symbol, ast.Eq | ast.NotEq):
        alike = comparisons.equal(state, a, b)
        return alike if isinstance(symbol, ast.Eq) else boolean(negate(alike.truth), alike.kinds)
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        if not a:
            return boolean(isinstance(symbol, ast.LtE | ast.GtE))
        by_the_rest = partial(_compare, state, symbol, a[1:], b[1:])
        by_the_first = partial(_compare, state, symbol, a[0], b[0])
        return state.branch(comparisons.equal(state, a[0], b[0]).truth, by_the_rest, by_the_first)
    if isinstance(a, Num) or isinstance(b, Num):  # `None < 3` raises TypeError
        a = each(state, a, partial(_not_none, state))
        b = each(state, b, partial(_not_none, state))
    return numbers.compare(state, operation_of(symbol), number(state, a), number(state, b))


def _not_none(state: State, value: Value) -> Value:
    return fail(state) if value is None else value


def _identical(a: Value, b: Value) -> Formula:
    """Model `is None`, and `is True` where no NumPy boolean can make it a trap."""
    if b is None:
        return a is None
    if not isinstance(b, Num) or list(b.kinds) != [bool]:
        raise Unsupported("`is` is modelled only before `None`, `True` or `False`: use `==`")
    if not isinstance(a, Num):
        return False
    if np.bool_ in a.kinds:
        raise Unsupported("use `==` in place of `is`: a NumPy boolean is never `True`")
    return both(a.kinds.get(bool, False), a.n == b.n)
