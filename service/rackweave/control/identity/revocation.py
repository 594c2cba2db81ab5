"""Revoking tokens, and cancelling the queued work of an account that has lost its access."""

from collections.abc import Collection

from rackweave import store
from rackweave.control.compositions import compositions
from rackweave.control.identity import access, tokens
from rackweave.control.jobs import jobs
from rackweave.control.user_jobs import user_jobs
from rackweave.control.volumes import attachments
from rackweave.domain.identity.access import THE_SERVER, Principal
from rackweave.domain.identity.tokens import SIGN_INS, RevokedToken
from rackweave.domain.identity.work import TokenWork, WorkKind
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.identity import TokenRecord
from rackweave.store.transaction import Tx


def preview(tx: Tx, who: Principal, reference: str) -> RevokedToken:
    """Say what revoking a token would cancel, and what it would leave."""
    token = tokens.find(tx, who, reference)
    return _view(tx, token, [] if token.user else store.owned_work.queued(tx, token.account_id))


def revoke(tx: Tx, who: Principal, reference: str) -> RevokedToken:
    """Revoke a token. This is safe to repeat if the token is given by its id.

    A person's work does not depend on any one of their tokens, and so goes on.
    """
    token = tokens.find(tx, who, reference)
    tx.lock_admission()
    if token.revoked_at is None:
        tokens.mark_revoked(tx, who, token, "revoked")
    return _view(tx, token, [] if token.user else cancel_barred_work(tx, token.account_id, who))


def end_tokens(tx: Tx, token_ids: Collection[str]) -> None:
    """Revoke tokens that have expired, which frees their names. Those of sign-ins are deleted."""
    for token in store.tokens.by_ids(tx, token_ids):
        if token.kind in SIGN_INS:
            tokens.delete_sign_in(tx, token)
        elif token.revoked_at is None:
            tokens.mark_revoked(tx, None, token, "expired")


def cancel_barred_work(tx: Tx, account_id: str, who: Principal = THE_SERVER) -> list[TokenWork]:
    """Cancel what an account has queued in projects where it may no longer work.

    Housekeeping calls this too: a restore, an expiry and a new RACKWEAVE_ADMIN_TOKEN cancel
    nothing themselves, and a request that was under way can commit after its sender lost access.
    """
    tx.lock_admission()  # So that the queue starts nothing meanwhile.
    account = store.accounts.get(tx, account_id)
    return [
        work
        for work in store.owned_work.queued(tx, account_id)
        if (why := access.why_barred(tx, account, work.project)) and _cancel(tx, who, work, why)
    ]


def _cancel(tx: Tx, who: Principal, work: TokenWork, why: str) -> bool:
    """Cancel one piece of queued work. Returns False, and leaves it, if it has since started."""
    match work.kind:
        case WorkKind.COMPOSITION:
            compositions.release(tx, who, compositions.Target(work.id), allow_power_cycle=False)
            released = store.compositions.load_for_update(tx, work.id)
            released.reason = why
            store.compositions.save(tx, released)
        case WorkKind.BENCHMARK:
            return jobs.cancel_if_queued(tx, who, work.id, why)
        case WorkKind.JOB:
            return user_jobs.cancel_if_queued(tx, who, work.id, why)
        case WorkKind.ATTACHMENT:
            volume_id = store.volumes.attachment(tx, work.id).volume_id
            attachments.detach(tx, who, volume_id, work.id, project=None, fence=False)
        case WorkKind.SWEEP:
            tx.announce(SWEEPS)  # A sweep checks its owner's access before each step, and stops.
    return True


def _view(tx: Tx, token: TokenRecord, cancelled: list[TokenWork]) -> RevokedToken:
    holds = [] if token.user else store.owned_work.held(tx, token.account_id)
    return RevokedToken(**dict(store.tokens.view(tx, token.id)), cancelled=cancelled, holds=holds)
