"""Classify cropped photographs of marks with the exported model in this folder.

It needs Pillow, NumPy, and ONNX Runtime or tritonclient[grpc], and not Bonemark. It reads opaque
8-bit JPEG, PNG, TIFF, BMP and WebP files of one page. It does not find marks in a frame.
"""

import argparse
import hashlib
import io
import json
import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from bonemark.photograph.bars import has_bar

Array = NDArray[Any]
Json = dict[str, Any]
Network = Callable[[Array], Mapping[str, Array]]

BICUBIC = Image.Resampling.BICUBIC
END = b"\xff\xd9"  # of a JPEG
SENSORS = np.array([5 / 4, 4 / 3, 3 / 2, 16 / 9])  # the shapes of cameras' frames
UPRIGHT = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def check_jpeg(data: bytes) -> None:
    """Raise if pixels are missing. Pillow makes them up, and says nothing."""
    scan, segments = 2, re.compile(rb"\xff([^\0\xff])(..)", re.S)
    while (part := segments.search(data, scan)) and part[1] != b"\xda":  # where the pixels begin
        scan = part.start(2) + int.from_bytes(part[2])
    # Bytes that are put after the last pixel change nothing, unless pixels were still wanted.
    pictures = (
        Image.open(io.BytesIO(data[:scan] + data[scan:].replace(END, padding + END, 1))).tobytes()
        for padding in (b"", b"U" * 64)
    )
    has_hole = re.search(rb"[^\0]\0{512,}[^\0]", data[scan:].partition(END)[0])
    if has_hole or len(set(pictures)) > 1:
        raise ValueError("It seems damaged or cut off. Copy it again, or check it with Bonemark.")


def read(path: Path, rows: int, columns: int) -> tuple[Image.Image, tuple[float, float], int, int]:
    """The grey picture as it is stored, its exact size, its EXIF orientation and its full area."""
    data = Path(path).read_bytes()  # given a path, Pillow garbles a turned grey TIFF
    with Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "TIFF", "BMP", "WEBP"]) as image:
        tags = getattr(image, "tag_v2", {})  # a TIFF's 258 is its bits, and 339 its kind of number
        is_deep = set(tags.get(258, [8])) != {8} or set(tags.get(339, [1])) != {1}
        is_deep |= image.format == "PNG" and ";16" in str(image.tile[0].args)
        if is_deep or image.mode not in ("L", "LA", "P", "RGB", "RGBA"):
            raise ValueError("It is not 8-bit grey or RGB, which only Bonemark itself reads.")
        if image.format != "MPO" and getattr(image, "is_animated", False):
            raise ValueError("It has several pages. Save one as a picture of its own.")
        if min(image.size) < 32:
            raise ValueError("It is under 32 pixels on a side.")
        if image.format in ("JPEG", "MPO"):
            check_jpeg(data)
        long, short, area = 3 * columns, 3 * rows, image.width * image.height
        reduced = image.draft("L", (long, short) if image.width >= image.height else (short, long))
        if image.has_transparency_data and np.asarray(image.convert("RGBA"))[..., 3].min() < 255:
            raise ValueError("It has transparent parts, which only Bonemark itself reads.")
        grey, orientation = image.convert("L"), 1
        with suppress(Exception):  # a picture whose EXIF is unreadable stays as it is stored
            orientation = image.getexif().get(274, 1)
        return grey, reduced[1][2:] if reduced else grey.size, orientation, area


def line_strength(levels: Array) -> float:
    """How strong a picture's horizontal lines are."""
    sums = np.cumsum(levels, axis=1)
    smooth = sums[:, 12:] - sums[:, :-12]
    return float(np.abs(smooth[4:] + smooth[:-4] - 2 * smooth[2:-2]).mean())


def line_strengths(pixels: Array, shape: float) -> tuple[float, float]:
    """Along and across the pixels of a picture that is really `shape` times as wide as high."""
    levels = np.asarray(Image.fromarray(pixels).resize((round(32 * shape), 32), BICUBIC), "f")
    return line_strength(levels), line_strength(levels.T)


