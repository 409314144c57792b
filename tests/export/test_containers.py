"""No container engine is needed: the files are read as Docker Compose would read them."""

import json
import shutil

import pytest

from tests.support import ROOT, run

pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")


def services(*options, **variables):
    done = run(
        *options, "config", "--format", "json", command=["docker-compose"], cwd=ROOT, **variables
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def published(found):
    return {(n, p["host_ip"], p["target"]) for n, s in found.items() for p in s.get("ports", [])}


@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_only_the_gateway_and_by_choice_grpc_are_published_on_loopback(profile):
    gateway, grpc = ("gateway", "127.0.0.1", 8000), (f"triton-{profile}", "127.0.0.1", 8001)
    assert published(services("--profile", profile)) == {gateway}
    both = ["-f", "compose.yaml", "-f", "compose.grpc.yaml", "--profile", profile]
    assert published(services(*both)) == {gateway, grpc}


def test_the_gateway_is_told_where_it_is_published():
    gateway = services(BONEMARK_BIND="0.0.0.0")["gateway"]
    assert (
        gateway["environment"]["BONEMARK_PUBLISHED_ON"]
        == gateway["ports"][0]["host_ip"]
        == "0.0.0.0"
    )
