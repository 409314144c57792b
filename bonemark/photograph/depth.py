"""Bring pictures of more than 8 bits down to 8.

Cameras store 10, 12 or 14 bits in 16-bit files without saying so. Keeping the top byte would
leave such a picture nearly black, so the depth is taken from the brightest sample.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin

from bonemark.errors import PhotographError
from bonemark.photograph.formats import open_picture

_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def _tiff_tag(image: Image.Image, tag: int) -> object:
    return image.tag_v2.get(tag) if isinstance(image, TiffImagePlugin.TiffImageFile) else None


def _to_bytes(samples: NDArray[Any]) -> Image.Image:
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, posinf=0, neginf=0)
        if 0 < samples.max() < 2:  # fractions of white, which processing may overshoot
            samples = samples * (255 / max(1.0, float(samples.max())))
        samples = samples.round()
    if samples.min() < 0:
        samples = samples.astype(np.float64) - samples.min()
    bits = max(8, int(samples.max()).bit_length())
    # A hot pixel or a burnt-in label must not turn a 12-bit picture black.
    if bits > 14 and np.quantile(samples[::7, ::7], 0.98) < 4096:
        bits, samples = 12, samples.clip(max=4095)
    grey = np.empty(samples.shape, np.uint8)
    np.floor_divide(samples, 2 ** (bits + bits % 2 - 8), out=grey, casting="unsafe")
    return Image.fromarray(grey)


def _deep_grey(image: Image.Image) -> Image.Image:
    grey = _to_bytes(np.asarray(image))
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
    if np.array(high.getextrema())[:3].max() >= 64:
        return image
    if raw_mode.startswith("LA") or (in_planes and byte_order == "N"):
        raise PhotographError(
            "unsupported_format",
            "The picture fills little of its 16 bits, in a layout whose faint levels cannot be "
            "read. Save it as a 16-bit grey or RGB PNG, or as an uncompressed TIFF.",
        )
    low = _unpack_as(open_picture(data), _OTHER_BYTE_ORDER[byte_order])
    samples = np.asarray(high, np.uint16) << 8 | np.asarray(low)
    colour = _to_bytes(samples[..., :3])
    if image.mode == "RGBA":
        colour.putalpha(_to_bytes(samples[..., 3]))
    colour.info = image.info
    return colour


def decode(image: ImageFile.ImageFile, data: bytes) -> Image.Image:
    """The picture opened from `data`, with 8 bits in each channel."""
    if image.mode[0] in "IF":
        return _deep_grey(image)
    if image.mode in ("RGB", "RGBA"):
        deep_png = image.format == "PNG" and ";16" in _raw_mode(image)
        if deep_png or _tiff_tag(image, ExifTags.Base.BitsPerSample) in ((16,) * 3, (16,) * 4):
            return _deep_colour(image, data)
    return image
