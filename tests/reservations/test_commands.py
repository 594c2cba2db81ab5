from datetime import datetime, timedelta

import pytest

from tests.support.cli import connected


@pytest.fixture
def cli(local_pod, monkeypatch, capsys):
    return connected(local_pod, monkeypatch, capsys)


def test_a_user_reserves_looks_and_cancels(cli):
    made = cli("compose course --gpus 16 --start 'in 2d' --until 3h")

    assert ["state", "reserved"] in made.rows
    (course,) = cli("reservations --json").json
    start, end = (datetime.fromisoformat(course[field]) for field in ("starts_at", "expires_at"))
    assert end - start == timedelta(hours=3)
    assert cli("timeline pod").rows[1][:2] == ["host-1", "reservation"]
    assert "A lease of up to 1d23h59m would fit" in cli("compose long --gpus 1", expect=3).err
    assert "It could start at" in cli("compose more --gpus 1 --start 2d --lease 1h", expect=3).err
    assert "goes with --start" in cli("compose more --gpus 1 --until 3h", expect=2).err
    cli("release course")
    assert "no reservations" in cli("reservations").err


def test_an_admin_schedules_maintenance_and_calls_it_off(cli):
    cli("compose endless --gpus 1")

    added = cli("maintenance add pod --switch jbog-1 --start 2d --until 4h --note Fans")

    assert ["covers", "jbog-1"] in added.rows
    assert added.rows[-1][0] == "endless"
    assert cli("timeline pod").rows[-1][:2] == ["jbog-1", "maintenance"]
    key = cli("maintenance list").rows[1][-1]
    assert cli(f"maintenance show {key}").out == added.out
    cli(f"maintenance remove {key}")
    assert "no maintenance" in cli("maintenance list").err
