"""The page, in real headless Chromium."""

import csv
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bonemark.photograph import Region, to_pixels
from bonemark_train.data.dataset import load
from bonemark_train.data.sources import list_data
from tests.core.test_evidence import in_a_frame
from tests.support import SAMPLES, encode, free_port, gateway, mark, run

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        opened, trouble = context.new_page(), []
        opened.on("pageerror", lambda error: trouble.append(error))
        local = ("http://127.0.0.1", "blob:", "data:")
        opened.on("request", lambda sent: sent.url.startswith(local) or trouble.append(sent.url))
        yield opened
        assert not trouble


def visit(page, client):
    page.goto(str(client.base_url))
    expect(page.locator("#model")).to_contain_text("Trained on")


def drop(page, *paths):
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})


def export(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_dropped_folder_exports_as_the_command_line_does(page, client, tmp_path):
    (folder := tmp_path / "site").mkdir()
    shutil.copy(SAMPLES[0], folder / "<img src=x onerror=alert(1)>.png")
    (folder / "b.tif").write_bytes(encode(mark("tooth"), "TIFF"))
    (folder / "c.odd").write_bytes(encode(mark("trampling").convert("RGB"), "HEIF"))
    for name in ("bad.jpg", "Thumbs.db", "b.tif.xml", "._b.tif"):
        (folder / name).write_text("no picture")
    visit(page, client)
    drop(page, folder)
    cards = page.locator(".mark")
    expect(cards).to_have_count(4)
    expect(cards.first).to_contain_text("not an image")
    expect(page.locator(".plate[src^='blob:']")).to_have_count(3)
    expect(page.locator("#model")).to_contain_text("bonemark train reference --install")
    page.locator("#by-label").select_option("cut")
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text("<img src=x onerror=alert(1)>.png")

    run("classify", "site", "--output", "cli.csv", cwd=tmp_path)
    tables = export(page, "CSV", tmp_path), tmp_path / "cli.csv"
    columns = ("file", "label", "status", "error", "sha256", "model_version")
    ours, theirs = (
        sorted([row[c] for c in columns] for row in csv.DictReader(t.open(encoding="utf-8-sig")))
        for t in tables
    )
    assert ours == theirs
    assert export(page, "Report", tmp_path).read_text().count("data:image/jpeg") == 3
    assert export(page, "Excel", tmp_path).read_bytes().startswith(b"PK")


def test_from_a_strip_and_an_override_to_a_training_set(page, client, tmp_path, home):
    frame, (x1, y1, x2, y2, width) = in_a_frame(mark(), 30)
    (tmp_path / "frame.png").write_bytes(frame)
    visit(page, client)
    drop(page, tmp_path / "frame.png")
    page.locator(".mark").click()
    expect(page.locator("#evidence img")).to_have_count(8)
    expect(page.locator("#frame")).to_be_visible()
    box = page.locator("#frame image").bounding_box()
    scale = box["width"] / float(page.locator("#frame image").get_attribute("width"))
    page.mouse.move(box["x"] + x1 * scale, box["y"] + y1 * scale)
    page.mouse.down()
    page.mouse.move(box["x"] + x2 * scale, box["y"] + y2 * scale, steps=3)
    page.mouse.up()
    page.get_by_label("Width").fill(str(width))
    page.get_by_role("button", name="Classify this strip").click()
    expect(page.locator("#detail-name")).to_have_text("Strip of frame.png")
    page.get_by_label("Specimen").fill("007")
    page.get_by_label("Your call").fill("percusión")

    page.reload()
    strip = page.locator(".mark", has_text="Strip of")
    expect(strip).to_contain_text("Specimen 007 · Your call: percusión")
    expect(strip.locator("b")).to_have_text("cut")
    *_, row = csv.DictReader(export(page, "CSV", tmp_path).open(encoding="utf-8-sig"))
    region = Region.of(row["region"].split())
    assert region == pytest.approx((x1, y1, x2, y2, width), abs=2)
    data = load(list_data(str(export(page, "Training set", tmp_path))), least_classes=1)
    assert data.describe(0)[1:] == ("007", "percusión")
    assert (data.pixels == to_pixels(frame, region=region)).all()


def test_the_keyboard_reaches_a_mark_and_comes_back(page, client):
    visit(page, client)
    page.get_by_role("button", name="Try three").press("Enter")
    expect(page.locator(".mark")).to_have_count(3)
    page.get_by_role("button", name="Clear all").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".mark").first).to_be_focused()


def test_the_server_goes_away_and_returns_with_a_key_and_another_model(page, trained):
    port = free_port()
    with gateway(port=port) as client:
        visit(page, client)
        drop(page, SAMPLES[0])
        expect(page.locator(".mark")).to_contain_text("provisional")
    drop(page, SAMPLES[1])
    expect(page.locator("#offline")).to_be_visible()
    with gateway("--model", trained, port=port, BONEMARK_API_KEY="sésamo"):
        page.get_by_label("API key").fill("sésamo")
        page.keyboard.press("Enter")
        expect(page.locator("#model b")).to_have_text("lab")
        expect(page.locator(".mark", has_not_text="provisional")).to_have_count(2)
        expect(page.locator("#offline")).to_be_hidden()
