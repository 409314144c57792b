"""Take the photographs out of a request's body as it arrives."""

from contextlib import suppress

from multipart import MultipartSegment, PushMultipartParser

from bonemark_server.transport.refusals import Refusal
from bonemark_server.transport.uploads import Spool, Upload


def missing_file(name: str, instead: str | None = None) -> Refusal:
    """The refusal of a request that has no file in the field `name`, or one in another."""
    field = f"`{name}`" if instead is None else f"`{name}`, not {instead[:40]!a}"
    message = f"Send photographs in the multipart field {field}, as in: curl -F {name}=@mark.jpg"
    return Refusal(400, "missing_file", message)


def _too_many(max_files: int) -> Refusal:
    remedy = "Send several to /v1/classify/batch." if max_files == 1 else "Send fewer at a time."
    return Refusal(
        413, "too_many_files", f"This request takes at most {max_files} file(s). {remedy}"
    )


def _file_name(latin1: str | None) -> str | None:
    """In UTF-8 where it is valid, and otherwise in the Latin-1 of older Windows clients."""
    with suppress(UnicodeError):
        return latin1 and latin1.encode("latin-1").decode()
    return latin1


class RawBody:
    """A body that is itself the one file."""

    def __init__(self, spool: Spool, name: str | None) -> None:
        self._upload = Upload(name, spool)

    def feed(self, chunk: bytes) -> None:
        """Take the body's next bytes."""
        self._upload.append(chunk)

    def finish(self) -> list[Upload]:
        """The file, once the body has ended."""
        return [self._upload]


class Form:
    """A multipart form, with its files in one `field`. A file in any other is refused."""

    def __init__(self, spool: Spool, boundary: str, field: str, max_files: int) -> None:
        self._spool, self._field, self._max_files = spool, field, max_files
        # Any bytes are valid Latin-1, so no name can fail the form.
        self._parser = PushMultipartParser(
            boundary, max_segment_count=max_files + 100, header_charset="latin-1"
        )
        self._uploads: list[Upload] = []
        self._is_wanted = False

    def feed(self, chunk: bytes) -> None:
        """Take the body's next bytes. Raises `Refusal` or `MultipartError`."""
        for part in self._parser.parse(chunk):
            if isinstance(part, MultipartSegment):
                self._begin(part)
            elif part and self._is_wanted:
                self._uploads[-1].append(bytes(part))

    def finish(self) -> list[Upload]:
        """The files, once the body has ended. Raises as `feed` does."""
        self._parser.close()
        if not self._uploads:
            raise missing_file(self._field)
        return self._uploads

    def _begin(self, part: MultipartSegment) -> None:
        self._is_wanted = part.name == self._field
        if self._is_wanted:
            if len(self._uploads) == self._max_files:
                raise _too_many(self._max_files)
            self._uploads.append(Upload(_file_name(part.filename), self._spool))
        elif part.name == "region":
            raise Refusal(400, "bad_request", "Put the region in the URL: ?region=…")
        elif part.filename:
            raise missing_file(self._field, part.name)
