"""Servers on one PostgreSQL tell each other what has changed."""

import select
from contextlib import closing

import pytest

from rackweave.domain.common.ids import new_id
from rackweave.store import notices
from rackweave.store.database import Database

pytestmark = pytest.mark.system


def test_each_server_gets_the_others_topics_even_while_it_is_sending(postgres):
    many = {new_id("cmp") for _ in range(1000)}  # More than one notice holds.
    with (
        closing(Database(postgres.new_database())) as database,
        notices.listening(database) as first,
        notices.listening(database) as second,
    ):
        first.send(many)
        second.send(["reply"])

        for listener, expected in ((second, many), (first, {"reply"})):
            received = listener.receive()
            while len(received) < len(expected) and select.select([listener], [], [], 10)[0]:
                received |= listener.receive()
            assert received == expected
