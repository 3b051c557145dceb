"""Finding the names that docs/api.md promises."""

import re
from importlib import import_module


def documented(page):
    """Return (module, name) for each name that this text of api.md puts in a table."""
    found = []
    for line in page.partition("\n## Commands")[0].splitlines():
        if not line.startswith("| `"):
            continue
        first, second = re.split(r"(?<!\\)\|", line)[1:3]
        heads = re.findall(r"`([\w.]+)[^`]*`", first)
        if heads[0].startswith("lifeteach."):
            found += of_modules(heads, second)
        else:
            found += [("lifeteach", name) for name in heads]
    return found


def of_modules(modules, cell):
    """Read a row such as "`a.b`, `.c` | `x`, `y`; `z`", which stands for a.b.x, a.b.y and a.c.z."""
    package = modules[0].rpartition(".")[0]
    found = []
    for module, names in zip(modules, cell.split(";"), strict=False):
        whole = package + module if module.startswith(".") else module
        found += [(whole, name) for name in re.findall(r"`([\w.]+)`", names)]
    return found


def load(module, name):
    """Import a name, which may have a dot in it, as `Evidence.behaves_like` has."""
    value = import_module(module)
    for part in name.split("."):
        value = getattr(value, part)
    return value
