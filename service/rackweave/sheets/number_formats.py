"""An xlsx cell's value as the text that a person sees. openpyxl gives the format, unapplied."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

_EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.DOTALL)
_DIGITS = ("0", "#", "?")


def shown(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    # How a date looks depends on the reader's country, so it takes the one form that does not.
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, datetime | time):
        return str(value.replace(microsecond=0)).removesuffix(":00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: float, number_format: str) -> str:
    general = f"{value:.{_EXACT_DIGITS}G}"
    tokens = _tokens(number_format)
    if not tokens or not abs(value) < 10**_EXACT_DIGITS:
        return general
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    before, mask, after = (
        tokens[: places[0]],
        tokens[places[0] : places[-1] + 1],
        tokens[places[-1] + 1 :],
    )
    point = mask.index(".") if "." in mask else len(mask)
    whole, fraction = mask[:point], mask[point + 1 :]
    with localcontext(rounding=ROUND_HALF_UP):
        size = abs(Decimal(general)) * (100 if "%" in tokens else 1)
        digits, _, decimals = f"{size:.{len(fraction)}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    digits = digits.zfill(whole.count("0"))
    number = f"{int(digits):,}" if "," in whole else _masked(digits, whole)
    number += f".{decimals}" if decimals else ""
    text = "".join([*map(_literal, before), number, *map(_literal, after)]).strip()
    return f"-{text}" if value < 0 else text


@lru_cache(maxsize=256)
def _tokens(number_format: str) -> tuple[str, ...]:
    """The part for positive numbers. Nothing for General, fractions, exponents and scaling."""
    tokens = [*_TOKEN.findall(number_format[:255]), ";"]
    tokens = tokens[: tokens.index(";")]
    shape = "".join("0" if t in _DIGITS else t if len(t) == 1 else " " for t in tokens)
    return (
        ()
        if "0" not in shape or re.search(r"[eE][+-]|/|0,(?!0)|\.[^0]|^[^0]*\.", shape)
        else (*tokens,)
    )


def _masked(digits: str, mask: tuple[str, ...]) -> str:
    """As in 000-0000. It fills from the right, and the first place takes what is left over."""
    parts = []
    for token in reversed(mask):
        if token in _DIGITS:
            digits, token = digits[:-1], digits[-1:]
            parts.append(token)
        else:
            parts.append(_literal(token))
    return digits + "".join(reversed(parts))


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency and its locale.
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")):  # A colour, or padding.
        return ""
    return token.removeprefix("\\").strip('"')
