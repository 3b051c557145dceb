"""What went wrong in a real run, and how the result of a proof is put into words and pictures."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lifeteach_tools.pictures.panel import Panel, corner_around
from lifeteach_tools.prover.clauses import Claim, State, needs, title, wording
from lifeteach_tools.prover.proof import Proof, Unsupported
from lifeteach_tools.prover.refuting.reasons import Breach, NegativeIndex, shown
from lifeteach_tools.prover.refuting.runs import Visit
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import family, names_in, parameters, raised_at

SAFE, ENDS = "every index in range", "termination"
SPAN = 12  # the most entries that are drawn along one side


@dataclass
class Failure:
    """Something that the real code was seen to do."""

    kind: str  # "start", "step", "exit", "safe" or "ends", as for a Goal
    args: tuple[Any, ...]
    loop: Loop | None = None
    before: Visit | None = None  # the last loop head before it went wrong
    after: Visit | None = None  # the head at which it had gone wrong
    final: State | None = None  # or else the state at the end
    broken: list[tuple[Claim, Breach]] = field(default_factory=list)
    error: BaseException | None = None
    measure: tuple[Claim, Any, Any] | None = None  # one that did not fall, and its two values
    usual: State | None = None  # only if no run reaches `before`: what a real run holds there


class Wording:
    """The words and pictures for any function. A contract can bring its own."""

    tried = "input"

    def __init__(self, function: Callable[..., Any], loops: list[Loop]) -> None:
        self.function, self.loops = function, loops

    def obligation(self, kind: str, loop: Loop | None) -> str:
        if kind in ("start", "step") and loop and len(self.loops) > 1:
            return f"loop {self.loops.index(loop) + 1} {kind}"
        return {"safe": SAFE, "ends": ENDS}.get(kind, kind)

    def obligations(self) -> dict[str, str]:
        table = {}
        for loop in self.loops:
            which = f"the loop on line {loop.place.number}" if self.loops[1:] else "the loop"
            table[self.obligation("start", loop)] = f"The invariant holds when {which} is reached."
            table[self.obligation("step", loop)] = "If it holds before a turn, it holds after it."
        return table | {
            "exit": "When the function returns, everything in `ensures` is true.",
            SAFE: "No index is past the end or negative, and nothing else raises.",
            ENDS: "Every loop stops.",
        }

    def proved(self, guesses: Sequence[Claim]) -> Proof:
        return Proof("proved", "Every obligation holds, for all values and all lengths.")

    def unsupported(self, error: Unsupported, wrong: Failure | None) -> Proof:
        if wrong:
            return self.refuted(wrong, wrong)
        proof = Proof("unsupported", f"The prover cannot read this: {error}.".replace("?.", "?"))
        if error.place:
            proof.message, proof.line = f"{proof.message}\nAt {error.place}", error.place.number
        return proof

    def refuted(self, failure: Failure, wrong: Failure | None) -> Proof:
        """Explain a failure. `wrong` is a whole run that gives a wrong result, if there is one."""
        if wrong:
            cause, lead = "code wrong", f"The code is wrong. {self.test(wrong)}"
        elif failure.usual is None:
            what = "measure is wrong" if failure.measure else "invariant is false"
            cause = "invariant false"
            lead = f"The {what}. The code's results were right on every {self.tried} tried, but "
            lead += f"a real run breaks {'it' if failure.measure else 'a clause'}."
        else:
            cause = "invariant too weak"
            lead = (
                "The invariant is too weak. It allows the “Before” state, which no right run "
                "reaches, and the next step goes wrong from there."
            )
        proof = Proof("refuted", "", cause=cause, obligation=self.blamed(failure))
        if failure.error and (place := raised_at(failure.error)):
            proof.line = place.number
        proof.clause = self.clause_name(failure)
        lines = [
            lead,
            *self.story(failure, proof.obligation),
            *self.outcome(failure),
            *self.advice(failure),
        ]
        proof.message, proof.panels = "\n".join(lines), self.panels(failure)
        return proof

    def blamed(self, failure: Failure) -> str:
        return self.obligation(failure.kind, failure.loop)

    def clause_name(self, failure: Failure) -> str | None:
        return failure.broken[0][0].clause.__name__ if failure.broken else None

    def call(self, args: Sequence[Any]) -> str:
        return f"`{self.function.__name__}({', '.join(map(shown, args))})`"

    def test(self, wrong: Failure) -> str:
        if wrong.kind == "ends":
            return f"{self.call(wrong.args)} was still going after thousands of turns."
        if wrong.final is None:
            return f"{self.call(wrong.args)} raises {type(wrong.error).__name__}."
        given = zip(parameters(self.function), wrong.args, strict=False)
        changed = [n for n, v in given if np.ndim(v) and not np.array_equal(v, wrong.final[n])]
        did = [f"leaves `{name}` as {shown(wrong.final[name])}" for name in changed]
        did += [] if wrong.final["result"] is None else [f"returns {shown(wrong.final['result'])}"]
        outcome, broken = " and ".join(did) or "changes nothing", title(wrong.broken[0][0].clause)
        return f"{self.call(wrong.args)} {outcome}, so `{broken}` is false."

    def story(self, failure: Failure, obligation: str | None) -> list[str]:
        where = "for" if failure.usual is not None else "in a run of"
        lines = [f"The obligation “{obligation}” fails {where} {self.call(failure.args)}."]
        for name, state in self.states(failure).items():
            values = [f"`{n}` = {shown(v)}" for n, v in self.variables(failure, state).items()]
            lines.append(f"{name}: {', '.join(values)}.")
        return lines

    def outcome(self, failure: Failure) -> list[str]:
        if failure.measure:
            claim, before, after = failure.measure
            went = "cannot be worked out" if before is None else f"goes from {before} to {after}"
            return [
                f"To show that the loop stops, `{title(claim.clause)}` must be 0 or more, and go "
                f"down on every turn. Here it {went}."
            ]
        if failure.kind == "ends" and failure.loop:
            return ["This loop does not stop.", f"At {failure.loop.place}"]
        if error := failure.error:
            said = f"It raises {type(error).__name__}: {error}."
            if isinstance(error, NegativeIndex):
                said = f"Here {error}, so Python counts from the end."
            return [said, *([f"At {place}"] if (place := raised_at(error)) else [])]
        when = "At the start" if failure.after and not failure.before else "Afterwards"
        return [f"{when}, this is false:", *(self.reason(*pair) for pair in failure.broken)]

    def reason(self, claim: Claim, breach: Breach) -> str:
        name, at = title(claim.clause), [f"{n} = {shown(value)}" for n, value in breach.at.items()]
        if breach.words.startswith(f"`{name}` "):
            return f"{breach.words}."
        line = f"`{name}`" + (f", for {', '.join(at)}" if at else "")
        line += f": {wording(claim.clause)}" if claim.clause.__doc__ else ""
        return f"{line}\nHere {breach.words}." if breach.words else line

    def advice(self, failure: Failure) -> list[str]:
        """Point to what the invariant lets be other than it really is."""
        if failure.usual is None or not failure.before:
            return []
        if isinstance(failure.before.loop.node, ast.While):  # its turns match no real run's
            return []
        state = self.variables(failure, failure.before.state)
        odd = [
            n
            for n, v in state.items()
            if n in failure.usual and not np.array_equal(v, failure.usual[n])
        ]
        really = " and ".join(f"`{name}` = {shown(failure.usual[name])}" for name in odd)
        return (
            [f"A real run has {really} at that point. Add a clause that says why."] if odd else []
        )

    def states(self, failure: Failure) -> dict[str, State]:
        before: dict[str, State] = {"Before": failure.before.state} if failure.before else {}
        after = failure.after.state if failure.after else failure.final
        if after is None:
            return before
        return before | {"At the start" if failure.after and not before else "After": after}

    def variables(self, failure: Failure, state: State) -> dict[str, Any]:
        """Pick the numbers and arrays that are worth showing."""
        asked = [name for claim, _ in failure.broken for name in needs(claim.clause)]
        names = parameters(self.function)
        for visit in filter(None, [failure.before, failure.after]):
            if state is visit.state:
                going = visit is failure.before and not visit.last
                names = [
                    n for n in visit.loop.variables if not (going and visit.loop.starts_afresh(n))
                ]
        olds = [f"old_{name}" for name in parameters(self.function)]
        return {
            name: state[name]
            for name in (*names, *asked)
            if name in state and name not in olds and not callable(state[name])
        }

    def panels(self, failure: Failure) -> list[Panel]:
        panels, states = [], self.states(failure)
        entries = [entry for _, breach in failure.broken for entry in breach.entries]
        only_read = set()  # so no entry is wrong, and the one that a clause is about is framed
        for name, value in zip(parameters(self.function), failure.args, strict=False):
            if all(np.array_equal(s.get(name, value), value) for s in states.values()):
                only_read |= {name} - self.written()
            elif _drawable(value):
                read = [at for owner, at in entries if owner == f"old_{name}"]
                panels.append(_panel(f"old_{name}", value, {"focus": read}, {}))
        for when, state in states.items():
            variables = self.variables(failure, state)
            numbers = {name: value for name, value in variables.items() if np.isscalar(value)}
            for name, value in variables.items():
                if _drawable(value):
                    if when != "Before":
                        mark = "focus" if name in only_read else "wrong"
                        marks = {mark: [at for owner, at in entries if owner == name]}
                    else:
                        marks = {"wrong": _differences(value, (failure.usual or {}).get(name))}
                    pointers = {} if state is failure.final else self.pointers(name, state)
                    panels.append(_panel(f"{when}: {name}", value, marks, pointers))
                    panels[-1].note, numbers = _note(numbers, panels[-1].pointers), {}
        return panels

    def written(self) -> set[str]:
        """Name the lists and arrays whose entries the code assigns."""
        nodes = (node for _, tree in family(self.function) for node in ast.walk(tree))
        stores = (n for n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store))
        return {ast.unparse(store).partition("[")[0] for store in stores}

    def pointers(self, array: str, state: State) -> dict[str, int]:
        """Find the variables that are used to index an array, or to work out one that is."""
        nodes = [node for _, tree in family(self.function) for node in ast.walk(tree)]
        uses = [n for n in nodes if isinstance(n, ast.Subscript) and ast.unparse(n.value) == array]
        names = names_in([use.slice for use in uses], ast.Load)
        for node in nodes:
            if isinstance(node, ast.Assign) and names_in(node.targets, ast.Store) & names:
                if not any(isinstance(part, ast.Subscript | ast.Tuple) for part in ast.walk(node)):
                    names = names | names_in([node.value], ast.Load)
        found = {n: state[n] for n in sorted(names) if type(state.get(n)) is int}
        length = len(state[array]) if np.ndim(state[array]) == 1 else -2
        return {name: at for name, at in found.items() if -1 <= at <= length}


def _note(numbers: dict[str, Any], pointers: dict[str, int]) -> str:
    return "\n".join(f"{n} = {shown(value)}" for n, value in numbers.items() if n not in pointers)


def _drawable(value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(n, int | np.integer | np.bool_) for n in value)
    return isinstance(value, np.ndarray) and (value.ndim == 1 or value.ndim == 2 and value.size > 0)


def _differences(value: Any, usual: Any) -> list[tuple[int, ...]]:
    if usual is None or np.shape(value) != np.shape(usual):
        return []
    return [tuple(at) for at in np.argwhere(np.array(value) != np.array(usual)).tolist()]


def _panel(heading: str, value: Any, marks: dict[str, Any], pointers: dict[str, int]) -> Panel:
    """Draw an array, or the part of a large one around its first mark."""
    cells = value if np.ndim(value) == 2 else np.array([list(value)], object)
    marked = {mark: [(0, *at)[-2:] for at in some] for mark, some in marks.items()}
    spots: list[Any] = [at for some in marked.values() for at in some] + [
        (0, k) for k in pointers.values()
    ]
    top, left = corner_around(spots[0] if spots else (0, 0), cells.shape, SPAN)
    cells = cells[top : top + SPAN, left : left + SPAN]
    inside = {
        mark: sorted({(r - top, c - left) for r, c in some} & set(np.ndindex(cells.shape)))
        for mark, some in marked.items()
    }
    near = {name: at for name, at in pointers.items() if left - 1 <= at <= left + cells.shape[1]}
    return Panel(heading, cells, inside, (top, left), pointers=near)
