"""TIFF of any sample type, packing, compression and layout, through tifffile."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from bonemark.photograph import formats, images
from bonemark.photograph.grey import Grey
from bonemark.photograph.limits import decoding_cost
from bonemark.photograph.memory import MemoryBudget
from bonemark.photograph.samples import Samples, grey_of_samples

# A file's result says what is wrong with it.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_ORIENTATION, _NO_DATA = 274, 42113
_JPEG = COMPRESSION.JPEG, COMPRESSION.OJPEG
_ALPHA = EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA
_RAW = PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW
_LIGHTNESS_FIRST = PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB, PHOTOMETRIC.ITULAB, PHOTOMETRIC.YCBCR
_COLOUR = PHOTOMETRIC.RGB, PHOTOMETRIC.SEPARATED, *_LIGHTNESS_FIRST


def _declared(tiff: TiffFile, page: TiffPage) -> tuple[int, int]:
    """How many pages the file's description says are channels, and how many it says there are."""
    if tiff.is_imagej and (imagej := tiff.imagej_metadata):
        return imagej.get("channels", 1), imagej.get("images", 1)
    description = tiff.pages.first.description
    if channels := re.search(r"""\bSizeC=["'](\d{1,4})""", description):  # OME
        return int(channels[1]) // page.samplesperpixel, 1
    if channels := re.search(r'"shape": \[(\d{1,4}),.*"axes": "CYX"', description):  # tifffile
        return int(channels[1]), 1
    return 1, page.tags["UIC2tag"].count if page.is_stk else 1


def _channel_pages(tiff: TiffFile) -> list[TiffPage]:
    """The one full-size page, or several that are the channels of one picture."""
    pages = [page.aspage() for page in islice(tiff.pages, formats.MAX_PAGES)]
    areas = {n: p.imagewidth * p.imagelength for n, p in enumerate(pages) if not p.is_reduced}
    if pages and not areas:
        raise formats.proprietary("a raw file that opens only as a preview")
    full = [pages[number] for number in formats.full_pages(areas) if not pages[number].is_mask]
    first = full[0]
    channels, in_all = _declared(tiff, first)
    if len(full) < channels == in_all:
        raise formats.truncated()
    is_one = len(full) == 1 or (len(full) == channels and len({p.shaped for p in full}) == 1)
    if not is_one or in_all > len(full) or first.imagedepth > 1:
        raise formats.several_pages()
    if first.photometric in _RAW:
        raise formats.proprietary("a camera's raw file")
    return full


def _check_whole(page: TiffPage, length: int) -> None:
    """tifffile would fill a missing strip or tile with zeros."""
    parts = list(zip(page.dataoffsets, page.databytecounts, strict=False))
    if len(parts) < np.prod(page.chunked) or any(start + size > length for start, size in parts):
        raise formats.truncated()
    if not page.is_tiled and not all(start and size for start, size in parts):
        raise formats.truncated()


def _samples(page: TiffPage, data: bytes) -> Samples:
    """`[height, width, samples]`, whichever way the file lays them out."""
    if page.dtype is None or page.dtype.kind == "c":
        raise formats.unsupported(f"{page.bitspersample}-bit samples of a rare kind")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise formats.unsupported(f"TIFF compression {int(page.compression)}")
    try:
        if page.is_final:  # uncompressed and in one piece, so that it needs no copy
            kind = page.dtype.newbyteorder(page.parent.byteorder)
            stored = np.ndarray(page.shaped, kind, data, page.dataoffsets[0])
        else:
            stored = page.asarray(squeeze=False, maxworkers=1, buffersize=1 << 22)
    except NotImplementedError as error:
        raise formats.unsupported(f"a rare TIFF layout ({error})") from error
    samples = np.moveaxis(stored[:, 0], 0, 2).reshape(page.imagelength, page.imagewidth, -1)
    # Samples of under 8 bits would otherwise pass for a nearly black 8-bit picture.
    is_shallow = samples.dtype == np.uint8 and page.bitspersample != 8
    return samples.astype(np.uint16) if is_shallow else samples


def _inverted(samples: Samples) -> Samples:
    return np.asarray(-samples if samples.dtype.kind == "f" else ~samples)


