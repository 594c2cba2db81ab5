"""People, members, owners and personal tokens at the command line."""

import json

import pytest

from tests.support.api import lines, with_drives
from tests.support.cli import connected
from tests.support.marks import on_sqlite

pytestmark = on_sqlite


@pytest.fixture
def cli_of(api, monkeypatch, capsys):
    api.add_fabric(topology=with_drives(4, hosts=6))
    return lambda caller: connected(caller, monkeypatch, capsys)


def column(outcome, heading):
    head, *rows = outcome.out.splitlines()
    return [row[head.index(heading) :].split()[0] for row in rows]


def test_an_admin_adds_and_changes_a_person(api, cli_of):
    cli = cli_of(api)
    cli("project create vision --quota gpu=8 --person-quota gpu=2")

    assert "default, vision (lead)" in cli("user add Ada@x.org --project default --lead vision").out
    cli("user set ada@x.org --email none --admin")
    user = cli("user set ada@x.org --leave default --json").json

    assert (user["email"], user["admin"]) == (None, True)
    assert cli("project members vision").rows[1][:2] == ["ada@x.org", "lead"]
    assert "no people" in cli("user list --project default").err
    assert "not in a project" in cli("user set ada@x.org --leave default", expect=2).err
    project = cli("project set vision --person-quota nvme=1 --json").json
    assert [each["count"] for each in project["quotas"] + project["person_quotas"]] == [8, 2, 1]
    assert "--person-quota" in cli("project set vision --person-quota 3", expect=2).err


def test_someone_leaves_and_their_work_is_handed_over(api, cli_of):
    lead, ada = api.as_person("lena", "default", role="lead"), api.as_person("ada")
    assert cli_of(lead)("project add-member default ada").out == "ada is a member of default\n"
    ada.compose("big", lines(gpu=8))
    ada.start_composing("later", queue=True)

    left = cli_of(lead)("project remove-member default ada")

    cancelled, _, held = left.out.partition("Still held:")
    assert ("later" in cancelled, "big" in held) == (True, True)
    assert "rackweave user handover ada --to NAME" in left.err
    cli = cli_of(api)
    assert "big" in cli("user disable ada").out
    assert "either --to" in cli("user handover ada", expect=2).err
    assert "Now owned by lena" in cli("user handover ada --to lena --only big").out
    assert cli("user enable ada --json").json["disabled_at"] is None
    assert "big" in cli_of(lead)("user show").out


@pytest.mark.system
def test_every_list_shows_the_owner_and_filters_by_it(api, cli_of):
    people = {name: api.as_person(name, "default") for name in ("ada", "ben")}
    for name, person in people.items():
        person.compose(f"{name}-node", lines(gpu=1))
        person.benchmark(f"{name}-node")
        person.volume(f"{name}-data", size_gib=1, protection="raid1")
        person.sweep(gpus=[1])
    for name, person in people.items():
        person.start_composing(f"{name}-later", lines(gpu=8), queue=True)
    cli = cli_of(people["ada"])

    for listing in (
        "list",
        "queue",
        "volume list",
        "benchmark list",
        "sweep list",
        "events",
        "usage",
    ):
        assert set(column(cli(listing), "OWNER")) - {"-"} == {"ada", "ben"}, listing
        assert set(column(cli(f"{listing} --mine"), "OWNER")) == {"ada"}, listing
        assert set(column(cli(f"{listing} --owner ben"), "OWNER")) == {"ben"}, listing
    for export in ("benchmark export", "usage --format csv"):
        text = cli(f"{export} --mine").out
        assert ('"ada"' in text, '"ben"' in text) == (True, False), export
    run, sweep = (cli(f"{kind} list --owner ben --json").json[0] for kind in ("benchmark", "sweep"))
    shows = ("show ben-node", "volume show ben-data")
    for show in (*shows, f"benchmark show {run['id']}", f"sweep report {sweep['id']}"):
        assert ["owner", "ben"] in cli(show).rows, show
    assert "either --mine or --owner" in cli("list --mine --owner ben", expect=2).err


def test_someone_in_several_projects_is_told_how_to_choose(api, cli_of, monkeypatch, tmp_path):
    api.post("projects", {"name": "vision"})
    cli = cli_of(api.as_person("ada", "default", "vision"))
    rack = tmp_path / "rack.json"

    def project_of(**fields):
        rack.write_text(json.dumps({"compositions": [], **fields}))
        return cli(f"apply -f {rack} --dry-run --json").json["project"]

    assert "add --project default" in cli("compose big --gpus 1", expect=2).err
    monkeypatch.setenv("RACKWEAVE_PROJECT", "vision")
    assert cli("compose big --gpus 1 --json").json["project"] == "vision"
    assert (project_of(), project_of(project="default")) == ("vision", "default")
    shown = cli("whoami").rows
    assert ["user", "ada"] in shown
    assert ["projects", "default,", "vision"] in shown
    assert ["default", "project", "vision"] in shown


def test_a_person_makes_a_token_of_their_own(api, cli_of):
    cli = cli_of(api.as_person("ada", "default"))

    token = cli("token create nightly --expires 30d --json").json

    assert (token["user"], token["kind"]) == ("ada", "personal")
    listed = cli("token list")
    assert [text == "-" for text in column(listed, "LAST USED")] == [False, True]
    assert [text == "-" for text in column(listed, "EXPIRES")] == [True, False]
    assert "--expires: must be" in cli("token create other --expires 400d", expect=2).err
    cli = cli_of(api)
    assert "give --role or --user" in cli("token create mine", expect=2).err
    assert cli("token create laptop --user ada --json").json["expires_at"] is None
