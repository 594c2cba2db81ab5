"""Records of projects, accounts and tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from rackweave.domain.identity.access import NO_CREDENTIAL, Credential, Membership, Principal, Role
from rackweave.domain.identity.projects import DRIVE_GRACE_SECONDS, Quota
from rackweave.domain.identity.tokens import TokenKind
from rackweave.domain.notifications.kinds import NotificationKind
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class ProjectRecord(Record):
    id: str
    name: str
    quotas: Sequence[Quota] | None = None
    person_quotas: Sequence[Quota] | None = None
    longest_lease_seconds: int | None = None
    idle_limit_seconds: int | None = None
    highest_priority: int = 0
    volume_quota_gib: float | None = None
    drive_grace_seconds: int = DRIVE_GRACE_SECONDS
    """How long its drives keep their data after a lease or an idle time has run out."""
    created_at: datetime


@dataclass(kw_only=True, eq=False)
class AccountRecord(Record):
    """Whoever acts and owns work: a person, or a service account, which has exactly one token."""

    id: str
    name: str
    role: Role
    """A person's is `admin` or `member`."""
    host_id: str | None = None
    """The host that an agent's account is for."""
    is_person: bool = False
    email: str | None = None
    muted_mail: Sequence[NotificationKind] | None = None
    created_at: datetime | None = None
    disabled_at: datetime | None = None
    suspended_at: datetime | None = None
    """When a restore stopped the person from signing in. Cleared when an admin confirms them."""
    issuer: str | None = None
    subject: str | None = None
    """With `issuer`, who the person is at the identity provider."""
    groups: Sequence[str] | None = None
    """Their groups there, as of their last sign-in."""
    groups_valid_until: datetime | None = None
    admin_from_provider: bool = False
    directory_account: str | None = None
    """A person's account on the hosts that use the site's own directory. Only an admin sets it."""
    memberships: tuple[Membership, ...] = ()
    """In the order of the projects' names. A service account has one at most."""

    def principal(self, credential: Credential = NO_CREDENTIAL) -> Principal:
        return Principal(
            self.id,
            self.name,
            self.role,
            credential,
            self.is_person,
            self.memberships,
            self.host_id,
        )

    @property
    def sign_in_by(self) -> datetime | None:
        """When the provider must have confirmed the person's groups again, if they give access."""
        is_mapped = self.admin_from_provider or any(m.from_provider for m in self.memberships)
        return self.groups_valid_until if is_mapped else None

    def must_sign_in(self, now: datetime) -> bool:
        return self.sign_in_by is not None and self.sign_in_by <= now

    def has_current_groups(self, now: datetime) -> bool:
        return self.groups_valid_until is not None and now < self.groups_valid_until

    def membership_of(self, project_id: str) -> Membership | None:
        return next((each for each in self.memberships if each.project_id == project_id), None)

    def set_memberships(self, memberships: Iterable[Membership]) -> None:
        self.memberships = tuple(sorted(memberships, key=attrgetter("project")))


@dataclass(kw_only=True, eq=False)
class TokenRecord(Record):
    """A secret with which a caller proves that it acts for an account."""

    id: str
    account_id: str
    name: str
    kind: TokenKind
    digest: str
    """The hash of the secret. The secret itself is never stored."""
    from_settings: bool = False
    """Whether it is a server's admin token, from RACKWEAVE_ADMIN_TOKEN or the data directory."""
    created_by: str
    created_at: datetime
    expires_at: datetime | None = None
    renews: bool = False
    """Whether each use moves `expires_at` on. Invited people have no provider to sign in at."""
    last_used_at: datetime | None = None
    revoked_at: datetime | None = None
    suspended_at: datetime | None = None
    """When a restore suspended the token. Cleared when an admin confirms it."""

    account: AccountRecord = field(init=False)
    """Loaded with the token, but not saved with it."""

    @property
    def user(self) -> str | None:
        return self.account.name if self.account.is_person else None

    def principal(self, session_digest: str | None = None) -> Principal:
        return self.account.principal(Credential(self.id, session_digest))
