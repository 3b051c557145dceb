"""Stands in for z3 in the browser, so that its wheel is fetched only when something imports it.

live.py installs this file as `z3.py`. A package beside it, `z3/`, takes precedence once unpacked.
"""

import importlib
import io
import sys
import zipfile
from pathlib import Path

import js
import pyodide_js

wheel = pyodide_js.lockfile.packages.to_py()["z3-solver"]["file_name"]
request = js.XMLHttpRequest.new()
request.open("GET", pyodide_js.lockfileBaseUrl + wheel, False)  # False: wait for the reply
request.responseType = "arraybuffer"
try:
    request.send()
    zipfile.ZipFile(io.BytesIO(request.response.to_bytes())).extractall(Path(__file__).parent)
except Exception as error:  # from JavaScript if the network is down, or a reply that is no zip
    raise ImportError(
        "The prover could not be downloaded. Check your connection, and run this cell again."
    ) from error

del sys.modules["z3"]
importlib.invalidate_caches()
importlib.import_module("z3")
