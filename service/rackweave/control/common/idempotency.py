"""Doing a request once, however often it is sent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from rackweave import store
from rackweave.domain.errors import Code, Refusal
from rackweave.store.transaction import Tx

Reply = TypeVar("Reply", bound=BaseModel)


@dataclass(frozen=True)
class Attempt(Generic[Reply]):
    """A request that came with an `Idempotency-Key`. Each token has its own set of keys."""

    token_id: str
    key: str
    fingerprint: str
    """A hash of the request, which shows whether a repeat really is the same request."""
    reply_type: type[Reply]


def earlier_reply(tx: Tx, attempt: Attempt[Reply]) -> Reply | None:
    used = store.idempotency_keys.find(tx, attempt.token_id, attempt.key)
    if used is None:
        return None
    if used.fingerprint != attempt.fingerprint:
        message = "was already used for a different request"
        raise Refusal.of_field("Idempotency-Key", message, Code.IDEMPOTENCY_KEY_REUSED)
    return attempt.reply_type.model_validate(used.reply)


def once(tx: Tx, attempt: Attempt[Reply], work: Callable[[Tx], Reply]) -> Reply:
    """Run `work`, or return the reply stored under this key. A refusal does not use up the key."""
    if (reply := earlier_reply(tx, attempt)) is not None:
        return reply
    # Store the key first: a concurrent repeat then waits on its row, retries, and finds our reply.
    store.idempotency_keys.add(tx, attempt.token_id, attempt.key, attempt.fingerprint)
    reply = work(tx)
    stored = reply.model_dump(mode="json")
    stored |= {field: None for field in ("secret", "secret_link") if field in stored}
    store.idempotency_keys.set_reply(tx, attempt.token_id, attempt.key, stored)
    return reply
