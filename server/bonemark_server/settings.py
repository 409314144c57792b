"""The gateway's settings: an option, else a `BONEMARK_*` variable, else the default."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from bonemark.parallel import CORES
from bonemark.photograph import MAX_BYTES

PREFIX = "BONEMARK_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    model: Path | None = None
    """A bundle's folder; without it the installed model, else the starter."""
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    workers: int = Field(1, ge=1, le=256)
    """Processes, which share the cores between them."""
    max_upload_mb: int = Field(MAX_BYTES // 10**6, ge=1)
    """The largest request body."""
    max_files: int = Field(1000, ge=1)
    """The most files in one batch."""

    @property
    def threads(self) -> int:
        return -(-CORES // self.workers)
