"""JPEG. libjpeg makes up whatever pixels are missing and only warns, so its warnings are heeded."""

import re
import struct
from collections.abc import Iterator

import imagecodecs
import simplejpeg
from PIL import Image

from bonemark.photograph import formats, images
from bonemark.photograph.grey import Grey, Size
from bonemark.photograph.limits import check_size
from bonemark.photograph.memory import MemoryBudget
from bonemark.photograph.samples import grey_of_array

_END = b"\xff\xd9"
_SCAN = 0xDA
_FRAMES = {0xC0, 0xC1, 0xC2, 0xC3, 0xC9, 0xCA, 0xCB}
_LOSSLESS, _PROGRESSIVE = 0xC3, {0xC2, 0xCA}
_EXIF_OR_XMP = 0xE1
# Application segments and comments, except the one that says how the colours are coded.
_METADATA = {*range(0xE0, 0xEE), 0xEF, 0xFE}
_SEGMENT = re.compile(rb"\xff([^\0\xff])(..)", re.S)
_SCAN_HEADER = re.compile(rb"\xff\xda\0[\x08\x0a\x0c\x0e]([\1-\4])")
_HOLE = re.compile(rb"[^\0]\0{256,}+(?!\xff\xd9)")  # a lost sector, and not padding at the end
_MOST_SEGMENTS = 10_000


def _segments(data: bytes) -> Iterator[tuple[int, slice]]:
    """Each marker, and where its segment lies. The first scan's runs to the end of the file."""
    place = 2
    for _ in range(_MOST_SEGMENTS):
        if (segment := _SEGMENT.search(data, place)) is None:
            return
        marker = segment[1][0]
        place = len(data) if marker == _SCAN else segment.start(2) + int.from_bytes(segment[2])
        yield marker, slice(segment.start(), place)


def _has_every_scan(data: bytes) -> bool:
    """Whether the first channel's 64 coefficients have all been sent to their last bit."""
    finished: dict[int, set[int]] = {}
    for scan in _SCAN_HEADER.finditer(data):
        end = scan.end() + 2 * scan[1][0]
        first, last, bits = data[end : end + 3]
        for channel in data[scan.end() : end : 2]:
            finished.setdefault(channel, set()).update(() if bits & 15 else range(first, last + 1))
    return len(next(iter(finished.values()), ())) == 64


def _reduction(width: int, height: int, least: Size | None) -> int:
    if least is None:
        return 1
    room = min(min(width, height) // least[0], max(width, height) // least[1])
    return next((times for times in (8, 4, 2) if times <= room), 1)


def _orientation(data: bytes, segments: list[tuple[int, slice]]) -> int:
    blocks = [data[at.start + 4 : at.stop] for marker, at in segments if marker == _EXIF_OR_XMP]
    exif = next((block for block in blocks if block.startswith(b"Exif")), b"")
    xmp = next((block for block in blocks if b"tiff:Orientation" in block), b"")
    return images.orientation_of_metadata(exif, xmp) if exif or xmp else 1


def _decoded(data: bytes, least: Size | None, memory: MemoryBudget, *, strict: bool) -> Grey:
    segments = list(_segments(data))
    is_progressive = any(marker in _PROGRESSIVE for marker, _ in segments)
    height, width, colours, _ = simplejpeg.decode_jpeg_header(data, strict=strict)
    check_size(width, height)
    times, is_inks = _reduction(width, height, least), colours in ("CMYK", "YCCK")
    columns, rows = -(-width // times), -(-height // times)
    # A progressive JPEG holds all its coefficients, whatever size comes out.
    with memory.for_decoding(width * height if is_progressive else columns * rows):
        if is_inks:
            # Pillow knows which programs store inks inverted, but hears no warnings.
            simplejpeg.decode_jpeg(data, "CMYK", strict=strict, min_width=1, min_height=1)
            inks = images.open_image(data, "JPEG")
            inks.draft(None, (width // times, height // times))
            picture = images.grey_of_image(inks, close=True).image
        else:
            size = {"min_width": columns, "min_height": rows}
            levels = simplejpeg.decode_jpeg(data, "GRAY", strict=strict, **size)
            picture = Image.fromarray(levels[..., 0])
    return Grey(picture, (width / times, height / times), _orientation(data, segments), times)


def _without_metadata(data: bytes, least: Size | None, memory: MemoryBudget) -> Grey:
    try:
        return _decoded(data, least, memory, strict=True)
    except ValueError as warning:
        # Some cameras leave spare bytes, or odd numbers in the scan's header, and lose nothing.
        if not re.search("extraneous bytes|Invalid SOS", str(warning)) or _HOLE.search(data):
            raise
    return _decoded(data, least, memory, strict=False)


def _unusual(data: bytes, least: Size | None, memory: MemoryBudget) -> Grey:
    places = list(_segments(data))
    segments = [(marker, data[place]) for marker, place in places]
    bare = b"".join([data[:2], *(part for marker, part in segments if marker not in _METADATA)])
    if _END not in segments[-1][1]:
        # A copy that broke off may be padded with zeros, which would pass for picture data.
        bare = bare.rstrip(b"\0") if bare.endswith(bytes(8)) else bare
        bare += b"\0" * bare.endswith(b"\xff") + _END
    kind, frame = next((marker, part) for marker, part in segments if marker in _FRAMES)
    bits, height, width = struct.unpack_from(">BHH", frame, 4)
    if kind != _LOSSLESS and not _has_every_scan(bare):
        raise formats.truncated()
    if bits == 8 and kind != _LOSSLESS:
        grey = _without_metadata(bare, least, memory)
    elif _END not in segments[-1][1]:  # this decoder's warnings cannot be heard
        raise formats.truncated()
    else:
        check_size(width, height)
        with memory.for_decoding(width * height):
            grey = grey_of_array(imagecodecs.jpeg8_decode(bare))
    return grey._replace(orientation=_orientation(data, places))


def decode(data: bytes, least: Size | None, memory: MemoryBudget) -> Grey:
    """At the smallest of an eighth, a quarter, a half or its full size that covers `least`."""
    try:
        return _decoded(data, least, memory, strict=True)
    except (ValueError, OSError):
        pass  # so that the failed attempt's picture is freed before the next
    return _unusual(data, least, memory)
