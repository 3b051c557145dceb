"""Why a clause is false in a real state: which part of it, for which entry, with what values."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NoReturn, TypeVar

import numpy as np

from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.source import defaults, definition, names_in, parameters, surroundings

Key = TypeVar("Key")


class Truth(Enum):
    """What came of calling a clause. In a proof, everything but TRUE counts as false."""

    TRUE = auto()
    FALSE = auto()
    NEGATIVE_INDEX = auto()  # it is true only because Python counts from the end
    OVERFLOWS = auto()  # it is false only because NumPy's integers wrap round inside it
    RAISES = auto()
    RETURNS_NOTHING = auto()
    TOO_DEEP = auto()  # it calls itself more deeply than Python allows


# When these happen, no one part of the clause is to blame.
NO_ANSWER = {
    Truth.RETURNS_NOTHING: "the answer is None, which is neither true nor false",
    Truth.TOO_DEEP: "a function calls itself more deeply than Python allows",
}


@dataclass
class Breach:
    """How a clause fails to be true."""

    truth: Truth
    at: dict[str, object] = field(default_factory=dict)  # the clause's own variables, such as p
    entries: list[tuple[str, tuple[int, ...]]] = field(default_factory=list)  # array and index
    part: ast.expr | None = None  # the smallest part that is false, or that raises
    error: Exception | None = None  # what that part raises
    words: str = ""  # such as "`a[p] == 0` is false, as `a[p]` is 1"

    @property
    def is_plainly_false(self) -> bool:
        return self.truth is Truth.FALSE and not self.error


class Unset:
    """A variable that has no value yet. A clause may ask for it, but may not use it."""

    def _refuse(self, *_: object) -> NoReturn:
        raise UnboundLocalError

    __bool__ = __eq__ = _refuse  # any other use is a TypeError already


class NegativeIndex(IndexError):
    """Python would count from the end, which is nearly always a slip."""


def not_negative(key: Key) -> Key:
    """Return an index, or a tuple of them, unless one is negative."""
    indices = key if isinstance(key, tuple) else (key,)
    for index in indices:
        if isinstance(index, int | np.integer) and index < 0:
            raise NegativeIndex(f"index {index} is negative")
    return key


class _StrictList(list[object]):
    def __getitem__(self, key: Any) -> Any:
        return strict(super().__getitem__(not_negative(key)))


class _StrictString(str):
    def __getitem__(self, key: Any) -> Any:
        return strict(super().__getitem__(not_negative(key)))


class _StrictArray(np.ndarray):
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(not_negative(key))

    def __array_wrap__(self, array: Any, context: object = None, scalar: bool = False) -> Any:
        """Have `sum` and the like give a plain number, and not an array with no dimensions."""
        return array[()] if scalar else array


def strict(value: object) -> object:
    """Return a list, a string or an array as one that refuses a negative index, as proofs do."""
    if isinstance(value, np.ndarray):
        view = np.asarray(value).view(_StrictArray)
        view.flags.writeable = False
        return view
    if isinstance(value, list | bytearray):
        return _StrictList(value)
    return _StrictString(value) if isinstance(value, str) else value


def as_written(node: ast.AST) -> str:
    """Write an expression out, without the second pair of brackets in `all((x for x in a))`."""
    text = ast.unparse(node)
    for part in ast.walk(node):
        match part:
            case ast.Call(_, [ast.GeneratorExp() as only], []):
                text = text.replace(f"({ast.unparse(only)})", ast.unparse(only))
    return text


def explain(clause: Callable[..., object], arguments: dict[str, object], truth: Truth) -> Breach:
    """Follow a false clause, a statement at a time, down to the smallest part that is false."""
    if truth in NO_ANSWER:
        return Breach(truth, words=NO_ANSWER[truth])
    found = Breach(truth)
    search = _FalsePartFinder(arguments, found)
    try:
        search.function(clause, arguments)
    except StopIteration:  # no one part is to blame, but the clause is false in any case
        pass
    except Exception as error:
        found.error = error
        for name in sorted(names_in([found.part], ast.Load) if found.part else arguments):
            if isinstance(search.scope.get(name), Unset):
                found.error = UnboundLocalError(f"`{name}` has no value yet")
        subject = f"`{as_written(found.part)}`" if found.part else "a line"
        why = str(found.error) or type(error).__name__
        for stand_in in (_StrictList, _StrictString, _StrictArray):
            why = why.replace(stand_in.__name__, stand_in.__bases__[0].__name__)
        found.words = f"{subject} cannot be worked out ({why})"
    return found


class _FalsePartFinder:
    """Runs a clause's source piece by piece, always going into the piece that makes it false.

    For `k >= 0 and all(a[p] == 0 for p in range(k))` it goes into the `all`, runs the loop as far
    as the first p that fails, and describes `a[p] == 0` there.
    """

    def __init__(self, arguments: dict[str, object], found: Breach) -> None:
        self.found = found
        self.scope: dict[str, Any] = {}
        self.array_names = {
            id(value): name
            for name, value in arguments.items()
            if isinstance(value, list | str | np.ndarray)
        }
        self.last_test: ast.expr | None = None  # which explains a bare `return False`
        self.named_parts: dict[str, ast.expr] = {}  # as in `done = all(...)`

    def value(self, node: ast.expr) -> Any:
        return eval(ast.unparse(node), self.scope)

    def needed(self, node: ast.expr) -> Any:
        """Work out a part that the clause cannot do without. If it raises, it is the reason."""
        self.found.part = node
        return self.value(node)

    def is_true(self, node: ast.expr) -> bool:
        with suppress(Exception):
            return bool(self.value(node))
        return False

    def function(self, function: Callable[..., object], arguments: dict[str, object]) -> None:
        """Go into a clause, or into a helper that it calls."""
        if node := definition(function):
            self.scope = surroundings(function) | defaults(function) | arguments
            self.named_parts = {}
            body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
            if not self.block(body):
                self.found.at = {}
                self.found.part = None
                self.found.words = "a helper ends without a `return`"

    def block(self, statements: Sequence[ast.stmt]) -> bool:
        """Run statements, and say whether they reached a `return`."""
        for statement in statements:
            match statement:
                case ast.Return(ast.Constant() | None):
                    if self.last_test:
                        self.describe(self.last_test)
                    return True
                case ast.Return(ast.expr() as result):
                    self.expression(result)
                    return True
                case ast.If(test, yes, no):
                    self.last_test = test
                    if self.block(yes if self.needed(test) else no):
                        return True
                case ast.For(target, source, body) if ast.Return in map(type, ast.walk(statement)):
                    if any(self.block(body) for _ in self.turns(target, source)):
                        return True
                case ast.Assign([ast.Name(name)], value):
                    self.named_parts[name] = value
                    try:
                        self.scope[name] = self.value(value)
                    except Exception:
                        self.expression(value)
                        return True
                case _:
                    self.found.part = None
                    exec(ast.unparse(statement), self.scope)
        return False

    def turns(self, target: ast.expr, source: ast.expr) -> Iterator[None]:
        """Go round a loop, keeping its variables in `at` unless it runs to its end."""
        names = [part.id for part in ast.walk(target) if isinstance(part, ast.Name)]
        before = self.found.at
        for item in self.needed(source):
            self.scope["_item"] = item
            exec(f"{ast.unparse(target)} = _item", self.scope)
            self.found.at = before | {name: self.scope[name] for name in names}
            yield
        self.found.at = before

    def choices(self, loops: list[ast.comprehension]) -> Iterator[None]:
        """Go through the `for`s and `if`s of a comprehension."""
        first, *rest = loops
        for _ in self.turns(first.target, first.iter):
            if all(map(self.needed, first.ifs)):
                yield from self.choices(rest) if rest else [None]

    def expression(self, node: ast.expr) -> None:
        """Go into the part of a false expression that makes it so."""
        match node:
            case ast.BoolOp(ast.And(), parts):
                self.expression(next(part for part in parts if not self.is_true(part)))
            case ast.BoolOp(ast.Or(), [*others, last]) if not any(map(self.needed, others)):
                self.expression(last)
            case ast.Call(ast.Name("bool"), [inner]):
                self.expression(inner)
            case ast.Name(name) if name in self.named_parts:
                self.expression(self.named_parts.pop(name))
            case ast.Call(ast.Name("all"), [ast.Name(name)]) if name in self.named_parts:
                self.expression(ast.Call(node.func, [self.named_parts.pop(name)], []))
            case ast.IfExp(test, yes, no):
                self.expression(yes if self.needed(test) else no)
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(item, by) | ast.ListComp(item, by)]):
                next(None for _ in self.choices(by) if not self.is_true(item))
                self.expression(item)
            case ast.Call(ast.Name(name), args, []) if inspect.isfunction(self.scope.get(name)):
                helper = self.scope[name]
                given = zip(parameters(helper), map(self.needed, args), strict=False)
                self.function(helper, dict(given))
            case _:
                self.describe(node)

    def describe(self, node: ast.expr) -> None:
        """Record a part that cannot be gone into, with the value of each side of a comparison."""
        self.found.words = f"`{as_written(node)}` is {'true' if self.needed(node) else 'false'}"
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        values = {}
        for side in sides:
            with suppress(Exception):  # a chain of comparisons may have stopped before this side
                if not isinstance(side, ast.Constant | ast.UnaryOp):
                    values[as_written(side)] = brief(self.value(side))
        if values:
            facts = " and ".join(f"`{text}` is {value}" for text, value in values.items())
            self.found.words += f", as {facts}"
        with suppress(Exception):
            self.note_first_difference(*sides)
        self.note_entries(node)

    def note_first_difference(self, left: ast.expr, right: ast.expr) -> None:
        """Of two lists or slices that should be equal, note the first entries that are not."""
        pairs = zip(self.value(left), self.value(right), strict=False)
        offset = next(k for k, (a, b) in enumerate(pairs) if a != b)
        for side in (left, right):
            key = slice(None)
            if isinstance(side, ast.Subscript):
                key = self.key(side)
                side = side.value
            array = self.value(side)
            if name := self.array_names.get(id(array)):
                places = range(len(array))[key]
                self.found.entries.append((name, (places[offset],)))

    def key(self, node: ast.Subscript) -> Any:
        """Work out what is between a subscript's square brackets."""
        return eval(f"_key[{ast.unparse(node.slice)}]", self.scope | {"_key": np.s_})

    def note_entries(self, node: ast.AST) -> None:
        """Note each single entry of an array that an expression names."""
        with suppress(Exception):
            index: tuple[int, ...] = ()
            root: Any = node
            while isinstance(root, ast.Subscript):
                index = (*np.index_exp[self.key(root)], *index)
                root = root.value
            array = self.value(root)
            if len(index) == max(np.ndim(array), 1):  # NumPy gives a string no dimensions
                self.found.entries.append((self.array_names[id(array)], tuple(map(int, index))))
        for part in ast.iter_child_nodes(node):
            self.note_entries(part)
