"""Reading a director's loosely typed values."""

import re
from typing import Any

from rackweave.common.director import Unavailable

Item = dict[str, Any]

_BYTES = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


def text(value: Any) -> str | None:
    found = "" if value is None else str(value).strip()
    return None if found.lower() in ("", "n/a", "null") else found


def number(value: Any) -> int | None:
    """Read a number from `7`, `"7"` or `"0x00000007"`."""
    found = (text(value) or "").lower()
    if found.startswith("0x"):
        return hexadecimal(found)
    return int(found) if re.fullmatch(r"[0-9]{1,18}", found) else None


def hexadecimal(value: Any) -> int | None:
    """Read a 32-bit hardware id from `"0x0000001f"` or `"1f"`, as the vendor's client does.

    A JSON number is not read, because `10` could then mean either ten or sixteen.
    """
    found = isinstance(value, str) and re.fullmatch(r"(0x)?0*[0-9a-f]{1,8}", value.strip().lower())
    return int(found[0], 16) if found else None


def hardware_id(value: Any) -> int | None:
    """Like `hexadecimal`, but take a JSON number too. For an id that no request depends on."""
    return hexadecimal(value) if isinstance(value, str) else number(value)


def states(status: Item) -> set[str]:
    """The words of a device's state, which is written as in `"active | online"`."""
    return set(re.findall(r"[^|\s]+", (text(status.get("device_state")) or "").lower()))


def required_number(item: Item, key: str) -> int:
    if (found := number(item.get(key))) is None:
        raise Unavailable(f"the director sent an object with no valid {key}")
    return found


def required_text(item: Item, key: str) -> str:
    if (found := text(item.get(key))) is None:
        raise Unavailable(f"the director sent an object with no {key}")
    return found


def digits(value: Any) -> int | None:
    """Read the number in `"gen4"` or `"x16"`."""
    found = re.search(r"\d{1,3}", text(value) or "")
    return int(found[0]) or None if found else None


def memory_gib(value: Any) -> float | None:
    """The unit is not documented. If none is given, use the one that gives a plausible size."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*([kmgt])?i?b?", (text(value) or "").lower())
    if found is None:
        return None
    amount = float(found[1])
    unit = _BYTES.get(found[2]) or (2**30 if amount <= 1024 else 2**20 if amount <= 2**22 else 1)
    return round(amount * unit / 2**30, 1) or None
