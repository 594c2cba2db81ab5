"""Loading and saving profiles."""

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries.common import Mapper
from rackweave.store.records.compositions import ProfileRecord
from rackweave.store.tables import profiles
from rackweave.store.transaction import Tx

_PROFILE = Mapper(ProfileRecord, profiles)
_PROFILES = _PROFILE.select()

save = _PROFILE.save
delete = _PROFILE.delete


def lock(tx: Tx, profile_id: str) -> ProfileRecord:
    return _PROFILE.one(tx, _PROFILES.where(profiles.c.id == profile_id).with_for_update())


def named(tx: Tx, reference: str) -> list[ProfileRecord]:
    return _PROFILE.named(tx, _PROFILES, reference)


def page(tx: Tx, request: PageRequest) -> tuple[list[ProfileRecord], str | None]:
    return _PROFILE.page(tx, _PROFILES, request)