def framing(pixels: Array, shape: float, area: int) -> tuple[bool, bool]:
    """Whether a picture has the size and shape of a camera's frame, and whether it is one."""
    elongation = max(shape, 1 / shape)
    gap, width = np.abs(elongation / SENSORS - 1).min(), round((area * elongation) ** 0.5)
    is_large = area >= 300_000 and elongation < 1.8
    is_preview = area >= 320 * 240 and gap < 1e-6 and (width % 20 == 0 or width % 32 == 0)
    if not (is_large or is_preview):
        return False, False
    along, across = line_strengths(pixels, shape)
    return True, bool(is_large and gap < 0.005) or along <= 1.5 * across


def prepare(path: Path, card: Json) -> tuple[Array, Json]:
    """The pixels that the network takes, and what may be wrong with the photograph."""
    rows, columns = card["input_size"]
    grey, (width, height), orientation, area = read(path, rows, columns)
    sideways = orientation in (5, 6, 7, 8)

    def lay(turn: bool) -> tuple[Array, Image.Image]:
        swap = turn != sideways  # whether the groove runs down the stored picture
        lying = grey.transpose(Image.Transpose.TRANSPOSE) if swap else grey
        along, across = (height, width) if swap else (width, height)
        lines = lying.resize((columns, lying.height), BICUBIC, (0, 0, along, lying.height))
        small = lines.resize((columns, rows), BICUBIC, (0, 0, columns, across))
        small = small.transpose(Image.Transpose.TRANSPOSE) if swap else small
        small = small.transpose(UPRIGHT[orientation]) if orientation in UPRIGHT else small
        return np.rot90(np.asarray(small), int(turn)), lines

    is_tall = width > height if sideways else height > width
    pixels, lines = lay(is_tall)
    shape = max(width / height, height / width)
    if card["preprocessing_version"] >= 3 and shape < 2:
        along, across = line_strengths(pixels, shape)
        if across > along * shape**0.5:
            (pixels, lines), shape = lay(not is_tall), 1 / shape

    lines = lines.resize((columns, min(96, lines.height)), Image.Resampling.HAMMING)
    levels = np.asarray(lines, np.float32)
    bends = (levels[2 * n :] + levels[: -2 * n] - 2 * levels[n:-n] for n in (1, 2, 6))
    noise, fine, coarse = (np.square(bend).mean() for bend in bends)
    spots = grey.resize((64, 64), Image.Resampling.NEAREST)
    is_frame_shaped, is_frame = framing(pixels, shape, area)
    return pixels, {
        "focus": (max(fine - noise, 1e-6) / max(coarse - noise, 1e-3)) ** 0.5,
        "glare": (np.asarray(spots) >= 250).mean(),
        "contrast": levels.std(),
        "is_frame_shaped": is_frame_shaped,
        "uncropped": is_frame or has_bar(grey, spots.tobytes(), spots.histogram()),
    }


def answer(card: Json, outputs: Mapping[str, Array], quality: Json) -> Json:
    """One photograph's label, probabilities, status and flags, by the card's thresholds."""
    limits = {name: limit for name, limit in card["thresholds"].items() if limit is not None}
    chances = dict(zip(card["classes"], outputs["probabilities"][0].tolist(), strict=True))
    label = max(chances, key=chances.__getitem__)
    flags = ["blurred"] if quality["focus"] < limits.get("blurred", 0) else []
    flags += ["glare"] if quality["glare"] > limits.get("glare", 1) else []
    if "bareness" in outputs and outputs["bareness"].item() > limits.get("no_mark", np.inf):
        flags = flags or ["no_mark"]
    if outputs["novelty"].item() > limits.get("unfamiliar", np.inf):
        flags = flags or ["unlike_training"]
    if limits["uncropped"] and (quality["uncropped"] or (flags and quality["is_frame_shaped"])):
        flags.insert(0, "uncropped")
    if "no_mark" in limits and quality["contrast"] < 1:
        flags = ["no_mark"]
    is_void = bool(flags)
    if card["untested_classes"] or label not in limits["confident"]:
        flags.append("untested_class")
    if not is_void and chances[label] < limits["confident"].get(label, 0.8):
        flags.append("close_call")
    status = "provisional" if card["untested_classes"] else "uncertain" if flags else "confident"
    status = "unfamiliar" if is_void else status
    return {"label": label, "probabilities": chances, "status": status, "flags": flags}


