"""Loading and saving arrays, each with its composition and its volumes."""

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries import volumes
from rackweave.store.queries.common import Mapper, where
from rackweave.store.queries.compositions import compositions
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.tables import arrays, nodes
from rackweave.store.transaction import Tx

_ARRAY = Mapper(ArrayRecord, arrays)
_ARRAYS = _ARRAY.select()
_BY_ID = _ARRAYS.where(arrays.c.id == sa.bindparam("id"))
_ON_HOST = _ARRAYS.join(nodes, nodes.c.composition_id == arrays.c.composition_id).where(
    nodes.c.host_id == sa.bindparam("host_id")
)
_IDS = sa.select(arrays.c.id).order_by(arrays.c.id)

delete = _ARRAY.delete


def ids(tx: Tx, fabric_id: str | None = None) -> list[str]:
    return tx.scalars(where(_IDS, (arrays.c.fabric_id, fabric_id)))


def load(tx: Tx, array_id: str) -> ArrayRecord:
    return _complete(tx, _ARRAY.one(tx, _BY_ID, id=array_id))


def load_for_update(tx: Tx, array_id: str) -> ArrayRecord | None:
    """Load an array, locking its fabric and composition. The caller holds the admission lock."""
    array = _ARRAY.first(tx, _BY_ID, id=array_id)
    return array and _complete(tx, array, lock=True)


def on_host(tx: Tx, host_id: str) -> ArrayRecord | None:
    array = _ARRAY.first(tx, _ON_HOST, host_id=host_id)
    return array and _complete(tx, array)


def page(
    tx: Tx, request: PageRequest, fabric_id: str | None
) -> tuple[list[ArrayRecord], str | None]:
    found, cursor = _ARRAY.page(tx, where(_ARRAYS, (arrays.c.fabric_id, fabric_id)), request)
    return [_complete(tx, array) for array in found], cursor


def _complete(tx: Tx, array: ArrayRecord, lock: bool = False) -> ArrayRecord:
    load_composition = compositions.load_for_update if lock else compositions.load
    array.composition = load_composition(tx, array.composition_id)
    array.volumes = volumes.on_array(tx, array.id)
    return array


def save(tx: Tx, array: ArrayRecord) -> None:
    compositions.save(tx, array.composition)
    _ARRAY.save(tx, array)
    volumes.save(tx, *array.volumes)
