"""The Java in the lessons compiles, and gives what the Python gives."""

import re
import subprocess

import nbformat
import numpy as np
from support import STUDENT, program, soup

import lifeteach as lt
from lifeteach import fast
from lifeteach_tools.course.exercises.lesson07 import left_neighbours
from lifeteach_tools.course.invariant.refutations import true_state

SHOW = """
static void show(Object value) {
    System.out.println(java.util.Arrays.deepToString(new Object[] {value}));
}
static boolean[][] inPlace(boolean[][] b) { stepInPlace(b); return b; }
static int[][] set(int[][] w, int i, int j, boolean alive) { setBit(w, i, j, alive); return w; }
"""


def java(value):
    if not isinstance(value, np.ndarray):
        return str(value).lower()
    kind = {"b": "boolean", "i": "int", "u": "long"}[value.dtype.kind]
    text = str((value.view(np.int64) if kind == "long" else value).tolist()).lower()
    text = re.sub(r"(\d+)", r"\1L", text) if kind == "long" else text
    return f"new {kind}{'[]' * value.ndim} " + text.replace("[", "{").replace("]", "}")


def cases():
    """Yield a Java method, its arguments, and what Python gives."""
    yield "newBoard", (2, 3), lt.new_board(2, 3)
    for seed, shape in enumerate([(1, 1), (1, 5), (5, 1), (3, 7), (6, 4)]):
        board = soup(*shape, seed, 0.5)
        new = lt.evolve(board, 1)
        yield "population", (board,), board.sum()
        yield "evolve", (board, 3), lt.evolve(board, 3)
        yield "inPlace", (board,), new
        for i, j in np.ndindex(shape):
            yield "countNeighbours", (board, i, j), lt.count_neighbours(board, i, j)
            state = true_state(board, i, j)
            state |= {"old": board, "new": new, "above": np.array(state["above"]), "i": i, "j": j}
            for spoilt in ("nothing", "board", "above", "left", "middle"):
                values = {name: v ^ True if name == spoilt else v for name, v in state.items()}
                order = "board old new above i j left middle".split()
                yield "invariant", [values[name] for name in order], spoilt == "nothing"
    words = lt.pack(soup(2, 96, density=0.7)).view(np.int32)
    for j in range(96):
        for method in ("getBit", "getBitShort"):
            yield method, (words, 1, j), lt.get_bit(words, 1, j)
        changed = words.copy()
        alive = not lt.get_bit(words, 0, j)
        lt.set_bit(changed, 0, j, alive)
        yield "set", (words, 0, j, alive), changed
    row = fast.to_words(soup(1, 640, density=0.6), 10)
    yield "leftNeighbours", (row,), left_neighbours(row).view(np.int64)
    yield "fullAdder", (12, 10, 0b1111_0110), fast.full_adder(12, 10, 0b1111_0110)


def test_java_agrees_with_python(tmp_path):
    javac = program("javac")
    runtime = program("java")
    text = "\n".join(cell.source for path in STUDENT for cell in nbformat.read(path, 4).cells)
    methods = "\n".join(re.findall(r"```java\n(.*?)```", text, re.S))
    calls = list(cases())
    for k, (name, args, _) in enumerate(calls):
        methods += f"static void case{k}() {{ show({name}({', '.join(map(java, args))})); }}\n"
    main = "".join(f"case{k}();" for k in range(len(calls)))
    source = (
        f"class Lessons {{ {methods} {SHOW} public static void main(String[] a) {{ {main} }} }}"
    )
    (tmp_path / "Lessons.java").write_text(source)
    subprocess.run([javac, "Lessons.java"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([runtime, "-cp", tmp_path, "Lessons"], text=True)
    assert printed.splitlines() == [str([np.array(x).tolist()]).lower() for _, _, x in calls]
