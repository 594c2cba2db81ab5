"""Decodes the bytes of a file that a person saved."""

import logging

_WITHOUT_BOM = ["utf-8", "windows-1252"]

# The library warns about bytes that it cannot decode. Our callers report that themselves.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(raw: bytes) -> str:
    """Decode UTF-8, Windows-1252, or UTF-16 with a byte order mark. Raises UnicodeError."""
    from bs4 import UnicodeDammit  # Slow to import, and most commands read no file.

    # It tries these encodings in order. Statistical detectors misread short files.
    read = UnicodeDammit(raw, user_encodings=_WITHOUT_BOM)
    allowed = [bom] if (bom := read.detector.sniffed_encoding) else _WITHOUT_BOM
    damaged = read.contains_replacement_characters or read.original_encoding not in allowed
    if read.unicode_markup and damaged:
        raise UnicodeError("not text in UTF-8, UTF-16 or Windows-1252")
    return read.unicode_markup or ""
