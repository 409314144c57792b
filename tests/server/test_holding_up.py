"""Overload, slow clients, signals, keys and other websites."""

import json
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image

from bonemark.errors import Busy
from bonemark.model import installed
from bonemark.model.bundle import Bundle
from bonemark_server.transport import budget
from tests.server.calls import PNG, classify, marks_counted, replace_workers, workers
from tests.support import (
    SAMPLES,
    STORED,
    edit_card,
    encode,
    free_port,
    gateway,
    locust,
    mark,
    run,
    wait_until,
)


@contextmanager
def announced(client, length):
    """An upload's connection before its body, and whether the gateway has let it in."""
    with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as connection:
        head = f"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        yield connection, connection.recv(99).startswith(b"HTTP/1.1 100")


@contextmanager
def half_an_upload(client, declared=None, sent=PNG[:100]):
    with announced(client, declared or len(PNG)) as (connection, admitted):
        assert admitted
        connection.sendall(sent)
        yield connection


def test_a_full_gateway_says_so_and_a_vanished_client_frees_its_place():
    with gateway("--max-requests", 1, "--workers", 1) as client:
        with half_an_upload(client):
            refused = classify(client)
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
            assert client.get("/healthz").is_success
            assert client.get("/readyz").is_success
        wait_until(lambda: classify(client).is_success)


def test_uploads_are_charged_for_what_has_arrived():
    photograph = encode(mark().resize((4000, 1000)), "BMP")

    def status():
        return client.post("/v1/classify", content=photograph).status_code

    def is_full():
        with announced(client, len(photograph)) as (_, admitted):
            return not admitted

    options = ("--workers", 1, "--max-upload-mb", 5, "--upload-timeout", 600)  # room for 15 MB
    with gateway(*options) as client, ExitStack() as uploads:
        idle = [uploads.enter_context(half_an_upload(client, 5_000_000)) for _ in range(8)]
        assert status() == 200
        for connection in idle:
            connection.sendall(bytes(1_500_000))
        wait_until(is_full)
        assert status() == 503
        assert classify(client).is_success
        uploads.close()
        wait_until(lambda: status() == 200)


@pytest.fixture(scope="module")
def impatient():
    with gateway("--upload-timeout", 1) as client:
        yield client


def test_a_stalled_client_loses_its_place(impatient):
    with half_an_upload(impatient) as connection:
        assert connection.recv(99).startswith(b"HTTP/1.1 408")


def test_a_burst_does_not_pay_for_a_later_trickle(impatient):
    def trickle_until_answered():
        connection.sendall(b"x")
        return select.select([connection], [], [], 0.2)[0]

    with half_an_upload(impatient, 2_000_000, bytes(1_000_000)) as connection:
        wait_until(trickle_until_answered)
        assert connection.recv(99).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize("opening", [b"", b"POST /v1/classify HTTP/1.1\r\nHost: local"])
def test_a_client_that_never_finishes_its_headers_is_dropped(impatient, opening):
    with socket.create_connection(("127.0.0.1", impatient.base_url.port), 60) as connection:
        connection.sendall(opening)
        assert connection.recv(99) == b""


def test_endless_headers_are_cut_off(client):
    with socket.create_connection(("127.0.0.1", client.base_url.port), 10) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Long: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"x" * 50_000_000)


