"""Use cases that say what a change to a composition would lose, and make it only if that holds."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from rackweave.control import compositions, views
from rackweave.control.racks import foresight
from rackweave.control.racks.effects import Before
from rackweave.domain.access import WRITERS, Principal
from rackweave.domain.compositions import Composition
from rackweave.domain.differences import DeviceMove
from rackweave.domain.errors import Code, Refusal
from rackweave.store.racks import tentatively
from rackweave.store.transaction import Tx

Change = Callable[[Tx, Principal, compositions.Target], Composition]


@dataclass(frozen=True)
class Consequences:
    after: Composition
    attached: list[DeviceMove]
    detached: list[DeviceMove]
    erased: list[DeviceMove]
    warnings: list[str]
    unmounted: list[str]

    @property
    def is_harmless(self) -> bool:
        return not (self.detached or self.warnings or self.unmounted)

    @property
    def digest(self) -> str:
        """Of the losses alone. Which free devices it gets may change with no harm."""
        losses = (self.detached, self.erased, self.warnings, self.unmounted)
        return hashlib.sha256(repr(losses).encode()).hexdigest()


def foresee(tx: Tx, who: Principal, reference: str, change: Change) -> Consequences:
    """It makes the change and undoes it, so it needs a transaction that can write."""
    who.require(*WRITERS)
    # Outside the savepoint, whose end would give up the locks.
    key = compositions.lock(tx, who, compositions.Target(reference)).id
    before, mounted = Before.of(tx, key), views.composition(tx, key).volumes
    with tentatively(tx, keep=False):
        after = change(tx, who, compositions.Target(key, force=True))
        foresight.settle(tx, key)
        kept = {attachment.id for attachment in views.composition(tx, key).volumes}
        unmounted = [attachment.volume for attachment in mounted if attachment.id not in kept]
        return Consequences(after, **before.effects(tx, key), unmounted=unmounted)


def accept(tx: Tx, who: Principal, reference: str, change: Change, digest: str) -> Composition:
    """`digest` is that of the consequences which the caller was shown."""
    foreseen = foresee(tx, who, reference, change)
    if not foreseen.is_harmless and foreseen.digest != digest:
        detail = "what would be lost has changed since you were shown it; nothing was done"
        raise Refusal(Code.WRONG_STATE, detail)
    return change(tx, who, compositions.Target(foreseen.after.id, force=True))
