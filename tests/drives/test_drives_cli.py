"""Freeing held drives, and being asked before data is lost."""

import io
import sys

import pytest

from tests.support import cli as command
from tests.support.api import lines, names


@pytest.fixture
def cli(local_pod, monkeypatch, capsys):
    return command.connected(local_pod, monkeypatch, capsys)


@pytest.fixture
def answer(monkeypatch):
    """Simulate a user at a terminal. An optional action runs before they type the answer."""

    def sit_down(text, meanwhile=lambda: None):
        class Terminal(io.StringIO):
            def isatty(self):
                return True

            def readline(self):
                meanwhile()
                return text

        monkeypatch.setattr(sys, "stdin", Terminal())

    return sit_down


@pytest.fixture
def held(local_pod):
    local_pod.call("DELETE", "fabrics/pod")
    local_pod.add_fabric(drives_with_data=["nvme0", "nvme1"])
    return local_pod


@pytest.mark.parametrize("verb", ["erase", "declare-blank"])
def test_drives_are_freed_by_name_or_all_at_once(held, cli, answer, verb):
    cli(f"device {verb} --all", expect=2)
    cli(f"device {verb} nvme0 nvme9", expect=5)
    answer("n")
    assert "nvme0-1" in cli(f"device {verb} nvme0 nvme1", expect=1).err
    assert held.devices_in("held") == ["nvme0", "nvme1"]

    answer("y")
    assert [drive["state"] for drive in cli(f"device {verb} nvme0 --json").json] == ["free"]
    assert [row[0] for row in cli(f"device {verb} --fabric pod --all").rows[1:]] == ["nvme1"]
    assert held.everything_is_free()


def test_erasing_all_spares_a_drive_that_is_out_of_service(held, cli):
    cli("device disable nvme0")

    cli("device erase --fabric pod --all")

    assert held.get("devices/nvme0")["contents"] == "unknown"


def test_an_erase_that_fails_says_why_and_exits_with_1(held, cli):
    held.configure(faults=[{"call": "erase"}])

    assert "nvme0 is held: it was not erased" in cli("device erase nvme0", expect=1).err


def test_release_and_a_shrink_name_the_drives_that_they_would_erase(local_pod, cli, answer):
    local_pod.compose(devices=lines(gpu=2, nvme=2))
    answer("")

    assert "All data on nvme0-1 will be erased" in cli("release big", expect=1).err
    assert "All data on nvme1 will be erased" in cli("resize big --nvme 1", expect=1).err
    cli("resize big --gpus 1")
    assert names(local_pod.get("compositions/big")) == ["gpu0", "nvme0", "nvme1"]

    cli("resize big --nvme 1 --yes")
    answer("y", meanwhile=lambda: local_pod.resize("big", lines(gpu=1, nvme=2)))
    assert "changed while you were asked" in cli("release big", expect=6).err
    answer("yes")
    cli("release big")
    assert local_pod.everything_is_free()


def test_a_lease_of_0_is_refused_and_none_has_no_end(local_pod, cli):
    cli("compose big --gpus 1 --lease 0", expect=2)
    cli("compose big --gpus 1 --lease 1h")

    assert "now or never" in cli("renew big --lease 0", expect=2).err
    assert cli("renew big --lease none --json").json["expires_at"] is None


def test_deleting_a_volume_or_a_fabric_is_asked_about_too(local_pod, cli, answer):
    local_pod.volume(protection="none")
    answer("n\n")

    assert "Delete all data on data" in cli("volume delete data", 1).err
    assert "nothing was changed" in cli("fabric remove pod", 1).err
    assert local_pod.get("volumes/data")["state"] == "ready"
    assert cli("volume delete data --yes").out == "data is deleted\n"
