"""What this machine can run, proved by running it."""

import platform
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from bonemark import Classifier
from bonemark.errors import BonemarkError, ExportError
from bonemark.extras import needs_extra
from bonemark.home import home
from bonemark.model.bundle import Bundle
from bonemark.model.installed import STARTER, load_model
from bonemark.model.references import References
from bonemark.parallel import CORES
from bonemark.photograph import Photograph, Pixels
from bonemark_export import agreement, engine, probes, sample

State = Literal["ok", "unproved", "absent", "FAILED"]
Outcome = tuple[State, str]


class Finding(NamedTuple):
    """`unproved` is a part that is there and shows no fault, but could not be tested in full."""

    part: str
    state: State
    detail: str


def machine() -> str:
    """The versions that a report of a fault needs."""
    return (
        f"Bonemark {version('bonemark')}, ONNX Runtime {version('onnxruntime')}, "
        f"Python {platform.python_version()}, {platform.platform()}, {CORES} cores"
    )


def _checked(part: str, check: Callable[[], Outcome]) -> Finding:
    try:
        return Finding(part, *check())
    except agreement.Disagreement as error:
        return Finding(part, "FAILED", error.finding)
    except BonemarkError as error:
        return Finding(part, "FAILED", str(error))
    except Exception as error:  # a broken library may raise anything, and the other checks go on
        return Finding(part, "FAILED", f"{type(error).__name__}: {error}")


def _named(bundle: Bundle) -> str:
    return f"{bundle.card.name} {bundle.card.version}"


def _model(model: Path | None) -> Outcome:
    bundle = load_model(model)
    result = Classifier(model).classify(sample.picture())
    if bundle.references is not None:
        References.from_bytes(bundle.references)  # only explanations would notice its damage
    if bundle.sample:
        return "ok", f"{_named(bundle)}. {sample.prove(bundle, bundle.sample)}"
    if not np.isfinite(list(result["probabilities"].values())).all():
        return "FAILED", f"{_named(bundle)} gives non-finite numbers. Train it again."
    return "unproved", (
        f"{_named(bundle)} is intact and runs, but has no sample to compare its answers with. "
        "To test this machine, run `bonemark doctor --model starter`."
    )


def _finder() -> Outcome:
    count = len(Classifier(STARTER).find(sample.picture())["marks"])
    if count != 1:
        return "FAILED", f"It finds {count} grooves in a picture of one. Install Bonemark again."
    return "ok", "It finds the groove in a sample picture."


def _data_folder() -> Outcome:
    nearest = next(path for path in (home().resolve(), *home().resolve().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        return "FAILED", f"{home()} cannot be written ({error.strerror}). Set BONEMARK_HOME."
    return "ok", f"{home()} can be written; {shutil.disk_usage(nearest).free / 1e9:.1f} GB is free."


def _tensorflow() -> Outcome:
    if find_spec("tensorflow") and find_spec("keras_hub"):
        return "unproved", "The `train` extra is installed. It is not started here."
    return "absent", "Only `reproduce` and `generate` need it, from the `train` extra."


def _pictures(bundle: Bundle) -> Pixels:
    """Its training marks, or the sample picture for a bundle that has none."""
    with suppress(ExportError):
        return probes.samples(bundle)
    return bundle.card.view(Photograph(sample.picture())).pixels[None]


def _triton(model: Path | None, address: str | None) -> Outcome:
    if not address:
        return "absent", "To test a server, give --triton HOST:PORT."
    with needs_extra("triton"):
        from bonemark.runtime.triton import Triton

    bundle = load_model(model)
    original, server = agreement.runner(bundle.graph), Triton(address, bundle.card, patience=0)
    pixels = _pictures(bundle)

    def within(kind: str) -> Outcome:
        found = agreement.check(original, server.run, pixels, kind)
        return "ok", f"{address} against ONNX, within the limits of {kind}: {found}."

    # The server does not say what precision it runs at, so the strictest that fits is named.
    *stricter, loosest = agreement.TOLERANCE
    for kind in stricter:
        with suppress(agreement.Disagreement):
            return within(kind)
    return within(loosest)


def _gpu() -> Outcome:
    if not shutil.which("nvidia-smi"):
        return "absent", "NVIDIA's `nvidia-smi` is not installed. Only TensorRT needs a GPU."
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    done = subprocess.run(query, capture_output=True, text=True, timeout=60)
    said = "; ".join((done.stdout + done.stderr).strip().splitlines())
    return ("FAILED", f"nvidia-smi: {said}") if done.returncode else ("ok", said)


def _for_engines(model: Path | None) -> tuple[Bundle, Pixels]:
    """An engine needs a float network and marks to calibrate on; an edge bundle has neither."""
    with suppress(BonemarkError):
        return (bundle := load_model(model)), probes.samples(bundle)
    return (bundle := Bundle.load(STARTER)), probes.samples(bundle)


def _engine(model: Path | None, kind: str, *, rtx: bool) -> Outcome:
    trt = engine.library(rtx=rtx)
    with needs_extra("tensorrt"):
        from bonemark_export import gpu

    can_run, library = gpu.present(), engine.name_of(trt)
    if not (can_run or rtx):
        return "absent", f"{library} is installed, but CUDA finds no GPU."
    bundle, pixels = _for_engines(model)
    *_, report = engine.for_tensorrt(trt, bundle, kind, pixels)
    return "ok" if can_run else "unproved", f"{library} built {_named(bundle)}. {report}"


def examine(model: Path | None, triton: str | None) -> Iterator[Finding]:
    """Test each part in turn, with the default model or `model`, and the Triton at `triton`."""
    yield _checked("Model", partial(_model, model))
    yield _checked("Finder", _finder)
    yield _checked("Data folder", _data_folder)
    yield _checked("TensorFlow", _tensorflow)
    yield _checked("Triton", partial(_triton, model, triton))
    yield _checked("GPU", _gpu)
    is_full = bool(find_spec("tensorrt"))
    if not (is_full or find_spec("tensorrt_rtx_bindings")):
        yield Finding("TensorRT", "absent", "To test it on a GPU, install the `tensorrt` extra.")
        return
    for kind in agreement.TOLERANCE:
        yield _checked(f"TensorRT {kind}", partial(_engine, model, kind, rtx=not is_full))
