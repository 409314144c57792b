"""Download a deposit through Dataverse's Native and Data Access APIs.

pooch and pyDataverse speak these too, but neither resumes a file that broke off.
"""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import requests
import tenacity
from pydantic import AliasPath, BaseModel, Field

from bonemark.staging import write_whole

_TIMEOUT = (10, 60)
# Harvard's installation asks clients to name themselves: it refuses the default of `requests`.
_HEADERS = {"User-Agent": f"bonemark/{version('bonemark')}", "Accept-Encoding": "identity"}


class ChecksumError(requests.RequestException):
    """What arrived is not what the deposit lists."""


class DataFile(BaseModel):
    id: int = Field(validation_alias=AliasPath("dataFile", "id"))
    name: str = Field(validation_alias=AliasPath("dataFile", "filename"))
    size: int = Field(validation_alias=AliasPath("dataFile", "filesize"))
    algorithm: Literal["MD5", "SHA-1", "SHA-256", "SHA-512"] = Field(
        validation_alias=AliasPath("dataFile", "checksum", "type")
    )
    checksum: str = Field(validation_alias=AliasPath("dataFile", "checksum", "value"))

    def matches(self, path: Path) -> bool:
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, self.algorithm.replace("-", "").lower())
        return digest.hexdigest() == self.checksum.lower()


class _Version(BaseModel):
    files: list[DataFile]
    license: dict[str, Any] | str | None = None  # a plain name before Dataverse 5.10


class Deposit(BaseModel):
    version: _Version = Field(validation_alias=AliasPath("data", "latestVersion"))

    @property
    def licence(self) -> str:
        stated = self.version.license
        return str(stated.get("name") if isinstance(stated, dict) else stated or "see the deposit")


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return isinstance(error, requests.RequestException)


def _retrying(attempts: int) -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(0.25),
        reraise=True,
    )


def describe(server: str, doi: str, saved: Path) -> Deposit:
    """The deposit's latest published version; the answer is also kept in `saved`."""
    for attempt in _retrying(3):
        with attempt:
            response = requests.get(
                f"{server}/api/v1/datasets/:persistentId/",
                params={"persistentId": doi},
                headers=_HEADERS,
                timeout=_TIMEOUT,
            )
            response.raise_for_status()
    deposit = Deposit.model_validate_json(response.content)
    write_whole(saved, response.content)
    return deposit


def _continue_download(server: str, file: DataFile, partial: Path) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    if have < file.size:
        headers = _HEADERS | ({"Range": f"bytes={have}-"} if have else {})
        url = f"{server}/api/v1/access/datafile/{file.id}"
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
            response.raise_for_status()
            # A server that ignores the range sends the whole file again.
            with partial.open("ab" if response.status_code == 206 else "wb") as out:
                out.writelines(response.iter_content(1 << 14))
    if not file.matches(partial):
        partial.unlink(missing_ok=True)
        raise ChecksumError(f"{file.name} does not match its checksum")


def fetch(server: str, file: DataFile, folder: Path) -> Path:
    """The verified file in `folder`, downloaded only as far as it is missing."""
    # Its name is the server's text, and is not unique within a deposit.
    path = folder / str(file.id) / Path(file.name.replace("\\", "/")).name
    if not file.matches(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(".partial")
        _retrying(6)(_continue_download, server, file, partial)
        partial.replace(path)
    return path
