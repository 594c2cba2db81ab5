"""Every documented encoding is read correctly, however short the file."""

import pytest

from rackweave.domain.common.text import decode

NAMES = ["José", "Zürich", "Genève", "Søren", "Ñandú", "Straße", "Œuvre", "Škoda", "€", "½"]


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_accented_names_are_read_back(bom, encoding):
    for name in NAMES:
        for text in (name, f"name,owner\r\ngpu0,{name}", "gpu0,x\n" * 50_000 + name):
            assert decode((bom + text).encode(encoding)) == text


@pytest.mark.parametrize(
    "raw", [b"\xef\xbb\xbfZ\xfcrich", b"\xff\xfea\x00b", "name\n機房、東京".encode("shift_jis")]
)
def test_damaged_text_or_another_encoding_is_refused(raw):
    with pytest.raises(UnicodeError):
        decode(raw)


def test_an_empty_file_is_empty_text():
    assert decode(b"") == decode(b"\xef\xbb\xbf") == ""
