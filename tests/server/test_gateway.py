import os
import re
import runpy
import socket
import sys

import pytest

from bonemark.parallel import CORES
from bonemark_server import defaults
from bonemark_server.settings import Settings
from tests.support import SAMPLES, gateway

PNG = SAMPLES[0].read_bytes()
FORM = {"content-type": "multipart/form-data; boundary=x"}


def test_a_form_and_a_raw_body_agree(client):
    form = client.post("/v1/classify", files={"file": ("hueso ñ.png", PNG)}, data={"a": "b"})
    # The type that curl gives to --data-binary.
    headers = {"content-type": "application/x-www-form-urlencoded"}
    raw = client.post("/v1/classify", content=PNG, headers=headers)
    assert form.json() == raw.json() | {"file": "hueso ñ.png"}
    assert form.json()["label"] == "cut"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("fémur ñ.png", "latin-1"), ("fémur à Å", "utf-8"), ("骨 №…à", "utf-8")],
)
def test_a_file_name_in_utf8_or_latin1_is_kept(client, name, encoding):
    head = f'--x\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    form = head.encode(encoding) + PNG + b"\r\n--x--\r\n"
    answer = client.post("/v1/classify", content=form, headers=FORM).json()
    assert (answer["file"], answer["label"]) == (name, "cut")


@pytest.mark.parametrize(
    ("path", "request_", "status", "code"),
    [
        ("/v1/classify", {}, 422, "empty"),
        ("/v1/classify", {"json": {"file": "x"}}, 415, "not_an_image"),
        ("/v1/classify", {"files": {"file": PNG[:999]}}, 422, "truncated"),
        ("/v1/classify", {"files": {"image": PNG}}, 400, "missing_file"),
        ("/v1/classify", {"files": [("file", PNG)] * 2}, 413, "too_many_files"),
        ("/v1/classify", {"content": b"--x\r\nnonsense", "headers": FORM}, 400, "bad_request"),
        ("/v1/classify", {"headers": {"content-type": "multipart/form-data"}}, 400, "bad_request"),
        ("/v1/classify", {"files": {"file": PNG}, "data": {"region": "1"}}, 400, "bad_request"),
        ("/v1/classify/batch", {"content": PNG}, 400, "missing_file"),
        ("/v1/classify/batch", {"files": [("files", PNG), ("file", PNG)]}, 400, "missing_file"),
        ("/v1/classify/batch?region=1", {"files": {"files": PNG}}, 400, "bad_request"),
        ("/v1/find", {"files": {"file": PNG[:999]}}, 422, "truncated"),
        ("/v1/find?region=0,48,384,48,96", {"content": PNG}, 400, "bad_request"),
        ("/v1/find?scale=0", {"content": PNG}, 422, "bad_request"),
        ("/v1/classify?scale=nan", {"content": PNG}, 422, "bad_request"),
        ("/v1/classify?scale=wide", {"content": PNG}, 422, "bad_request"),
        ("/v1/model", {}, 405, "method_not_allowed"),
        ("/v2", {}, 404, "not_found"),
    ],
)
def test_bad_input_gets_the_error_shape(client, path, request_, status, code):
    response = client.post(path, **request_)
    body = response.json()
    assert (response.status_code, body["error"]["code"]) == (status, code)
    assert (list(body)[:2], list(body["error"])) == (["file", "error"], ["code", "message"])


def test_a_region_with_a_scale_is_measured(client):
    answer = client.post("/v1/classify?region=0,48,384,48,96&scale=100", content=PNG).json()
    assert answer["length_mm"] == 3.84


def test_a_bad_file_does_not_fail_its_batch(client):
    parts = {"a": PNG, "b": b"", "c": b"junk", "d": SAMPLES[1].read_bytes()}
    response = client.post("/v1/classify/batch", files=[("files", part) for part in parts.items()])
    outcomes = [
        (r["file"], r.get("label") or r["error"]["code"]) for r in response.json()["results"]
    ]
    assert outcomes == [("a", "cut"), ("b", "empty"), ("c", "not_an_image"), ("d", "tooth")]


def test_limits_come_from_options_and_variables():
    with gateway("--max-files", 2, BONEMARK_MAX_UPLOAD_MB="1") as small:
        three = small.post("/v1/classify/batch", files=[("files", PNG)] * 3)
        assert three.json()["error"]["code"] == "too_many_files"
        chunked = small.post("/v1/classify", content=iter([bytes(600_000)] * 2))
        assert chunked.status_code == 413
        with socket.create_connection(("127.0.0.1", small.base_url.port), 30) as connection:
            head = (
                "POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000\r\n\r\n"
            )
            connection.sendall(head.encode())
            assert connection.recv(99).startswith(b"HTTP/1.1 413")


def test_card_and_health(client, classifier):
    card = client.get("/v1/model").json()
    assert (card["version"], card["untested_classes"]) == (classifier.card.version, ["tooth"])
    assert client.get("/healthz").is_success
    assert client.get("/readyz").is_success


def test_it_listens_on_loopback_by_default():
    assert Settings().host == "127.0.0.1"


def test_the_docs_page_needs_no_network(client):
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert links
    assert all(link.startswith("/") and client.get(link).is_success for link in links)


def test_static_types_do_not_come_from_the_system(tmp_path):
    types = {
        "/": "text/html",
        "/style.css": "text/css",
        "/static/main.js": "text/javascript",
        "/static/icon.svg": "image/svg+xml",
        "/static-offline-docs/swagger-ui-bundle.js": "text/javascript",
        f"/samples/{SAMPLES[0].name}": "image/png",
    }
    # Python reads this file where on Windows it reads the registry.
    (tmp_path / "types").write_text("text/plain html css js svg png")
    setup = f"import mimetypes; mimetypes.knownfiles.append({str(tmp_path / 'types')!r})"
    (tmp_path / "sitecustomize.py").write_text(setup)
    with gateway("--workers", 1, PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path])) as served:
        assert {p: served.get(p).headers["content-type"].split(";")[0] for p in types} == types


@pytest.mark.parametrize(("platform", "workers"), [("win32", 1), ("linux", min(CORES, 8))])
def test_windows_gets_one_worker_by_default(monkeypatch, platform, workers):
    monkeypatch.setattr(sys, "platform", platform)
    assert runpy.run_path(defaults.__file__)["WORKERS"] == workers
