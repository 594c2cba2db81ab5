"""Telling real serial numbers from placeholders such as "N/A"."""

_PLACEHOLDERS = {"", "-", "?", "n/a", "na", "none", "notsupported", "null", "tbd", "unknown"}


def is_serial(text: str | None) -> bool:
    plain = "".join((text or "").casefold().split())
    # nvidia-smi puts whatever is not a value in brackets: [N/A], [Not Supported], [GPU is lost].
    return plain not in _PLACEHOLDERS and not (plain.startswith("[") and plain.endswith("]"))
