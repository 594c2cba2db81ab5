"""Laying a message out: as plain text for mail and Slack, and as JSON for a webhook."""

from pydantic_core import to_json

from rackweave.control.notifications.messages import MOST_CONCERNS, one_line, when
from rackweave.domain.notifications.messages import Message

# A webhook's payload is public API, so each field is named here.
_PUBLIC_FIELDS = {
    *("title", "text", "command", "subject", "subject_id", "project", "owner", "deadline"),
    *("concerns", "concern_count"),
}


def as_text(message: Message, link: str | None, most_concerns: int = MOST_CONCERNS) -> str:
    parts = [message.text]
    for concern in message.concerns[:most_concerns]:
        where = concern.project or concern.fabric
        heading = f"{concern.kind.replace('_', ' ')}: {concern.subject}"
        heading += f" in {where}" if where else ""
        heading += f" ({when(concern.time)})" if concern.time else ""
        lines = one_line(concern.cause, 200), concern.advice, concern.command
        parts.append("\n    ".join([f"[{concern.severity}] {one_line(heading, 200)}", *lines]))
    if (left_out := message.concern_count - most_concerns) > 0:
        parts.append(f"And {left_out} more.")
    parts.append(f"{message.advice}:\n    {message.command}" + (f"\n    {link}" if link else ""))
    facts = {"Project": message.project, "Owner": message.owner, "Time": when(message.time)}
    parts.append("\n".join(f"{name}: {value}" for name, value in facts.items() if value))
    return "\n\n".join(parts)


def as_mail(message: Message, link: str | None) -> str:
    way_out = f"-- \nTo stop mail of this kind: rackweave mail --mute {message.kind}\n"
    return as_text(message, link) + ("\n" if message.kind == "test" else f"\n\n{way_out}")


def as_json(message: Message, link: str | None) -> bytes:
    data = message.model_dump(include=_PUBLIC_FIELDS) | {"link": link}
    return to_json({"type": message.kind, "timestamp": message.time, "data": data})
