"""`prove` on the loops of a first course: right, with a fault, and with a clause missing.

If Nagini is on the PATH, or the variable NAGINI names its program, it is timed on one of them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from common import report
from support import ROOT
from support.first_loops import LOOPS

import lifeteach as lt

GROUPS = {
    "right": ("right loops proved", "proved"),
    "faulty": ("faulty loops called wrong", "code wrong"),
    "weak": ("invariants with a clause missing called too weak", "invariant too weak"),
}

# LOOPS["linear search"], in Nagini's own language of contracts.
FOR_NAGINI = """
from typing import List
from nagini_contracts.contracts import *

def f(a: List[int], x: int) -> int:
    Requires(Acc(list_pred(a), 1 / 2))
    Ensures(Acc(list_pred(a), 1 / 2))
    Ensures(-1 <= Result() and Result() < len(a))
    Ensures(Implies(Result() >= 0, a[Result()] == x))
    Ensures(Forall(int, lambda p: (
        Implies(0 <= p and p < (Result() if Result() >= 0 else len(a)), a[p] != x), [[a[p]]])))
    k = 0
    while k < len(a):
        Invariant(Acc(list_pred(a), 1 / 2))
        Invariant(0 <= k and k <= len(a))
        Invariant(Forall(int, lambda p: (Implies(0 <= p and p < k, a[p] != x), [[a[p]]])))
        if a[k] == x:
            return k
        k += 1
    return -1
"""


def timed(name, variant):
    args, contract = LOOPS[name].call(variant)
    start = perf_counter()
    proof = lt.prove(*args, **contract)
    return proof.cause or proof.status, perf_counter() - start


def from_cold():
    """Time a new process, as Nagini is timed."""
    code = "from support.first_loops import LOOPS; import lifeteach as lt\n"
    code += "args, contract = LOOPS['linear search'].call('right')\n"
    code += "assert lt.prove(*args, **contract)"
    start = perf_counter()
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "tests", check=True)
    return perf_counter() - start


def nagini(program):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "search.py").write_text(FOR_NAGINI)
        start = perf_counter()
        run = subprocess.run([program, "search.py"], cwd=folder, capture_output=True, text=True)
        assert "Verification successful" in run.stdout, run.stdout + run.stderr
        return perf_counter() - start


def main():
    report("linear search, starting Python too", from_cold(), "s")
    if program := os.environ.get("NAGINI") or shutil.which("nagini"):
        report("linear search by Nagini, starting Java too", nagini(program), "s")
    times = []
    for variant, (words, expected) in GROUPS.items():
        results = [timed(name, variant) for name in LOOPS]
        count = sum(verdict == expected for verdict, _ in results)
        report(words, count, f"of {len(LOOPS)}", at_least=len(LOOPS))
        times += [seconds for _, seconds in results]
    report(f"median of those {len(times)} calls", median(times), "s", at_most=1)
    report("slowest of them", max(times), "s")
