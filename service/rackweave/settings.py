"""The settings of the server and the agent, from `RACKWEAVE_*` environment variables.

Each setting's docstring is its entry in the manual.
"""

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


class CommonSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    data_dir: Path = Field(default_factory=environment.data_dir)
    """The folder for Rackweave's own files, by default `~/.local/share/rackweave`. A server keeps
    its SQLite database there, the CLI its login, and an agent its unsent results.
    """
    log_format: Literal["auto", "json", "text"] = "auto"
    """`json`, `text` or `auto`, which is text on a terminal and JSON elsewhere."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`debug`, `info`, `warning` or `error`."""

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


class ServerSettings(CommonSettings):
    database_url: SecretStr | None = None
    """The address of a PostgreSQL database. Without it, SQLite in the data folder is used."""
    admin_token: SecretStr | None = None
    """The first admin's token, of 20 random characters or more. Without it, the server makes one at
    its first start.
    """
    tls_cert: Path | None = None
    """The PEM certificate with which to serve HTTPS."""
    tls_key: Path | None = None
    """That certificate's unencrypted key."""
    compose_timeout_seconds: float = Field(default=900, gt=0, le=86_400)
    """How long a change may go without progress before it is rolled back."""
    retry_seconds: float = Field(default=0.5, gt=0, le=30)
    """The first wait after a fabric's error. Each further wait is twice as long, up to 30 s. A
    notification that has failed first waits ten times as long as this.
    """
    lease_seconds: float = Field(default=10, ge=1, le=3600)
    """How soon another server takes over the fabrics of one that has died. It has nothing to do
    with a composition's lease.
    """
    drain_seconds: float = Field(default=0, ge=0, le=3600)
    """How long a stopping server goes on serving, while it tells its proxy that it is not ready."""
    release_warning_seconds: float = Field(default=900, gt=0, le=604_800)
    """How long before a lease ends its owner is warned."""
    agent_timeout_seconds: float = Field(default=30, ge=1, le=86_400)
    """How long an agent may be silent before it counts as lost."""
    requests_per_second: float = Field(default=1000, gt=0)
    """The most requests that one token may make in a second."""
    waiting_requests: int = Field(default=5000, ge=1)
    """How many requests with `?wait=`, and event streams, one token may have open. Each takes a
    file descriptor.
    """
    request_timeout_seconds: float = Field(default=30, gt=0, le=3600)
    """How long a request, or each MiB of a job's file, may take to arrive."""
    session_seconds: float = Field(default=43_200, gt=0, le=2_592_000)
    """How long a sign-in to the console lasts. The most is 30 days."""
    attention_seconds: float = Field(default=30, gt=0, le=3600)
    """How often the admins are told what is new in `rackweave attention`."""
    secret_key: SecretStr | None = Field(default=None, min_length=32)
    """The key that encrypts the URLs of notification routes. Use 32 random characters or more, and
    the same on every server. On SQLite, one is made when it is first needed.
    """
    secret_dirs: Annotated[list[Path], NoDecode] = []
    """The folders from which a fabric's `file:` credentials may be read, separated by `:`."""
    secret_env: Annotated[list[str], NoDecode] = []
    """The variables from which a fabric's `env:` credentials may be read, separated by `:`."""
    job_files_dir: Path | None = None
    """The folder for jobs' uploads, outputs and secrets, by default `job-files` in the data folder.
    All servers must share it.
    """
    job_outputs_gib: float = Field(default=100, gt=0, le=1e6)
    """The most room that one job's outputs may take."""
    project_files_gib: float = Field(default=500, gt=0, le=1e6)
    """The most room that one project's uploads and outputs may take."""
    keep_outputs: RetentionTime = timedelta(days=30)
    """How long a job's outputs are kept after it ends."""
    keep_events: RetentionTime = timedelta(days=365)
    """How long events are kept. The newest one always stays."""
    keep_logs: RetentionTime = timedelta(days=90)
    """How long a run's log is kept after the run ends."""
    keep_idempotency_keys: RetentionTime = timedelta(hours=24)
    """How long an `Idempotency-Key` is remembered. A later repeat is carried out again."""
    keep_notifications: RetentionTime = timedelta(days=30)
    """How long the record of a notification is kept."""
    keep_samples: RetentionTime = None
    """How long a run's samples and loss curve are kept. Its other figures always stay."""
    keep_usage: RetentionTime = None
    """How long the record of who held a device is kept after the device's return. Usage and costs
    for an earlier time read low.
    """
    keep_compositions: RetentionTime = None
    """How long a released composition is kept. Its usage stays, and so does a composition that has
    a benchmark.
    """
    keep_revoked_tokens: RetentionTime = None
    """How long a revoked token stays listed. One that started a sweep, or was a server's admin
    token, always stays.
    """
    cost_time_zone: ZoneInfo = ZoneInfo("UTC")
    """The time zone in which a month of costs begins, such as `Europe/Berlin`. Give every server
    the same one.
    """
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode] = []
    """The addresses or networks whose `X-Forwarded-For` is believed, separated by `,`."""
    public_url: HttpUrl | None = None
    """The address by which people reach the service, such as `https://tools.example/rw`. Mails and
    invitations link to it. Single sign-on needs it, and so does a proxy that serves Rackweave under
    a path.
    """
    ca_cert: Path | None = None
    """A certificate authority to trust for the identity provider, besides the system's."""
    oidc_issuer: Annotated[str, AfterValidator(require_https)] | None = None
    """The OpenID Connect provider's address. It turns single sign-on on."""
    oidc_client_id: str | None = None
    """Rackweave's client id at that provider."""
    oidc_client_secret: SecretStr | None = None
    """That client's secret. A public client has none."""
    oidc_scopes: Annotated[list[str], NoDecode] = []
    """The scopes to ask for, separated by spaces or `,`. Without it they are `openid email
    profile`, and `groups` if the provider offers that.
    """
    oidc_groups_claim: str = "groups"
    """The claim that lists a person's groups."""
    oidc_groups_seconds: float = Field(default=604_800, gt=0, le=7_776_000)
    """How long a person's groups are trusted after they sign in. The most is 90 days."""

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


