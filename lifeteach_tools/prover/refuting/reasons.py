"""Why a clause is false in a real state: which part of it, for which entry, with what values."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lifeteach_tools.running.source import defaults, definition, parameters, surroundings


class NegativeIndex(IndexError):
    """Python would count from the end, which is nearly always a slip."""


def not_negative(key: Any) -> Any:
    for k in key if type(key) is tuple else (key,):
        if isinstance(k, int | np.integer) and k < 0:
            raise NegativeIndex(f"index {k} is negative")
    return key


class _StrictList(list[Any]):
    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(not_negative(key))
        return _StrictList(found) if type(found) is list else found


class _StrictArray(np.ndarray):
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(not_negative(key))

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return array[()] if scalar else array


def strict(value: Any) -> Any:
    """Return a list or an array as one that refuses a negative index, as the proof does."""
    if isinstance(value, np.ndarray):
        view = np.asarray(value).view(_StrictArray)
        view.flags.writeable = False
        return view
    return _StrictList(value) if isinstance(value, list | bytearray) else value


def shown(value: Any) -> str:
    """Write a value as a student would type it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | bytearray):
        return f"[{', '.join([*map(shown, value[:12]), *(['...'] if value[12:] else [])])}]"
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    return repr(value)


@dataclass
class Breach:
    at: dict[str, Any] = field(default_factory=dict)  # the clause's own variables, such as p
    entries: list[tuple[str, tuple[int, ...]]] = field(default_factory=list)  # array and index
    words: str = ""  # such as "`a[p] == 0` is false, as `a[p]` is 1"


def explain(clause: Callable[..., Any], arguments: dict[str, Any]) -> Breach:
    """Follow a false clause, a statement at a time, down to the smallest part that is false."""
    search = _Search(arguments)
    try:
        search.function(clause, arguments)
    except StopIteration:  # no one part is to blame; the clause is false in any case
        pass
    except Exception as error:
        search.found.words = search.found.words or f"it raises {type(error).__name__} ({error})"
    return search.found


class _Search:
    def __init__(self, arguments: dict[str, Any]) -> None:
        self.found, self.scope = Breach(), dict[str, Any]()
        self.arrays = {id(v): n for n, v in arguments.items() if isinstance(v, list | np.ndarray)}
        self.last_test: ast.expr | None = None
        self.named: dict[str, ast.expr] = {}  # the parts that the clause gave names to

    def value(self, node: ast.expr) -> Any:
        try:
            return eval(ast.unparse(node), self.scope)
        except Exception as error:
            self.found.words = f"`{ast.unparse(node)}` cannot be worked out ({error})"
            raise

    def true(self, node: ast.expr) -> bool:
        with suppress(Exception):
            return bool(self.value(node))
        return False

    def function(self, function: Callable[..., Any], arguments: dict[str, Any]) -> None:
        if node := definition(function):
            self.scope, self.named = surroundings(function) | defaults(function) | arguments, {}
            if not self.block(
                node.body if isinstance(node.body, list) else [ast.Return(node.body)]
            ):
                self.found.words = "it ends without a `return`, which counts as false"

    def block(self, statements: list[ast.stmt]) -> bool:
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
                    if self.block(yes if self.value(test) else no):
                        return True
                case ast.For(target, source, body) if "return" in ast.unparse(statement):
                    if any(self.block(body) for _ in self.turns(target, source)):
                        return True
                case ast.Assign([ast.Name(name)], value):
                    self.named[name] = value
                    try:
                        self.scope[name] = self.value(value)
                    except Exception:
                        self.expression(value)
                        return True
                case _:
                    exec(ast.unparse(statement), self.scope)
        return False

    def turns(self, target: ast.expr, source: ast.expr) -> Iterator[None]:
        """Go round a loop, keeping its variables in `at` unless it runs to its end."""
        names = [part.id for part in ast.walk(target) if isinstance(part, ast.Name)]
        before = self.found.at
        for item in self.value(source):
            self.scope["_item"] = item
            exec(f"{ast.unparse(target)} = _item", self.scope)
            self.found.at = before | {name: self.scope[name] for name in names}
            yield
        self.found.at = before

    def choices(self, loops: list[ast.comprehension]) -> Iterator[None]:
        for _ in self.turns(loops[0].target, loops[0].iter):
            if all(self.value(test) for test in loops[0].ifs):
                yield from self.choices(loops[1:]) if loops[1:] else [None]

    def expression(self, node: ast.expr) -> None:
        match node:
            case ast.BoolOp(ast.And(), parts):
                self.expression(next(part for part in parts if not self.true(part)))
            case ast.BoolOp(ast.Or(), [*others, last]) if not any(map(self.value, others)):
                self.expression(last)
            case ast.Name(name) if name in self.named and not self.true(self.named[name]):
                self.expression(self.named.pop(name))
            case ast.Call(ast.Name("all"), [ast.Name(name)]) if name in self.named:
                self.expression(ast.Call(node.func, [self.named.pop(name)], []))
            case ast.IfExp(test, yes, no):
                self.expression(yes if self.value(test) else no)
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(item, by) | ast.ListComp(item, by)]):
                next(None for _ in self.choices(by) if not self.true(item))
                self.expression(item)
            case ast.Call(ast.Name(name), args, []) if inspect.isfunction(self.scope.get(name)):
                given = zip(parameters(self.scope[name]), map(self.value, args), strict=False)
                self.function(self.scope[name], dict(given))
            case _:
                self.describe(node)

    def describe(self, node: ast.expr) -> None:
        verdict = "true" if self.value(node) else "false"
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        facts = {}
        for side in sides:
            with suppress(Exception):  # a chain of comparisons may have stopped before this side
                facts[ast.unparse(side)] = shown(self.value(side))
        because = " and ".join(f"`{text}` is {v}" for text, v in facts.items() if text != v)
        self.found.words = f"`{ast.unparse(node)}` is {verdict}"
        self.found.words += f", as {because}" if because else ""
        words = self.found.words
        with suppress(Exception):
            self.first_difference(*sides)
        self.note_entries(node)
        self.found.words = words

    def first_difference(self, left: ast.expr, right: ast.expr) -> None:
        """Of two lists or slices that should be equal, note the first entries that are not."""
        pairs = zip(self.value(left), self.value(right), strict=False)
        offset = next(k for k, (a, b) in enumerate(pairs) if a != b)
        for side in (left, right):
            whole = side.value if isinstance(side, ast.Subscript) else side
            if name := self.arrays.get(id(array := self.value(whole))):
                part = np.s_[:] if whole is side else self.key(side)
                self.found.entries.append((name, (range(len(array))[part][offset],)))

    def key(self, node: Any) -> Any:
        return eval(f"_key[{ast.unparse(node.slice)}]", self.scope | {"_key": np.s_})

    def note_entries(self, node: ast.AST) -> None:
        """Note each single entry of an array that an expression names."""
        with suppress(Exception):
            index: tuple[Any, ...] = ()
            root: Any = node
            while isinstance(root, ast.Subscript):
                index, root = (*np.index_exp[self.key(root)], *index), root.value
            if index and len(index) == np.ndim(array := self.value(root)):
                self.found.entries.append((self.arrays[id(array)], tuple(map(int, index))))
        for part in ast.iter_child_nodes(node):
            self.note_entries(part)
