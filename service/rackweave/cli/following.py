"""Reading the event stream, through any number of disconnects."""

import json
import random
import time
from collections.abc import Iterable, Iterator

from rackweave.cli import output
from rackweave.remote import Json, Remote, RemoteError

_RETRY_SECONDS = 1.0


def events(remote: Remote, last: int, filters: Json) -> Iterator[Json]:
    """Ends only with a refusal that trying again cannot mend, or if it never got through."""
    position, answering = None, True
    while True:
        try:
            text = remote.text("events", "stream", **filters, last=last, after=position)
            for message in messages(text):
                if not answering:
                    output.note("connected again")
                position, answering = message.get("id", position), True
                if message.get("event") == "missed":
                    output.note(f"warning: {json.loads(message['data'])['detail']}")
                elif "data" in message and "event" not in message:
                    yield json.loads(message["data"])
        except RemoteError as error:
            if position is None or not error.passing:
                raise
            if answering:
                output.note(f"{error}; trying again")
            answering = False
        # Spread out, since all the followers of a server lose it at the same moment.
        time.sleep(random.uniform(0, _RETRY_SECONDS))


def messages(pieces: Iterable[str]) -> Iterator[dict[str, str]]:
    """The fields of each whole message. One that was cut short is dropped, and comes again."""
    rest = ""
    for piece in pieces:
        *whole, rest = (rest + piece).split("\n\n")
        for message in whole:
            fields = (line.partition(": ") for line in message.split("\n"))
            yield {name: value for name, _, value in fields if name}
