"""Loading and saving projects."""

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import STORAGE_PROJECT, Scope
from rackweave.store.queries.common import Mapper, where
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.tables import projects
from rackweave.store.transaction import Tx

_PROJECT = Mapper(ProjectRecord, projects)
_PROJECTS = _PROJECT.select()
_BY_ID = _PROJECTS.where(projects.c.id == sa.bindparam("id"))

save = _PROJECT.save


def get(tx: Tx, project_id: str) -> ProjectRecord:
    return _PROJECT.one(tx, _BY_ID, id=project_id)


def lock(tx: Tx, project_id: str) -> ProjectRecord:
    return _PROJECT.one(tx, _BY_ID.with_for_update(key_share=True), id=project_id)


def named(tx: Tx, reference: str) -> list[ProjectRecord]:
    return _PROJECT.named(tx, _PROJECTS, reference)


def page(tx: Tx, request: PageRequest, only: Scope) -> tuple[list[ProjectRecord], str | None]:
    query = _PROJECTS.where(projects.c.name != STORAGE_PROJECT)
    return _PROJECT.page(tx, where(query, (projects.c.id, only)), request)
