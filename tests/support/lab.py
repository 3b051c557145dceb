"""Driving real JupyterLab, started by `lifeteach lab`, in Chromium. The benchmarks use this too."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat

SETTINGS = {
    "notebook-extension/tracker": '{"windowingMode": "none"}',
    "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
}
QUIET = [
    "--no-browser",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PANEL = "jupyterapp.shell.currentWidget"


@contextmanager
def server(home, command=(sys.executable, "-m", "lifeteach")):
    """Run `lifeteach lab` with its own configuration. Yield its address and its token."""
    env = dict(os.environ)
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        env[name] = str(home / name)
    for name, text in SETTINGS.items():
        path = (
            home
            / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab"
            / f"{name}.jupyterlab-settings"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (home / "log").open("w") as log:
        words = [*command, "lab", "--port", str(port), *QUIET]
        process = subprocess.Popen(words, cwd=home, env=env, stdout=log, stderr=log)
    try:
        deadline, pattern = time.monotonic() + 120, r"(http://127\.0\.0\.1:\d+)/\S*\?token=(\w+)"
        while not (found := re.search(pattern, said := (home / "log").read_text(errors="replace"))):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.1)
        yield found[1], found[2]
    finally:
        process.terminate()
        process.wait(60)


class Lab:
    def __init__(self, page, address, token, folder):
        self.page, self.address, self.token, self.folder = page, address, token, folder

    def open(self, name):
        if self.page.url.startswith("http"):  # end the last kernel, and leave without a question
            self.page.evaluate(f"{PANEL}.context.model.dirty = false")
            self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        self.page.goto(f"{self.address}/lab/tree/{name}?reset&token={self.token}")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(
            f"{kernel}?.status == 'idle' && {kernel}.connectionStatus == 'connected'"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def new(self, name, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}),
            self.folder / name,
        )
        self.open(name)

    def command(self, name, **options):
        self.page.evaluate(
            "async ([n, o]) => { await jupyterapp.commands.execute(n, o) }", [name, options]
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def cells(self):
        """Return the cells as they are in the browser."""
        return self.page.evaluate(f"{PANEL}.context.model.toJSON().cells")

    def outputs(self, source=""):
        """Return the outputs of every code cell that holds this text."""
        cells = [cell for cell in self.cells() if source in "".join(cell["source"])]
        return [output for cell in cells for output in cell.get("outputs", [])]

    def index(self, source):
        """Find the one code cell that holds this text. Positions change as lessons are edited."""
        (found,) = [
            k
            for k, cell in enumerate(self.cells())
            if cell["cell_type"] == "code" and source in "".join(cell["source"])
        ]
        return found

    def cell(self, source):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self.index(source))

    def widget(self, source):
        return self.cell(source).locator(".lifeteach")

    def wait_for_frame(self, widget, action):
        """Do something, and wait until the widget has been drawn again."""
        canvas = widget.locator("canvas")
        before = canvas.get_attribute("data-frames")
        action()
        self.page.wait_for_function(
            "([c, n]) => c.dataset.frames != n", arg=[canvas.element_handle(), before]
        )


@contextmanager
def lab(home, chromium, scale=1):
    from playwright.sync_api import sync_playwright  # the conda environment does without it

    with server(home) as (address, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_page(viewport={"width": 1100, "height": 1000}, device_scale_factor=scale)
        page.set_default_timeout(90_000)
        page.on("dialog", lambda dialog: dialog.accept())
        yield Lab(page, address, token, home / "my-lessons")
        browser.close()
