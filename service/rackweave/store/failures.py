"""What to say when the database cannot be used."""

import re

from rackweave.domain.errors import Code, Refusal

# A failure to connect has no error code, only words.
_WRONG_SETTINGS = {
    "authentication failed|no password supplied": "the database refuses the user or the password",
    "no pg_hba.conf entry|permission denied": "the database does not admit this user from here",
    "does not exist": "there is no such database, or no such user of it",
    "unable to open database file|readonly database": "the database's file cannot be written",
}


class WrongSettings(Refusal):
    """What no waiting mends."""


def unavailable(error: BaseException) -> Refusal:
    """Any caller may see it, so it has none of the database's own words."""
    said = str(getattr(error, "orig", error)).partition("\n")[0]
    for words, meaning in _WRONG_SETTINGS.items():
        if re.search(words, said):
            return WrongSettings(Code.UNAVAILABLE, meaning)
    return Refusal(Code.UNAVAILABLE, "the database is not answering")
