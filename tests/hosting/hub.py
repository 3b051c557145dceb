"""JupyterHub on loopback, set up with the very lines that docs/hosting.md gives."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
from support import ROOT
from support.lab import NotebookPage, browser_page, free_port, own_jupyter_folders, running

from lifeteach_tools.classroom.stored import WIDGET_VIEW, StoredVerdicts

GUIDE = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
BOARD = "lt.live("


def from_guide(file):
    """Return the guide's block of settings that starts with a comment naming this file."""
    return re.search(rf"```python\n(# \S*{file}\n.*?)```", GUIDE, re.S)[1]


@contextmanager
def hub(home):
    """Start a Hub that lets anyone in, and runs each user's server as this user."""
    address = f"http://127.0.0.1:{free_port()}"
    (home / "jupyterhub_config.py").write_text(f"""{from_guide("jupyterhub_config.py")}
c.JupyterHub.bind_url = {address!r}
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{free_port()}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{free_port()}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {str(home / "{username}")!r}
c.Spawner.args = [
    "--allow-root",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
c.Spawner.env_keep = ["PATH"]
c.Spawner.http_timeout = 120
""")
    settings = Path(sys.prefix, "etc/jupyter/jupyter_server_config.py")
    with settings.open("x") as file:
        file.write(from_guide("jupyter_server_config.py"))
    try:
        command = [sys.executable, "-m", "jupyterhub"]
        with running(command, home, own_jupyter_folders(home), "JupyterHub is now running"):
            yield address
    finally:
        settings.unlink()


def test_the_guides_link_gives_a_student_a_working_practical(tmp_path):
    link = re.search(r"/hub/user-redirect/[\w/.]+", GUIDE)[0]
    with hub(tmp_path) as address, browser_page() as page:
        page.set_default_timeout(180_000)
        page.goto(address + link)
        page.fill("[name=username]", "ann")
        page.fill("[name=password]", "any")
        page.keyboard.press("Enter")
        student = NotebookPage(page)
        student.wait_until_open()
        for source in ("import lifeteach", "def new_board", "lt.check(new_board)", BOARD):
            student.run(source)
        widget = student.widget(BOARD)
        student.wait_for_frame(widget, widget.get_by_role("button", name="Step").click)
        student.command("docmanager:save")

    cells = nbformat.read(tmp_path / "ann/lifeteach/practical.ipynb", 4).cells
    (check,) = [cell for cell in cells if cell.source == "lt.check(new_board)"]
    assert check.execution_count == 3
    assert StoredVerdicts(check).statuses == {"new_board": "not attempted"}
    (board,) = [cell for cell in cells if cell.cell_type == "code" and BOARD in cell.source]
    assert board.execution_count == 4
    assert "image/png" in board.outputs[0].data and WIDGET_VIEW not in board.outputs[0].data
