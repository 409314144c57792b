"""Calling, outlining, tabulating, testing blind and training, in real Chromium."""

import io
import os
import re
import threading
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect

from bonemark.study import library
from loadtests import season
from tests.server.workbench.pages import Bench
from tests.support import encode, gateway, mark
from tests.train.data.dataverse_server import Dataverse

pytestmark = pytest.mark.slow
EDITS = re.compile("/edits/")


def test_one_key_calls_a_mark_and_goes_on_and_undo_comes_back(bench):
    tall = encode(mark().resize((900, 200)).transpose(Image.Transpose.ROTATE_90))
    bench.add({"1.png": tall, "2.jpg": season.crop(1), "10.jpg": season.crop(2)})
    bench.cards.first.press("Enter")
    expect(bench("#large")).to_have_js_property("naturalWidth", 900)
    assert bench("#large").bounding_box()["width"] > 700
    for key in "210":
        bench.page.keyboard.press(key)
    for name in ("10.jpg", "2.jpg"):
        bench.page.keyboard.press("Control+z")
        expect(bench("#detail-name")).to_have_text(name)
    expect(bench("#record [name=call]")).to_have_value("")
    bench.page.keyboard.press("3")
    bench.page.keyboard.press("Escape")
    expect(bench.cards.first).to_be_focused()
    assert sorted(bench.rows("file", "analyst_call")) == [
        ("in/1.png", "cut"),
        ("in/10.jpg", ""),
        ("in/2.jpg", "trampling"),
    ]


def test_the_heat_map_of_a_tall_crop_lies_along_the_screen(bench, marks, classifier):
    usable = next(row for row in classifier.stream(marks) if row["status"] != "unfamiliar")
    picture = Image.open(usable["file"])
    tall = picture if picture.height > picture.width else picture.rotate(90, expand=True)
    bench.add({"tall.png": encode(tall)})
    bench.cards.click()
    expect(bench("#heat canvas")).to_be_visible()
    assert bench("#heat canvas").evaluate("c => c.width > c.height && c.clientWidth > 700")


def test_a_strip_is_drawn_once_keeps_its_call_and_replaces_its_frame(bench):
    bench.add({"frame.jpg": season.frame(grooves=0)})
    bench.cards.click()
    bench("#record [name=specimen]").fill("007")
    bench.drag(100, 200, 700, 200)
    bench.page.keyboard.press("2")
    expect(bench("#record [name=call]")).to_have_value("cut")
    bench.drag(400, 200, 400, 300)
    bench.click("Type")
    expect(bench("#strip [name=y1]")).to_have_value(re.compile(r"^(29|30)\d"))
    bench("#frame").dblclick(position={"x": 300, "y": 20})
    for name, value in {"x1": 100, "y1": 700, "x2": 900, "y2": 700, "width": 150}.items():
        bench(f"#strip [name={name}]").fill(str(value))
    bench.page.get_by_role("button", name="Add as a new mark").dblclick()
    expect(bench("#position")).to_have_text("2 of 2")
    bench("#record [name=call]").fill("percusión")
    assert bench.rows("specimen", "analyst_call") == [("'007", "cut"), ("'007", "percusión")]
    bench.click("Table", "link")
    expect(bench(".frequencies [scope=rowgroup]").last).to_contain_text("2 marks on 1")

    with zipfile.ZipFile(bench.export("Training set")) as archive:
        *pictures, manifest = archive.namelist()
        assert archive.read(manifest).count(b",'007,") == len(pictures) == 2
        assert Image.open(archive.open(pictures[1])).size == (800, 150)


def test_a_training_set_over_750_mb_is_downloaded(bench):
    bench.add(4)
    bench("#select-all").check()
    bench.click("Edit")
    bench("#many-fields [name=call]").fill("cut")
    bench.click("Apply")
    expect(bench("#cards .own")).to_have_count(4)
    for path in library.folder_of(bench.key).glob("photographs/*/*"):
        os.truncate(path, 190_000_000)
    bench.click("Table", "link")
    with bench.page.expect_download() as started:
        bench.click("Training set")
    with zipfile.ZipFile(started.value.path()) as archive:
        assert sum(member.file_size for member in archive.infolist()) > 760_000_000
        assert archive.read("manifest.csv").count(b",cut,") == 4


