"""Driving real JupyterLab, and the live site, in Chromium. The benchmarks use this too."""

import importlib.util
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat

from support import missing, program

SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
QUIET = [
    "--no-browser",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    # Nothing but loopback can be reached: not by the page, and not by its workers.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PANEL = "jupyterapp.shell.currentWidget"
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def own_jupyter_folders(home):
    """Return an environment in which Jupyter keeps everything under `home`."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return os.environ | {name: str(home / name) for name in names}


@contextmanager
def running(command, home, env, ready):
    """Run a server until the block ends. Yield the match once its log matches `ready`."""
    log = home / "log"
    with log.open("w") as file:
        process = subprocess.Popen(command, cwd=home, env=env, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 300
        while not (found := re.search(ready, said := log.read_text(errors="replace"))):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.1)
        yield found
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def server(home, command=(sys.executable, "-m", "lifeteach")):
    """Run `lifeteach lab` with its own configuration. Yield its address and its token."""
    for name, settings in SETTINGS.items():
        path = home / f"JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    words = [*command, "lab", "--port", str(free_port()), *QUIET]
    ready = r"(http://127\.0\.0\.1:\d+)/\S*\?token=(\w+)"
    with running(words, home, own_jupyter_folders(home), ready) as found:
        yield found.groups()


@contextmanager
def static_server(folder):
    """Serve a folder on loopback. Yield its address, and a list that grows with each file sent."""
    sent = []

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, destination):
            sent.append((self.path, os.fstat(source.fileno()).st_size))
            super().copyfile(source, destination)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{http.server_port}", sent
        finally:
            http.shutdown()


@contextmanager
def browser_page(chromium=None, **options):
    """Yield a page in a new Chromium, or skip the test if there is none."""
    chromium = chromium or program("chromium", "chromium-browser", "google-chrome")
    if not importlib.util.find_spec("playwright"):  # the conda environment does without it
        missing("Playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_page(**{"viewport": {"width": 1100, "height": 1000}, **options})
        page.set_default_timeout(90_000)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()


class NotebookPage:
    """The notebook that is open in a page, whether a server or the browser runs its kernel."""

    def __init__(self, page):
        self.page = page

    def wait_until_open(self):
        self.page.wait_for_function(
            f"{KERNEL}?.status == 'idle' && {KERNEL}.connectionStatus == 'connected'"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def command(self, name, **options):
        self.page.evaluate(
            "async ([name, options]) => { await jupyterapp.commands.execute(name, options) }",
            [name, options],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def select(self, source):
        """Go to the one code cell that holds this text."""
        self.page.evaluate(f"{PANEL}.content.activeCellIndex = {self.index(source)}")
        self.page.evaluate(f"{PANEL}.content.scrollToItem({self.index(source)})")

    def run(self, source):
        self.select(source)
        self.command("notebook:run-cell")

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
            index
            for index, cell in enumerate(self.cells())
            if cell["cell_type"] == "code" and source in "".join(cell["source"])
        ]
        return found

    def cell(self, source):
        cells = self.page.locator(".jp-NotebookPanel:visible")
        return cells.locator(f".jp-Cell[data-windowed-list-index='{self.index(source)}']")

    def widget(self, source):
        return self.cell(source).locator(".lifeteach")

    def wait_for_frame(self, widget, action):
        """Do something, and wait until the widget has been drawn again."""
        canvas = widget.locator("canvas")
        before = canvas.get_attribute("data-frames")
        action()
        self.page.wait_for_function(
            "([canvas, before]) => canvas.dataset.frames != before",
            arg=[canvas.element_handle(), before],
        )


class Lab(NotebookPage):
    """A page that is served by `lifeteach lab`."""

    def __init__(self, page, address, token, folder):
        super().__init__(page)
        self.address = address
        self.token = token
        self.folder = folder

    def open(self, name):
        if self.page.url.startswith("http"):  # end the last kernel, and leave without a question
            self.page.evaluate(f"{PANEL}.context.model.dirty = false")
            self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        self.page.goto(f"{self.address}/lab/tree/{name}?reset&token={self.token}")
        self.wait_until_open()

    def new(self, name, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.folder / name)
        self.open(name)


@contextmanager
def lab(home, chromium=None, scale=1):
    with browser_page(chromium, device_scale_factor=scale) as page, server(home) as started:
        address, token = started
        yield Lab(page, address, token, home / "my-lessons")
        page.close()  # before the server goes