def test_a_slow_but_steady_upload_keeps_its_connection(impatient):
    def pieces():
        for start in range(0, len(PNG), len(PNG) // 12):
            yield PNG[start : start + len(PNG) // 12]
            time.sleep(0.2)

    assert impatient.post("/v1/classify", content=pieces()).json()["label"] == "cut"


def use(reserve, amount, patience):
    def work():
        with reserve(amount):
            return amount

    return budget.with_deadline(work, patience)()


def test_workers_share_one_budget_and_a_dead_one_gives_its_part_back(tmp_path):
    room = budget.Budget(tmp_path, "test", 100)
    imports = f"from pathlib import *\nfrom {budget.__name__} import Budget"
    code = f"{imports}\nwith {room!r}.reserve(60): input('held')"

    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1) as other:
        assert other.stdout.read(4) == b"held"
        assert use(room.reserve, 40, 0) == 40
        with pytest.raises(Busy):
            use(room.reserve, 41, 0)
        other.kill()
    assert use(room.reserve, 100, 0) == 100


def test_the_budget_refuses_or_waits_but_lets_small_work_through(tmp_path):
    reserve = budget.SharedBudget(tmp_path).for_decoding

    with ThreadPoolExecutor(2) as pool:
        with reserve(500_000_000):
            patient = pool.submit(use, reserve, 60_000_000, 60)
            assert pool.submit(use, reserve, 9_000_000, 0).result() == 9_000_000
            assert isinstance(pool.submit(use, reserve, 60_000_000, 0.1).exception(), Busy)
            assert not patient.done()
        assert patient.result() == 60_000_000


def refuses_connections(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) != 0


def logged(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def test_sigterm_finishes_and_logs_accepted_requests_and_refuses_others(tmp_path):
    with (
        (tmp_path / "log").open("w") as log,
        gateway(stderr=log) as client,
        half_an_upload(client) as connection,
    ):
        client.process.terminate()
        wait_until(lambda: refuses_connections(client.base_url.port))
        connection.sendall(PNG[100:])
        assert connection.recv(99).startswith(b"HTTP/1.1 200")
        assert client.process.wait(60) == 0
    assert "/v1/classify" in [line.get("route") for line in logged(tmp_path / "log")]


def test_a_client_that_leaves_the_queue_costs_nothing_more(tmp_path):
    slow = encode(mark().resize((9000, 9000), Image.Resampling.NEAREST), compress_level=1)
    head = f"POST /v1/explain HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(slow)}\r\n\r\n"
    with (tmp_path / "log").open("w") as log, gateway("--workers", 1, stderr=log) as client:
        for _ in range(6):
            with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as connection:
                connection.sendall(head.encode() + slow)
                time.sleep(0.05)
        assert classify(client).is_success
    statuses = [
        line["status"] for line in logged(tmp_path / "log") if line.get("route") == "/v1/explain"
    ]
    assert len(statuses) == 6
    assert statuses.count(200) < 6 == statuses.count(200) + statuses.count(499)


def test_metrics_add_up_over_workers_dead_and_alive(tmp_path):
    with (tmp_path / "log").open("w") as log, gateway("--workers", 2, stderr=log) as client:
        fresh = {"headers": {"connection": "close"}}
        assert all(classify(client, **fresh).is_success for _ in range(10))
        replace_workers(client, 2)
        assert all(classify(client, **fresh).is_success for _ in range(10))
        assert marks_counted(client) == [20]
    assert [line["exit_code"] for line in logged(tmp_path / "log") if "exit_code" in line] == [
        -9,
        -9,
    ]


def test_a_replaced_worker_keeps_the_model_though_the_default_has_changed(home):
    with gateway("--workers", 1) as client:
        other = edit_card(shutil.copytree(STORED / "bundle", home / "other"), name="other")
        installed.use(installed.add(Bundle.load(other)))
        replace_workers(client, 1)
        assert classify(client).json()["model"]["name"] == "starter"


def test_workers_do_not_outlive_a_killed_supervisor():
    with gateway() as client:
        left = workers(client)
        client.process.send_signal(signal.SIGKILL)
        wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in left))


