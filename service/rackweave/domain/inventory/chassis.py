"""What it means to take a whole chassis out of service, for the CLI and the console alike."""

from collections.abc import Mapping


def with_those_below(chassis: str, parents: Mapping[str, str | None]) -> list[str]:
    """The chassis and every switch below it. `parents` has each switch of its fabric, by name."""
    found = [chassis]
    for above in found:
        found += [name for name, parent in parents.items() if parent == above and name not in found]
    return found


def marked(chassis: str, note: str | None = None) -> str:
    """The note for a device that is taken out of service with its chassis."""
    return ": ".join(filter(None, (f"with chassis {chassis}", note)))


def why_it_stays_out(chassis: str, in_service: bool, note: str | None) -> str | None:
    """The reason, if a device is out of service by itself. It must not return with its chassis."""
    if in_service or f"{note}: ".startswith(f"{marked(chassis)}: "):
        return None
    return note or "it was disabled by name"
