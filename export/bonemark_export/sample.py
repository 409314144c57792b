"""A bundle's sample: a picture, with the pixels and the answer that it must give anywhere."""

import dataclasses
import io
import json
from importlib.resources import files

import numpy as np
from PIL import Image, ImageOps

from bonemark.errors import BundleError, PhotographError
from bonemark.model.bundle import Bundle, Sample
from bonemark.photograph import Photograph
from bonemark.photograph.pictures import encode
from bonemark_export import agreement, client

GREY_LEVELS = 2  # by which a pixel may differ


def picture() -> bytes:
    """A simulated cut mark as a large, upright, colour JPEG, which needs every step to be read."""
    mark = Image.open(io.BytesIO((files("bonemark") / "samples/simulated-cut.png").read_bytes()))
    upright = mark.transpose(Image.Transpose.ROTATE_270).resize((401, 1203))
    ImageOps.colorize(upright, "#100800", "#fff4e0").save(file := io.BytesIO(), "JPEG", quality=60)
    return file.getvalue()


def with_sample(bundle: Bundle, precision: str = "fp32") -> Bundle:
    """`bundle` with a new sample, whose tolerances suit a network that runs at `precision`."""
    card, photograph = bundle.card, picture()
    pixels = card.view(Photograph(photograph)).pixels
    outputs = agreement.runner(bundle.graph)(pixels[None])
    novelty = outputs.novelty.item()
    # Far below its threshold, a change in novelty decides nothing.
    scale = max(novelty, card.thresholds.unfamiliar or 0)
    answer = {
        "model_sha256": card.model_sha256,
        "classes": card.classes,
        "label": card.classes[outputs.probabilities.argmax()],
        "probabilities": [round(chance, 6) for chance in outputs.probabilities[0].tolist()],
        "novelty": round(novelty, 6),
        "tolerance": {
            "pixels": GREY_LEVELS,
            "probabilities": agreement.TOLERANCE[precision].largest_gap,
            "novelty": round(agreement.NOVELTY_GAP * scale, 6),
        },
    }
    text = f"{json.dumps(answer, indent=2)}\n"
    return dataclasses.replace(bundle, sample=Sample(photograph, encode(pixels), text.encode()))


def prove(bundle: Bundle, sample: Sample) -> str:
    """How near this machine comes to the sample. Raises `BundleError` if not near enough."""
    try:
        pixels = bundle.card.view(Photograph(sample.picture)).pixels
        answer = json.loads(sample.answer)
        expected = np.asarray(Image.open(io.BytesIO(sample.pixels), formats=["PNG"]))
        is_own = answer["model_sha256"] == bundle.card.model_sha256
    except (PhotographError, OSError, ValueError, KeyError, TypeError) as error:
        raise BundleError("Its sample is damaged. Copy the bundle again.") from error
    if not is_own:
        raise BundleError("Its sample belongs to another network. Copy the whole bundle again.")
    outputs = agreement.runner(bundle.graph)(expected[None])
    try:
        return client.compare(answer, pixels, expected, outputs._asdict())
    except ValueError as error:
        raise BundleError(
            f"{error} Do not rely on its answers here. Copy the bundle again, and install the "
            "versions in constraints.txt."
        ) from error
