"""Calendar months, in the time zone that the site counts its costs in."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from rackweave.domain.errors import Refusal

MONTH = r"^2[0-9]{3}-(0[1-9]|1[0-2])$"


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


@dataclass(frozen=True)
class Month:
    first_day: date
    zone: ZoneInfo

    @classmethod
    def at(cls, moment: datetime, zone: ZoneInfo) -> Self:
        return cls(moment.astimezone(zone).date().replace(day=1), zone)

    @classmethod
    def parse(cls, text: str, zone: ZoneInfo) -> Self:
        if not re.fullmatch(MONTH, text):
            raise Refusal.of_field("month", "write a year and a month, such as 2026-11")
        return cls(date.fromisoformat(f"{text}-01"), zone)

    def __str__(self) -> str:
        return f"{self.first_day:%Y-%m}"

    @property
    def start(self) -> datetime:
        return start_of(self.first_day, self.zone)

    @property
    def end(self) -> datetime:
        return start_of((self.first_day + timedelta(days=31)).replace(day=1), self.zone)
