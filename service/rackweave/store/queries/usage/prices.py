"""Loading and saving prices."""

from rackweave.store.queries.common import Mapper
from rackweave.store.records.usage import PriceRecord
from rackweave.store.tables import prices
from rackweave.store.transaction import Tx

_PRICE = Mapper(PriceRecord, prices)

save = _PRICE.save
delete = _PRICE.delete


def in_order(tx: Tx) -> list[PriceRecord]:
    """Every price, by its start. Of two that start together, the one that was set later is last."""
    query = _PRICE.select().order_by(prices.c.starts_at.nulls_first(), prices.c.id)
    return _PRICE.all(tx, query)
