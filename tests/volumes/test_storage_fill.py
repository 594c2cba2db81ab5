"""Copying files into a volume. A plain folder takes the place of the volume."""

import os
import re
import subprocess

import pytest

from rackweave.agent.storage.fill import Fill
from tests.support.api import eventually
from tests.support.policies import PROJECT, policy_for
from tests.support.processes import ROOT


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "root/set"
    (folder / "a").mkdir(parents=True)
    (tmp_path / "volume").mkdir()
    (tmp_path / "secret").write_text("secret")
    for name in ("a/x", "a b", "a0", "new\nline", os.fsdecode(b"\xff")):
        (folder / name).write_bytes(os.fsencode(name))
    return folder


def filled(tmp_path, folder):
    if account := policy_for(tmp_path).accounts.of(**PROJECT):
        account.take_ownership(tmp_path / "volume", 0o775)
    fill = Fill("mount", str(folder), tmp_path / "volume", [tmp_path / "root"], account)
    eventually(lambda: fill.state.sha256 or fill.state.problem)
    return fill.state


def test_the_manuals_command_gives_the_checksum_of_source_and_copy(tmp_path, source):
    (source / "link").symlink_to("a")
    (tmp_path / "volume/a0").symlink_to(tmp_path / "secret")  # Left by an earlier writer.
    (command,) = re.findall(
        r"^find -L .*", (ROOT / "docs/guides/storage-hosts.md").read_text(), re.M
    )

    state = filled(tmp_path, source)

    for folder in (source, tmp_path / "volume"):
        assert (
            subprocess.check_output(command, shell=True, cwd=folder)[:64].decode() == state.sha256
        )
    assert (state.files, state.bytes) == (6, 20)
    assert (tmp_path / "secret").read_text() == "secret"


@pytest.mark.parametrize(
    ("leads_to", "why"),
    [
        ("../../volume", "not under a data root"),
        (".", "leads back to a folder above it"),
        ("nowhere", "No such file"),
        ("../pipe", "neither a file nor a folder"),
    ],
)
def test_a_bad_link_ends_the_copy_and_is_named(tmp_path, source, leads_to, why):
    os.mkfifo(tmp_path / "root/pipe")
    (source / "link").symlink_to(leads_to)

    state = filled(tmp_path, source)

    assert f"{source}/link: " in state.problem
    assert why in state.problem
    assert not (tmp_path / "volume/link").is_file()


def test_nothing_is_told_of_what_lies_outside_the_roots(tmp_path, source):
    for name in ("secret", "absent"):
        assert "not under a data root" in filled(tmp_path, source / "../.." / name).problem


def test_a_link_in_the_volume_does_not_lead_the_copy_out_of_it(tmp_path, source):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "volume/a").symlink_to(tmp_path / "elsewhere")

    assert filled(tmp_path, source).problem
    assert not list((tmp_path / "elsewhere").iterdir())
