"""Random little functions, from all the syntax that the prover reads. Many are ill-typed."""

import numpy as np

from lifeteach_tools.prover.inputs import made
from lifeteach_tools.prover.model.specification import Shape

SHAPES = {
    "n": Shape(int),
    "k": Shape(int),
    "flag": Shape(bool),
    "a": Shape(int, list, 1),
    "b": Shape(bool, list, 1),
    "row": Shape(np.bool_, np.ndarray, 1),
    "ints": Shape(np.int64, np.ndarray, 1),
    "small": Shape(np.uint8, np.ndarray, 1),
    "grid": Shape(np.bool_, np.ndarray, 2),
    "word": Shape(int, str, 1),
    "rows": Shape(int, list, 2),
}
HEADER = """import math
import numpy as np
from collections import Counter
TABLE, PAIR, RULE, BYTE = [3, 0, True], (1, -2), {2, 3}, np.int8(100)
def twice(x, by=2):
    return x * by
def first(values):
    for value in values:
        if value:
            return True
    return False
def triangle(m):
    return 0 if m <= 0 else m + triangle(m - 1)
"""

# A capital letter in braces is filled in from the list of that name.
GRAMMAR = {
    "I": "0 | 1 | 2 | k | n | 0 | 1 | k | -1 | k - 1 | k + 1 | len(a) - 1 | {N}",
    "C": """0 | 1 | 2 | 3 | -1 | -3 | 31 | 200 | 300 | True | False | 1.0 |
        2 * 9223372036854775808 | 9223372036854775807 | n | k | flag | x | y | n | k | x | y |
        BYTE | np.True_""",
    "N": """{C} | {C} | {C} | {S}[{I}] | {S}[{I}] | {A}[{I}] | grid[{I}, {I}] | grid[{I}][{I}] |
        ({N} {O} {N}) | ({N} {O} {N}) | ({N} {O} {N}) | ({N} + {N}) | (-{N}) | (~{N}) | (+{N}) |
        {B} | ({N} ** 2) | (2 ** {I}) | ({N} << 2) | ({N} >> 1) | (1 << k) | ({N} & 3) | ({N} / 2) |
        ({N} if {B} else {N}) | ({N} and {N}) | ({N} or {N}) | int({N}) | abs({N}) | float({N}) |
        np.uint8({N}) | np.int64({N}) | len({S}) | sum({S}) | sum({G}) | sum({G}, {N}) | max({S}) |
        min({G}) | max({N}, {N}) | min({N}, {N}, {N}) | max({S}, default={N}) | {L}.count({N}) |
        {L}.index({N}) | {A}.sum() | np.sum({S}) | np.count_nonzero({S}) | {A}.max() | np.min({A}) |
        grid.sum() |
        {A}[{I}].item() | grid.size | grid.shape[{I}] | {A}.ndim | np.shape({A})[0] | twice({N}) |
        divmod({N}, {N})[{I}] | twice(by={N}, x={N}) | (lambda z, w=k: z + w)({N}) |
        len([p for p in {Q} if {P}]) | triangle({I}) | math.factorial({I}) | math.comb({I}, {I}) |
        math.gcd({I}, {I}) | math.prod({L}) | {L}.pop() | a.pop({I}) | sum(set({S})) |
        max(set({S})) | {A}.item({I}) | ({N}).item() | len({W}) | rows[{I}][{I}] |
        sum(sum(r) for r in rows)""",
    "O": "+ | - | * | // | % | & | BAR | ^ | + | -",
    "R": "== | != | < | <= | > | >=",
    "B": """({N} {R} {N}) | ({N} {R} {N}) | ({N} {R} {N} {R} {N}) | (not {N}) | (not {L}) |
        bool({V}) | ({N} in {S}) | ({N} not in {Q}) | ({N} in RULE) | ({N} in {{{N}, {N}}}) |
        ({V} is None) | ({N} is True) | ({V} == None) | ({L} == {L}) | ({L} != {L}) |
        ({T} {R} {T}) | all({G}) | any({G}) | all({S}) | any([{P} for p in {Q}]) |
        all(all(q <= p for q in {Q}) for p in {Q}) | (sorted({S}) == sorted({S})) |
        ({L} == sorted({S})) | (set({S}) == set({G})) | (Counter({L}) == Counter({L})) |
        np.array_equal({S}, {S}) | ({A} {R} {N}).all() | np.any({A} == {A}) | grid.any() |
        first({S}) | ({B} and {B}) | ({B} or {B}) | ({T} in [{T}, {T}]) | ({W} == {W}) |
        ({W} in {W}) | isinstance({V}, {F}) | ({L} in rows)""",
    "F": "int | bool | list | str | (int, float) | np.integer | (tuple, np.ndarray)",
    "W": "word | word | 'ab' | 'b' | '' | {W}[{I}] | {W}[{K}] | ({W} if {B} else {W})",
    "P": "p | p + {C} | a[p] | p > {C} | (p {R} {N}) | row[p] | {S}[p] | {N} | 6 // p",
    "G": """({P} for p in {Q}) | ({P} for p in {Q} if {P}) | (p * q for p in {Q} for q in {Q}) |
        (p + q for p, q in enumerate({S})) | (p == q for p, q in zip({S}, {S})) |
        ({P} for p in reversed({Q}))""",
    "Q": """range({I}) | range({I}, {I}) | range({I}, {I}, -1) | range({I}, {I}, 2) |
        range(len(a)) | range(4, {I}, -3) | range({I}, {I})[::-1] |
        range({I}, {I}, 2)[::-1] | {S}""",
    "E": " | | {I} | {I}",
    "K": "{E}:{E} | {E}:{E} | {E}:{E}:-1 | {E}:{E}:2 | {E}:{E}:-2",
    "T": "({N}, {N}) | ({N}, {N}) | PAIR | grid.shape | (PAIR + ({N},)) | PAIR[::-1] | tuple(b)",
    "L": """a | b | a | c | TABLE | [] | [{N}, {N}] | {L}[{K}] | ({L} + {L}) | ([{N}] * {I}) |
        (2 * [{N}, {N}]) | list({S}) | list({G}) | [{P} for p in {Q}] | [p for p in {Q} if {P}] |
        {L}.copy() | {A}.tolist() | list(reversed({L})) | ({L} if {B} else {L}) | bytearray({I}) |
        rows[{I}]""",
    "D": "bool | int | np.uint8 | 'int8' | float | row.dtype",
    "A": """row | ints | small | v | row | ints | grid[{I}] | grid[{K}, {I}] | {A}[{K}] |
        {A}.copy() | {A}.astype({D}) | np.zeros({I}) | np.zeros(shape={I}, dtype={D}) |
        np.ones(({I},), {D}) | np.full({I}, {N}) | np.full({I}, {N}, {D}) | np.zeros_like({A}) |
        np.array({L}) | np.array({L}, dtype={D}) | ({A} {R} {N}) | np.ones((2, {I}), {D})[1] |
        grid[{K}][{I}]""",
    "S": "{L} | {L} | {A} | {A} | {T}",
    "V": "{N} | {N} | {L} | {A} | {T} | None | {W} | ({N} if {B} else None)",
    "X": """x | y | x | y | a[{I}] | b[{I}] | c[{I}] | {A}[{I}] | grid[{I}, {I}] | grid[{I}][{I}] |
        rows[{I}][{I}]""",
    "Z": """{X} = {N} | {X} = {N} | {X} {O}= {N} | {X}, {X} = {N}, {N} | {X} = {X} = {N} |
        x, y = {S} | x: int = {N} | c = {L} | v = {A} | c += {S} | {L}.append({N}) | c.extend({S}) |
        c.reverse() | a.insert({I}, {N}) | a[{K}] = {S} | {A}[{K}] = {N} | {A}[:] = {S} |
        grid[{I}] = {A} | {A}.fill({N}) | print({V}, f'{{x:3}} {{a}}', end='') | assert {B} | pass |
        y = {V} | y = {T}""",
    "Y": """{Z} | {Z} | {Z} | {Z} | if {B}:> {Y}< | if {N}:> {Y}<;else:> {Y}< |
        if {B}:> return {V}< | for p in {Q}:> {J}< | for p in {Q}:> {J};{J}<;else:> {Z}< |
        for p, q in enumerate({S}, {I}):> {J}< | while x < 2:> x += 1;{J}< |
        try:> {Z};{Z}<;except IndexError:> {Z}< | try:> {Z}<;except:> {Z}<;else:> {Z}< |
        for y in {W}:> x += y == {W}< | for c in rows:> c[{I}] = {N}< |
        if {B}:> raise ValueError< | def g(z{H}):> return z + x<;y = g({N})""",
    "J": """{Y} | x += {P} | if {P}:> break< | if {P}:> continue< | if {P}:> return 7< |
        if {P}:> y = False< | if {P}:> x += 1< | y = y and {P} > 0 | a[p] = {P}""",
    "H": " | : int | : undefined_name | =k",
}
RULES = {
    name: [" ".join(rule.split()) for rule in text.split("|")] for name, text in GRAMMAR.items()
}
MIXED_UP = {"N": "V", "S": "V", "L": "S", "A": "S", "I": "N"}
PLAIN = {"N": "C", "B": "C", "P": "C", "V": "C"}


