"""`lifeteach export --live` in Chromium, under a sub-path, with only loopback in reach.

The tests share one page, because starting Python in it is slow. They follow a student in order.
"""

import csv
import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from support import STUDENT, WORKED, lifeteach
from support.lab import KERNEL, PANEL, Lab, NotebookPage, browser_page, server, static_server

from lifeteach_tools.classroom.editions import checked_in, code_cells
from lifeteach_tools.classroom.export.export import export
from lifeteach_tools.classroom.stored import WIDGET_VIEW, StoredVerdicts

ANSWER = "return np.zeros((height, width), dtype=bool)"
BOARD = "lt.live("
# Runs code in the open notebook's kernel, and gives what a notebook would store as its outputs.
EXECUTE = f"""async (code) => {{
    const outputs = [];
    const request = {KERNEL}.requestExecute({{ code }});
    request.onIOPub = (message) => outputs.push(message.content);
    const late = new Promise((_, fail) => setTimeout(fail, 300_000, `No reply to ${{code}}`));
    await Promise.race([request.done, late]);
    return outputs;
}}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "courses/life 101"
    export(folder, [0, "practical"], live=True)
    return folder


@pytest.fixture(scope="module")
def host(site):
    with static_server(site.parents[1]) as running:
        yield running


@pytest.fixture(scope="module")
def student(host):
    """The practical, reached by the first link to a live notebook on the site's index."""
    address, _ = host
    requests = []
    with browser_page() as page:
        page.set_default_timeout(300_000)
        page.context.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}/courses/life 101/")
        page.get_by_role("link", name="Run it in your browser").first.click()
        page.get_by_text("The first start can take").wait_for()
        notebook = NotebookPage(page)
        notebook.wait_until_open()
        yield notebook
    assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    return tmp_path_factory.mktemp("class") / "ann.ipynb"


def execute(student, code):
    outputs = student.page.evaluate(EXECUTE, code)
    errors = [output["traceback"] for output in outputs if "traceback" in output]
    assert not errors, f"{code}\n{''.join(errors[0])}"
    return outputs


def text_of(outputs):
    return "".join(out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs)


def statuses(outputs):
    return list(StoredVerdicts({"outputs": outputs}).statuses.values())


def stored_source(student, source):
    return "".join(student.cells()[student.index(source)]["source"])


def test_it_holds_the_chosen_lessons_and_no_worked_one(site):
    notebooks = {path.name for path in site.rglob("*.ipynb")} - {"jupyter-lite.ipynb"}
    assert notebooks == {STUDENT[0].name, "practical.ipynb"}
    assert b"BEGIN SOLUTION" not in (site / "live/files/practical.ipynb").read_bytes()


def test_a_typed_answer_passes_before_z3_has_been_fetched(student, host):
    assert student.page.evaluate(f"{PANEL}.context.path") == "practical.ipynb"
    student.run("import lifeteach")
    student.select("def new_board")
    student.cell("def new_board").get_by_text("NotImplementedError").click()
    keyboard = student.page.keyboard
    keyboard.press("End")
    keyboard.press("Shift+Home")
    keyboard.type(ANSWER)
    keyboard.press("Shift+Enter")
    student.run("lt.check(new_board)")
    assert statuses(student.outputs("lt.check(new_board)")) == ["passed"]
    _, sent = host
    assert not any("z3" in path for path, _ in sent)


def test_a_widget_answers_a_click_and_then_rests(student):
    student.run(BOARD)
    widget = student.widget(BOARD)
    student.wait_for_frame(widget, widget.get_by_role("button", name="Step").click)
    assert "Generation 1" in widget.inner_text()
    frames = widget.locator("canvas").get_attribute("data-frames")
    execute(student, "import time; time.sleep(0.5)")
    execute(student, "pass")
    assert widget.locator("canvas").get_attribute("data-frames") == frames


