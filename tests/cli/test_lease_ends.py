"""The CLI says how long a lease has left, and what happened when it ended."""

import io

import pytest

from tests.support.api import lines
from tests.support.cli import connected


class Typed(io.StringIO):
    def isatty(self):
        return True


def test_renew_asks_at_a_terminal_before_it_shortens_a_lease(local_pod, monkeypatch, capsys):
    cli = connected(local_pod, monkeypatch, capsys)
    assert "(in 7h59m)" in cli("compose big --gpus 1 --lease 8h").out
    assert cli("renew big").err == cli("renew big --lease 9h").err == ""

    assert "has 8h59m left, to 4h" in cli("renew big --lease 4h").err
    assert "(in 3h59m)" in cli("list").out

    monkeypatch.setattr("sys.stdin", Typed("n\nn\nn\ny\n"))
    cli("renew big --lease 1h", expect=1)
    local_pod.call("PATCH", "projects/default", {"longest_lease_seconds": 7200})
    assert "to 2h" in cli("renew big", expect=1).err
    local_pod.call("PATCH", "projects/default", {"longest_lease_seconds": 0})
    assert local_pod.get("compositions/big")["lease_seconds"] == 4 * 3600

    cli("renew big --lease none")
    assert "which has no end" in cli("renew big --lease 1d", expect=1).err
    cli("renew big --lease 1d")
    cli("renew big --lease 1h --yes")


@pytest.mark.system
def test_list_and_show_say_what_became_of_a_lease_and_its_drives(pod, monkeypatch, capsys):
    lab, other = pod.as_member("lab"), pod.as_member("other")
    ended = lab.start_composing("big", lines(nvme=1), lease_seconds=2)
    lab.until(f"compositions/{ended['id']}", "released")
    cli = connected(lab, monkeypatch, capsys)

    listed, shown = cli("list").err, cli("show big", expect=5)

    assert "big was released at " in listed
    for said in (listed, shown.out):
        assert "its lease ran out" in said
        assert "nvme0: kept until " in said
        assert "(in 2d23h)" in said
        assert "--device nvme0" in said
    assert "its lease ran out" in cli("list --state released").out

    cli("device erase nvme0")

    for said in (cli("list").err, cli(f"show {ended['id']}").out):
        assert "nvme0: erased at " in said
        assert "kept" not in said
    cli = connected(other, monkeypatch, capsys)
    assert "big" not in cli("list").err + cli("show big", expect=5).out
