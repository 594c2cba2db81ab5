"""Reading metrics and the event stream, as their users do."""

import json
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families


def samples(api):
    reply = api.http.get("/metrics")
    assert reply.status_code == 200, reply.text
    return [s for family in text_string_to_metric_families(reply.text) for s in family.samples]


def scrape(api):
    """Each value by its name, followed by its labels' values in the order of their names."""
    return {
        " ".join(
            [sample.name, *(value for _, value in sorted(sample.labels.items()))]
        ): sample.value
        for sample in samples(api)
    }


class Stream:
    """Parses by the HTML standard's rules, and shares no code with the CLI."""

    def __init__(self, reply):
        self._lines = reply.iter_lines()
        self.position = None
        self.comments = []
        self.missed = []

    def message(self):
        """The next one's event if it has any, else {}. None at the end."""
        fields = {}
        for line in self._lines:
            if not line:
                self.position = int(fields.get("id", self.position))
                data = json.loads(fields.get("data", "{}"))
                if fields.get("event") != "missed":
                    return data
                self.missed.append(data["detail"])
                return {}
            name, _, value = line.partition(":")
            if name:
                fields[name] = value.removeprefix(" ")
            else:
                self.comments.append(value.strip())
        return None

    def __iter__(self):
        return filter(None, iter(self.message, None))

    def rest(self):
        return list(self)

    def until(self, word):
        """The events up to the first with this action or subject."""
        events = []
        for event in self:
            events.append(event)
            if word in (event["action"], event["subject"]):
                return events
        raise AssertionError(f"the stream ended before {word}: {self.comments}")


@contextmanager
def opened(api, headers=None, **query):
    with api.http.stream("GET", "/v1/events/stream", params=query, headers=headers) as reply:
        assert reply.status_code == 200, reply.read()
        assert reply.headers["content-type"].startswith("text/event-stream")
        stream = Stream(reply)
        stream.message()
        yield stream
