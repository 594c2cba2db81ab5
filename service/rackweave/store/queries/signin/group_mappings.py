"""Loading and saving group mappings. The admission lock guards them."""

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries.common import Mapper
from rackweave.store.records.signin import GroupMappingRecord
from rackweave.store.tables import group_mappings, projects
from rackweave.store.transaction import Tx

_MAPPING = Mapper(GroupMappingRecord, group_mappings, project=projects.c.name)
_MAPPINGS = _MAPPING.select().select_from(group_mappings.outerjoin(projects))

save = _MAPPING.save
delete = _MAPPING.delete


def find(tx: Tx, mapping_id: str) -> GroupMappingRecord | None:
    return _MAPPING.first(tx, _MAPPINGS.where(group_mappings.c.id == mapping_id))


def of_group(tx: Tx, group: str, project_id: str | None) -> GroupMappingRecord | None:
    """The group's mapping to a project or, for None, the one that makes admins."""
    is_it = group_mappings.c.name == group, group_mappings.c.project_id == project_id
    return _MAPPING.first(tx, _MAPPINGS.where(*is_it))


def everything(tx: Tx) -> list[GroupMappingRecord]:
    return _MAPPING.all(tx, _MAPPINGS)


def page(tx: Tx, request: PageRequest) -> tuple[list[GroupMappingRecord], str | None]:
    return _MAPPING.page(tx, _MAPPINGS, request)
