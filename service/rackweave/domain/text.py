"""The bytes of a file that a person saved, as text."""

import codecs


def decode(raw: bytes) -> str:
    """UTF-16 if it is marked so, else UTF-8, else Windows-1252. Raises UnicodeDecodeError."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        if raw.startswith(codecs.BOM_UTF8):
            raise
        return raw.decode("cp1252")
