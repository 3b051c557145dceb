"""`lifeteach export`: writing the website, without replacing anything that is not ours.

Each page ends with a digest of itself, and `live/` holds a digest of its files. A later export
replaces or removes only what still matches its digest.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lifeteach.files import write_atomically
from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.export import live as live_site
from lifeteach_tools.classroom.export.pages import site_pages

LIVE_DIGEST = "lifeteach-export.txt"


def export(folder: Path, lessons: Sequence[handout.Lesson] = (), live: bool = False) -> None:
    """Write the site for these lessons, or for all. If that cannot be done, write nothing."""
    chosen = handout.lessons(lessons)
    live_folder = folder / "live"
    for place in (folder, folder / "sheets"):
        if os.path.lexists(place) and not place.is_dir():
            raise ValueError(f"{place} is a file. Name another folder for the site.")
    pages = {folder / name: signed(text) for name, text in site_pages(chosen, live).items()}
    wanted = [*pages, live_folder] if live else list(pages)
    if theirs := [str(path) for path in wanted if os.path.lexists(path) and not is_ours(path)]:
        raise ValueError(
            f"Nothing was written, because this would replace {', '.join(theirs)}, which lifeteach "
            "did not write or which has been edited since. Move it, or name another folder."
        )

    if live:
        with tempfile.TemporaryDirectory() as scratch:
            install_live(live_site.build(chosen, Path(scratch)), live_folder)
    for path, data in pages.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)

    # A lesson that is being held back, perhaps for its answers, must not stay on from last time.
    earlier = [live_folder]
    for lesson in handout.lessons():
        earlier += [folder / f"{lesson.stem}.html", folder / f"sheets/{lesson.stem}.html"]
    for path in earlier:
        if path not in wanted and is_ours(path):
            remove = shutil.rmtree if path.is_dir() else os.remove
            remove(path)
            print(f"Removed {path}, from an earlier export.")
    print(f"Wrote {len(pages)} pages. Open {(folder / 'index.html').resolve()}")
    if live:
        print(f'The live lessons need a web server. Try: python3 -m http.server -d "{folder}"')


def install_live(built: Path, target: Path) -> None:
    """Put a newly built live site in place. The old one goes only once the new one is beside it."""
    (built / LIVE_DIGEST).write_text(folder_digest(built), encoding="utf-8")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".live-", dir=target.parent) as beside:
        new = shutil.copytree(built, Path(beside, "new"))
        if target.exists():
            target.rename(Path(beside, "old"))
        os.rename(new, target)


def signed(page: str) -> bytes:
    """End a page with a digest of itself."""
    digest = hashlib.sha256(page.encode()).hexdigest()[:16]
    return f"{page}<!-- lifeteach export {digest} -->\n".encode()


def folder_digest(folder: Path) -> str:
    """Digest the contents of every file in a folder, whichever line ends git has given them."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LIVE_DIGEST]
    digests = [hashlib.sha256(path.read_bytes().replace(b"\r", b"")).digest() for path in files]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def is_ours(path: Path) -> bool:
    """Say whether an earlier export wrote this page or folder, and nobody has edited it since."""
    if (path / LIVE_DIGEST).is_file():
        return (path / LIVE_DIGEST).read_bytes() == folder_digest(path).encode()
    if not path.is_file():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")  # which also undoes git's CRLF
    page, _, _ = text.rpartition("<!-- lifeteach export")
    return text.encode() == signed(page)
