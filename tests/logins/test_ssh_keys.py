"""A person's SSH keys: only a type and a key are ever stored."""

import base64
import struct

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from rackweave.domain.logins.ssh_keys import MOST_KEYS
from tests.support.api import refused
from tests.support.cli import connected
from tests.support.console import MARKUP, Browser
from tests.support.logins import new_key
from tests.support.marks import on_sqlite

KEYS = "users/me/ssh-keys"
KEY = new_key()
PRIVATE = (
    ed25519.Ed25519PrivateKey.generate()
    .private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
    .decode()
)
SECRET_PART = PRIVATE.splitlines()[3]


@pytest.fixture
def ada(api):
    return api.as_person("ada", "default")


def security_key():
    parts = (kind := b"sk-ssh-ed25519@openssh.com", bytes(range(32)), b"ssh:")
    blob = b"".join(struct.pack(">I", len(part)) + part for part in parts)
    return f"{kind.decode()} {base64.b64encode(blob).decode()}"


def test_a_key_is_stored_without_its_comment_and_only_once(api, ada):
    added = ada.post(KEYS, {"public_key": f"\ufeff# mine\r\n{KEY}  Ada's \x1b[2J laptop\r\n\r\n"})

    assert (added["public_key"], added["name"]) == (KEY, "Ada's ?[2J laptop")
    assert ada.post(KEYS, {"public_key": KEY}) == added
    assert api.get("users/ada/ssh-keys")["items"] == [added]

    ada.call("DELETE", f"{KEYS}/{added['id']}")
    assert ada.get(KEYS)["items"] == []
    assert api.actions(subject="ada")[-2:] == ["user.ssh_key_added", "user.ssh_key_removed"]


@on_sqlite
def test_every_usual_type_is_taken_up_to_a_limit(ada):
    keys = [security_key(), new_key(rsa.generate_private_key(65537, 2048))]
    keys += [new_key(ec.generate_private_key(ec.SECP384R1()))]
    keys += [new_key() for _ in range(MOST_KEYS - len(keys))]

    assert [ada.post(KEYS, {"public_key": key})["public_key"] for key in keys] == keys
    refused(ada.attempt("POST", KEYS, {"public_key": KEY}), 409, "in_use")
    refused(ada.attempt("DELETE", f"{KEYS}/ssh-ed25519"), 409, "ambiguous_name")


@on_sqlite
def test_anything_but_one_plain_public_key_is_refused_and_not_repeated(ada):
    causes = {
        PRIVATE: "this is a private key",
        f"{KEY}\n{PRIVATE}": "this is a private key",
        f'command="true" {KEY}': "must have no options",
        f"cert-authority {KEY}": "must have no options",
        f"{KEY}\n{new_key()}": "one key, on one line",
        f"{KEY}\r{new_key()}": "one key, on one line",
        "": "one key, on one line",
        KEY[:-8]: "cut short",
        f"{KEY}AAAA": "not a valid",
        f"{KEY}é": "not a valid",
        KEY.replace("ssh-ed25519", "ssh-rsa"): "not a valid ssh-rsa key",
        new_key(rsa.generate_private_key(65537, 1024)): "needs 2048 bits",
        "---- BEGIN SSH2 PUBLIC KEY ----\nAAAA": "ssh-keygen -i",
    }
    for text, cause in causes.items():
        reply = ada.attempt("POST", KEYS, {"public_key": text})
        assert cause in refused(reply, 422, "invalid_request")["detail"]
        assert SECRET_PART not in reply.text
    assert ada.get(KEYS)["items"] == []


@on_sqlite
def test_the_cli_reads_files_as_people_save_them(ada, monkeypatch, capsys, tmp_path):
    cli = connected(ada, monkeypatch, capsys)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "ssh-keygen -t ed25519" in cli("ssh-key add", expect=5).err
    (folder := tmp_path / ".ssh").mkdir()
    (folder / "id_ed25519.pub").write_text(f"{KEY} a/b\r\n", encoding="utf-8-sig")
    (folder / "windows.pub").write_text(f"{new_key()}\r\n", encoding="utf-16")
    (folder / "id_ed25519").write_text(PRIVATE)

    cli("ssh-key add")
    cli(f"ssh-key add {folder}/windows.pub --name desk")
    refusal = cli(f"ssh-key add {folder}/id_ed25519", expect=2).err

    assert "this is a private key" in refusal
    assert SECRET_PART not in refusal
    assert [row[0] for row in cli("ssh-key list").rows] == ["NAME", "a/b", "desk"]
    cli("ssh-key remove a/b")
    cli(f"ssh-key remove {cli('ssh-key list --json').json[0]['fingerprint']}")
    assert "no SSH keys" in cli("ssh-key list").err


@on_sqlite
def test_the_console_adds_and_removes_keys_and_never_shows_a_private_one(ada):
    browser = Browser(ada)

    page = browser.try_submit("/people/me/ssh-keys/new", public_key=PRIVATE)
    assert (page.status, "this is a private key" in page.text.lower()) == (422, True)
    assert SECRET_PART not in page.reply.text

    page = browser.submit("/people/me/ssh-keys/new", public_key=f"{KEY} {MARKUP}\r\n")
    (key,) = ada.get(KEYS)["items"]
    assert f"{MARKUP} {key['fingerprint']}" in page.text
    assert "A key is needed" in browser.submit(f"/people/me/ssh-keys/{key['id']}/remove").text