def test_logs_are_json_with_the_request_id_and_nothing_is_kept(tmp_path):
    (tmp_path / "spool").mkdir()
    with (
        (tmp_path / "log").open("w") as log,
        gateway(stderr=log, TMPDIR=str(tmp_path / "spool")) as client,
    ):
        large = encode(mark().resize((4000, 1000)), "BMP")
        headers = {"x-request-id": "abc-1"}
        response = client.post(
            "/v1/classify", files={"file": ("secret.bmp", large)}, headers=headers
        )
        assert response.headers["x-request-id"] == "abc-1"
        for key in ("", "/none"):
            client.get(f"/workbench/projects{key}", headers={"x-request-id": "page"})
    lines = logged(tmp_path / "log")
    assert [line["status"] for line in lines if line["request_id"] == "abc-1"] == [200]
    assert [line["status"] for line in lines if line["request_id"] == "page"] == [404]
    assert "secret" not in str(lines)
    assert not list((tmp_path / "spool").iterdir())


def test_it_says_when_it_has_begun_a_project(tmp_path):
    for is_new in (True, False):
        with (tmp_path / "log").open("w") as log, gateway("--project", tmp_path / "a", stderr=log):
            assert ("Began a new, empty project" in (tmp_path / "log").read_text()) == is_new


def test_beyond_loopback_it_will_not_start_without_a_key():
    done = run("serve", "--port", free_port(), BONEMARK_PUBLISHED_ON="0.0.0.0")
    assert done.returncode == 2
    assert "BONEMARK_API_KEY" in done.stderr


def test_a_key_guards_everything_but_health_and_the_page():
    with gateway(BONEMARK_API_KEY="sesame") as client:
        for path in ("/v1/model", "/metrics", "/workbench/rules", "/a-later-route", "/staticky"):
            assert client.get(path, headers={"x-api-key": "wrong"}).status_code == 401
        assert classify(client).status_code == 401
        assert classify(client, headers={"authorization": "Bearer sesame"}).is_success
        assert client.post("/static/main.js").status_code == 401
        open_paths = ["/", "/healthz", "/readyz", "/docs", "/openapi.json", "/static/api.js"]
        open_paths += [f"/samples/{SAMPLES[0].name}"]
        for page in ("/", "/docs"):
            open_paths += re.findall(r'(?:src|href)="([^"#:]+)"', client.get(page).text)
        assert [path for path in open_paths if not client.get(path).is_success] == []


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://site.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"host": "site.example:8000", "origin": "http://site.example:8000"},
    ],
)
def test_another_website_cannot_drive_it(client, headers):
    assert classify(client, headers=headers).status_code == 403


@pytest.mark.parametrize(
    "kind", ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF", "GIF", "AVIF", "JPEG2000", "PPM"]
)
def test_mutated_images_never_break_it(client, kind):
    rng = np.random.default_rng(list(kind.encode()))
    small = mark().resize((96, 48), Image.Resampling.BOX)
    valid = np.frombuffer(encode(small.convert("RGB"), kind), np.uint8)
    for _ in range(int(os.environ.get("BONEMARK_TEST_MUTATIONS", 40))):
        mutant = valid.copy()
        # Half of the damage goes to the headers, where it matters most.
        places = rng.integers(
            rng.choice([min(300, len(valid)), len(valid)]), size=rng.integers(1, 6)
        )
        mutant[places] = rng.integers(256, size=len(places))
        content = mutant[: rng.choice([len(valid), rng.integers(len(valid))], p=[0.8, 0.2])]
        assert client.post("/v1/classify", content=content.tobytes()).status_code < 500


@pytest.mark.slow
def test_the_openapi_spec_is_true(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    done = run(
        *("run", client.base_url.join("/openapi.json"), "--generation-deterministic"),
        *("--checks", f"{checks},response_schema_conformance"),
        *("--max-examples", os.environ.get("BONEMARK_TEST_MUTATIONS", 20)),
        command=[sys.executable, "-m", "schemathesis.cli"],
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stdout
    assert "Tested: 9" in done.stdout


@pytest.mark.slow
def test_the_locust_scenarios_pass(client):
    assert "wrong answer" not in (
        report := locust(client.base_url, "Single", "Batch", "Mixed", "Find")
    )
    assert all(name in report for name in ("crop", "batch"))