def test_the_whole_practical_runs_and_its_proof_goes_through(student):
    student.run_all()
    assert [output for output in student.outputs() if output["output_type"] == "error"] == []
    assert text_of(execute(student, "print(lt.prove().status)")).strip() == "proved"


def test_a_runaway_answer_gets_its_verdict(student):
    code = "def locate(j):\n    while True: pass\nlt.check(locate)"
    assert statuses(execute(student, code)) == ["failed"]


def test_progress_reads_what_the_browser_has_saved(student):
    student.command("docmanager:save")
    assert "| `practical.ipynb` | 1A |" in text_of(execute(student, "lt.progress()"))


@pytest.mark.parametrize("path", WORKED, ids=lambda path: path.stem)
def test_every_worked_cell_runs_and_every_check_passes(student, path):
    execute(student, "%reset -f")
    for cell in code_cells(nbformat.read(path, 4)):
        outputs = execute(student, cell.source)
        if checked_in(cell):
            assert statuses(outputs) == ["passed"], text_of(outputs)


def test_work_survives_a_reload_and_a_newer_site(student, site):
    student.command("docmanager:save")
    newer = new_notebook(cells=[new_code_cell("'a newer edition'")])
    (site / "live/files/practical.ipynb").write_text(json.dumps(newer))
    listing = json.loads((site / "live/api/contents/all.json").read_bytes())
    for entry in listing["content"]:
        entry["last_modified"] = "2100-01-01T00:00:00Z"
    (site / "live/api/contents/all.json").write_text(json.dumps(listing))
    student.page.context.new_cdp_session(student.page).send("Network.clearBrowserCache")
    student.page.reload()
    student.wait_until_open()
    assert ANSWER in stored_source(student, "def new_board")
    student.select(BOARD)
    picture = student.cell(BOARD).locator("img")
    picture.wait_for()
    assert picture.evaluate("async image => (await image.decode(), image.naturalWidth)")
    assert not any(WIDGET_VIEW in output.get("data", {}) for output in student.outputs())


def test_a_download_has_unsaved_work_and_is_marked(student, tmp_path, downloaded):
    student.select("def new_board")
    student.cell("def new_board").get_by_text("dtype").click()
    student.page.keyboard.press("End")
    student.page.keyboard.type("  # just typed")
    with student.page.expect_download() as download:
        student.page.get_by_role("menuitem", name="File", exact=True).click()
        student.page.get_by_role("menuitem", name="Download", exact=True).click()
    download.value.save_as(downloaded)
    notebook = nbformat.read(downloaded, 4)
    nbformat.validate(notebook)
    assert any("# just typed" in cell.source for cell in notebook.cells)
    assert notebook.metadata.kernelspec.name == "python3"

    lifeteach("grade", downloaded.parent, "--lessons", "practical", "--out", tmp_path, check=True)
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["new_board"], row["get_bit"]) == ("1", "0")


def test_the_download_opens_and_runs_in_desktop_jupyterlab(student, tmp_path, downloaded):
    with server(tmp_path) as (address, token):
        page = student.page.context.browser.new_page()
        page.set_default_timeout(120_000)
        desktop = Lab(page, address, token, tmp_path / "my-lessons")
        shutil.copy(downloaded, desktop.folder)
        desktop.open(downloaded.name)
        for source in ("import lifeteach", "def new_board", "lt.check(new_board)"):
            desktop.run(source)
        assert desktop.cells()[desktop.index("lt.check(new_board)")]["execution_count"] == 3
        assert statuses(desktop.outputs("lt.check(new_board)")) == ["passed"]
        page.close()


def test_renaming_a_lesson_keeps_it_and_brings_back_the_sites_copy(student):
    kept, fresh = student.page.evaluate("""async () => {
        const { contents } = jupyterapp.serviceManager;
        await contents.rename("practical.ipynb", "first try.ipynb");
        const text = async (name) => JSON.stringify(await contents.get(name, { content: true }));
        return [await text("first try.ipynb"), await text("practical.ipynb")];
    }""")
    assert ANSWER in kept and "a newer edition" in fresh
