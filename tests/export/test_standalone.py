"""An export's own client, where Bonemark is not installed."""

import json
import shutil
from dataclasses import replace
from itertools import product

import imagecodecs
import numpy as np
import onnx
import pytest
from PIL import Image, ImageFilter

from bonemark import Classifier
from bonemark.model.bundle import Bundle
from bonemark.model.installed import STARTER
from bonemark.photograph import PREPROCESSING_VERSION, Photograph, to_pixels
from bonemark_export import client, repository, standalone
from bonemark_export.sample import GREY_LEVELS, with_sample
from tests.support import SAMPLES, STORED, edit_card, encode, mark, run

pytestmark = pytest.mark.slow
BAD_EXIF = b"\xff\xe1\0\x10Exif" + bytes(10)


def export(model, folder):
    bundle = with_sample(Bundle.load(model))
    served = repository.for_serving(onnx.load_from_string(bundle.graph), bundle.card)
    return repository.add_version(folder / "repository", served, bundle)


def assert_answers_as(classifier, done, paths):
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    for row, expected in zip(rows, classifier.classify_many(paths), strict=True):
        expected["probabilities"] = pytest.approx(expected["probabilities"], abs=0.02)
        assert row == {name: expected[name] for name in row}
        assert list(row) == ["file", "label", "probabilities", "status", "flags"]
    return rows


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """Long and squarish crops, with the groove each way, in every EXIF orientation."""
    folder, exif = tmp_path_factory.mktemp("shapes"), Image.Exif()
    crops = mark().resize((1601, 403)), mark().crop((0, 0, 70, 96)), mark().crop((0, 0, 130, 96))
    for number, crop in enumerate(crops):
        for exif[274] in range(1, 9):
            for suffix, mode in product(("jpg", "png", "tif"), ("RGB", "L")):
                crop.convert(mode).save(folder / f"{number}-{exif[274]}{mode}.{suffix}", exif=exif)
    stored = (path for path in (STORED / "photographs").iterdir() if "transparent" not in path.name)
    return sorted([*folder.iterdir(), *stored])


@pytest.mark.parametrize("size", [(64, 64), (40, 120)])
@pytest.mark.parametrize("version", range(1, PREPROCESSING_VERSION + 1))
def test_the_pixels_are_bonemarks_in_every_preprocessing(shapes, version, size):
    for path in shapes:
        pixels, quality = client.prepare(
            path, {"input_size": size, "preprocessing_version": version}
        )
        view = Photograph(path).view(size, None, version)
        assert np.abs(pixels.astype(int) - view.pixels).max() <= GREY_LEVELS, path
        measured = {name: getattr(view.quality(), name) for name in quality}
        assert quality == pytest.approx(measured, rel=0.02, abs=0.005), path


@pytest.mark.parametrize("model", [STARTER, STORED / "bundle"], ids=["starter", "format 1"])
def test_real_marks_get_bonemarks_answers(model, exported_client, real_data, tmp_path):
    paths = sorted(real_data.glob("marks/*/*"))
    done = exported_client(export(model, tmp_path), *paths)
    assert len(assert_answers_as(Classifier(model), done, paths)) == 59


def test_an_edge_bundles_labels_are_the_same_but_for_near_ties(edge, exported_client, real_data):
    """Rounding to 8 bits magnifies the grey level by which the two ways of resizing may differ."""
    paths = sorted(real_data.glob("marks/*/*"))
    rows = map(json.loads, exported_client(edge, *paths).stdout.splitlines())
    for row, expected in zip(rows, Classifier(edge).classify_many(paths), strict=True):
        chances = expected["probabilities"]
        assert row["probabilities"] == pytest.approx(chances, abs=0.1)
        assert chances[row["label"]] > max(chances.values()) - 0.05


def test_the_thresholds_give_bonemarks_statuses_and_flags(trained, exported_client, tmp_path):
    model = shutil.copytree(trained, tmp_path / "model")
    limits = Classifier(model).card.thresholds.model_dump() | {"confident": {"cut": 0.8}}
    edit_card(model, thresholds=limits)
    levels = np.asarray(mark())
    noise = np.random.default_rng(0).integers(60, 200, (96, 384), np.uint8)
    pictures = [
        *(mark(label, index) for label in ("cut", "tooth") for index in range(8)),
        mark().filter(ImageFilter.GaussianBlur(5)),
        Image.fromarray(np.where(levels > np.median(levels), np.uint8(255), levels)),
        Image.new("L", (384, 96), 120),
        Image.fromarray(noise),
    ]
    paths = [tmp_path / f"{number}.png" for number in range(len(pictures))]
    for picture, path in zip(pictures, paths, strict=True):
        picture.save(path)
    done = exported_client(export(model, tmp_path), *paths)
    rows = assert_answers_as(Classifier(model), done, paths)
    assert {row["status"] for row in rows} == {"confident", "uncertain", "unfamiliar"}
    assert {flag for row in rows for flag in row["flags"]} >= {"blurred", "glare", "no_mark"}


