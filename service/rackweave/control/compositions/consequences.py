"""Confirmations: show what a change would lose, then make it if that still holds."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rackweave import store
from rackweave.control.apply import effects
from rackweave.control.apply.effects import Snapshot
from rackweave.control.common import lookup, versions
from rackweave.control.compositions import compositions
from rackweave.control.compositions.views import composition_view
from rackweave.control.inventory import devices, labelling
from rackweave.domain.apply.differences import DeviceMove
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import Composition
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Principal, Role
from rackweave.domain.inventory.imports import ImportReport
from rackweave.domain.inventory.inventory import Device
from rackweave.domain.logins.wording import LOST_AT_RELEASE
from rackweave.domain.states import CompositionState, DeviceState
from rackweave.store.transaction import Tx

Change = Callable[[Tx, Principal, compositions.Target], Composition]
Freeing = Callable[[Tx, Principal, str, str | None], Device]

_MOST_DRIVES_AT_ONCE = 1000
_GIVEN_UP = (CompositionState.RELEASING, CompositionState.RELEASED)


@dataclass(frozen=True)
class Consequences:
    after: Composition
    attached: list[DeviceMove]
    detached: list[DeviceMove]
    erased: list[DeviceMove]
    warnings: list[str]
    unmounted: list[str]
    hosts: list[str]
    """The names of the hosts that the composition gives up."""
    leaves_queue: bool
    ends_reservation: bool
    has_jobs: bool
    ignores_agent: bool

    @property
    def is_harmless(self) -> bool:
        return not any(self._losses)

    @property
    def digest(self) -> str:
        """A digest of what would be lost. Which free devices are chosen does not affect it."""
        return hashlib.sha256(repr((self.after.id, self._losses)).encode()).hexdigest()

    @property
    def _losses(self) -> tuple[object, ...]:
        moves = (self.detached, self.erased)
        claims = (self.hosts, self.leaves_queue, self.ends_reservation)
        return (*moves, self.warnings, self.unmounted, *claims, self.ignores_agent)


@dataclass(frozen=True)
class HeldDrives:
    drives: list[Device]

    @property
    def digest(self) -> str:
        return versions.digest([versions.of(drive) for drive in self.drives])


def preview_change(
    tx: Tx, who: Principal, reference: str, change: Change, ignore_agent: bool = False
) -> Consequences:
    """Find a change's consequences by making and undoing it. Needs a transaction that can write."""
    who.require(*WRITERS)
    # Lock outside the savepoint, because undoing that would also give up its locks.
    composition = compositions.load_for_change(tx, who, compositions.Target(reference))
    key, before, now = (
        composition.id,
        Snapshot.of(tx, composition),
        composition_view(tx, composition),
    )
    with tx.savepoint(keep=False):
        after = change(tx, who, compositions.Target(key, force=True, ignore_agent=ignore_agent))
        changed = Snapshot.of(tx, store.compositions.load(tx, key))
        preview = effects.between(before, changed)
    # The preview has only what the fabric moves, but built-in devices are gained and lost too.
    gained, lost = map(effects.moves, effects.gained_and_lost(before, changed))
    ends = after.state in _GIVEN_UP and now.state not in _GIVEN_UP and not now.ended_at
    preview.warnings.extend(_further_warnings(tx, key, ends))
    if ends and any(node.address for node in now.nodes):
        preview.warnings.append(LOST_AT_RELEASE)
    return Consequences(
        after,
        attached=gained,
        detached=lost,
        erased=preview.erased,
        warnings=preview.warnings,
        unmounted=[attachment.volume for attachment in now.volumes if ends],
        hosts=[node.host for node in now.nodes if ends],
        leaves_queue=ends and now.state is CompositionState.QUEUED,
        ends_reservation=ends and now.state is CompositionState.RESERVED,
        has_jobs=bool(before.jobs),
        ignores_agent=ignore_agent,
    )


def accept(
    tx: Tx, who: Principal, reference: str, change: Change, digest: str, ignore_agent: bool = False
) -> Composition:
    """Make a change, unless its losses differ from those in `digest`, which the caller saw."""
    foreseen = preview_change(tx, who, reference, change, ignore_agent)
    if not foreseen.is_harmless and foreseen.digest != digest:
        detail = "what would be lost has changed since you were shown it; nothing was done"
        raise Refusal(Code.WRONG_STATE, detail)
    target = compositions.Target(
        foreseen.after.id, force=foreseen.has_jobs, ignore_agent=ignore_agent
    )
    return change(tx, who, target)


def accept_sheet(
    tx: Tx, who: Principal, matched: labelling.MatchedSheet, digest: str
) -> ImportReport:
    """Import a sheet, unless its changes differ from those in `digest`, which the caller saw."""
    report = labelling.save_sheet(tx, who, matched)
    if versions.digest(report.changes) != digest:
        detail = "labels have changed since you were shown this sheet's changes; choose it again"
        raise Refusal(Code.STALE_VERSION, detail)
    return report


def held_drives(tx: Tx, who: Principal, fabric: str) -> HeldDrives:
    """List a fabric's held pooled drives. Built-in drives are left out: they are freed singly."""
    who.require(Role.ADMIN)
    only = devices.DeviceFilter(fabric, state=DeviceState.HELD)
    held = devices.page(tx, who, PageRequest(_MOST_DRIVES_AT_ONCE), only).items
    return HeldDrives([drive for drive in held if not drive.built_in])


def accept_freeing(tx: Tx, who: Principal, fabric: str, free: Freeing, digest: str) -> None:
    """Free all of a fabric's held drives, if they are those that the caller was shown."""
    who.require(Role.ADMIN)
    store.fabrics.lock(tx, lookup.fabric(tx, fabric).id)
    held = held_drives(tx, who, fabric)
    if held.digest != digest:
        detail = "the held drives have changed since you were shown them; nothing was done"
        raise Refusal(Code.STALE_VERSION, detail)
    for drive in held.drives:
        free(tx, who, drive.id, None)


def _further_warnings(tx: Tx, composition_id: str, ends: bool) -> Iterator[str]:
    if sweep := store.sweeps.name_using(tx, composition_id):
        fate = "is cancelled with all its open points" if ends else "may lose its present point"
        yield f"it belongs to the sweep {sweep}, which {fate}"
    if ends and (job := store.user_jobs.owning(tx, composition_id)):
        yield f"it belongs to the job {job.name}, which is cancelled"
    if paused := store.compositions.paused_fabric(tx, composition_id):
        yield f"nothing moves until the fabric {paused} is resumed"
