"""The thread that starts reservations on time, and checks that the others can still be kept."""

import logging
import time
from collections.abc import Iterable
from datetime import UTC, datetime

from rackweave import store
from rackweave.control.common.periodic import PeriodicTask
from rackweave.control.common.signals import Signals
from rackweave.control.reservations import keeping
from rackweave.store.database import Database

log = logging.getLogger(__name__)

# Work that may be repeated without end is followed by a rest of this many times its duration.
_REST_PER_WORK, _LONGEST_REST_SECONDS = 20, 30
# Check this often even with no new event, since a release can turn out to be stuck.
_LONGEST_IDLE_SECONDS = 30


class ReservationScheduler(PeriodicTask):
    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__("reservations", database, signals)
        self._retry_at: dict[str, float] = {}  # For each due reservation that could not start.
        self._last_event = 0
        self._rest_until = self._idle_until = 0.0

    def run_once(self) -> bool:
        if first_start := self.database.read_autocommit(store.reservations.first_start):
            if first_start <= datetime.now(UTC):
                self._start_those_due()
            self._check_the_others()
        return False

    def _start_those_due(self) -> None:
        due = self.database.read_autocommit(store.reservations.due)
        self._retry_at = {key: self._retry_at.get(key, 0) for key in due}
        for key in due:
            if self._retry_at[key] <= (began := time.monotonic()):
                self._review([key])
                self._retry_at[key] = _end_of_rest(began)

    def _check_the_others(self) -> None:
        _, newest = self.database.read_autocommit(store.events.id_range)
        began = time.monotonic()
        if began >= (self._idle_until if newest == self._last_event else self._rest_until):
            to_review = self.database.read(keeping.survey)
            self._last_event, self._rest_until = newest, _end_of_rest(began)
            self._idle_until = self._rest_until + _LONGEST_IDLE_SECONDS
            self._review(to_review)

    def _review(self, composition_ids: Iterable[str]) -> None:
        for composition_id in composition_ids:
            try:
                self.database.write(keeping.review, composition_id)
            except Exception:
                log.exception("the reservation %s cannot be reviewed", composition_id)


def _end_of_rest(began: float) -> float:
    now = time.monotonic()
    return now + min(_REST_PER_WORK * (now - began), _LONGEST_REST_SECONDS)
