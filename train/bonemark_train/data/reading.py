"""Decode each file of a listing once, for all that is wanted from it."""

from collections import defaultdict
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image

from bonemark.errors import PhotographError
from bonemark.parallel import in_handfuls
from bonemark.photograph import Photograph, Pixels, Size, formats, opened
from bonemark.photograph.quality import Quality
from bonemark.progress import track
from bonemark_train.data.generated import is_generated
from bonemark_train.data.listing import Entry

# Specimens, setups and signatures come from these pixels, whatever a model is given.
_SETTLED_SIZE, _SETTLED_VERSION = (64, 64), 2


class Capture(NamedTuple):
    """What a file says about how it was made. Empty where it says nothing."""

    camera: str = ""
    day: str = ""
    format: str = ""
    colour: str = ""


class Reading(NamedTuple):
    """One mark, read. Its entry now has the origin that the file itself states."""

    entry: Entry
    pixels: Pixels
    quality: Quality
    thumbnail: Pixels
    sha256: str
    capture: Capture


def open_entry(entry: Entry) -> AbstractContextManager[Photograph]:
    """The whole picture, of which the mark may be a region."""
    return opened(entry.source if isinstance(entry.source, Path) else entry.source())


def _header(path: Path) -> tuple[Capture, dict[Any, Any]]:
    # The pixels have been read, so a header that Pillow refuses, in any of its ways, is no fault.
    with suppress(Exception), path.open("rb") as file:
        kind = formats.recognise(file.read(formats.HEADER_LENGTH))
        image = Image.open(file, formats=[kind])
        # Asked for EXIF that its header lacks, a PNG would decode itself to look further.
        exif = image.getexif() if kind != "PNG" or "exif" in image.info else Image.Exif()
        camera = f"{exif.get(ExifTags.Base.Make, '')} {exif.get(ExifTags.Base.Model, '')}".strip()
        # The plain `DateTime` is that of the last edit.
        taken = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal, "")
        colour = "grey" if Image.getmodebase(image.mode) in ("L", "P") else "colour"
        return Capture(camera, str(taken)[:10], kind, colour), image.info
    return Capture(), {}


def _read_file(entries: list[Entry], size: Size, version: int) -> list[Reading | PhotographError]:
    source, found = entries[0].source, list[Reading | PhotographError]()
    try:
        with open_entry(entries[0]) as photograph:
            capture, info = _header(source) if isinstance(source, Path) else (Capture(), {})
            generated = isinstance(source, Path) and is_generated(source.name, info)
            for entry in entries:
                try:
                    view = photograph.view(size, entry.region, version)
                    thumbnail = photograph.pixels(_SETTLED_SIZE, entry.region, _SETTLED_VERSION)
                except PhotographError as error:
                    found.append(PhotographError(error.code, error.message))  # holds no pixels
                    continue
                known = replace(entry, origin="generated") if generated else entry
                pictures = view.pixels, view.quality(), thumbnail
                found.append(Reading(known, *pictures, photograph.sha256, capture))
    except PhotographError as error:
        return [error] * len(entries)
    return found


def read_entries(entries: list[Entry], size: Size, version: int) -> list[Reading | PhotographError]:
    """For each entry, its pixels in that size and preprocessing version, or why it has none."""
    by_file: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_file[entry.source].append(entry)
    read = in_handfuls(
        lambda files: [_read_file(file, size, version) for file in files], by_file.values(), 8
    )
    outcomes = map(iter, track(read, "Reading", len(by_file), "pictures"))
    of_file = dict(zip(by_file, outcomes, strict=True))
    return [next(of_file[entry.source]) for entry in entries]
