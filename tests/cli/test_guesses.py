"""What people guess works if it only reads, and otherwise points to the command to type."""

import pytest

from rackweave.cli import guesses
from rackweave.cli.main import every_command
from tests.support.api import lines
from tests.support.cli import connected


@pytest.fixture
def cli(local_pod, monkeypatch, capsys):
    local_pod.compose("big", lines(gpu=1), lease_seconds=3600)
    return connected(local_pod, monkeypatch, capsys)


def test_a_guess_that_reads_does_what_the_real_command_does(cli):
    for guess, real in {
        "help": "--help",
        "-h": "--help",
        "device disable -h": "device disable --help",
        "help device disable": "device disable --help",
        "help ssh big reboot": "ssh --help",
        "help logs": "job logs --help",
        "ps --json": "list --json",
        "status --json": "list --json",
        "status big --json": "show big --json",
        "hosts": "host list",
        "get hosts": "host list",
        "list hosts": "host list",
        "show host host-1": "host show host-1",
        "device describe gpu0": "device show gpu0",
    }.items():
        assert cli(guess).out.strip() == cli(real).out.strip() != "", guess


def test_a_guess_that_would_change_something_only_points(cli, local_pod):
    before = local_pod.actions()

    for guess, meant in {
        "rm big": "rackweave release: ",
        "extend big 2h": "is not added to the time that is left",
        "create x": "rackweave compose: ",
        "delete volume data": "rackweave volume delete: ",
        "token rm admin": "rackweave token revoke: ",
        "job submit train.py": "rackweave run: ",
        "device wipe nvme0": "rackweave device erase: ",
        "free": "rackweave capacity: ",
        "invite ada": "rackweave user invite: ",
    }.items():
        assert meant in cli(guess, expect=2).err, guess

    assert "there is no sweep 'x'" in cli("sweep show x", expect=5).err
    assert "restore" not in cli("create", expect=2).err
    assert local_pod.actions() == before


def test_every_command_that_a_guess_names_exists():
    paths = [f"{path} " for path in every_command()]
    meant = {each for listed in guesses._MEANINGS.values() for each in listed.split(", ")}

    for each in meant | {line.partition(" --")[0] for line in guesses._READING.values()}:
        assert any(path.endswith(f" {each} ") for path in paths), each


def test_an_error_gives_the_flag_or_the_command_to_type(cli):
    for line, said in {
        "compose x --gpus 2000": "error: --gpus: must be at most ",
        "fabric configure pod --burn-in 100d": "error: --burn-in: must be at most 7d",
        "compose x --gpus 1 --nvme 1 --min-nvme-capacity -1": "error: --min-nvme-capacity: ",
        "compose x --gpus 1 --queue --start 9am --lease 1h": "cannot be combined with --start",
        "compose x --gpus 12 --same-chassis required": "would fit, with --same-chassis preferred",
        "compose x --gpus 1 --host same_socket_1": "--host: there is no host '",
        "volume create v --size 1G --multi-writer": "this needs --raw",
        "benchmark run big resnet50 --source /a": "resnet50 takes --images, or --shards",
        "user invite ada": "rackweave user add ada",
        "project add-member default ada": "rackweave user add ada",
    }.items():
        assert said in cli(line, expect=None).err, line


def test_timeline_needs_a_fabric_only_if_there_are_several(cli, local_pod):
    assert "big" in cli("timeline").out

    local_pod.add_fabric("other")

    assert "there are pod, other" in cli("timeline", expect=2).err


def test_devices_are_disabled_by_names_or_chassis_and_a_faulty_one_stays_out(cli, local_pod):
    assert "did you mean 'gpu2'" in cli("device disable gpu1 gpu22", expect=5).err
    assert local_pod.devices_in("unavailable") == []

    cli("device disable gpu1 gpu9 --note ECC")
    cli("device disable --chassis jbog-2 --note fans")
    assert set(local_pod.devices_in("unavailable", kind="gpu")) == {
        f"gpu{n}" for n in (1, *range(8, 16))
    }

    assert "gpu9 stays out of service: ECC" in cli("device enable --chassis jbog-2").err
    assert local_pod.devices_in("unavailable") == ["gpu1", "gpu9"]

    cli("device disable --chassis tor")
    assert local_pod.devices_in("free") == []


def test_devices_are_listed_by_host_and_by_whether_they_are_in_service(cli):
    cli("compose small --device gpu12 --host host-2")
    cli("device disable gpu5")

    def listed(flags):
        return [device["name"] for device in cli(f"device list {flags} --json").json]

    assert (listed("--host host-2"), listed("--out-of-service")) == (["gpu12"], ["gpu5"])
    assert listed("--built-in") == []
