"""Keeping a spreadsheet from running a cell's text, in a way that can be undone."""

import re
import unicodedata

# Text that only looks guarded is guarded too, or undoing would take its own apostrophe.
_RISKY = re.compile(r"'*(\s*[=+\-@]|[\t\r\n])")


def guarded(text: str) -> str:
    # Some spreadsheets take full-width signs for the plain ones.
    return f"'{text}" if _RISKY.match(unicodedata.normalize("NFKC", text)) else text


def unguarded(text: str) -> str:
    return text[1:] if guarded(text[1:]) == text else text