def _from_inks(inks: Samples) -> Samples:
    full = 1 if inks.dtype.kind == "f" else np.iinfo(inks.dtype).max
    light = 1 - inks / np.float32(full)
    return np.asarray(light[..., :3] * light[..., 3:4] if inks.shape[2] > 3 else light)


def _to_light(page: TiffPage) -> Callable[[Samples], Samples]:
    """What turns the page's samples into grey or RGB."""
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return _inverted
    if page.photometric == PHOTOMETRIC.PALETTE and (colours := page.colormap) is not None:
        # Some programs write its levels up to 255, not 65535.
        shift = 8 if colours.max() > 255 else 0
        table = colours.T if colours.shape[1] > 256 else (colours.T >> shift).astype(np.uint8)
        return lambda numbers: table[numbers[..., 0].astype(int)]
    if page.photometric == PHOTOMETRIC.SEPARATED:
        return _from_inks
    if page.photometric in _LIGHTNESS_FIRST and page.compression not in _JPEG:
        return lambda samples: samples[..., :1]
    return np.asarray


def _is_bare_grey(page: TiffPage) -> bool:
    """Whether the file holds the grey levels just as they are wanted, so that none is copied."""
    is_grey = page.photometric == PHOTOMETRIC.MINISBLACK and page.samplesperpixel == 1
    return is_grey and page.is_final and page.dtype == np.uint8 and _NO_DATA not in page.tags


def _with_tifffile(pages: list[TiffPage], data: bytes) -> Grey:
    first = pages[0]
    orientation = first.tags.valueof(_ORIENTATION, 1)
    orientation = int(orientation) if isinstance(orientation, int) else 1
    if len(pages) > 1:  # a channel's palette only colours it on the screen
        channels = np.dstack([_samples(page, data) for page in pages])
        return grey_of_samples(channels, None, orientation)
    samples = _samples(first, data)
    if _is_bare_grey(first):
        return Grey.of(Image.fromarray(samples[..., 0]), None, orientation)
    main = max(1, samples.shape[2] - len(first.extrasamples))
    alphas = [main + n for n, kind in enumerate(first.extrasamples) if kind in _ALPHA]
    alpha = samples[..., alphas[0]] if alphas else None
    if alpha is None and _NO_DATA in first.tags:
        alpha = (samples != first.nodata).any(axis=2)
    # Beside grey, further samples that are not alpha are channels.
    light = samples[..., :main] if alphas or first.photometric in _COLOUR else samples
    return grey_of_samples(light, alpha, orientation, _to_light(first))


def _suits_pillow(page: TiffPage) -> bool:
    """Plain pictures of up to 8 bits, on which Pillow's libtiff is the faster or the only one."""
    has_channels = page.photometric not in _COLOUR and page.samplesperpixel > 1
    is_plain = page.bitspersample in (1, 2, 4, 8) and page.sampleformat == 1
    has_dim_palette = page.colormap is not None and page.colormap.max() < 256
    return is_plain and not (has_channels or has_dim_palette or _NO_DATA in page.tags)


@contextmanager
def open_tiff(data: bytes) -> Iterator[TiffFile]:
    """The file's structure, with nothing decoded yet."""
    with (
        io.BytesIO(data) as file,  # closed, or tifffile's reference cycles would keep the bytes
        # With these kinds off, tifffile reads no more pages than are asked for.
        TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False) as tiff,
    ):
        yield tiff


def decode(data: bytes, memory: MemoryBudget) -> Grey:
    """A TIFF of one picture, whose channels may be pages."""
    with open_tiff(data) as tiff:
        pages = _channel_pages(tiff)
        page = pages[0]
        padded = page.nbytes if not page.is_tiled else int(np.prod(page.chunks + page.chunked))
        decoded_bytes = max(page.nbytes, padded) * (2 * len(pages) - 1)
        cost = decoding_cost(page.imagewidth, page.imagelength, decoded_bytes)
        for each in pages:
            _check_whole(each, len(data))
        with memory.for_decoding(cost):
            if len(pages) == 1 and _suits_pillow(page) and not _is_bare_grey(page):
                try:
                    image = Image.open(io.BytesIO(data), formats=["TIFF"])
                    image.seek(page.index)
                    return images.grey_of_image(image, close=True)
                except (OSError, ValueError, SyntaxError, TypeError, KeyError):
                    pass  # a layout, a compression or a damaged tag that only tifffile takes
            return _with_tifffile(pages, data)
