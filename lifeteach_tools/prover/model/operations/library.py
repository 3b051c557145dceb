"""The built-in functions and methods that the prover models.

Each model takes the state, and then the real function's arguments under their real names. Any
call that does not fit its signature is refused. docs/maintainers/prover-model.md shows how to add
one.
"""

import inspect
import math
import operator
from abc import ABCMeta
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import ModuleType, NoneType

import numpy as np

from lifeteach_tools.prover.model.goals import Limit, Miswritten, Unsupported
from lifeteach_tools.prover.model.operations import (
    comparisons,
    numbers,
    numpy_library,
    sequences,
    streams,
    subscripts,
)
from lifeteach_tools.prover.model.operations.sequences import FromEnd, Slice, new_list, sequence
from lifeteach_tools.prover.model.operations.subscripts import Key
from lifeteach_tools.prover.model.symbolic.guards import (
    each,
    each_test,
    fail,
    may_overflow,
    number,
    require,
    rule_out_unless,
    write,
)
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    between,
    both,
    ite,
    least,
    same,
    simplify,
)
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    AnyList,
    Array,
    Counted,
    Element,
    Grid,
    GridRow,
    List,
    Location,
    Num,
    Opaque,
    Range,
    Role,
    Seq,
    Stream,
    String,
    Unknown,
    Value,
    boolean,
)

Model = Callable[..., Value]

PRINT = object()  # whichever function has that name just now: the checker swaps it
ZERO = Num(0)
NO_INFINITY = (
    "infinity is not modelled, since it is not a whole number. Start from the first entry, as in "
    "`best = values[0]`, or from `None`"
)
_signature = cache(inspect.signature)


def find(table: Mapping[object, Model], function: Value) -> Model | None:
    """Look a real function up by its identity, as it may have an `==` of its own or no hash."""
    real = function.real if isinstance(function, Opaque) else None
    return next((model for key, model in table.items() if key is real), None)


def apply(
    state: State, name: str, model: Model, args: Sequence[Value], options: Mapping[str, Value]
) -> Value:
    """Call a model, unless the arguments do not fit its signature."""
    try:
        _signature(model).bind(state, *args, **options)
    except TypeError:
        raise Unsupported(f"`{name}` is not modelled with these arguments") from None
    return model(state, *args, **options)


def _print(
    state: State, /, *values: Value, sep: Value = None, end: Value = None, flush: Value = None
) -> None:
    if not all(isinstance(text, String | None) for text in (sep, end)):
        raise Unsupported("`sep` and `end` must be plain text")
    streams.truth(state, flush)


def _len(state: State, value: Value, /) -> Value:
    def length(option: Value) -> Num:
        if isinstance(option, Stream):  # from a list comprehension, never a generator expression
            elements = streams.finished(state, option.events)
            return Num(streams.added(state, elements, lambda _: 1))
        if isinstance(option, Range):
            may_overflow(state, Limit.RANGE_LENGTH, option.length < 2**63)
        return Num(sequence(state, option).length)

    return each(state, value, length)


def _range(state: State, first: Value, stop: Value = NOTHING, step: Value = NOTHING, /) -> Range:
    given = [numbers.as_index(state, end) for end in (first, stop, step) if end is not NOTHING]
    match given:
        case [end]:
            return Range(0, end)
        case [start, end]:
            return Range(start, end)
        case [start, end, int(stride)] if stride != 0:
            return Range(start, end, stride)
    raise Unsupported("the step of a range must be a constant other than 0: use `while`")


def _extreme(
    beats: numbers.Operation, state: State, /, *values: Value, default: Value = NOTHING
) -> Value:
    """Model `max` or `min`."""
    if len(values) == 1:
        return streams.extreme(state, values[0], beats, default)
    if not values or default is not NOTHING:
        fail(state)
    return streams.extreme(state, values, beats)


def _items(state: State, source: Value) -> Seq:
    """Return the values that `list` or `tuple` would take from its argument."""
    return streams.listed(state, source) if isinstance(source, Stream) else sequence(state, source)


def _tuple(state: State, source: Value = (), /) -> Value:
    items = _items(state, source)
    if not isinstance(items.length, int) or state.most(items.length) is None:
        raise Unsupported("only a short tuple is modelled: use a list")
    return tuple(map(items.item, range(items.length)))


def _bytearray(state: State, length: Value, /) -> List:
    size = number(state, length)
    rule_out_unless(state, Limit.BYTES_TYPE, numbers.is_one_of(size, (int,)))
    require(state, size.n >= 0)
    return new_list(state, Seq.indexed(size.n, lambda _: ZERO), bytearray)


def _float(state: State, value: Value, /) -> Num:
    if isinstance(value, String) and "inf" in (value.literal or "").lower():
        raise Unsupported(NO_INFINITY)
    return numbers.converted(state, value, float)


