"""Paging, the same for every list."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from pydantic import Field

from rackweave.domain.common.values import View

Item = TypeVar("Item")


class Order(StrEnum):
    OLDEST = "oldest"
    NEWEST = "newest"


@dataclass(frozen=True)
class PageRequest:
    limit: int = 100
    cursor: str | None = None
    order: Order = Order.OLDEST


class Page(View, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="Pass as `cursor` for more. Null on the last page.")
