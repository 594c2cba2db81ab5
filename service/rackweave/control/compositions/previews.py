"""The use case that says what a resize would do, without doing it."""

from rackweave.control.common import lookup
from rackweave.control.compositions import consequences, resizing
from rackweave.domain.apply.differences import Preview
from rackweave.domain.compositions.compositions import CompositionUpdate
from rackweave.domain.identity.access import WRITERS, Principal
from rackweave.store.transaction import Tx


def of_resize(
    tx: Tx, who: Principal, reference: str, project: str | None, update: CompositionUpdate
) -> Preview:
    who.require(*WRITERS)
    key = lookup.composition(tx, who, reference, project=project).id
    foreseen = consequences.preview_change(
        tx, who, key, lambda tx, who, target: resizing.resize(tx, who, target, update)
    )
    return Preview.model_validate(foreseen)
