"""The ways in which people write a word or a number."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from rackweave.domain import durations

NUMBER = (
    r"[+-]?(?:[1-9][0-9]{0,2}(?:[,_'][0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
    r"(?:[eE][+-]?[0-9]+)?"
)
BETWEEN_WORDS = "[-_ ]"

_MIB = {
    prefix + end: 1024.0**power for power, prefix in enumerate("MGT") for end in ("iB", "i", "")
}
_GIB = {"GiB": 1.0} | {unit: mib / 1024 for unit, mib in _MIB.items()}
_UNITS = {
    # A drive's label says 3.84T where lsblk says 3.5T.
    "capacity_gib": {unit: gib for unit, gib in _GIB.items() if "i" in unit},
    "gib": _GIB,
    "mib": _MIB,
    "gbytes_per_s": {"GB/s": 1.0, "MB/s": 1e-3},
    "gbits_per_s": dict.fromkeys(("Gb/s", "Gbit/s", "Gbps", "GbE", "G"), 1.0),
    "seconds": {"s": 1.0},
}
"""By the end of a field's name: the units that its value may have, with its own first."""


def folded(word: str) -> str:
    """The same for `max_devices`, `Max-Devices` and `maxDevices`."""
    return re.sub(BETWEEN_WORDS, "", word).casefold()


def nearest(word: str, known: Iterable[str]) -> str | None:
    by_fold = {folded(each): each for each in known}
    typed = folded(word[:80])
    close = get_close_matches(typed, by_fold, n=1, cutoff=0.7)
    close = close or [each for each in by_fold if len(typed) > 2 and typed in each]
    return by_fold[close[0]] if len(close) == 1 else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """To end a message with."""
    meant = nearest(word, known)
    return f"; did you mean '{meant}'?" if meant else ""


def units_of(field: str) -> dict[str, float]:
    return next((units for end, units in _UNITS.items() if field.endswith(end)), {})


def number(text: str, field: str, whole: bool) -> int | float:
    """In the unit that the field's name gives. Raises ValueError where it could mean two things."""
    units = units_of(field)
    found = re.fullmatch(f"({NUMBER}) *(.*)", text[:80])
    if found is None or len(text) > 80:
        raise ValueError(f"{text[:40]!r} is not a number")
    digits, unit = found.groups()
    if re.match(r",\d", unit):
        raise ValueError(f"{text!r}: write a decimal point, not a comma")
    # Much of the world writes 31.508 so. No drive has 7.451 GiB, though.
    is_small_unit = "GiB" in units and not unit.upper().startswith("T")
    if re.fullmatch(r"[+-]?\d+,\d{3}", digits) and (unit or not whole) and not is_small_unit:
        raise ValueError(f"{text!r}: write {digits.replace(',', '')} or {digits.replace(',', '.')}")
    if whole and not unit and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        raise ValueError(f"{text!r}: write a whole number with no point")
    value = float(re.sub("[,_']", "", digits))
    if unit and "GiB" in units:
        value *= _size(unit, units, value)
    elif unit in units:
        value *= units[unit]  # Letter case matters: GB/s is eight times Gb/s.
    elif unit and "s" in units:
        value = durations.parse(text)
    elif unit:
        raise ValueError(" of ".join([f"{text!r} is not a number", *list(units)[:1]]))
    return int(value) if float(value).is_integer() else value


def _size(unit: str, units: dict[str, float], amount: float) -> float:
    for known, factor in units.items():
        if known.lower() == unit.lower():
            return factor
    if (prefix := unit.upper().removesuffix("B")) in _MIB:
        # A GPU's "40 GB" counts in 1,024s, and a drive's "8 TB" in thousands.
        decimal = amount * (1000 / 1024) ** ("KMGT".index(prefix) + 1)
        raise ValueError(
            f"{amount:g} {unit} can mean {amount:g} {prefix}iB or {decimal:.4g} {prefix}iB; "
            "write one of those"
        )
    raise ValueError(f"{unit!r} is not MiB, GiB or TiB")
