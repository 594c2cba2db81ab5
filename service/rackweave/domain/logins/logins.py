"""How a person gets onto a composition's nodes, and who else may."""

from enum import StrEnum

from pydantic import Field

from rackweave.domain.common.values import Input, Owner, Reference, View

MOST_SHARES = 200
SCRATCH_PATH = "/mnt/rackweave-scratch"


class LoginObstacle(StrEnum):
    """Why the caller cannot log in to a node."""

    NOT_READY = "not_ready"
    LOGINS_OFF = "logins_off"
    NOT_SHARED = "not_shared"
    NO_KEY = "no_key"
    NO_DIRECTORY_ACCOUNT = "no_directory_account"
    NOT_ADMITTED = "not_admitted"


class NodeLogin(View):
    """How the caller logs in to one node, or why they cannot."""

    host: str
    address: str | None = Field(default=None, description="Null if the host takes no logins.")
    port: int | None = None
    host_keys: list[str] = Field(default_factory=list, description="For `known_hosts`.")
    account: str | None = Field(default=None, description="Null if there is an `obstacle`.")
    needs_key: bool = Field(
        default=False,
        description="Whether the host goes by the keys that Rackweave has. If not, it has the "
        "site's own accounts and authentication.",
    )
    obstacle: LoginObstacle | None = None
    reason: str | None = Field(default=None, description="The obstacle, and what to do about it.")
    scratch_path: str | None = Field(default=None, description="Where its drive is mounted.")
    scratch_problem: str | None = Field(
        default=None, description="Why the drive is not mounted, or unmounted, as was asked."
    )


class CompositionLogins(View):
    """Who may log in to a composition, and how the caller does."""

    id: str = Field(description="The composition's.")
    name: str
    owner: Owner
    shared_with: list[str] = Field(description="The people who may log in besides its owner.")
    may_share: bool = Field(description="Whether the caller may change that, and `scratch`.")
    scratch: bool = Field(description="Whether each node is to mount a pooled drive as scratch.")
    nodes: list[NodeLogin]
    settled: bool = Field(description="False while a host that is online has a change to make.")


class ShareSpec(Input):
    """A person who is to be able to log in to a composition."""

    user: Reference = Field(description="Someone in the composition's project.")