def _isinstance(state: State, value: Value, classes: Value, /) -> Num:
    wanted = []
    for given in classes if isinstance(classes, tuple) else [classes]:
        real = given.real if isinstance(given, Opaque) else None
        # Any other metaclass could look at the value itself, and not only at its type.
        if not isinstance(real, type) or type(real) not in (type, ABCMeta):
            raise Unsupported("`isinstance` is modelled for a class, or a tuple of classes")
        wanted.append(real)

    def test(option: Value) -> Formula:
        if isinstance(option, Num):
            matching = [kind for kind in option.kinds if issubclass(kind, tuple(wanted))]
            return numbers.is_one_of(option, tuple(matching))
        kind = option.kind if isinstance(option, AnyList) else REAL_TYPES.get(type(option))
        if kind is None:
            raise Unsupported("`isinstance` is modelled for numbers, strings, lists and arrays")
        return issubclass(kind, tuple(wanted))

    return boolean(each_test(state, value, test))


def _zip(state: State, first: Value, /, *others: Value) -> Seq:
    items = sequence(state, first)
    rest = [sequence(state, other) for other in others]
    for other in rest:
        items = items.part(0, least(items.length, other.length))
    return items.mapped(lambda k, value: (value, *(other.item(k) for other in rest)))


def _enumerate(state: State, /, iterable: Value, start: Value = ZERO) -> Seq:
    first = numbers.as_index(state, start)
    indices = Range(first, first)  # only its `nth` is used, which counts on past the end
    pairs = sequence(state, iterable).mapped(lambda k, value: (Num(indices.nth(k)), value))
    return Counted(pairs.spans, indices=indices, in_pairs=True)


def _reversed(state: State, source: Value, /) -> Seq:
    def backwards(option: Value) -> Seq:
        if isinstance(option, Seq):
            raise Unsupported("`reversed` needs a list, a tuple, a string, a range or an array")
        if isinstance(option, Range):
            indices = option.reverse()
            return Counted((indices.span(),), indices=indices, in_pairs=False)
        return sequence(state, option).reverse()

    return sequence(state, each(state, source, backwards))


def extend(state: State, owner: List, source: Value, /) -> None:
    if owner.kind is not list:
        raise Unsupported("only a list can be extended")
    write(state, owner.location, sequence(state, owner) + sequence(state, source))


def _append(state: State, owner: List, value: Value, /) -> None:
    last = Seq.of([subscripts.as_entry(state, owner, value)])
    write(state, owner.location, sequence(state, owner) + last)


def _insert(state: State, owner: List, at: Value, value: Value, /) -> None:
    may_overflow(state, Limit.LARGE_POSITION, numbers.fits(number(state, at).n), detail="")
    subscripts.store(state, owner, Key((Slice(at, at, None),)), (value,))


def _pop(state: State, owner: List, at: Value = NOTHING, /) -> Value:
    items = sequence(state, owner)
    is_last = at is NOTHING or same(numbers.as_index(state, at), -1)
    if not is_last:
        rule_out_unless(state, Limit.POP_INDEX, between(0, number(state, at).n, 2**63))
    key = FromEnd(-1) if is_last else at
    value = subscripts.load(state, owner, Key((key,)))
    k = sequences.index(state, key, items.length)
    after = Seq() if is_last else items.part(simplify(k + 1), items.length)
    write(state, owner.location, items.part(0, k) + after)
    return value


def _reverse(state: State, owner: List, /) -> None:
    write(state, owner.location, sequence(state, owner).reverse())


def _places(state: State, owner: Value, wanted: Value) -> Stream:
    """Return the indices at which a list or a tuple holds a value."""
    if isinstance(owner, List) and owner.kind is not list:
        raise Unsupported("`count` and `index` are modelled for a list or a tuple")

    def test(pair: Value) -> tuple[Value, Formula]:
        assert isinstance(pair, tuple)
        k, entry = pair
        return k, comparisons.equal(state, entry, wanted).truth

    tested = streams.finished(state, streams.events_of(state, _enumerate(state, owner), test))
    return Stream([Element(bounds, both(when, alike), k) for bounds, when, (k, alike) in tested])


def _divmod(state: State, a: Value, b: Value, /) -> Value:
    operands = number(state, a), number(state, b)
    parts = operator.floordiv, operator.mod
    return tuple(numbers.arithmetic(state, part, *operands) for part in parts)


def _quantify(quantifier: Callable[..., Formula], state: State, source: Value, /) -> Num:
    """Model `all` or `any`."""

    def test(value: Value) -> Formula:
        if state.frame.role is not Role.CODE and isinstance(value, List | tuple):
            raise Miswritten("a list always counts as true here. Take the brackets off the test")
        return streams.truth(state, value)

    return boolean(quantifier(state, source, test))


