"""Find the photographs in a folder, and read one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from bonemark.errors import PhotographError
from bonemark.photograph.formats import HEADER_LENGTH, looks_like_photograph
from bonemark.photograph.limits import check_length

Source = str | os.PathLike[str] | bytes | BinaryIO

# A file with one of these endings is meant as a photograph: if it is unusable, the user is told.
_PHOTOGRAPH_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|mpo|png|bmp|tiff?|webp|hei[cf]|avif|gif|jp2|psd"
    r"|czi|zvi|lif|nd2|oi[br]|vsi|vk[467]|al3d|plux|dng|cr[23]|nef|arw|orf|rw2|raf)"
)
_LITTER = frozenset(["thumbs.db", "__macosx", "@eadir", "$recycle.bin"])


def is_litter(path: Path) -> bool:
    """What operating systems and cameras leave beside photographs, previews included."""
    name = path.name.lower()
    return name.startswith(".") or name.endswith(".thm") or name in _LITTER


def is_photograph(path: Path) -> bool:
    if _PHOTOGRAPH_SUFFIX.fullmatch(path.suffix.lower()):
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return looks_like_photograph(file.read(HEADER_LENGTH))
    except OSError:
        return True  # reading it will say why not


def photographs_in(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every photograph under `folder`, in name order, without litter and sidecar files."""
    if (real := folder.resolve()) in _above:  # a link back up the tree
        return
    try:
        names = sorted(entry.name for entry in folder.iterdir())
    except OSError:
        yield folder  # reading it will say why not
        return
    for path in (folder / name for name in names):
        if is_litter(path):
            continue
        if path.is_dir():
            yield from photographs_in(path, _above | {real})
        elif is_photograph(path):
            yield path


def _read_whole(file: BinaryIO) -> bytes:
    if file.seekable():
        check_length(file.seek(0, os.SEEK_END))
        file.seek(0)
    return file.read()


def read(source: Source) -> bytes:
    """A photograph's bytes. A file past the limit is refused unread."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        return _read_whole(source)
    try:
        with Path(source).open("rb") as file:
            return _read_whole(file)
    except OSError as error:
        raise PhotographError(
            "unreadable",
            f"The file cannot be opened ({error.strerror}). Check its path and permissions.",
        ) from error


def name_of(source: Source) -> str | None:
    """A path as text that any output can hold, even if its bytes are not valid Unicode."""
    if isinstance(source, str | os.PathLike):
        return os.fsencode(source).decode(errors="backslashreplace")
    return None
