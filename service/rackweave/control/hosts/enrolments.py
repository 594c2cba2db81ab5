"""Making and withdrawing enrolment tokens, and trading one for an agent's token."""

import secrets
from datetime import UTC, timedelta

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.common.wording import some_of
from rackweave.control.events import events
from rackweave.control.identity import access, tokens
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.hosts.enrolments import (
    Enrolment,
    EnrolmentPage,
    EnrolmentSpec,
    IssuedEnrolment,
    JoinRequest,
    is_name_of,
)
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.identity.tokens import IssuedToken, TokenSpec
from rackweave.store.records.enrolments import EnrolmentRecord
from rackweave.store.records.inventory import HostRecord
from rackweave.store.transaction import Tx

_USUAL_LIFE = timedelta(hours=1)
_LONGEST_LIFE = timedelta(days=7)


def create(tx: Tx, who: Principal, spec: EnrolmentSpec) -> IssuedEnrolment:
    who.require(Role.ADMIN)
    expires_at = spec.expires_at or tx.now + _USUAL_LIFE
    if not tx.now < expires_at <= tx.now + _LONGEST_LIFE:
        message = f"must be in the future, and at most {_LONGEST_LIFE.days} days from now"
        raise Refusal.of_field("expires_at", message)
    secret = f"rwe_{secrets.token_urlsafe(32)}"
    enrolment = EnrolmentRecord(
        id=new_id("enr"),
        digest=access.digest(secret),
        waiting_ids=sorted({host.id for host in _hosts_for(tx, spec)}),
        joined_ids=[],
        replace=spec.replace,
        created_by_id=who.account_id,
        created_by=who.name,
        created_at=tx.now,
        expires_at=expires_at.astimezone(UTC),
    )
    store.enrolments.delete_expired(tx)
    store.enrolments.save(tx, enrolment)
    view = _view(tx, enrolment)
    verb = "join, or replace their agents," if spec.replace else "join"
    message = f"{some_of(view.waiting)} may {verb} until {view.expires_at:%F %R} UTC"
    events.record(tx, who, "enrolment.created", enrolment, message)
    return IssuedEnrolment(**dict(view), secret=secret)


def _hosts_for(tx: Tx, spec: EnrolmentSpec) -> list[HostRecord]:
    fabric_id = lookup.fabric_id(tx, spec.fabric)
    hosts = [lookup.host(tx, name, fabric_id, "hosts") for name in spec.hosts]
    if fabric_id and not hosts:
        hosts = store.hosts.of_fabric(tx, fabric_id)
    agents = [] if spec.replace else store.tokens.of_hosts(tx, [host.id for host in hosts])
    taken = {token.account.host_id for token in agents}
    free = [host for host in hosts if host.id not in taken]
    if taken and (spec.hosts or not free):
        names = some_of([host.name for host in hosts if host.id in taken])
        message = f"required, because there is already an agent's token for {names}"
        raise Refusal.of_field("replace", message, Code.IN_USE)
    if not free:
        raise Refusal.of_field("fabric", "it has no hosts", Code.NOT_FOUND)
    return free


def page(tx: Tx, who: Principal, request: PageRequest) -> EnrolmentPage:
    who.require(Role.ADMIN)
    found, cursor = store.enrolments.page(tx, request)
    return EnrolmentPage(items=[_view(tx, each) for each in found], next_cursor=cursor)


def withdraw(tx: Tx, who: Principal, enrolment_id: str) -> Enrolment:
    who.require(Role.ADMIN)
    tx.lock_admission()
    if (enrolment := store.enrolments.find(tx, enrolment_id)) is None:
        raise Refusal(Code.NOT_FOUND, f"there is no enrolment token '{enrolment_id}'")
    store.enrolments.delete(tx, enrolment)
    events.record(tx, who, "enrolment.withdrawn", enrolment, "withdrawn")
    return _view(tx, enrolment)


def find_usable(tx: Tx, secret: str) -> EnrolmentRecord:
    enrolment = store.enrolments.with_digest(tx, access.digest(secret))
    if enrolment and access.is_still_admin(tx, enrolment.created_by_id):
        return enrolment
    raise Refusal(
        Code.NOT_FOUND,
        "this is no enrolment token, or it has expired or was withdrawn; "
        "an admin makes one with `rackweave enrolment create`",
    )


def join(tx: Tx, request: JoinRequest, address: str) -> IssuedToken:
    """Issue an agent's token, in the name of the admin who made the enrolment token."""
    tx.lock_admission()  # Of two machines that claim one host, the second must see the first.
    enrolment = find_usable(tx, request.secret)
    admin = access.on_behalf_of(tx, store.accounts.get(tx, enrolment.created_by_id))
    host = _joining_host(tx, enrolment, request.host)
    earlier = store.tokens.of_hosts(tx, [host.id])
    # The admin agreed to replace the agents that they knew of, and no later one.
    may_replace = enrolment.replace and all(t.created_at <= enrolment.created_at for t in earlier)
    if host.id in enrolment.joined_ids or (earlier and not may_replace):
        raise Refusal(
            Code.IN_USE,
            f"{host.name} has already joined. To let it join again, an admin makes a new token "
            f"with `rackweave enrolment create {host.name} --replace`",
        )
    for token in earlier:
        tokens.mark_revoked(tx, admin, token, "replaced, because its host joined again")
    enrolment.waiting_ids = [each for each in enrolment.waiting_ids if each != host.id]
    enrolment.joined_ids = [*enrolment.joined_ids, host.id]
    store.enrolments.save(tx, enrolment)
    events.record(tx, admin, "host.joined", host, f"joined from {address} with {enrolment.id}")
    spec = TokenSpec(name=_token_name(tx, host), role=Role.AGENT, host=host.id)
    return tokens.create(tx, admin, spec)


def _joining_host(tx: Tx, enrolment: EnrolmentRecord, name: str) -> HostRecord:
    """Find the host by its name, even if the token is for only one.

    An agent on the wrong machine would call a detach safe while the right one uses the device.
    """
    hosts = store.hosts.by_ids(tx, [*enrolment.waiting_ids, *enrolment.joined_ids])
    found = [host for host in hosts if is_name_of(name, host.id, host.name)]
    if len(found) > 1:
        matches = some_of([f"{host.id} in {host.fabric}" for host in found])
        message = f"'{name}' names several hosts: {matches}. Give an id"
        raise Refusal.of_field("host", message, Code.AMBIGUOUS_NAME)
    if not found:
        names = some_of(sorted(host.name for host in hosts)) or "hosts that are gone"
        message = f"the enrolment token is not for '{name}', but for {names}"
        raise Refusal.of_field("host", message, Code.NOT_FOUND)
    return found[0]


def _token_name(tx: Tx, host: HostRecord) -> str:
    name = f"{host.name[:48]}-agent"
    # A host of another fabric may have the same name.
    return f"{name}-{secrets.token_hex(4)}" if tokens.service_token_named(tx, name) else name


def _view(tx: Tx, enrolment: EnrolmentRecord) -> Enrolment:
    def names(ids: list[str]) -> list[str]:
        return sorted(host.name for host in store.hosts.by_ids(tx, ids))

    hosts = {"waiting": names(enrolment.waiting_ids), "joined": names(enrolment.joined_ids)}
    return Enrolment.model_validate(vars(enrolment) | hosts)
