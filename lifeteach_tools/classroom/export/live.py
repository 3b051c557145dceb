"""`lifeteach export --live`: the lessons in JupyterLite, which runs Python in the browser.

A stock JupyterLite fetches Python (Pyodide) and its libraries from other hosts. This one holds
them all: Pyodide comes from npm and the wheels from pip, as each is configured on this machine.
"""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib.util import find_spec
from pathlib import Path

import nbformat
from jupyter_core.paths import jupyter_path

BROWSER = Path(__file__).with_name("browser")
INSTALLATION = Path(__file__).parents[3]  # the folder that holds our two packages
KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
LOCK = "pyodide-lock.json"
FRONT_ENDS = ("anywidget-*.whl", "jupyterlab_widgets-*.whl")
AUTOSAVE_SECONDS = 10


def address(lesson: Path) -> str:
    """Return the link that opens a lesson, from the top of the site."""
    return f"live/lab/index.html?path={lesson.name}"


def build(lessons: list[Path], scratch: Path) -> Path:
    """Build the live site in an empty folder, and return the subfolder that holds it."""
    npm = shutil.which("npm")
    if not npm:
        raise ValueError("--live needs npm, to fetch Python for the browser. Install Node.js.")
    for module in ("jupyterlite_core", "jupyterlite_pyodide_kernel", "pip"):
        if not find_spec(module):
            raise ValueError(
                f"--live needs {module}, which is in the extra `live`. Start the command with "
                '`python3 run.py --extra live`, or install it with `pip install ".[live]"`.'
            )
    print("Fetching Python for the browser, and building the live lessons ...", flush=True)
    pyodide = scratch / "static/pyodide"  # where JupyterLite looks for it
    preloaded = fetch_python(npm, scratch, pyodide)
    (scratch / "files").mkdir()
    for lesson in lessons:
        # Reading joins each text that a notebook's file splits into lines, as a server would.
        write_json(scratch / "files" / lesson.name, nbformat.read(lesson, 4))
    configure(scratch, pyodide, preloaded)
    run("JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], scratch)

    site = scratch / "_output"
    page = site / "lab/index.html"
    addition = (BROWSER / "page.html").read_bytes()
    page.write_bytes(page.read_bytes().replace(b"</body>", addition + b"</body>"))
    return site


def run(tool: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = (done.stderr or done.stdout)[-2000:]
        raise ValueError(f"Nothing was written, because {tool} failed. It said:\n{said}")


def fetch_python(npm: str, scratch: Path, pyodide: Path) -> list[str]:
    """Fill `pyodide` with Python and its libraries. Return those to load as the kernel starts."""
    from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

    run("npm", [npm, "pack", f"pyodide@{PYODIDE_VERSION}"], scratch)
    pyodide.mkdir(parents=True)
    with tarfile.open(next(scratch.glob("pyodide-*.tgz"))) as archive:
        for name in (*PYODIDE_FILES, LOCK):
            if member := archive.extractfile(f"package/{name}"):
                (pyodide / name).write_bytes(member.read())
    lock = json.loads((pyodide / LOCK).read_bytes())

    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    download += [
        f"--requirement={BROWSER / 'wheels.txt'}",
        f"--python-version={PYODIDE_PYTHON_VERSION}",
        f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32",
    ]
    run("pip", download, pyodide)
    ours = our_packages()
    # The digest in the name keeps a browser from using a copy that it has from an older site.
    (pyodide / f"lifeteach-{hashlib.sha256(ours).hexdigest()[:12]}-source.zip").write_bytes(ours)

    # The lock file tells Pyodide what it may load. Ours lists only the files that are here.
    libraries = [*pyodide.glob("*.whl"), *pyodide.glob("lifeteach-*.zip")]
    lock["packages"] = {entry["name"]: entry for entry in map(lock_entry, sorted(libraries))}
    write_json(pyodide / LOCK, lock)
    return [name for name in lock["packages"] if name != "z3-solver"]


def our_packages() -> bytes:
    """Zip lifeteach and its tools, without the notebooks that a wheel holds."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for package in ("lifeteach", "lifeteach_tools"):
            for path in sorted((INSTALLATION / package).rglob("*.*")):
                if path.is_file() and path.suffix not in (".pyc", ".ipynb"):
                    archive.write(path, path.relative_to(INSTALLATION))
        archive.write(BROWSER / "z3_on_demand.py", "z3.py")
    return data.getvalue()


def lock_entry(library: Path) -> dict[str, object]:
    name, version, *_ = library.name.split("-")
    return {
        "name": name.replace("_", "-"),
        "version": version,
        "file_name": library.name,
        "sha256": hashlib.sha256(library.read_bytes()).hexdigest(),
        "package_type": "package",
        "install_dir": "site",
        "depends": [],
        "imports": [],
    }


def configure(scratch: Path, pyodide: Path, preloaded: list[str]) -> None:
    """Write JupyterLite's three files of settings: for the build, the page and JupyterLab."""
    installed = map(Path, jupyter_path("labextensions", KERNEL_EXTENSION))
    extensions = [next(filter(Path.is_dir, installed))]
    extensions += [next(pyodide.glob(pattern)) for pattern in FRONT_ENDS]
    build_settings = {
        "apps": ["lab"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "ignore_sys_prefix": ["federated_extensions"],  # whatever else is installed here
        "federated_extensions": list(map(str, extensions)),
    }
    write_json(scratch / "jupyter_lite_config.json", {"LiteBuildConfig": build_settings})

    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": {"packages": preloaded}}
    page_settings = {
        "exposeAppInBrowser": True,  # for browser/page.html
        "litePluginSettings": {f"{KERNEL_EXTENSION}:kernel": kernel},
    }
    write_json(scratch / "jupyter-lite.json", {"jupyter-config-data": page_settings})

    autosave = {"@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": AUTOSAVE_SECONDS}}
    write_json(scratch / "overrides.json", autosave)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value), encoding="utf-8")