class AgentSettings(CommonSettings):
    # `Remote.from_environment` reads these three, for the agent and the CLI alike.
    url: str | None = None
    """The server's address, which the CLI reads too. Without it, the server of `rackweave login` is
    used, or else the one on this machine.
    """
    token: SecretStr | None = None
    """The token, which the CLI reads too. Without it, that of `rackweave login` is used, or else
    the local admin token. Each of those is sent only to its own server.
    """
    ca_cert: Path | None = None
    """A certificate authority to trust for the server, which the CLI reads too."""
    data_roots: Annotated[list[Path], NoDecode] = []
    """The folders of data that each project may train on, as `PROJECT=FOLDER`, separated by `:`. A
    folder with no project is for the project `default`.
    """
    shared_data_roots: Annotated[list[Path], NoDecode] = []
    """The folders of data that every project may train on, separated by `:`."""
    job_users: Annotated[list[str], NoDecode] = []
    """The accounts under which projects' jobs run, as `PROJECT=USER`, separated by `:`."""
    cache_limit_gib: float = Field(default=10, ge=0, le=1e6)
    """A project's cache is emptied after a run that leaves it larger than this."""
    scratch_dirs: Annotated[list[Path], NoDecode] = []
    """The folders that runs may use for temporary files, separated by `:`."""
    interface: str | None = None
    """The network interface for jobs on several nodes. Without it, the fastest is used."""
    storage_address: IPvAnyAddress | None = None
    """The address at which this host serves volumes."""
    allow_jobs: bool = False
    """Whether people may run their own scripts on this host."""
    trust_jobs: bool = False
    """Whether those scripts may run even where they cannot be confined."""
    allow_logins: bool = False
    """Whether people may log in to this host while their composition has it."""
    directory_accounts: bool = False
    """Whether they log in with the site's own accounts, instead of ones that the agent makes."""
    login_address: str | None = Field(default=None, pattern=names.ADDRESS)
    """The name or IP address by which people reach this host. Without it, the address from which
    the host reaches the server is used.
    """
    login_grace_seconds: float = Field(default=10, ge=0, le=300)
    """The time from SIGTERM to SIGKILL when a person's access ends. The most is 300."""
    # A root agent uses /var/cache, because job users cannot read root's own cache folder.
    cache_dir: Path = Field(
        default_factory=lambda: (
            platformdirs.user_cache_path("rackweave")
            if os.geteuid()
            else Path("/var/cache/rackweave")
        )
    )
    """The folder for compiled models and jobs' installed packages. By default it is
    `/var/cache/rackweave` for root, and `~/.cache/rackweave` for others.
    """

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
