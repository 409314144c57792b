"""A Triton model repository."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Literal

import onnx
from onnx import helper, numpy_helper

from bonemark.errors import ExportError
from bonemark.model.bundle import Bundle
from bonemark.model.card import Card
from bonemark.runtime.network import EMBEDDING, IDENTITY, TRITON_BATCH, TRITON_MODEL, identity_of
from bonemark.staging import staged_folder, write_whole
from bonemark_export.standalone import guide

Backend = Literal["onnxruntime", "tensorrt"]

_TYPES: dict[int, str] = {
    onnx.TensorProto.UINT8: "TYPE_UINT8",
    onnx.TensorProto.INT32: "TYPE_INT32",
    onnx.TensorProto.FLOAT: "TYPE_FP32",
}
_PLATFORMS = {"onnxruntime": 'backend: "onnxruntime"', "tensorrt": 'platform: "tensorrt_plan"'}
_FILES = {"onnxruntime": "model.onnx", "tensorrt": "model.plan"}
_IDENTITY_FROM = "# The newest version"
_TUNING_FROM = "# Tune what follows for your server. Later exports keep it as it is.\n"
_TUNING = {
    "onnxruntime": (
        "# The network is too small to share among threads: raise `count` to use more cores.\n"
        "instance_group { count: 2 }\n"
        'parameters { key: "intra_op_thread_count" value { string_value: "1" } }\n'
        'parameters { key: "inter_op_thread_count" value { string_value: "1" } }\n'
    ),
    "tensorrt": (
        "# On each GPU. One instance can copy pixels while the other computes.\n"
        "instance_group { count: 2 kind: KIND_GPU }\n"
    ),
}


def for_serving(model: onnx.ModelProto, card: Card) -> onnx.ModelProto:
    """Swap the embedding, which no client needs, for the bundle's hash in every answer."""
    graph, identity = model.graph, identity_of(card)
    graph.output.remove(next(output for output in graph.output if output.name == EMBEDDING))
    graph.initializer.append(numpy_helper.from_array(identity, "identity.row"))
    graph.node.append(helper.make_node("Shape", ["novelty"], ["identity.rows"]))
    graph.node.append(helper.make_node("Expand", ["identity.row", "identity.rows"], [IDENTITY]))
    shape = ["batch", identity.shape[1]]
    graph.output.append(helper.make_tensor_value_info(IDENTITY, onnx.TensorProto.INT32, shape))
    return model


def _layout(value: onnx.ValueInfoProto) -> str:
    tensor = value.type.tensor_type
    dims = [dim.dim_value for dim in tensor.shape.dim[1:]]
    return f"data_type: {_TYPES[tensor.elem_type]} dims: {dims}"


def config(model: onnx.ModelProto, card: Card, backend: Backend, earlier: str) -> str:
    """The text of `config.pbtxt`, with the threads and instances of the `earlier` one, if any."""
    (pixels,) = model.graph.input
    labels = {"probabilities": ' label_filename: "labels.txt"'}
    warm_up = f'inputs {{ key: "{pixels.name}" value {{ {_layout(pixels)} random_data: true }} }}'
    identity = {"name": card.name, "sha256": card.model_sha256}
    lines = [
        "# Written by `bonemark export`, which rewrites it with each new version.",
        f'name: "{TRITON_MODEL}"',
        _PLATFORMS[backend],
        f"max_batch_size: {TRITON_BATCH}",
        f'input {{ name: "{pixels.name}" {_layout(pixels)} }}',
        *(
            f'output {{ name: "{output.name}" {_layout(output)}{labels.get(output.name, "")} }}'
            for output in model.graph.output
        ),
        "# No queue delay: only requests that are already waiting are batched.",
        "dynamic_batching { }",
        "# A gateway keeps to its own bundle's version while a newer one goes live.",
        "version_policy { all { } }",
        *(
            f'model_warmup {{\n  name: "batch_{size}"\n  batch_size: {size}\n  {warm_up}\n}}'
            for size in (1, TRITON_BATCH)
        ),
        f"{_IDENTITY_FROM}; every answer also carries its own in `{IDENTITY}`.",
        *(
            f'parameters {{ key: "bundle_{key}" value {{ string_value: {quoted} }} }}'
            for key, value in identity.items()
            for quoted in [json.dumps(value, ensure_ascii=False)]
        ),
    ]
    _, is_tuned, tuning = earlier.partition(_TUNING_FROM)
    return "\n".join([*lines, _TUNING_FROM + (tuning if is_tuned else _TUNING[backend])])


def is_newest(repository: Path, card: Card) -> bool:
    """Whether the repository's newest version is that card's model."""
    folder = repository / TRITON_MODEL
    return any(folder.glob("[0-9]*")) and card.model_sha256 in (folder / "config.pbtxt").read_text(
        "utf-8"
    )


def add_version(
    repository: Path,
    model: onnx.ModelProto,
    bundle: Bundle,
    plan: bytes | None = None,
    engine: str | None = None,
) -> Path:
    """Put `model`, or the `plan` that `engine` made of it, beside the versions that are there.

    The version's folder also gets the bundle's card and sample, a README and the client.
    """
    folder, card = repository / TRITON_MODEL, bundle.card
    backend: Backend = "tensorrt" if plan else "onnxruntime"
    network = plan or model.SerializeToString()
    # The card has the bundle's hash, and this file is not the bundle's.
    own = {_FILES[backend]: network, "model.sha256": f"{sha256(network).hexdigest()}\n".encode()}
    own |= bundle.card_and_sample() | guide(bundle, backend, engine)
    versions = [int(path.name) for path in folder.glob("*") if path.name.isdecimal()]
    shared = {
        "labels.txt": "".join(f"{label}\n" for label in card.classes),
        "config.pbtxt": config(model, card, backend, _read(folder / "config.pbtxt", versions)),
    }
    for name, text in shared.items():
        earlier = _read(folder / name, versions) or text
        if earlier.partition(_IDENTITY_FROM)[0] != text.partition(_IDENTITY_FROM)[0]:
            raise ExportError(
                f"The versions in {folder} share a {name} that this one cannot: other classes, "
                "size or backend, or your own edits. Export to a new --out."
            )
    target = folder / str(max(versions, default=0) + 1)
    # A polling server must never find a first version without its config, nor a config that
    # names a later version which is not there.
    if not versions:
        _write(folder, shared)
    with staged_folder(target) as stage:
        for name, content in own.items():
            (stage / name).write_bytes(content)
    _write(folder, shared)
    return target


def _read(path: Path, versions: list[int]) -> str:
    """A file that the versions share. One that no version uses, as in a fresh clone, is void."""
    return path.read_text("utf-8") if versions and path.exists() else ""


def _write(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        write_whole(folder / name, text.encode())
