"""How people, and the work that they or a token hold, are printed."""

from rackweave.cli import output
from rackweave.remote import Json


def projects_of(user: Json) -> str:
    return ", ".join(
        each["project"] + (" (lead)" if each["role"] == "lead" else "") for each in user["projects"]
    )


USER: output.Columns = {
    "name": "name",
    "projects": projects_of,
    "admin": lambda user: user["admin"] or None,
    "e-mail": "email",
    "disabled": output.local_time("disabled_at"),
    "suspended": lambda user: user["suspended_at"] and "yes",
    "id": "id",
}
WORK = output.fields("kind", "name", "project", "id")


def print_work(heading: str, work: list[Json]) -> None:
    """Print a list of work under a heading, unless it is empty."""
    if work:
        output.say(f"\n{heading}")
        output.table(work, WORK, False, "")
