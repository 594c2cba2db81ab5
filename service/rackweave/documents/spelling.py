"""Reads names, and numbers with units, in the various ways that people write them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from rackweave.domain.common import durations

NUMBER = (
    r"[+-]?(?:[1-9][0-9]{0,2}(?:[,_'][0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
    r"(?:[eE][+-]?[0-9]+)?"
)
BETWEEN_WORDS = "[-_ ]"
LONGEST_NUMBER = 80

_MIB = {
    prefix + end: 1024.0**power for power, prefix in enumerate("MGT") for end in ("iB", "i", "")
}
_GIB = {"GiB": 1.0} | {unit: mib / 1024 for unit, mib in _MIB.items()}
_UNITS = {
    # A bare T is ambiguous for a drive: its label says 3.84T where lsblk says 3.5T.
    "capacity_gib": {unit: gib for unit, gib in _GIB.items() if "i" in unit},
    "gib": _GIB,
    "mib": _MIB,
    "gbytes_per_s": {"GB/s": 1.0, "MB/s": 1e-3},
    "gbits_per_s": dict.fromkeys(("Gb/s", "Gbit/s", "Gbps", "GbE", "G"), 1.0),
    "seconds": {"s": 1.0},
}
"""For each ending of a field's name, the accepted units and their factors. Its own is first."""


def normalized(word: str) -> str:
    """Gives the same result for `max_devices`, `Max-Devices` and `maxDevices`."""
    return re.sub(BETWEEN_WORDS, "", word).casefold()


def nearest(word: str, known: Iterable[str]) -> str | None:
    originals = {normalized(each): each for each in known}
    typed = normalized(word[:80])
    close = get_close_matches(typed, originals, n=1, cutoff=0.7)
    # Two swapped letters are too much of a short word for difflib.
    close = close or [each for each in originals if sorted(each) == sorted(typed)]
    close = close or [each for each in originals if len(typed) > 2 and typed in each]
    return originals[close[0]] if len(close) == 1 else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """Returns a "did you mean" for the end of a message, or nothing if no word is close."""
    meant = nearest(word, known)
    return f"; did you mean '{meant}'?" if meant else ""


def units_of(field: str) -> dict[str, float]:
    return next((units for end, units in _UNITS.items() if field.endswith(end)), {})


def number(text: str, field: str, whole: bool) -> int | float:
    """Parses a number into the unit in the field's name. Raises ValueError if it is ambiguous."""
    units = units_of(field)
    found = re.fullmatch(f"({NUMBER}) *(.*)", text[:LONGEST_NUMBER])
    if found is None or len(text) > LONGEST_NUMBER:
        raise ValueError(f"{text[:40]!r} is not a number")
    digits, unit = found.groups()
    if re.match(r",\d", unit):
        raise ValueError(f"{text!r}: write a decimal point, not a comma")
    # In many countries 31,508 means 31.508. In MiB or GiB, the comma can only mark thousands.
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