def test_frames_and_scale_bars_are_void_as_in_bonemark(classifier, exported_client, tmp_path):
    barred = mark().resize((800, 200))
    barred.paste(255, (560, 170, 760, 180))
    bone = Image.fromarray(np.random.default_rng(0).integers(90, 160, (90, 90), np.uint8))
    sizes = (1024, 768), (768, 1024), (640, 400), (400, 300), (404, 303), (750, 470), (470, 750)
    sources = mark(), mark().crop((0, 0, 120, 96)), bone, Image.new("L", (9, 9), 99)
    pictures = [barred, *(source.resize(size) for source in sources for size in sizes)]
    paths = [tmp_path / f"{number}.png" for number in range(len(pictures))]
    for picture, path in zip(pictures, paths, strict=True):
        picture.save(path)
    rows = assert_answers_as(classifier, exported_client(export(STARTER, tmp_path), *paths), paths)
    assert [row["flags"][0] for row in rows[:3]] == ["uncropped"] * 3
    assert {row["status"] for row in rows} == {"provisional", "unfamiliar"}


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str
)
def test_a_jpeg_that_lacks_pixels_is_refused(options, tmp_path):
    whole, path = encode(mark(), "JPEG", quality=95, **options), tmp_path / "mark.jpg"
    card, middle = {"input_size": (64, 64), "preprocessing_version": 3}, len(whole) // 2
    for sound in (whole, whole + bytes(2000), whole[:2] + BAD_EXIF + whole[2:]):
        path.write_bytes(sound)
        assert np.abs(client.prepare(path, card)[0] - to_pixels(whole).astype(int)).max() <= 1
    holed = whole[:middle] + bytes(512) + whole[middle + 512 :]
    for damaged in (holed, whole[:middle] + b"\xff\xd9", whole[:-300] + b"\xff\xd9"):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged or cut off"):
            client.prepare(path, card)


def test_a_file_that_needs_bonemark_is_refused_and_the_rest_go_on(edge, exported_client, tmp_path):
    deep = np.asarray(mark().convert("RGB"), np.uint16) * 16
    (tmp_path / "deep.png").write_bytes(imagecodecs.png_encode(deep))
    (tmp_path / "deep.tif").write_bytes(imagecodecs.tiff_encode(deep))
    mark().save(tmp_path / "stack.tif", save_all=True, append_images=[mark()])
    mark().resize((100, 20)).save(tmp_path / "tiny.png")
    (tmp_path / "truncated.png").write_bytes(SAMPLES[0].read_bytes()[:9000])
    bad = [*sorted(tmp_path.iterdir()), STORED / "photographs/transparent.png", tmp_path / "gone"]
    done = exported_client(edge, *bad, SAMPLES[0])
    *refused, last = map(json.loads, done.stdout.splitlines())
    causes = ["8-bit", "8-bit", "pages", "under 32", "truncated", "transparent", "No such file"]
    for row, cause in zip(refused, causes, strict=True):
        assert cause in row["error"]["message"]
    assert (done.returncode, last["label"]) == (1, "cut")


def test_the_client_stops_unless_its_sample_and_model_are_right(edge, exported_client, tmp_path):
    folder = shutil.copytree(edge, tmp_path / "copy")
    with Image.open(folder / "sample.jpg") as upright:
        unturned = upright.convert("L").resize(Classifier(edge).card.input_size[::-1])
    unturned.save(folder / "sample-pixels.png")
    done = exported_client(folder, SAMPLES[0])
    assert (done.returncode, done.stdout, "in pixels" in done.stderr) == (2, "", True)
    shutil.copy(STARTER / "model.onnx", folder)
    assert "not the model of card.json" in exported_client(folder).stderr


def test_the_client_stops_at_a_changed_card_or_network(exported_client, tmp_path):
    folder = export(STARTER, tmp_path)
    graph = bytearray((folder / "model.onnx").read_bytes())
    graph[len(graph) // 2] ^= 1
    (folder / "model.onnx").write_bytes(graph)
    assert "not the model of card.json" in exported_client(folder).stderr
    edit_card(folder, classes=["trampling", "cut", "tooth"])
    assert "other classes" in exported_client(folder).stderr


def test_users_words_stay_text_in_the_readme():
    bundle, words = Bundle.load(STARTER), "ñ\n# <b>{{ 7 * 7 }}"
    limits = bundle.card.thresholds.model_copy(update={"confident": {words: 0.93}})
    changes = {"name": words, "classes": [words, "b", "c"], "notes": [words], "thresholds": limits}
    card = bundle.card.model_copy(update=changes)
    readme = standalone.guide(replace(bundle, card=card), "edge")["README.md"].decode()
    lines = [line for line in readme.splitlines() if "<b>" in line]
    assert len(lines) == len(changes)
    assert all(line.startswith("    ") and r'"ñ\n# <b>{{ 7 * 7 }}"' in line for line in lines)
    assert "0.93" in lines[-1]


def test_force_replaces_an_edge_export_but_not_a_users_readme(edge, tmp_path):
    folder = shutil.copytree(edge, tmp_path / "copy")
    (folder / "README.md").write_text("Earlier")
    (folder / "bars.py").unlink()  # which an earlier export lacks
    command = ["export", "--to", "edge", "--out", folder, "--force"]
    assert run(*command).returncode == 0
    assert (folder / "README.md").read_text("utf-8").startswith("# An exported")
    (folder / "client.py").unlink()
    assert "other than a bundle" in run(*command).stderr
