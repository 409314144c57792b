"""Bonemark and general-purpose servers in turn, on the same pictures. Prints ratios."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uvloop

from bonemark.home import STARTER
from bonemark.parallel import CORES
from loadtests import photographs
from loadtests.client import saturate
from loadtests.servers import BONEMARK, GATEWAY, running

# The peers are no dependency of Bonemark, so they get an environment of their own.
PEERS = Path(sys.prefix, "peers")
_PYTHON = str(PEERS / "bin/python")
_UVICORN = "-m uvicorn loadtests.peers.on_fastapi:app --port {port} --no-access-log --workers"
_BENTO = "-m bentoml serve loadtests.peers.on_bentoml:Service --host 127.0.0.1 --port {port}"
# A command, its readiness path, its workers and each one's threads.
_SERVERS = {
    "FastAPI": (f"{_UVICORN} {CORES}", "/docs", CORES, 1),
    "FastAPI, one worker": (f"{_UVICORN} 1", "/docs", 1, CORES),
    "LitServe": ("-m loadtests.peers.on_litserve {port}", "/health", CORES, 1),
    "BentoML": (_BENTO, "/readyz", CORES, 1),
}


def _install_peers() -> None:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    wanted = "bentoml fastapi litserve onnxruntime pillow python-multipart uvicorn[standard]"
    subprocess.run([*uv, "venv", "--allow-existing", "-p", sys.executable, str(PEERS)], check=True)
    subprocess.run(
        [*uv, "pip", "install", "--compile-bytecode", "-p", str(PEERS), *wanted.split()], check=True
    )


def _papers_winner() -> Path:
    """With an untrained head, which costs what a trained one does."""
    if not (path := PEERS / "resnet50.onnx").exists():
        import numpy as np

        from bonemark.photograph import DEFAULT_SIZE, to_pixels
        from bonemark_export.from_keras import to_onnx
        from bonemark_train import cells

        pixels = np.stack([to_pixels(crop) for crop in photographs.crops()[:8]])
        frozen = cells.front(cells.PAPERS_WINNER.architecture, DEFAULT_SIZE)
        top = cells.top(cells.PAPERS_WINNER, DEFAULT_SIZE, 3, 0)
        hidden = cells.hidden_layer(top).predict_on_batch(frozen.predict_on_batch(pixels))
        path.write_bytes(to_onnx(cells.whole(frozen, top, hidden), pixels))
    return path


def _measure(
    name: str, command: list[str], ready: str, seconds: float, **variables: str
) -> list[float]:
    crops, frames = photographs.crops(), photographs.frames()
    with running(command, ready, **variables) as server:
        time.sleep(2)  # the first worker to be ready is not the last
        found = [
            uvloop.run(saturate(server.port, crops, 32, seconds)).rate,
            uvloop.run(saturate(server.port, frames, 32, seconds)).rate,
            uvloop.run(saturate(server.port, crops, 1, seconds / 3)).median_ms,
        ]
    print(f"| {name} | {found[0]:.0f} | {found[1]:.0f} | {found[2]:.1f} |", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=6, help="for each throughput figure")
    seconds = parser.parse_args().seconds
    _install_peers()
    models = {"ResNet-50": _papers_winner(), "our network": STARTER / "model.onnx"}
    print("| Server | Crops/s | 5 MP frames/s | Lone p50, ms |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as edge:
        export = ["export", "--to", "edge", "--model", str(STARTER), "--out", edge]
        subprocess.run([*BONEMARK, *export], check=True, capture_output=True)
        ours = {
            name: _measure(name, GATEWAY, "/readyz", seconds, BONEMARK_MODEL=str(model))
            for name, model in {"Bonemark": STARTER, "Bonemark, INT8 bundle": edge}.items()
        }
    best = {}
    for title, model in models.items():
        rows = [
            _measure(
                f"{name}, {title}",
                [_PYTHON, *command.split()],
                ready,
                seconds,
                PEER_MODEL=str(model),
                PEER_WORKERS=str(workers),
                PEER_THREADS=str(threads),
                BENTOML_DO_NOT_TRACK="true",
            )
            for name, (command, ready, workers, threads) in _SERVERS.items()
        ]
        crops, frames, waits = zip(*rows, strict=True)
        best[title] = max(crops), max(frames), min(waits)
    for name, own in ours.items():
        for title, theirs in best.items():
            ratios = " | ".join(f"{a / b:.2f}×" for a, b in zip(own, theirs, strict=True))
            print(f"| {name} ÷ best peer with {title} | {ratios} |")


if __name__ == "__main__":
    main()
