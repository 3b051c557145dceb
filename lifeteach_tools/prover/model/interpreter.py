"""Running the statements of a real function on symbolic values.

Each kind of statement has a method, as `ast.If` has `run_If`. A call runs the callee's source. A
short loop is written out here, turn by turn, and rule.py deals with the others.
"""

import ast
import inspect
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NoReturn

import numpy as np

from lifeteach_tools.prover.model import arrays, library, numbers, recursion
from lifeteach_tools.prover.model.arrays import sequence
from lifeteach_tools.prover.model.expressions import Expressions, Frame, is_among
from lifeteach_tools.prover.model.logic import Logic
from lifeteach_tools.prover.model.machine import Dead, Outcome
from lifeteach_tools.prover.model.syntax import require_readable
from lifeteach_tools.prover.model.terms import Term
from lifeteach_tools.prover.model.values import NOTHING, UNSET, List, Num, Seq
from lifeteach_tools.prover.proof import Miswritten, Unsupported
from lifeteach_tools.running.source import (
    assigned_in,
    defaults,
    definition,
    in_numpy,
    is_students,
    names_in,
    parameters,
    surroundings,
)

MOST_UNROLLED = 9  # turns of a `while` loop that has no invariant
GRIDS = (np.ndindex, np.ndenumerate, itertools.product)
CAUGHT = (IndexError, LookupError, Exception)  # the handlers that catch an index error


@dataclass(frozen=True, eq=False)
class Closure:
    node: ast.FunctionDef | ast.Lambda
    function: Callable[..., Any]
    defaults: Mapping[str, Any]
    parent: Frame | None = None


@lru_cache(maxsize=256)
def _survey(node: ast.AST) -> tuple[set[str], bool]:
    """Return the names that a function reads, and whether it has functions inside it."""
    functions = [part for part in ast.walk(node) if isinstance(part, ast.FunctionDef | ast.Lambda)]
    return names_in([node], ast.Load), len(functions) > 1