def compare(sample: Json, pixels: Array, expected: Array, outputs: Mapping[str, Array]) -> str:
    """How near `pixels`, and the `outputs` for the `expected` pixels, are to `sample.json`."""
    gaps = {"pixels": np.abs(pixels.astype(int) - expected).max()}
    gaps |= {n: np.abs(outputs[n][0] - sample[n]).max() for n in ("probabilities", "novelty")}
    found = ", ".join(f"{name} within {gap:.2g}" for name, gap in gaps.items())
    for name, gap in gaps.items():
        if not gap <= (most := sample["tolerance"][name]):  # also true of NaN
            raise ValueError(f"The sample differs by {gap:.2g} in {name}; {most:g} is allowed.")
    return f"The sample is as expected: {found}."


def on_onnx_runtime(folder: Path, card: Json) -> Network:
    """The folder's `model.onnx`, in this process."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    graph, listed = (folder / "model.onnx").read_bytes(), folder / "model.sha256"
    wanted = listed.read_text().strip() if listed.exists() else card["model_sha256"]
    if hashlib.sha256(graph).hexdigest() != wanted:
        raise ValueError("model.onnx is not the model of card.json. Copy the whole folder again.")
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return lambda pixels: dict(zip(names, session.run(names, {"pixels": pixels}), strict=True))


def on_triton(address: str, card: Json) -> Network:
    """Whichever of a Triton server's versions is the card's model."""
    import tritonclient.grpc as grpc

    server = grpc.InferenceServerClient(address, channel_args=[("grpc.enable_http_proxy", 0)])
    versions = list(server.get_model_metadata("bonemark", client_timeout=10).versions)

    def run(pixels: Array) -> Mapping[str, Array]:
        tensor = grpc.InferInput("pixels", list(pixels.shape), "UINT8").set_data_from_numpy(pixels)
        while versions:
            reply = server.infer("bonemark", [tensor], versions[-1], client_timeout=10)
            outputs = {out.name: reply.as_numpy(out.name) for out in reply.get_response().outputs}
            identity = outputs.get("identity", np.empty(0)).astype(">i4").tobytes().hex()
            if identity == card["model_sha256"]:
                return outputs
            versions.pop()
        raise ValueError(f"Triton at {address} does not hold the model of card.json.")

    return run


def main(folder: Path, photographs: list[Path], triton: str | None) -> int:
    """Check the sample, then print a line of JSON for each photograph. Gives the exit status."""
    card, sample = (json.loads((folder / f"{n}.json").read_bytes()) for n in ("card", "sample"))
    if any(card[name] != sample[name] for name in ("model_sha256", "classes")):
        raise ValueError("card.json names another model or other classes. Copy the folder again.")
    network = on_triton(triton, card) if triton else on_onnx_runtime(folder, card)
    expected = np.asarray(Image.open(folder / "sample-pixels.png"))
    pixels, _ = prepare(folder / "sample.jpg", card)
    print(compare(sample, pixels, expected, network(expected[None])), file=sys.stderr)
    status = 0
    for path in photographs:
        try:
            pixels, quality = prepare(path, card)
        except UnidentifiedImageError:
            status, row = 1, {"error": {"message": "It is not JPEG, PNG, TIFF, BMP or WebP."}}
        except Exception as error:  # Pillow reports damage with a dozen exception types
            status, row = 1, {"error": {"message": str(error)}}
        else:
            row = answer(card, network(np.ascontiguousarray(pixels[None])), quality)
        print(json.dumps({"file": str(path), **row}))
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="*", type=Path, help="none: only check the sample")
    parser.add_argument("--triton", metavar="HOST:PORT", help="default: run model.onnx here")
    arguments = parser.parse_args()
    try:
        sys.exit(main(Path(__file__).parent, arguments.photographs, arguments.triton))
    except Exception as error:  # ONNX Runtime and tritonclient each have their own
        parser.exit(2, f"Error: {error}\n")