def filled(name, chance, depth):
    if depth <= 0:
        name = PLAIN.get(name, name)
    elif chance.random() < 0.03:
        name = MIXED_UP.get(name, name)
    rules = RULES[name]
    if depth <= 0:
        rules = [rule for rule in rules if "{" not in rule] or rules

    class Fill(dict):
        def __missing__(self, key):
            return filled(key, chance, depth - (0 if name in "SVJY" and key != "Y" else 1))

    rule = chance.choice(rules).replace(":> ", ":\1").replace("<;", "\2;")
    return (rule[:-1] + "\2" if rule.endswith("<") and len(rule) > 1 else rule).format_map(Fill())


def program(chance):
    """Return the text of a function `f`, which takes some of the arguments in SHAPES."""
    lines = [filled("Y", chance, 2) for _ in range(chance.choice([0, 0, 1, 1, 2, 3]))]
    lines.append(
        f"return {filled(chance.choice('NNBBLAV'), chance, chance.choice([1, 2, 2]))}, x, y, c, v"
    )
    body, depth = "    x, y, c, v = 0, True, [1, 2], np.zeros(2, int)\n    ", 1
    for mark in ";".join(lines).replace("BAR", "|"):
        depth += {"\1": 1, "\2": -1}.get(mark, 0)
        body += "\n" + "    " * depth if mark in ";\1" else "" if mark == "\2" else mark
    words = set("".join(ch if ch.isalnum() else " " for ch in body).split())
    return f"{HEADER}def f({', '.join(name for name in SHAPES if name in words)}):\n{body}\n"


def arguments(names, chance):
    def one(shape):
        sides = [chance.choice([0, 1, 2, 3, 3, 3]) for _ in range(shape.dimensions)]
        pool = [0, 0, 1, 1, 2, 2, 3, -1, -2] + ([255, 2**63 - 1] if shape.container else [])
        return made(shape, sides, chance.choices(pool, k=int(np.prod(sides))))

    return tuple(one(SHAPES[name]) for name in names)