class Interpreter(Expressions):
    def __init__(self, logic: Logic, models: Mapping[Any, Callable[..., Any]]) -> None:
        super().__init__(logic)
        self.models = {**library.FUNCTIONS, **models}
        self.recursive: dict[Any, recursion.Definition] = {}
        self.calls: tuple[ast.AST, ...] = ()
        self.frame = Frame(
            lambda: None, set()
        )  # from which the function and its clauses are called

    def read(self, function: Callable[..., Any]) -> Closure:
        if not (node := definition(function)):
            raise Unsupported(
                f"the source of `{function.__name__}` cannot be found, or has changed since it "
                "was run. Run its `def` again"
            )
        require_readable(function, node)
        given = {name: library.from_python(self, v) for name, v in defaults(function).items()}
        return Closure(node, function, given)

    def call(self, function: Any, args: list[Any], options: dict[str, Any]) -> Any:
        name = getattr(function, "__name__", "print")
        if is_among(function, self.models):
            return library.apply(self, name, self.models[function], args, options)
        if isinstance(function, Closure):
            return self.call_closure(function, args, options)
        if is_among(function, library.ITERATORS):
            raise Unsupported(f"`{name}` is modelled only straight after `for ... in`")
        if is_among(function, GRIDS):
            raise Unsupported(
                f"in place of `{name}`, put a loop over the columns in one over the rows"
            )
        if not callable(function):
            raise Unsupported("this is not a function")
        model = next((ours for real, ours in recursion.STAND_INS if real is function), function)
        if not inspect.isfunction(model) or in_numpy(model):
            raise Unsupported(f"`{name}` is not modelled: do its work with a loop of your own")
        if is_students(self.frame.function.__code__) and not is_students(model.__code__):
            return self.call_library(name, model, args, options)
        return self.call_closure(self.read(model), args, options)

    def call_library(self, name: str, model: Any, args: list[Any], options: dict[str, Any]) -> Any:
        """Call somebody else's function, and put any trouble down to the line that calls it."""
        since = len(self.goals)
        try:
            return self.call_closure(self.read(model), args, options)
        except Unsupported:
            raise Unsupported(
                f"this call of `{name}` is not modelled: do its work yourself"
            ) from None
        finally:
            for goal in self.goals[since:]:
                goal.place = self.place if goal.kind == "exact" else goal.place

    def enter(self, closure: Closure, args: list[Any], options: dict[str, Any]) -> Frame:
        signature = closure.node.args
        positional = [each.arg for each in signature.posonlyargs + signature.args]
        named = [each.arg for each in signature.args + signature.kwonlyargs]
        given = dict(zip(positional, args, strict=False))
        values = {**closure.defaults, **given, **options}
        wanted = {*positional, *named}
        if (
            len(args) > len(positional)
            or set(values) != wanted
            or set(options) - (set(named) - set(given))
        ):
            raise Unsupported("the arguments do not match the function's parameters")
        body = closure.node.body if isinstance(closure.node.body, list) else []
        frame = Frame(closure.function, wanted | assigned_in(body), closure.parent)
        self.store |= {(frame, name): values.get(name, UNSET) for name in sorted(frame.names)}
        return frame

    def call_closure(self, closure: Closure, args: list[Any], options: dict[str, Any]) -> Any:
        frame, node = self.enter(closure, args, options), closure.node
        read, has_closures = _survey(node)
        if getattr(node, "name", None) in read - frame.names:
            return self.call_itself(closure, frame)
        result = self.run_function(closure, frame)
        if not has_closures:
            for name in frame.names:  # nothing can see them now, and joining them takes time
                del self.store[frame, name]
        return result

    def call_itself(self, closure: Closure, frame: Frame) -> Any:
        """Call a function that names itself. See recursion.py."""
        always_returns = closure.function in recursion.ALWAYS_RETURN
        if closure.parent or not (self.in_clause or always_returns):
            raise Unsupported("recursion is modelled only in a clause's helper: use a loop")
        if self.logic.small:  # a counterexample is small, so the calls can be followed
            if self.calls.count(closure.node) > self.logic.instances:
                self.assume(False)
                raise Dead
            return self.run_function(closure, frame)
        given = {name: self.store[frame, name] for name in parameters(closure.function)}
        key = (closure.function, *(recursion.fixed_part(self, value) for value in given.values()))
        names = [name for name, value in given.items() if isinstance(value, Num)]

        def run(numbers: list[Term]) -> Num:
            inner = self.enter(
                closure, [*(given | dict(zip(names, map(Num, numbers), strict=True))).values()], {}
            )
            return self.number(self.run_function(closure, inner))

        for kind in () if key in self.recursive else (int, bool):  # what it might return
            if closure.node in self.calls or not names:
                raise Unsupported(recursion.RULES)
            self.recursive[key] = recursion.Definition(self, len(names), kind, always_returns)
            if self.recursive[key].state(self, lambda numbers: self.attempt(partial(run, numbers))):
                break
            del self.recursive[key]
        if key not in self.recursive:
            raise Unsupported(recursion.RULES)
        return self.recursive[key].call(self, [given[name].n for name in names])

    def run_function(self, closure: Closure, frame: Frame) -> Any:
        node = closure.node
        if self.calls.count(node) > self.logic.instances + 1:
            raise Unsupported("recursion is not modelled: use a loop")
        with self.setting(frame=frame, calls=(*self.calls, node)), self.at(node):
            if isinstance(node, ast.Lambda):
                return self.value(node.body)
            return self.gather(ast.Return, partial(self.run, node.body))

    def value_Lambda(self, node: ast.FunctionDef | ast.Lambda) -> Closure:
        signature = node.args
        names = [each.arg for each in signature.posonlyargs + signature.args]
        last = zip(names[len(names) - len(signature.defaults) :], signature.defaults, strict=True)
        keywords = zip(
            (each.arg for each in signature.kwonlyargs), signature.kw_defaults, strict=True
        )
        given = {name: self.value(default) for name, default in (*last, *keywords) if default}
        return Closure(node, self.frame.function, given, self.frame)

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            with self.at(statement):
                if (
                    self.in_clause
                    and isinstance(statement, ast.Return)
                    and statement is not statements[-1]
                ):
                    raise Miswritten(
                        "nothing after this `return` is run. Join the claims with `and`"
                    )
                getattr(self, f"run_{type(statement).__name__}")(statement)

    def run_Expr(self, node: ast.Expr) -> None:
        self.value(node.value)

    def run_Pass(self, node: ast.Pass) -> None:
        pass

    def run_Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)

    def run_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def run_AugAssign(self, node: ast.AugAssign) -> None:
        def updated(old: Any) -> Any:
            change = self.value(node.value)
            if (
                isinstance(old, List)
                and isinstance(node.op, ast.Add)
                and isinstance(change, List | tuple)
            ):
                library.extend(self, old, change)
                return old
            return numbers.arithmetic(self, type(node.op), self.number(old), self.number(change))

        def update_entry(key: arrays.Key, container: Any) -> None:
            arrays.store(self, container, key, updated(arrays.load(self, container, key)))

        if isinstance(node.target, ast.Subscript):
            container = self.value(node.target.value)
            self.each(container, partial(update_entry, self.key(node.target)))
        else:
            self.assign(node.target, updated(self.value(node.target)))

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.store[self.frame, name] = value
            case ast.Tuple(parts) | ast.List(parts):
                items = sequence(self, value)
                self.require(items.length == len(parts))
                for part, item in zip(parts, [*map(items.item, range(len(parts)))], strict=True):
                    self.assign(part, item)
            case ast.Subscript(owner):
                container, key = self.value(owner), self.key(target)
                self.each(container, lambda option: arrays.store(self, option, key, value))
            case _:
                raise Unsupported("only a variable or an entry can be assigned to")

    def run_FunctionDef(self, node: ast.FunctionDef) -> None:
        self.store[self.frame, node.name] = self.value_Lambda(node)
        # Before Python 3.14, a `def` works out its annotations, and they can raise.
        notes = [n.annotation for n in ast.walk(node.args) if isinstance(n, ast.arg)]
        for note in filter(None, [*notes, node.returns]):
            parts = list(ast.walk(note))
            try:
                if any(isinstance(n, ast.Call) or self.key_of(getattr(n, "id", "")) for n in parts):
                    raise TypeError
                eval(ast.unparse(note), surroundings(self.frame.function))
            except Exception:
                raise Unsupported(f"take out the annotation `{ast.unparse(note)}`") from None

    def run_If(self, node: ast.If) -> None:
        sides = (partial(self.run, side) for side in (node.body, node.orelse))
        self.branch(self.test(node.test), *sides)

    def run_Return(self, node: ast.Return) -> NoReturn:
        self.leave(ast.Return, node.value and self.value(node.value))

    def run_Break(self, node: ast.Break | ast.Continue) -> NoReturn:
        self.leave(type(node))

    run_Continue = run_Break

    def run_Assert(self, node: ast.Assert) -> None:
        self.require(self.test(node.test))

    def run_Raise(self, node: ast.Raise) -> NoReturn:
        self.fail()

    def run_Try(self, node: ast.Try) -> None:
        (handler,), since = node.handlers, len(self.exits)

        def handle() -> None:
            if handler.type and not is_among(self.value(handler.type), CAUGHT):
                raise Unsupported("only `except IndexError` is modelled: test with `if` instead")
            self.run(handler.body)

        with self.setting(in_try=True, catching=True):
            ends = self.follow(Outcome(self.path, self.store), partial(self.run, node.body))
        raised = self.taken(IndexError, since)
        ends = [end for each in ends for end in self.follow(each, partial(self.run, node.orelse))]
        if raised:
            self.join(raised)
            ends += self.follow(Outcome(self.path, self.store), handle)
        self.join(ends)

    def take_turn(self, node: ast.For | ast.While, item: Any = NOTHING) -> None:
        if isinstance(node, ast.For):
            if item is NOTHING:
                raise Dead  # the sequence is empty
            self.assign(node.target, item)
        self.gather(ast.Continue, partial(self.run, node.body))

    def unroll_for(self, node: ast.For, source: Callable[[], Any], most: int) -> None:
        """Run a short loop, such as one over the three rows of a window, turn by turn."""
        length = sequence(self, source()).length

        def turn(k: int, items: Seq) -> None:
            self.take_turn(node, items.item(k))

        def turns() -> None:
            for k in range(most + 1):
                one_more = partial(turn, k, self.unchanged(source, length))
                self.branch(k < most and k < length, one_more, partial(self.leave, node))

        self.finish_loop(node, turns)

    def finish_loop(self, node: ast.For | ast.While, turns: Callable[[], None]) -> None:
        """Run turns that each go on, or `break`, or leave by the loop's own test."""
        since = len(self.exits)
        ends = self.follow(Outcome(self.path, self.store), partial(self.gather, node, turns))
        broken, otherwise = self.taken(ast.Break, since), partial(self.run, node.orelse)
        self.join(broken + [end for each in ends for end in self.follow(each, otherwise)])

    def unroll_while(self, node: ast.While) -> None:
        def turns() -> None:
            for _ in range(MOST_UNROLLED):
                self.branch(self.test(node.test), partial(self.take_turn, node), stop)
            self.branch(self.test(node.test), too_long, stop)

        def too_long() -> NoReturn:
            self.rule_out(
                "write this with `for` or `all(...)`"
                if self.in_clause
                else "this loop can be long, so it needs an invariant"
            )

        stop = partial(self.leave, node)
        self.finish_loop(node, turns)
