"""An example of every body, by the name of its schema. A test validates each of them."""

from typing import Any

from rackweave.api.examples import (
    advice,
    backups,
    composing,
    enrolments,
    logins,
    measuring,
    notifications,
    people,
    racks,
    reservations,
    search,
    sharing,
    sheets,
    signin,
    storage,
    trials,
    usage,
    user_jobs,
)

EXAMPLES = (
    advice.EXAMPLES
    | backups.EXAMPLES
    | composing.EXAMPLES
    | enrolments.EXAMPLES
    | logins.EXAMPLES
    | measuring.EXAMPLES
    | notifications.EXAMPLES
    | people.EXAMPLES
    | racks.EXAMPLES
    | reservations.EXAMPLES
    | search.EXAMPLES
    | sharing.EXAMPLES
    | storage.EXAMPLES
    | sheets.EXAMPLES
    | signin.EXAMPLES
    | trials.EXAMPLES
    | usage.EXAMPLES
    | user_jobs.EXAMPLES
)


def example(schema: str) -> dict[str, Any]:
    if schema.endswith("Page"):
        item = {"LogPage": "LogLine"}.get(schema, schema.removesuffix("Page"))
        return {"items": [EXAMPLES[item]], "next_cursor": None}
    return EXAMPLES[schema]
