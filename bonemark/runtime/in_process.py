"""The network in this process, on ONNX Runtime."""

from collections.abc import Callable

import onnxruntime

from bonemark.errors import BundleError
from bonemark.model.bundle import Bundle
from bonemark.parallel import CORES
from bonemark.photograph import Pixels
from bonemark.runtime.network import INPUT, Outputs


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """On one thread: the network is too small to share out, so callers run a batch on each core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def runner(session: onnxruntime.InferenceSession) -> Callable[[Pixels], Outputs]:
    """Runs a bundle's graph, for the outputs that every answer needs."""
    names = [output.name for output in session.get_outputs() if output.name in Outputs._fields]
    return lambda pixels: Outputs.of(
        dict(zip(names, session.run(names, {INPUT: pixels}), strict=True))
    )


class InProcess:
    """A `Network` that needs no server."""

    batch_size = 16  # larger batches gain nothing more
    concurrency = CORES

    def __init__(self, bundle: Bundle) -> None:
        session, card = open_session(bundle.graph), bundle.card
        self._run = runner(session)
        size, classes = session.get_inputs()[0].shape[1:], session.get_outputs()[0]
        if size != list(card.input_size) or classes.shape[-1] != len(card.classes):
            raise BundleError(
                f"The card of model {card.name} disagrees with its network about the classes or "
                "the input size. Restore the original card.json."
            )

    def check(self) -> None:
        """What has loaded in this process stays available."""

    def run(self, pixels: Pixels) -> Outputs:
        """Score `[N, height, width]` pixels."""
        return self._run(pixels)
