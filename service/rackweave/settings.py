"""The settings of the server and the agent, from `RACKWEAVE_*` environment variables."""

import os
import re
from contextlib import suppress
from datetime import timedelta
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    IPvAnyAddress,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rackweave.common import environment, outbound
from rackweave.common.environment import PREFIX
from rackweave.domain.common.durations import RetentionTime
from rackweave.domain.errors import Code, FieldProblem, Refusal, explain
from rackweave.domain.logins import names


def require_https(url: str) -> str:
    """Check an address to which we send a secret, or whose answers we trust."""
    with suppress(ValidationError):
        parts = HttpUrl(url)
        if parts.scheme == "https" or outbound.is_loopback((parts.host or "").strip("[]")):
            return url
    raise ValueError("must start with https://, unless it is on this machine")


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    data_dir: Path = Field(default_factory=environment.data_dir)
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Read the environment. A command-line flag that was given wins over it."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            found = [f"{PREFIX}{str(at[0]).upper()}: {why}" for at, why in explain(error.errors())]
            raise Refusal(Code.INVALID_REQUEST, "; ".join(found)) from None

    @field_validator("data_dir", "cache_dir", check_fields=False)
    @classmethod
    def _absolute_path(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("admin_token", "token", check_fields=False)
    @classmethod
    def _clean_token(cls, token: SecretStr | None) -> SecretStr | None:
        return (
            None if token is None else SecretStr(environment.clean_token(token.get_secret_value()))
        )

    @field_validator(
        "data_roots",
        "shared_data_roots",
        "scratch_dirs",
        "job_users",
        "secret_dirs",
        "secret_env",
        mode="before",
        check_fields=False,
    )
    @classmethod
    def _split_path_list(cls, value: Any) -> Any:
        return [p for p in value.split(os.pathsep) if p] if isinstance(value, str) else value

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _lower_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @property
    def admin_token_file(self) -> Path:
        return self.data_dir / environment.ADMIN_TOKEN_FILE

    @property
    def url_file(self) -> Path:
        """Where a running server leaves its address for the local CLI."""
        return self.data_dir / environment.URL_FILE


class ServerSettings(_Settings):
    database_url: SecretStr | None = None
    admin_token: SecretStr | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    compose_timeout_seconds: float = Field(default=900, gt=0, le=86_400)
    retry_seconds: float = Field(default=0.5, gt=0, le=30)
    lease_seconds: float = Field(default=10, ge=1, le=3600)
    drain_seconds: float = Field(default=0, ge=0, le=3600)
    release_warning_seconds: float = Field(default=900, gt=0, le=604_800)
    agent_timeout_seconds: float = Field(default=30, ge=1, le=86_400)
    requests_per_second: float = Field(default=1000, gt=0)
    waiting_requests: int = Field(default=5000, ge=1)
    request_timeout_seconds: float = Field(default=30, gt=0, le=3600)
    session_seconds: float = Field(default=43_200, gt=0, le=2_592_000)
    attention_seconds: float = Field(default=30, gt=0, le=3600)
    secret_key: SecretStr | None = Field(default=None, min_length=32)
    secret_dirs: Annotated[list[Path], NoDecode] = []
    secret_env: Annotated[list[str], NoDecode] = []
    job_files_dir: Path | None = None
    job_outputs_gib: float = Field(default=100, gt=0, le=1e6)
    project_files_gib: float = Field(default=500, gt=0, le=1e6)
    keep_outputs: RetentionTime = timedelta(days=30)
    keep_events: RetentionTime = timedelta(days=365)
    keep_logs: RetentionTime = timedelta(days=90)
    keep_idempotency_keys: RetentionTime = timedelta(hours=24)
    keep_notifications: RetentionTime = timedelta(days=30)
    keep_samples: RetentionTime = None
    keep_usage: RetentionTime = None
    keep_compositions: RetentionTime = None
    keep_revoked_tokens: RetentionTime = None
    cost_time_zone: ZoneInfo = Field(default_factory=lambda: ZoneInfo("UTC"))
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode] = []
    public_url: HttpUrl | None = None
    ca_cert: Path | None = None
    oidc_issuer: Annotated[str, AfterValidator(require_https)] | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scopes: Annotated[list[str], NoDecode] = []
    oidc_groups_claim: str = "groups"
    oidc_groups_seconds: float = Field(default=604_800, gt=0, le=7_776_000)

    @model_validator(mode="after")
    def _provider_is_complete(self) -> Self:
        if self.oidc_issuer or self.oidc_client_id or self.oidc_client_secret:
            for name in ("oidc_issuer", "oidc_client_id", "public_url"):
                if getattr(self, name) is None:
                    raise FieldProblem("required for single sign-on", name)
        return self

    @field_validator("public_url")
    @classmethod
    def _is_a_plain_address(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.username or url.password or url.query or url.fragment):
            raise ValueError("must have no user name, query or fragment")
        if url and not re.fullmatch(r"(/[\w~-][\w.~-]*)*/?", url.path or "", re.ASCII):
            raise ValueError("its path may have only letters, digits, '-', '_', '.' and '~'")
        return url

    @field_validator("trusted_proxies", "oidc_scopes", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @property
    def public_base(self) -> str | None:
        """`public_url` with no slash at its end."""
        return str(self.public_url).rstrip("/") if self.public_url else None

    @property
    def path_prefix(self) -> str:
        """The path of `public_url`, such as `/rw`. Empty when the service is at the root."""
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir / 'rackweave.db'}"


class AgentSettings(_Settings):
    # `Remote.from_environment` reads these three, for the agent and the CLI alike.
    url: str | None = None
    token: SecretStr | None = None
    ca_cert: Path | None = None
    data_roots: Annotated[list[Path], NoDecode] = []
    shared_data_roots: Annotated[list[Path], NoDecode] = []
    job_users: Annotated[list[str], NoDecode] = []
    cache_limit_gib: float = Field(default=10, ge=0, le=1e6)
    scratch_dirs: Annotated[list[Path], NoDecode] = []
    interface: str | None = None
    storage_address: IPvAnyAddress | None = None
    allow_jobs: bool = False
    trust_jobs: bool = False
    allow_logins: bool = False
    directory_accounts: bool = False
    login_address: str | None = Field(default=None, pattern=names.ADDRESS)
    login_grace_seconds: float = Field(default=10, ge=0, le=300)
    # A root agent uses /var/cache, because job users cannot read root's own cache folder.
    cache_dir: Path = Field(
        default_factory=lambda: (
            platformdirs.user_cache_path("rackweave")
            if os.geteuid()
            else Path("/var/cache/rackweave")
        )
    )

    @field_validator("storage_address")
    @classmethod
    def _is_reachable(cls, address: IPv4Address | IPv6Address | None) -> object:
        if address and (address.is_unspecified or address.is_multicast or "%" in str(address)):
            raise ValueError("must be an address that other hosts can connect to")
        return address


def unknown_variables() -> list[str]:
    """The `RACKWEAVE_*` variables that are not settings, and so are probably mistyped."""
    known = {
        PREFIX + name.upper() for name in ServerSettings.model_fields | AgentSettings.model_fields
    }
    known |= {*os.environ.get(f"{PREFIX}SECRET_ENV", "").split(os.pathsep)}
    return sorted(name for name in os.environ if name.startswith(PREFIX) and name not in known)
