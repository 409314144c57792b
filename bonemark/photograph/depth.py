"""Bring pictures of more than 8 bits down to 8.

Cameras store 10, 12 or 14 bits in 16-bit files without saying so. Keeping the top byte would
leave such a picture nearly black, so the depth is taken from the brightest sample.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin

from bonemark.errors import PhotographError
from bonemark.photograph.formats import open_picture

_STRIP_PIXELS = 1 << 20
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def _tiff_tag(image: Image.Image, tag: int) -> object:
    return image.tag_v2.get(tag) if isinstance(image, TiffImagePlugin.TiffImageFile) else None


def _strips(image: Image.Image) -> Iterator[tuple[int, int, int, int]]:
    """Copies of a whole stitched frame would take gigabytes."""
    rows = 1 + _STRIP_PIXELS // image.width
    for top in range(0, image.height, rows):
        yield 0, top, image.width, min(top + rows, image.height)


def _surplus_bits(brightest: int) -> int:
    bits = max(8, brightest.bit_length())
    return bits + bits % 2 - 8


def _to_bytes(samples: NDArray[Any]) -> Image.Image:
    """Overwrites `samples`."""
    if samples.dtype.kind == "f":
        if 0 < samples.max() < 2:  # fractions of white, which processing may overshoot
            samples *= 255 / max(1.0, float(samples.max()))
        samples.round(out=samples)
    if (darkest := samples.min()) < 0:
        samples -= darkest
        samples = samples.view(np.uint32) if samples.dtype.kind == "i" else samples
    surplus = _surplus_bits(int(samples.max()))
    # A hot pixel or a burnt-in label must not turn a 12-bit picture black.
    if surplus > 6 and np.quantile(samples[::7, ::7], 0.98) < 4096:
        surplus, samples = 4, samples.clip(max=4095, out=samples)
    grey = np.empty(samples.shape, np.uint8)
    np.floor_divide(samples, 2**surplus, out=grey, casting="unsafe")
    return Image.fromarray(grey)


def _deep_grey(image: Image.Image) -> Image.Image:
    image.load()
    samples = np.empty(image.size[::-1], np.asarray(image.crop((0, 0, 1, 1))).dtype)
    for box in _strips(image):
        samples[box[1] : box[3]] = np.nan_to_num(np.asarray(image.crop(box)), posinf=0, neginf=0)
    grey = _to_bytes(samples)
    white_is_zero = _tiff_tag(image, ExifTags.Base.PhotometricInterpretation) == 0
    return grey.point(range(255, -1, -1)) if white_is_zero else grey


def _raw_mode(image: ImageFile.ImageFile) -> str:
    """Pillow's name for the layout of the samples in the file."""
    args = image.tile[0].args if image.tile else ""
    return str(args[0] if isinstance(args, tuple) else args)


def _unpack_as(image: ImageFile.ImageFile, byte_order: str) -> Image.Image:
    """Pillow keeps one byte of each 16-bit colour sample; the byte order chooses which."""
    for index, tile in enumerate(image.tile):
        layout, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        layout = f"{str(layout).partition(';')[0]};16{byte_order}"
        image.tile[index] = tile._replace(args=(layout, *rest) if rest else layout)
    image.load()
    return image


def _deep_colour(image: ImageFile.ImageFile, data: bytes) -> Image.Image:
    raw_mode = _raw_mode(image)
    in_planes = _tiff_tag(image, ExifTags.Base.PlanarConfiguration) == 2
    byte_order = raw_mode[-1] if ";16" in raw_mode else "L" if data.startswith(b"II") else "B"
    high = _unpack_as(image, byte_order)
    brightest = np.array(high.getextrema())[:, 1]
    if brightest[:3].max() >= 64:
        return image
    if raw_mode.startswith("LA") or (in_planes and byte_order == "N"):
        raise PhotographError(
            "unsupported_format",
            "The picture fills little of its 16 bits, in a layout whose faint levels cannot be "
            "read. Save it as a 16-bit grey or RGB PNG, or as an uncompressed TIFF.",
        )
    low = _unpack_as(open_picture(data), _OTHER_BYTE_ORDER[byte_order])
    # Opacity has a depth of its own.
    tops = [brightest[:3].max()] * 3 + list(brightest[3:])
    surplus = np.array([_surplus_bits(int(top) << 8) for top in tops], np.uint8)
    for box in _strips(high):
        samples = np.asarray(high.crop(box), np.uint16) << 8 | np.asarray(low.crop(box))
        high.paste(Image.fromarray((samples >> surplus).astype(np.uint8)), box)
    return high


def decode(image: ImageFile.ImageFile, data: bytes) -> Image.Image:
    """The picture opened from `data`, with 8 bits in each channel."""
    if image.mode[0] in "IF":
        return _deep_grey(image)
    if image.mode in ("RGB", "RGBA"):
        deep_png = image.format == "PNG" and ";16" in _raw_mode(image)
        if deep_png or _tiff_tag(image, ExifTags.Base.BitsPerSample) in ((16,) * 3, (16,) * 4):
            return _deep_colour(image, data)
    return image
