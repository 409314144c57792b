"""The gateway's settings: an option, else a `BONEMARK_*` variable, else the default."""

import ipaddress
from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from bonemark.parallel import CORES
from bonemark.photograph import MAX_BYTES

PREFIX = "BONEMARK_"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    model: Path | None = None
    """A bundle's folder; without it the installed model, else the starter."""
    triton: str | None = None
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    published_on: str | None = None
    """In a container, the host's address that the port is published on."""
    api_key: str | None = Field(None, repr=False)
    no_api_key: bool = False
    """Allows listening beyond loopback without a key."""
    workers: int = Field(min(CORES, 8), ge=1, le=256)
    """Processes. Threads that share one lose a fifth of their time waiting for its interpreter."""
    max_upload_mb: int = Field(MAX_BYTES // 10**6, ge=1)
    """The largest request body."""
    max_files: int = Field(1000, ge=1)
    """The most files in one batch."""
    max_requests: int = Field(128, ge=1)
    """The most uploads that one worker holds at once."""
    upload_timeout: float = Field(15, gt=0)
    """Seconds for which an upload may stall."""

    @property
    def threads(self) -> int:
        # Spare ones pass a slow photograph, or wait for Triton.
        return -(-CORES // self.workers) * (4 if self.triton else 2)

    @property
    def local(self) -> bool:
        return is_loopback(self.published_on or self.host)
