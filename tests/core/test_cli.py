import json
import shutil

import pytest

from tests.support import SAMPLES, run


def same_everywhere(paths, classifier, client):
    printed = run("classify", *paths, "--format", "jsonl").stdout.splitlines()
    parts = [("files", (str(path), path.read_bytes())) for path in paths]
    batch = client.post("/v1/classify/batch", files=parts).json()["results"]
    for path, line, batched in zip(paths, printed, batch, strict=True):
        expected = classifier.classify(path)
        expected["probabilities"] = pytest.approx(expected["probabilities"], abs=1e-5)
        raw = client.post("/v1/classify", content=path.read_bytes(), params={"name": str(path)})
        assert json.loads(line) == expected
        assert batched == expected
        assert raw.json() == expected


def test_every_entrance_gives_the_same_result(classifier, client):
    same_everywhere(SAMPLES, classifier, client)


def test_every_entrance_agrees_on_real_marks(classifier, client, real_data):
    same_everywhere(sorted(real_data.glob("marks/*/*.jpg")), classifier, client)


def test_a_bad_file_exits_1_and_the_others_are_written(tmp_path):
    (tmp_path / "bad\x1b[2J.png").touch()
    done = run("classify", tmp_path, SAMPLES[0])
    assert done.returncode == 1
    assert "bad\\x1b[2J.png: The file is empty" in done.stdout
    assert f"provisional  {SAMPLES[0]}" in done.stdout


@pytest.mark.parametrize(
    "args",
    [
        ["classify"],
        ["classify", "."],
        ["classify", SAMPLES[0], "--model", "nowhere"],
        ["classify", SAMPLES[0], "--format", "doc"],
        ["classify", SAMPLES[0], "--output", "marks.xls"],
        ["serve", "--port", "70000"],
        ["serve", "--model", "nowhere"],
        ["train", "nowhere"],
    ],
)
def test_usage_errors_exit_2_with_a_message(args, tmp_path):
    done = run(*args, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Error: " in done.stderr
    assert "Traceback" not in done.stderr


def test_output_takes_its_format_from_its_name(tmp_path):
    done = run("classify", *SAMPLES, "--output", tmp_path / "marks.jsonl")
    assert (done.returncode, done.stdout) == (0, "")
    (written,) = tmp_path.iterdir()
    assert [json.loads(line)["file"] for line in written.open()] == list(map(str, SAMPLES))


def test_output_never_overwrites_a_photograph(tmp_path):
    photograph = shutil.copy(SAMPLES[0], tmp_path / "a.png")
    assert run("classify", "--output", photograph, SAMPLES[1]).returncode == 2
    assert photograph.read_bytes() == SAMPLES[0].read_bytes()