@pytest.mark.parametrize("width", [768, 1280])
def test_a_calibrated_strip_is_measured_and_nothing_overflows(bench, width):
    grey = np.asarray(Image.open(io.BytesIO(season.frame(grooves=0))))
    scale = {"imagej": True, "resolution": (200, 200), "metadata": {"unit": "mm"}}
    tifffile.imwrite(file := io.BytesIO(), grey, **scale)
    bench.page.set_viewport_size({"width": width, "height": 720})
    bench.add({"frame.tif": file.getvalue(), "crop.jpg": season.crop(0)})
    bench.cards.filter(has_text="frame.tif").click()
    bench.drag(100, 200, 700, 200)
    expect(bench("#measurements")).to_contain_text(re.compile(r"^0°, (3|2\.9\d|3\.0\d) mm long"))
    bench("#record [name=specimen]").fill("007")
    bench("#calls button").first.click()
    expect(bench("#at-end")).to_be_visible()
    bench.click("Previous mark")
    expect(bench("#at-end")).to_be_hidden()
    expect(bench("#answer p, #reasons p").first).to_be_visible()
    overflowing = """nodes => nodes.filter(n => n.scrollHeight > n.clientHeight + 2
      || n.scrollWidth > n.clientWidth + 2).map(n => n.id || n.className)"""
    assert bench(".findings > div, .verdict").evaluate_all(overflowing) == []
    bench.page.keyboard.press("Escape")
    bench.click("Table", "link")
    expect(bench(".frequencies")).to_contain_text("By the analyst")
    assert bench(".wide").evaluate_all(overflowing) == []


def test_a_late_answer_does_not_switch_the_mark_that_is_being_typed_in(bench):
    bench.add({"frame.jpg": season.frame(grooves=0)})
    bench.cards.click()
    bench.drag(100, 200, 700, 200)
    expect(bench("#remove")).to_be_visible()
    held = bench.hold(EDITS, "PUT")
    bench.drag(100, 700, 700, 700)
    bench("#record [name=note]").press_sequentially("the first")
    bench.until(lambda: held)
    held[0].continue_()
    bench.page.unroute(EDITS)
    expect(bench("#counts .chip").first).to_have_text("2 in all")
    bench.page.keyboard.type(" strip")
    expect(bench("#record [name=note]")).to_have_value("the first strip")
    assert bench.rows("note") == [("the first strip",), ("",)]


def test_the_finders_outlines_are_accepted_or_deleted(bench, classifier):
    found = len(classifier.find(frame := season.frame())["marks"])
    bench.add({"frame.jpg": frame}, found)
    bench.cards.first.click()
    expect(bench("#frame .proposed")).to_have_count(found)
    bench.click("Accept the outline")
    expect(bench("#frame .proposed")).to_have_count(found - 1)
    bench.click("Delete this mark")
    expect(bench("#frame polygon")).to_have_count(found - 1)


def test_deleting_a_mark_opens_the_next_and_not_one_already_called(bench, classifier):
    found = len(classifier.find(frame := season.frame())["marks"])
    bench.add({"a.jpg": frame, "b.jpg": season.crop(0)}, found + 1)
    bench.cards.nth(found - 1).click()
    bench.click("Delete this mark")
    expect(bench("#detail-name")).to_have_text("b.jpg")
    assert found > 1


def test_two_tabs_keep_each_others_edits_and_removals(bench):
    bench.add(3)
    other = bench.second_tab()
    for tab in (bench, other):
        tab.cards.filter(has_text="000.jpg").click()
    bench("#record [name=note]").press_sequentially("slow")
    other.page.keyboard.press("2")
    expect(bench("#record [name=call]")).to_have_value("cut")
    expect(bench("#record [name=note]")).to_have_value("slow")
    other.page.keyboard.press("Escape")
    other.page.get_by_label("Select 001.jpg").check()
    other.click("Remove")
    expect(bench("#position")).to_have_text("1 of 2")
    assert bench.rows("file", "analyst_call", "note") == [
        ("in/000.jpg", "cut", "slow"),
        ("in/002.jpg", "", ""),
    ]


def test_from_folders_and_a_catalogue_to_the_table(bench, tmp_path):
    bench.add(["L1/007/a.jpg", "L1/007/b.jpg", "L1/1987_12/Ñu.jpg", "L2/007/a.jpg"])
    bench.click("Specimens from folders")
    bench.page.get_by_label("The folder in names").select_option("-")
    bench.click("Apply")
    expect(bench.cards.first).to_contain_text("L1 / 007")
    bench("#search").fill("nu.JPG")
    expect(bench.cards).to_have_count(1)
    bench("#search").fill("l1 007")
    bench("#select-all").check()
    bench.click("Edit")
    bench("#many-fields [name=call]").fill("Cut")
    bench.click("Apply")
    bench.click("Same mark")
    expect(bench("#counts")).to_contain_text("1 repeated")

    (tmp_path / "bad.csv").write_text("taxon\ndeer")
    bench.drop(tmp_path / "bad.csv")
    expect(bench("#catalogue-notes")).to_contain_text("bad.csv has no column of specimens")
    rows = ["level,specimen,taxon", "L1,007,<i>", "L1,1987/12,b", "L1,3,b", "L1,4,b", "L2,007,b"]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    bench.drop(tmp_path / "list.csv")
    first = bench(".frequencies tbody").first
    expect(first).to_contain_text(re.compile(r"L1NISP 4\s*2 marks on 2"))
    expect(first.locator("tr", has_text="cut").locator("td").last).to_contain_text("25.0%")
    expect(bench(".chart svg")).to_have_count(3)
    bench.page.get_by_label("taxon").check()
    expect(first).to_contain_text("L1 / <i>")


