"""Use an installed `lifeteach` from an empty folder: python tests/installed.py PATH/TO/lifeteach"""

import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from lab import server
from support import STUDENT, WORKED

command = Path(sys.argv[1])
with tempfile.TemporaryDirectory() as name:
    home = Path(name)
    subprocess.run([command, "copy", "mine"], cwd=home, check=True)
    assert [p.read_bytes() for p in sorted(home.glob("mine/*"))] == [
        p.read_bytes() for p in STUDENT
    ]

    with server(home, [command]) as (address, token):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        lesson = json.load(direct.open(f"{address}/api/contents/{STUDENT[0].name}?token={token}"))
        assert lesson["type"] == "notebook"

    execute = [command.with_name("python"), "-m", "nbconvert", "--execute", "--to", "html"]
    subprocess.run([*execute, "--log-level=ERROR", f"mine/{STUDENT[0].name}"], cwd=home, check=True)

    (home / "class").mkdir()
    (home / "class/ann.ipynb").write_bytes(WORKED[1].read_bytes())
    subprocess.run([command, "grade", "class", "--out", "marks"], cwd=home, check=True)
    assert "ann,1,1,1,1,4," in (home / "marks/marks.csv").read_text(encoding="utf-8")
