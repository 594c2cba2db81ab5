"""Storing enrolment tokens. No query finds one that has expired."""

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries.common import Mapper
from rackweave.store.records.enrolments import EnrolmentRecord
from rackweave.store.tables import accounts, enrolments
from rackweave.store.transaction import Query, Tx

_ENROLMENT = Mapper(EnrolmentRecord, enrolments, created_by=accounts.c.name)

save = _ENROLMENT.save
delete = _ENROLMENT.delete


def _unexpired(tx: Tx) -> Query:
    query = _ENROLMENT.select().select_from(enrolments.join(accounts))
    return query.where(enrolments.c.expires_at > tx.now)


def find(tx: Tx, enrolment_id: str) -> EnrolmentRecord | None:
    return _ENROLMENT.first(tx, _unexpired(tx).where(enrolments.c.id == enrolment_id))


def with_digest(tx: Tx, digest: str) -> EnrolmentRecord | None:
    return _ENROLMENT.first(tx, _unexpired(tx).where(enrolments.c.digest == digest))


def page(tx: Tx, request: PageRequest) -> tuple[list[EnrolmentRecord], str | None]:
    return _ENROLMENT.page(tx, _unexpired(tx), request)


def delete_expired(tx: Tx) -> None:
    tx.run(enrolments.delete().where(enrolments.c.expires_at <= tx.now))


def delete_all(tx: Tx) -> None:
    tx.run(enrolments.delete())
