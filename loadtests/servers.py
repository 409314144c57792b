"""Start a server on a free loopback port, or a command, and watch its time and memory."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from typing import NamedTuple

import psutil

BONEMARK = [sys.executable, "-m", "bonemark"]
GATEWAY = [*BONEMARK, "serve", "--port", "{port}"]
# A process's peak memory starts at its parent's, so the command gets a small parent.
_TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Server(NamedTuple):
    port: int
    pid: int
    seconds_to_ready: float

    def megabytes(self) -> list[float]:
        """Resident in each of its processes."""
        parent = psutil.Process(self.pid)
        return [p.memory_info().rss / 1e6 for p in (parent, *parent.children(recursive=True))]


def _is_ready(port: int, path: str | None) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.connect()
        if path:
            connection.request("GET", path)
        return not path or connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def running(
    command: list[str], ready: str | None = "/readyz", **variables: str
) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = time.perf_counter()
    process = subprocess.Popen(
        [part.replace("{port}", str(port)) for part in command],
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        while not _is_ready(port, ready):
            if process.poll() is not None or time.perf_counter() > start + 180:
                raise RuntimeError(f"This did not start: {' '.join(command)}")
            time.sleep(0.02)
        yield Server(port, process.pid, time.perf_counter() - start)
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def timed(*args: object) -> tuple[float, float]:
    """A `bonemark` command's seconds from start to finish, and its peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-c", _TIMER, *BONEMARK, *map(str, args)],
        stdout=subprocess.PIPE,
        check=True,
    )
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1e3
