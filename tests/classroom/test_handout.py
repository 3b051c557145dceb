"""`lifeteach copy` and `lifeteach lab`."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from support import STUDENT, lifeteach

from lifeteach_tools.classroom.cli import split_lab_options


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_copy_adds_what_is_missing_and_says_what_is_newer(tmp_path):
    folder = tmp_path / "my work é"
    assert f"{len(STUDENT)} added" in lifeteach("copy", folder).stdout
    gone, worked_on, outdated = (folder / path.name for path in STUDENT[1:4])
    gone.unlink()
    worked_on.write_bytes(worked_on.read_bytes().replace(b"raise NotImplementedError", b"pass"))
    book = json.loads(outdated.read_bytes())
    book["metadata"]["lifeteach"]["edition"] = "older"
    outdated.write_text(json.dumps(book))
    before = worked_on.read_bytes(), outdated.read_bytes()
    said = lifeteach("copy", folder).stdout
    assert f"{outdated.name}: a newer version is" in said and worked_on.name not in said
    assert gone.read_bytes() == STUDENT[1].read_bytes()
    assert (worked_on.read_bytes(), outdated.read_bytes()) == before
    assert "is a file" in lifeteach("copy", gone).stderr


def test_a_week_at_a_time(tmp_path):
    assert "2 added, 0 kept" in lifeteach("copy", tmp_path, "--lessons", "0,1").stdout
    assert "1 added, 1 kept" in lifeteach("copy", "--lessons=1,04", tmp_path).stdout
    assert names(tmp_path) == [STUDENT[k].name for k in (0, 1, 4)]
    assert "no lesson 12" in lifeteach("copy", tmp_path / "new", "--lessons", "2,12").stderr
    assert not (tmp_path / "new").exists()


def test_the_practical_is_handed_out_like_a_lesson(tmp_path):
    lifeteach("copy", tmp_path, "--lessons", "Practical,3", check=True)
    assert names(tmp_path) == [STUDENT[3].name, "practical.ipynb"]


def test_a_renamed_lesson_is_kept_and_a_blank_one_appears(tmp_path):
    lifeteach("copy", tmp_path, "--lessons", "3", check=True)
    first_try = (tmp_path / STUDENT[3].name).rename(tmp_path / "first try.ipynb")
    first_try.write_text("my work")
    lifeteach("copy", tmp_path, "--lessons", "3", check=True)
    assert first_try.read_text() == "my work"
    assert (tmp_path / STUDENT[3].name).read_bytes() == STUDENT[3].read_bytes()


def test_starting_from_another_folder_says_where_the_first_is(tmp_path):
    env = os.environ | {"JUPYTER_DATA_DIR": str(tmp_path / "data"), "PYTHONIOENCODING": "utf-8"}

    def start_in(name):
        (tmp_path / name).mkdir(exist_ok=True)
        return lifeteach("copy", "--lessons", "0", cwd=tmp_path / name, env=env, check=True).stdout

    first = tmp_path.resolve() / "Zoë's/my-lessons"
    assert f'lab "{first}"' not in start_in("Zoë's")
    assert f'lab "{first}"' in start_in("elsewhere")
    note = tmp_path / "elsewhere/my-lessons/Where is my work.txt"
    assert str(first) in note.read_text(encoding="utf-8")
    shutil.rmtree(first)
    assert str(first) not in start_in("elsewhere")
    (tmp_path / "data/lifeteach-folders.txt").write_bytes(b"\xff")
    assert "1 added" in start_in("with a damaged list")


def test_a_console_that_lacks_a_letter(tmp_path):
    command = [sys.executable, "-m", "lifeteach", "copy", str(tmp_path / "Łukasz")]
    result = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert result.returncode == 0 and b"ukasz" in result.stdout


@pytest.mark.parametrize(
    "words, ours, theirs",
    [
        ("lab --port 99 --lessons 3,4 work", "lab --lessons 3,4 work", "--port 99"),
        ("lab --no-browser work --lessons=3", "lab work --lessons=3", "--no-browser"),
        ("lab --watch --lessons 3 --ip=::1", "lab --lessons 3", "--watch --ip=::1"),
    ],
)
def test_whose_option_is_whose(words, ours, theirs):
    assert split_lab_options(words.split()) == (ours.split(), theirs.split())


# The server is set up but never started, and the gateway is never called.
SERVER = """
import pathlib, sys
from lifeteach_tools.classroom.handout import server_for
server = server_for(pathlib.Path.cwd(), "00.ipynb", sys.argv[1:])
made = server.web_app.settings["kernel_websocket_connection_class"]()
hooks = [server.contents_manager.pre_save_hook, *server.contents_manager._pre_save_hooks]
print(type(made).__name__, *[hook.__name__ for hook in hooks if hook])
"""
GATEWAY = "--gateway-url=http://127.0.0.1:{port}"
PROMPT = "lifeteach.classroom.connection.PromptConnection"
HUB = f"--ServerApp.kernel_websocket_connection_class={PROMPT}"


@pytest.mark.parametrize(
    "options, said",
    [
        (["--ContentsManager.pre_save_hook=json.dumps"], "PromptConnection dumps pre_save_hook"),
        ([GATEWAY], "GatewayWebSocketConnection pre_save_hook"),
        ([GATEWAY, HUB], "GatewayWebSocketConnection pre_save_hook"),
    ],
)
def test_lab_replaces_nothing_that_the_owner_chose(tmp_path, options, said):
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as gateway:
        words = [option.format(port=gateway.getsockname()[1]) for option in options]
        command = [sys.executable, "-c", SERVER, "--port=0", *words]
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | folders, capture_output=True, text=True
        )
    assert result.stdout.strip() == said, result.stderr
