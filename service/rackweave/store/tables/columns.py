"""Column types and helpers that the table definitions share."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Text,
    TypeDecorator,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(TypeDecorator[datetime]):
    """A time that is always read as UTC. SQLite drops the zone; PostgreSQL uses the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


# Ids sort by age only when compared byte by byte, whatever the database's locale.
Id = String(32).with_variant(String(32, collation="C"), "postgresql")
Json = JSON(none_as_null=True)
Serial = BigInteger().with_variant(Integer, "sqlite")


def key() -> Column[str]:
    return Column("id", Id, primary_key=True)


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def part_of(name: str, table: str, **options: Any) -> Column[str]:
    """A foreign key with ON DELETE CASCADE: the row is deleted with its parent."""
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def refers(name: str, table: str, **options: Any) -> Column[str]:
    return Column(name, Id, ForeignKey(f"{table}.id"), **options)


def owner() -> list[Column[str]]:
    """The account that a piece of work belongs to, and its name if it is a person's.

    Retention may delete a service account. A person is never deleted or renamed.
    """
    return [
        Column("owner_id", Id, ForeignKey("accounts.id", ondelete="SET NULL"), index=True),
        Column("owner", Text),
    ]


def index_where(name: str, condition: str, *columns: str, unique: bool = False) -> Index:
    where = text(condition)
    return Index(name, *columns, unique=unique, sqlite_where=where, postgresql_where=where)


class EnumText(TypeDecorator[StrEnum]):
    """A member of an enum, stored as its value."""

    impl = Text
    cache_ok = True

    def __init__(self, enum: type[StrEnum]) -> None:
        super().__init__()
        self.enum = enum
        self._members = {member.value: member for member in enum}

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self._members[value]


class JsonOf(TypeDecorator[Any]):
    """A pydantic model, or a list of them, stored as JSON."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self._adapter = TypeAdapter[Any](model)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_python(value)
