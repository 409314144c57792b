"""Start NVIDIA's tritonserver on Linux without Docker, on loopback, for tests and trials.

The server is the one in NVIDIA's PyTriton wheel. That has no ONNX Runtime backend, so
`backend.py` stands in under its name and exported repositories load unchanged.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

PYTHON = sysconfig.get_python_version()
# Its own environment: with NumPy 2, models report ready and return empty tensors.
ENVIRONMENT = Path(sys.prefix, "triton")
SERVER = ENVIRONMENT / f"lib/python{PYTHON}/site-packages/pytriton/tritonserver"
BACKENDS = SERVER / "backends"


def install() -> None:
    if not (BACKENDS / "onnxruntime").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        pip = [*uv, "pip", "install", "--python", str(ENVIRONMENT)]
        subprocess.run([*uv, "venv", "--clear", "-p", sys.executable, str(ENVIRONMENT)], check=True)
        subprocess.run([*pip, "--no-deps", "nvidia-pytriton==0.7.0"], check=True)
        subprocess.run([*pip, "numpy<2", "onnxruntime"], check=True)
        stub = SERVER / f"python_backend_stubs/{PYTHON}/triton_python_backend_stub"
        shutil.copy(stub, BACKENDS / "python")
        (BACKENDS / "onnxruntime").mkdir()
    shutil.copy(Path(__file__).with_name("backend.py"), BACKENDS / "onnxruntime/model.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the server.")
    parser.add_argument("repository", type=Path)
    parser.add_argument("--port", type=int, default=8001, help="for gRPC")
    args, others = parser.parse_known_args()
    install()
    os.environ["PATH"] = f"{ENVIRONMENT / 'bin'}:{os.environ['PATH']}"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["LD_LIBRARY_PATH"] = sysconfig.get_config_var("LIBDIR")
    options = {
        "model-repository": args.repository.resolve(),
        "backend-directory": BACKENDS,
        "model-control-mode": "poll",
        "repository-poll-secs": 1,
        "grpc-address": "127.0.0.1",
        "grpc-port": args.port,
        "allow-http": "false",
        "allow-metrics": "false",
    }
    server = str(SERVER / "bin/tritonserver")
    os.execv(server, [server, *(f"--{name}={value}" for name, value in options.items()), *others])


if __name__ == "__main__":
    main()