def _bag(made_by: object, state: State, source: Value, /) -> Value:
    return comparisons.bag(state, source, made_by)


def _convert(kind: type, state: State, value: Value, /) -> Num:
    return numbers.converted(state, value, kind)


REAL_TYPES: dict[type, type] = {
    String: str,
    Array: np.ndarray,
    Range: range,
    tuple: tuple,
    NoneType: NoneType,
}

# These give a one-use iterator, so they are read only where they are used up at once.
ITERATORS: dict[object, Model] = {enumerate: _enumerate, zip: _zip, reversed: _reversed}

# These go through their first argument, which may be an iterator or a comprehension.
CONSUMERS: dict[object, Model] = {
    all: partial(_quantify, streams.every),
    any: partial(_quantify, streams.some),
    sum: lambda state, source, /, start=ZERO: streams.total(state, source, number(state, start)),
    max: partial(_extreme, operator.gt),
    min: partial(_extreme, operator.lt),
    list: lambda state, source=(), /: new_list(state, _items(state, source)),
    tuple: _tuple,
    **{made_by: partial(_bag, made_by) for made_by in (sorted, set, Counter)},
}

FUNCTIONS: dict[object, Model] = {
    **CONSUMERS,
    **numpy_library.FUNCTIONS,
    PRINT: _print,
    len: _len,
    range: _range,
    divmod: _divmod,
    bytearray: _bytearray,
    isinstance: _isinstance,
    float: _float,
    abs: lambda state, x, /: numbers.unary(state, abs, number(state, x)),
    bool: lambda state, x, /: boolean(streams.truth(state, x)),
    **{kind: partial(_convert, kind) for kind in (int, np.bool_, *numbers.INTEGERS)},
}

SEARCHES: dict[str, Model] = {
    "count": lambda state, owner, x, /: _len(state, _places(state, owner, x)),
    "index": lambda state, owner, x, /: _extreme(operator.lt, state, _places(state, owner, x)),
}
READ_ONLY: dict[str, Model] = {
    **SEARCHES,
    "copy": lambda state, owner, /: new_list(state, sequence(state, owner), owner.kind),
}

METHODS: dict[type, dict[str, Model]] = {
    **numpy_library.METHODS,
    tuple: SEARCHES,
    Grid: READ_ONLY,
    GridRow: READ_ONLY,
    List: {
        **READ_ONLY,
        "append": _append,
        "extend": extend,
        "insert": _insert,
        "pop": _pop,
        "reverse": _reverse,
    },
}


def from_python(state: State, real: object, depth: int = 0) -> Value:
    """Model a constant, a global or a default. Each of these stays as it is throughout."""
    kind = type(real)
    match real:
        case None:
            return None
        case bool() | np.bool_():
            return boolean(bool(real), {kind: True})
        case float() if math.isinf(real):
            raise Unsupported(NO_INFINITY)
        case float() if not real.is_integer() or abs(real) >= numbers.EXACT_FLOAT:
            raise Unsupported(
                "only whole numbers are modelled, so do without this float. For example, write "
                "`d * d <= n` for `d <= n ** 0.5`"
            )
        case int() | float() | np.integer() if kind in numbers.KINDS:
            return Num(numbers.manageable(int(real)), {kind: True})
        case str() if kind is str:
            return String(Seq.indexed(len(real), partial(_character, real)), real)
        case range():
            return Range(real.start, real.stop, real.step)
        case tuple() | list() | set() | frozenset() if kind in (tuple, list, set, frozenset):
            if len(real) <= 100 and depth < 3:
                entries = tuple(from_python(state, entry, depth + 1) for entry in real)
                return _collection(state, kind, entries)
        case _ if real is ...:
            return Unknown("a `...` is still to be filled in. Replace it with what you want to say")
        case _ if isinstance(real, np.dtype | ModuleType) or callable(real):
            return Opaque(real)
    return Unknown(f"this {kind.__name__} is not modelled: use a number or a short list")


def _character(text: str, at: Term) -> Num:
    """Return the number of the character at an index, which may be unknown."""
    code: Term = 0
    for k, character in enumerate(text):
        code = ite(at == k, ord(character), code)
    return Num(code)


def _collection(state: State, kind: type, entries: tuple[Value, ...]) -> Value:
    """Model a global list, tuple or set. If one entry is not modelled, nor is the whole."""
    for entry in entries:
        if isinstance(entry, Unknown):
            return entry
    if kind is list:
        location = Location(writable=False)
        state.store[location] = Seq.of(entries)
        return List(location)
    return entries if kind is tuple else comparisons.bag(state, entries, set)
