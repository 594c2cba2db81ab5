"""Making other people's text safe to show in a terminal."""

import re
import unicodedata

# Keyboards for Arabic and Hebrew add these to ordinary text, which reads well without them.
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f]")
# Control characters, formatting characters, surrogates, and line and paragraph separators.
_HIDDEN_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_NEEDED_OR_SUSPECT = re.compile(
    r"""(?P<needed>
        (?<=[^\0-\x7f]) [\u200c\u200d]                # Joiners, as in Persian and in emoji.
      | \U0001f3f4 [\U000e0061-\U000e007a]{5} \U000e007f  # The flag of a region, such as Wales.
      | [\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2]  # Formatting characters that can be seen.
    ) | [^\t\n -~]""",
    re.VERBOSE,
)


def printable(text: str) -> str:
    """Replace with `?` each character that could control a terminal, reorder text or be hidden."""
    return _NEEDED_OR_SUSPECT.sub(_shown, _DIRECTION_MARKS.sub("", text))


def _shown(found: re.Match[str]) -> str:
    if found["needed"]:
        return found[0]
    is_hidden = unicodedata.category(found[0]) in _HIDDEN_CATEGORIES or found[0] in _BLANK_LETTERS
    return "?" if is_hidden else found[0]
