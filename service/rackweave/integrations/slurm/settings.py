"""The settings in `rackweave.yaml`. It is beside slurm.conf, the only path that Slurm passes."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, field_validator

from rackweave import documents
from rackweave.common.environment import clean_token
from rackweave.domain.common.values import Input, Line
from rackweave.domain.errors import Code, Refusal

ADDRESS = r"^[A-Za-z0-9][A-Za-z0-9._:-]*$"

_SSH = ("ssh", "-oBatchMode=yes", "-i/etc/slurm/rackweave.key", "root@{address}")


def _check_absolute(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError("must be an absolute path")
    return path


Absolute = Annotated[Path, AfterValidator(_check_absolute)]
Command = Annotated[list[Line], Field(min_length=1)]


class SlurmSettings(Input):
    url: Annotated[str, Field(pattern=r"^https?://[^@\s]+$")]
    token: SecretStr
    ca_cert: Absolute | None = None

    cpus: int = Field(ge=1, le=65_533)
    memory_mib: int = Field(ge=1)
    fabric: Line | None = None
    hosts: dict[Line, Annotated[str, Field(pattern=ADDRESS)]] = Field(default_factory=dict)
    profiles: list[Line] = Field(default_factory=list)
    partition: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")] = "composed"
    gpu_files: Annotated[str, Field(pattern=r"^/[A-Za-z0-9/._-]+$")] = "/run/rackweave-slurm/gpu"

    start_command: Command = Field(default=[*_SSH, "start", "{node}", "{gpus}"])
    stop_command: Command = Field(default=[*_SSH, "stop"])

    # The bounds keep ResumeTimeout, their sum, within Slurm's 16 bits.
    wait_seconds: int = Field(default=3600, ge=1, le=43_200)
    compose_seconds: int = Field(default=900, ge=1, le=14_400)
    release_seconds: int = Field(default=300, ge=1, le=3600)
    idle_seconds: int = Field(default=120, ge=1, le=86_400)
    down_seconds: int = Field(default=60, ge=0, le=3600)

    slurm_bin: Absolute = Path("/usr/bin")
    log_file: Absolute = Path("/var/log/slurm/rackweave.log")
    lock_dir: Absolute = Path("/var/lib/slurm/rackweave")

    @field_validator("token")
    @classmethod
    def _clean_token(cls, token: SecretStr) -> SecretStr:
        return SecretStr(clean_token(token.get_secret_value()))


def slurm_conf() -> Path:
    return Path(os.environ.get("SLURM_CONF") or "/etc/slurm/slurm.conf")


def location() -> Path:
    return slurm_conf().with_name("rackweave.yaml")


def load() -> SlurmSettings:
    path = location()
    settings = documents.load(path, SlurmSettings)
    if path.stat().st_mode & 0o077:
        raise Refusal(
            Code.INVALID_REQUEST, f"{path} holds a token, and is open to others: chmod 600 it"
        )
    return settings
