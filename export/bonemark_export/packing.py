"""Store weights as bytes where that loses nothing. Runtimes expand them again as they load."""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = NDArray[np.float32]


def _steps(kernel: Weights, channel_axis: int) -> Weights:
    others = tuple(np.delete(np.arange(kernel.ndim), channel_axis))
    return np.asarray(np.maximum(np.abs(kernel).max(axis=others, keepdims=True), 1e-20) / 127)


def on_byte_grid(kernel: Weights, channel_axis: int) -> Weights:
    """The nearest kernel whose every output channel is a multiple of whole bytes."""
    steps = _steps(kernel, channel_axis)
    return np.asarray(np.round(kernel / steps) * steps)


def pack(model: onnx.ModelProto) -> None:
    """Replace each convolution kernel that lies on the byte grid by its bytes and steps."""
    graph, expansions = model.graph, []
    for tensor in [tensor for tensor in graph.initializer if len(tensor.dims) == 4]:
        kernel, name = numpy_helper.to_array(tensor), tensor.name
        steps = _steps(kernel, 0)
        levels = np.round(kernel / steps)
        if kernel.size < 1024 or np.abs(kernel / steps - levels).max() > 0.01:
            continue
        tensor.CopyFrom(numpy_helper.from_array(levels.astype(np.int8), f"{name}.bytes"))
        graph.initializer.append(numpy_helper.from_array(steps, f"{name}.steps"))
        expansions += [
            helper.make_node("Cast", [tensor.name], [f"{name}.levels"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}.levels", f"{name}.steps"], [name]),
        ]
    for node in reversed(expansions):
        graph.node.insert(0, node)
