"""Storing one-time sign-in codes. Each is found by the digest of its secret."""

import sqlalchemy as sa

from rackweave.domain.signin import CodeKind
from rackweave.store.queries.common import Mapper, where
from rackweave.store.records.signin import SignInCodeRecord
from rackweave.store.tables import sign_in_codes as codes
from rackweave.store.transaction import Tx

_CODE = Mapper(SignInCodeRecord, codes)
_UNEXPIRED = _CODE.select().where(codes.c.expires_at > sa.bindparam("now"))
_IS_WAITING = codes.c.account_id.is_(None)

save = _CODE.save


def with_digest(tx: Tx, digest: str) -> SignInCodeRecord | None:
    return _CODE.first(tx, _UNEXPIRED.where(codes.c.digest == digest), now=tx.now)


def waiting_with_user_code(tx: Tx, digest: str) -> SignInCodeRecord | None:
    query = _UNEXPIRED.where(codes.c.user_code_digest == digest, _IS_WAITING)
    return _CODE.first(tx, query, now=tx.now)


def count_waiting(tx: Tx, address: str | None = None) -> int:
    query = sa.select(sa.func.count()).select_from(codes).where(_IS_WAITING)
    return int(tx.one(where(query, (codes.c.address, address)))[0])


def delete(tx: Tx, code: SignInCodeRecord) -> bool:
    """Returns False if another transaction has deleted the code first."""
    return tx.run(codes.delete().where(codes.c.id == code.id)) == 1


def delete_of_account(tx: Tx, account_id: str, *kinds: CodeKind) -> None:
    """Delete a person's codes of these kinds, or of all kinds if none is given."""
    of_kind = codes.c.kind.in_(kinds or list(CodeKind))
    tx.run(codes.delete().where(codes.c.account_id == account_id, of_kind))


def delete_expired(tx: Tx) -> None:
    tx.run(codes.delete().where(codes.c.expires_at <= tx.now))


def delete_all(tx: Tx) -> None:
    tx.run(codes.delete())
