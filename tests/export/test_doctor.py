"""`bonemark doctor`, and the sample against which it proves a model."""

import importlib.util
import json
import shutil
from itertools import islice

import pytest
from PIL import Image

from bonemark import BundleError
from bonemark.model.bundle import Bundle
from bonemark.model.installed import STARTER
from bonemark_export.doctor import examine
from tests.support import STORED, free_port, run


def finding(part, model=None, triton=None):
    return next(found for found in examine(model, triton) if found.part == part)


@pytest.mark.slow
def test_it_reports_every_part_and_a_failure_does_not_stop_it(tmp_path):
    done = run("doctor", "--model", tmp_path / "nowhere")
    _, *rows, last = done.stdout.splitlines()
    states = {row[10:24].strip(): row.split()[0] for row in rows}
    assert (done.returncode, last) == (1, "Failed: Model.")
    assert [states[part] for part in ("Finder", "Data folder", "Triton")] == ["ok", "ok", "absent"]
    if importlib.util.find_spec("tensorrt_rtx_bindings"):
        # An engine that was only built must never pass for one that ran.
        expected = "ok" if states["GPU"] == "ok" else "unproved"
        assert [states[f"TensorRT {kind}"] for kind in ("fp32", "fp16", "int8")] == [expected] * 3


@pytest.mark.slow
def test_every_new_bundle_has_a_sample_that_travels_with_it(trained, edge, tmp_path):
    (packed := tmp_path / "lab.bonemark").write_bytes(Bundle.load(trained).packed())
    for model in (STARTER, trained, edge, packed):
        _, state, detail = finding("Model", model)
        assert (state, "The sample is as expected" in detail) == ("ok", True), detail


def test_an_older_bundle_is_not_called_proved():
    _, state, detail = finding("Model", STORED / "bundle")
    assert (state, "no sample" in detail) == ("unproved", True)


def edit_answer(folder, **changes):
    answer = json.loads((folder / "sample.json").read_bytes())
    (folder / "sample.json").write_text(json.dumps(answer | changes))


def mirror(path):
    Image.open(path).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: mirror(folder / "sample-pixels.png"), "in pixels"),
        (lambda folder: edit_answer(folder, probabilities=[0.5, 0, 0.5]), "in probabilities"),
        (lambda folder: edit_answer(folder, novelty=99), "in novelty"),
        (lambda folder: edit_answer(folder, model_sha256="0" * 64), "another network"),
        (lambda folder: (folder / "sample-pixels.png").unlink(), "sample is damaged"),
        (lambda folder: (folder / "sample.jpg").unlink(), "sample is damaged"),
        (lambda folder: (folder / "sample.json").write_text("{"), "sample is damaged"),
        (lambda folder: (folder / "sample.json").unlink(), "sample is damaged"),
        (lambda folder: (folder / "references.npz").write_text("PK"), "references.npz is damaged"),
    ],
)
def test_a_model_that_is_damaged_or_misses_its_sample_fails(spoil, cause, tmp_path):
    spoil(folder := shutil.copytree(STARTER, tmp_path / "copy"))
    _, state, detail = finding("Model", folder)
    assert (state, cause in detail) == ("FAILED", True), detail


@pytest.mark.parametrize("names", [["sample.jpg"], ["sample.jpg", "sample.json"]], ids=str)
def test_a_users_own_sample_is_not_taken_for_part_of_a_bundle(names, tmp_path):
    for name in names:
        (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(BundleError, match="other than a bundle"):
        Bundle.load(STARTER).save(tmp_path, replace=True)


def test_a_triton_that_does_not_answer_fails():
    _, state, detail = finding("Triton", triton=f"127.0.0.1:{free_port()}")
    assert (state, "does not answer" in detail) == ("FAILED", True)


def test_a_data_folder_that_cannot_be_made_fails(home):
    home.touch()
    assert [found.state for found in islice(examine(STARTER, None), 3)] == ["ok", "ok", "FAILED"]
