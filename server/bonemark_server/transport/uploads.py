"""Uploaded files, from when they arrive until they are decoded."""

import os
import tempfile
import threading
from contextlib import suppress
from typing import IO

from bonemark.errors import Busy

IN_MEMORY = 1 << 20  # bytes of a request
_MOST_PIECES = 4096  # of one file in memory, since each costs more than its bytes


class Spool:
    """What one request cannot keep in memory, in an unnamed temporary file."""

    def __init__(self) -> None:
        self.arrived = 0
        """The bytes of the request so far, in memory or here."""
        self._file: IO[bytes] | None = None
        self._reading = threading.Lock()

    def append(self, pieces: list[bytes]) -> int:
        """Write them, and give where they end. Raises `Busy` if the disk cannot take them."""
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.writelines(pieces)
            self._file.flush()  # or a full disk would show only when the file is read
        except OSError as error:
            raise Busy(f"The gateway has no room for the upload ({error.strerror}).") from error
        return self._file.tell()

    def read(self, start: int, length: int) -> bytes:
        """Safe to call from several threads, once nothing more is appended."""
        assert self._file
        with self._reading:
            self._file.seek(start)
            return self._file.read(length)

    def close(self) -> None:
        """Give the disk its room back."""
        if self._file:
            with suppress(OSError):  # closing tries again to write what the disk refused
                self._file.close()


class Upload:
    """One file of a request. It is as much of an open binary file as `Classifier` needs."""

    def __init__(self, name: str | None, spool: Spool) -> None:
        self.name, self._spool, self._length = name, spool, 0
        self._pieces: list[bytes] = []
        self._end: int | None = None  # in the spool, once it has moved there

    def append(self, piece: bytes) -> None:
        """Add the next bytes. Raises `Busy` if they need the disk, and it cannot take them."""
        self._pieces.append(piece)
        self._length += len(piece)
        if self._end or self._spool.arrived > IN_MEMORY or len(self._pieces) > _MOST_PIECES:
            self._end, self._pieces = self._spool.append(self._pieces), []

    def seekable(self) -> bool:
        """Always, so that the length is known before the content is read."""
        return True

    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Give the position that was asked for. `read` ignores it."""
        return offset + self._length * (whence == os.SEEK_END)

    def read(self) -> bytes:
        """The whole file."""
        if self._end:
            return self._spool.read(self._end - self._length, self._length)
        return b"".join(self._pieces)
