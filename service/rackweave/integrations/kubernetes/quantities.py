"""Reading Kubernetes quantities, such as `500m` and `40Gi`."""

from collections import Counter
from functools import lru_cache

from lightkube.utils.quantity import parse_quantity

from rackweave.remote import Json

Resources = Counter[str]
"""Amounts by resource name, in thousandths."""

_MORE_THAN_ANY_NODE_HAS = 10**30


@lru_cache(maxsize=4096)
def thousandths(quantity: str) -> int:
    try:
        return int((parse_quantity(quantity) or 0) * 1000)
    except ValueError:  # The API server accepts numbers such as 1e100, and the parser does not.
        return _MORE_THAN_ANY_NODE_HAS


def amounts(quantities: Json | None) -> Resources:
    return Counter({name: thousandths(each) for name, each in (quantities or {}).items()})
