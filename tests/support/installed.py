"""Use an installed `lifeteach` from an empty folder: python -m support.installed PATH/TO/IT"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from support import STUDENT, WORKED
from support.lab import server

COMMAND = Path(sys.argv[1]).absolute()


def lifeteach(home, *words):
    subprocess.run([COMMAND, *words], cwd=home, check=True)


def copy(home):
    lifeteach(home, "copy", "mine")
    copied = sorted(home.glob("mine/*"))
    assert [path.read_bytes() for path in copied] == [path.read_bytes() for path in STUDENT]


def serve(home):
    with server(home, [COMMAND]) as (address, token):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        lesson = json.load(direct.open(f"{address}/api/contents/{STUDENT[0].name}?token={token}"))
        assert lesson["type"] == "notebook"


def run_a_lesson(home):
    execute = [COMMAND.with_name("jupyter"), "execute", f"mine/{STUDENT[0].name}"]
    subprocess.run(execute, cwd=home, check=True)


def mark(home):
    (home / "class").mkdir()
    shutil.copy(WORKED[1], home / "class/ann.ipynb")
    isolate = "yes" if shutil.which("bwrap") else "auto"
    lifeteach(home, "grade", "class", "--out", "marks", "--isolate", isolate)
    with (home / "marks/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["student"], row["new_board"], row["snapshot"]) == ("ann", "1", "1"), row


def export(home):
    lifeteach(home, "export", "site", "--lessons", "1,practical")
    assert (home / "site/sheets/practical.html").is_file()
    page = f"{STUDENT[1].stem}.html"
    assert page in (home / "site/index.html").read_text(encoding="utf-8")
    assert "Exercise 1A" in (home / "site" / page).read_text(encoding="utf-8")


# Jupyter finds its subcommands and its kernel's Python on the PATH, where ours must not come first.
os.environ["PATH"] = os.pathsep.join([str(COMMAND.parent), os.environ["PATH"]])
with tempfile.TemporaryDirectory() as name:
    for step in (copy, serve, run_a_lesson, mark, export):
        step(Path(name))
        print(f"{step.__name__}: ok", flush=True)