def test_a_blind_test_shows_nothing_but_the_marks(bench):
    bench("#files").set_input_files(bench.add(3) / "000.jpg")
    expect(bench("#message")).to_contain_text("000.jpg")
    bench.click("Blind tests", "link")
    bench("#new-test [name=title]").fill("round 1")
    bench.click("Create the test")
    for analyst in ("AB", "CD"):
        bench.page.get_by_label("Analyst").fill(analyst)
        bench.click("Start or go on")
        for number in (1, 2, 3):
            expect(bench("#sitting-position")).to_have_text(f"{analyst}: mark {number} of 3")
            expect(bench("#sitting-picture")).to_be_visible()
            expect(bench("#sitting [aria-pressed=true]")).to_have_count(0)
            assert not re.search("jpg|provisional|Marks", bench("body").inner_text())
            bench.page.keyboard.press("0" if (analyst, number) == ("CD", 1) else "2")
        expect(bench("#sitting-done")).to_be_visible()
        bench.click("Close")
    bench("#tests summary").click()
    expect(bench("#tests tbody tr").first).to_have_text(re.compile(r"AB\s*CD\s*3\s*67%\s*0.00"))
    assert bench.rows("analyst_call") == [("",)] * 3


def test_projects_are_created_switched_and_deleted(bench):
    bench.add(1)
    bench.click("Projects", "link")
    expect(bench("#projects .panel:has(.status)")).to_contain_text(
        re.compile(r"1 photograph, \d+\.\d MB")
    )
    bench("#new-project input").fill("Cueva #2/<b>")
    bench.click("Create")
    expect(bench("#project-name")).to_have_text("Cueva #2__b_")
    expect(bench("#empty")).to_be_visible()
    bench.click("Projects", "link")
    first = bench("#projects .panel").filter(has_text=bench.key)
    first.get_by_text("Delete", exact=True).click()
    expect(first).to_have_count(0)
    assert bench.client.get(f"/workbench/projects/{bench.key}").status_code == 404


def test_the_page_trains_audits_and_switches_models(context, tmp_path, home):
    with Dataverse() as dataverse:
        kinds = {"SF": "cut", "tmp": "trampling"}
        dataverse.files = [
            (f"{prefix}.{n}.png", encode(mark(label, n)))
            for prefix, label in kinds.items()
            for n in range(4)
        ]
        address = f"http://127.0.0.1:{dataverse.server_port}"
        with gateway("--workers", 2, BONEMARK_DATAVERSE=address) as client:
            bench = Bench(context, client, tmp_path)
            files = {f"{kinds[n.split('.')[0]]}/{n}": content for n, content in dataverse.files}
            bench.add(files | {"cut/blank.png": encode(Image.new("L", (400, 90), 128))})
            bench.click("Models", "link")
            bench.click("Train on my calls")
            expect(bench("#message")).to_contain_text("none has yet")
            bench.click("Get the reference model")
            expect(bench("#task-status")).to_contain_text("Getting the reference model…")
            # Dataverse does not answer yet, so the task cannot end before it is stopped.
            bench.click("Stop")
            expect(bench("#task-status")).to_contain_text("was stopped")
            threading.Thread(target=dataverse.serve_forever, daemon=True).start()
            bench.click("Get the reference model")
            expect(bench("#models")).to_contain_text("reference", timeout=300_000)

            bench.click("Marks", "link")
            bench.click("Specimens from folders")
            bench.page.get_by_label("The folder in names").select_option("-")
            bench("#folder-roles select").last.select_option("truth")
            bench.click("Apply")
            bench.click("Models", "link")
            bench.click("Audit my calls")
            expect(bench("#task .mark").first).to_contain_text("blank.png", timeout=300_000)
            bench.click("Train on my calls")
            bench.page.get_by_text("Use it in this project").click(timeout=300_000)
            expect(bench("#models .panel").first).to_contain_text("My study")
            bench.has(9)
            assert set(bench.rows("model")) == {("My study",)}
            assert client.get("/v1/model").json()["name"] == "starter"
        dataverse.shutdown()
