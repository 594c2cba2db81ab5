"""Making reservations and maintenance windows. Times are given in seconds from now."""

from datetime import UTC, datetime, timedelta

from tests.support.api import lines

HOUR, DAY = 3600, 86_400


def at(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def seconds_until(text):
    return (datetime.fromisoformat(text) - datetime.now(UTC)).total_seconds()


def try_reserve(api, name="course", gpus=8, start=10 * HOUR, lease=3 * HOUR, **spec):
    spec = {"devices": lines(gpu=gpus), "starts_at": at(start), "lease_seconds": lease} | spec
    return api.try_compose(name, **spec)


def reserve(api, *arguments, **spec):
    reply = try_reserve(api, *arguments, **spec)
    assert reply.status_code == 202, reply.text
    return reply.json()


def try_window(api, start=10 * HOUR, end=12 * HOUR, **spec):
    body = {"fabric": "pod", "starts_at": at(start), "ends_at": at(end)} | spec
    return api.attempt("POST", "maintenance-windows", body)


def window(api, *arguments, **spec):
    reply = try_window(api, *arguments, **spec)
    assert reply.status_code == 201, reply.text
    return reply.json()


def try_renew(api, name, seconds):
    return api.attempt("POST", f"compositions/{name}/renew", {"lease_seconds": seconds})


def entries(api, fabric="pod"):
    """All that is on the timeline for the next year, each entry with its host."""
    timeline = api.get(f"fabrics/{fabric}/timeline", until=at(366 * DAY))
    return [e | {"host": host["host"]} for host in timeline["hosts"] for e in host["entries"]]


def booked(api, name="course"):
    """The names of the hosts and devices that a reservation has."""
    own = [e for e in entries(api) if e["name"] == name and e["kind"] == "reservation"]
    return {each for entry in own for each in (entry["host"], *entry["devices"])}
