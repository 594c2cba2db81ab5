"""Turns the Ding dictionary (Debian's `trans-de-en`) into parallel text: DICTIONARY FOLDER."""

import re
import sys
from pathlib import Path

_REMARKS = re.compile(r"\{[^}]*\}|\[[^\]]*\]|<[^>]*>|/[^/ ]+/")
_FEWEST_WORDS = 3


def _first_reading(entry: str) -> str:
    return " ".join(_REMARKS.sub("", entry).partition(";")[0].split())


def main(dictionary: Path, folder: Path) -> None:
    pairs: dict[str, str] = {}
    for line in dictionary.read_text("utf-8").splitlines():
        german, _, english = (side.split("|") for side in line.partition("::"))
        if not line.startswith("#") and len(german) == len(english):
            for source, target in zip(
                map(_first_reading, german), map(_first_reading, english), strict=True
            ):
                if min(len(source.split()), len(target.split())) >= _FEWEST_WORDS:
                    pairs.setdefault(source, target)
    folder.mkdir(parents=True, exist_ok=True)
    for name, side in (("train.de", pairs.keys()), ("train.en", pairs.values())):
        (folder / name).write_text("".join(f"{text}\n" for text in side), "utf-8")
    print(f"{len(pairs):,} phrases and sentences")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
