"""Bundles, installed models and `bonemark models`."""

import json
import shutil

import pytest

from bonemark import BundleError, Classifier
from bonemark.model import installed
from bonemark.model.bundle import Bundle
from tests.support import SAMPLES, STORED, edit_card, run


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STORED / "bundle", tmp_path / "copy")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "card.json").unlink(), "not a model bundle"),
        (lambda folder: (folder / "card.json").write_text("[]"), "not a valid card"),
        (lambda folder: (folder / "model.onnx").write_bytes(b"x"), "damaged"),
        (lambda folder: edit_card(folder, format_version=99), "newer Bonemark"),
        (lambda folder: edit_card(folder, preprocessing_version=99), "newer Bonemark"),
        (lambda folder: edit_card(folder, classes=["a", "b"]), "disagrees"),
        (lambda folder: edit_card(folder, classes=["cut", "cut", "tooth"]), "listed twice"),
    ],
)
def test_a_spoilt_bundle_says_why(copy, spoil, message):
    spoil(copy)
    with pytest.raises(BundleError, match=message):
        Classifier(copy)


@pytest.mark.usefixtures("home")
def test_which_model_answers(copy, monkeypatch):
    assert Classifier().card.name == "starter"
    installed.use(installed.add(Bundle.load(edit_card(copy, name="installed"))))
    assert Classifier().card.name == "installed"
    monkeypatch.setenv("BONEMARK_MODEL", str(edit_card(copy, name="variable")))
    assert Classifier().card.name == "variable"
    assert Classifier("starter").card.name == "starter"
    assert Classifier(Classifier().card.version).card.name == "installed"


def test_saving_destroys_nothing(copy, monkeypatch):
    bundle = Bundle.load(installed.STARTER)
    edit_card(copy, name="earlier")
    with pytest.raises(BundleError, match="--force"):
        bundle.save(copy)
    with monkeypatch.context() as patch:
        patch.setattr(type(bundle.card), "model_dump_json", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            bundle.save(copy, replace=True)
    assert Bundle.load(copy).card.name == "earlier"
    assert list(copy.parent.iterdir()) == [copy]
    (copy / "thesis.docx").touch()
    with pytest.raises(BundleError, match="other than a bundle"):
        bundle.save(copy, replace=True)


@pytest.mark.slow
def test_sorting_a_cards_classes_is_refused(trained, tmp_path):
    assert run("export", "--to", "edge", "--model", trained, cwd=tmp_path).returncode == 0
    for folder in (shutil.copytree(trained, tmp_path / "copy"), tmp_path / "edge-model"):
        edit_card(folder, classes=["cut", "tooth", "trampling"])
        with pytest.raises(BundleError, match="tooth, cut, trampling, in that order"):
            Bundle.load(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_default_can_be_named_in_notepad(copy, home, encoding):
    folder = installed.add(Bundle.load(edit_card(copy, name="lab")))
    (home / "default-model.txt").write_text(f"{folder.name}\r\n", encoding)
    assert Classifier().card.name == "lab"


def test_a_model_travels_to_a_colleague(copy, home, tmp_path):
    def models(*args, status=0):
        done = run("models", *args, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    models("pack", edit_card(copy, name="a/b"))
    packed = tmp_path / "a_b-e9f8ebd9.bonemark"
    assert Bundle.load(packed) == Bundle.load(copy)
    assert "--force" in models("pack", copy, status=2)
    answer = run("classify", SAMPLES[0], "--model", packed, "--format", "jsonl").stdout
    assert json.loads(answer)["model"]["name"] == "a/b"
    models("add", packed)
    assert Classifier().card.name == "starter"
    assert "28 photographs" in models("show", "a/b")
    models("use", "e9f8ebd9")
    assert "*  e9f8ebd9  a/b" in models("list")
    assert "is the default" in models("remove", "a/b", status=2)
    assert "No model .. is installed" in models("remove", "..", status=2)
    models("use", "starter")
    models("remove", "a/b")
    assert not list((home / "models").iterdir())


def test_a_bundle_zipped_by_hand_opens_and_half_of_one_does_not(copy, tmp_path):
    zipped = tmp_path / shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "copy")
    assert Bundle.load(zipped) == Bundle.load(copy)
    zipped.write_bytes(zipped.read_bytes()[:99_999])
    with pytest.raises(BundleError, match="not a model bundle"):
        Bundle.load(zipped)


def test_a_score_says_what_was_guessed():
    assert "The setups were guessed" in run("models", "show", "starter").stdout


def test_packing_the_starter_by_default_is_pointed_out(tmp_path):
    assert "name it" in run("models", "pack", "--output", tmp_path / "lab.bonemark").stderr
