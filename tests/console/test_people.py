"""People, members and owners in the console. Who may open each page is in test_permissions.py."""

import pytest

from tests.support.api import Api, eventually, lines, names, refused, with_drives
from tests.support.console import Browser
from tests.support.marks import on_sqlite

pytestmark = on_sqlite


@pytest.fixture
def site(api):
    api.add_fabric(topology=with_drives(4, hosts=6))
    api.post("projects", {"name": "vision"})
    return api


def place(row, project, role="member"):
    return {f"projects[{row}].project": project, f"projects[{row}].role": role}


def links(page):
    return {tag["href"] for tag in page.tags if tag["tag"] == "a"}


def test_an_admin_adds_and_edits_a_person(site):
    admin = Browser(site)
    twice = admin.try_submit("/people/new", name="ada", **place(1, "vision"), **place(3, "vision"))
    assert twice.alert == "project: vision is named twice"
    assert [tag["name"] for tag in twice.tags if "aria-invalid" in tag] == ["projects[3].project"]

    path = admin.submit("/people/new", name="ada@example.org", **place(0, "vision", "lead")).path

    before, form = site.get("users/ada@example.org"), admin.open(f"{path}/edit").filled
    assert "ada@example.org vision (lead)" in admin.open("/people").text
    admin.submit(f"{path}/edit", **form)
    assert site.get("users/ada@example.org") == before
    admin.submit(f"{path}/edit", **form | place(0, "") | {"email": "", "admin": "true"})
    after = site.get("users/ada@example.org")
    assert (after["projects"], after["email"], after["admin"]) == ([], None, True)
    assert "has changed" in admin.try_submit(f"{path}/edit", **form).alert


def test_disabling_says_what_it_will_do_and_leads_to_the_handover(site):
    admin, ada = Browser(site), site.as_person("ada", "vision")
    site.as_person("ben", "vision")
    session = Browser(ada)
    big, _other = ada.compose("big", lines(gpu=7)), ada.compose("other", lines(gpu=1))
    ada.start_composing("later", queue=True)

    cancelled, _, held = admin.open("/people/ada/disable").text.partition("What stays")
    assert ("composition later" in cancelled, "composition big" in held) == (True, True)
    page = admin.submit("/people/ada/disable")

    assert session.try_open("/").path == "/sign-in"
    assert f"{page.path}/handover" in links(page)
    assert "tick what" in admin.try_submit("/people/ada/handover", to="ben").alert
    assert "Now owned by ben" in admin.submit("/people/ada/handover", to="ben", work=big["id"]).text
    assert [work["name"] for work in site.get("users/ada/work")["holds"]] == ["other"]
    admin.submit("/people/ada/enable")
    assert site.get("users/ada")["disabled_at"] is None


def test_a_newcomer_is_told_what_to_do_and_a_lead_lets_them_in(site):
    lead, ada = Browser(site.as_person("lena", "vision", role="lead")), site.as_person("ada")
    newcomer = Browser(ada)
    assert "rackweave project add-member PROJECT ada" in newcomer.first.text
    assert "/compose" not in links(newcomer.first)

    assert "ada member Remove" in lead.submit("/projects/vision/members", user="Ada").text

    assert "/compose" in links(newcomer.open("/"))
    assert "Remove" not in newcomer.open("/projects/vision").text
    ada.compose("big")
    assert "composition big" in lead.open("/projects/vision/members/ada/remove").text
    assert "Hand over what ada holds" in lead.submit("/projects/vision/members/ada/remove").text


def test_a_person_makes_and_revokes_a_token(site):
    ada = Browser(site.as_person("ada", "vision"))

    issued = ada.submit("/people/me/tokens/new", name="nightly", expires_at="30d")

    (secret,) = [tag["value"] for tag in issued.tags if tag.get("id") == "secret"]
    program = Api(site.url, secret)
    token = program.get("whoami")
    assert "nightly active member ada never" not in ada.open("/people/me").text  # It has been used.
    assert "in 30 days" in ada.open("/people/me").text
    assert "nightly revoked" in ada.submit(f"/tokens/{token['id']}/revoke").text
    refused(program.attempt("GET", "whoami"), 401, "unauthenticated")


def test_the_limits_form_keeps_and_changes_the_quotas_for_each_person(site):
    admin, path = Browser(site), "/projects/vision"
    before = site.call("PATCH", "projects/vision", {"person_quotas": lines(gpu=2)})
    form = {k: v for k, v in admin.open(path).filled.items() if k not in ("from", "to", "owner")}

    admin.submit(path, **form)
    assert site.get("projects/vision") == before
    wrong = admin.try_submit(path, **form | {"person_quotas[2].count": "1"})
    assert wrong.alert == "quota for each person: a second quota for gpu"
    admin.submit(path, **form | {"person_quotas[0].count": "3"})
    assert "you hold 0 of 3" in Browser(site.as_person("ada", "vision")).open(path).text


def test_lists_filter_by_owner(site):
    ada, ben = (site.as_person(name, "vision") for name in ("ada", "ben"))
    ben.compose("bens", lines(gpu=1))
    ben.benchmark("bens")
    ben.volume("bens", protection="raid1")
    ben.post("sweeps", {"name": "bens", "job": {"workload": "vgg19"}, "matrix": {"gpus": [1]}})
    ben.start_composing("bens-later", lines(gpu=8), queue=True)
    browser = Browser(ada)

    for path in ("/compositions", "/queue", "/volumes", "/benchmarks", "/sweeps", "/events"):
        assert " bens" in browser.open(path, owner="ben").text, path
        assert " bens" not in browser.open(path, mine="on").text.partition("Only mine")[2], path
    assert "vision ben GPUs" in browser.open("/projects").text
    assert "vision ben GPUs" not in browser.open("/projects", mine="on").text


def test_someone_in_several_projects_must_choose_one(site):
    ada = Browser(site.as_person("ada", "default", "vision"))

    for path in ("/compose", "/volumes/new", "/sweeps/new"):
        assert ada.open(path).filled["project"] == "", path
    assert "you are in several" in ada.try_submit("/compose", name="big", gpu="1").alert
    ada.submit("/compose", name="big", gpu="1", project="vision")
    assert site.get("compositions/big")["project"] == "vision"


@pytest.mark.system
def test_only_its_owner_is_offered_a_kept_drive(site):
    ada, ben = (site.as_person(name, "vision") for name in ("ada", "ben"))
    (drive,) = names(ada.compose("big", lines(nvme=1), lease_seconds=1))
    eventually(lambda: ada.get(f"devices/{drive}")["state"] == "kept")

    assert "Erase now Compose with" in Browser(ada).open(f"/devices/{drive}").text
    colleague = Browser(ben)
    shown = colleague.open(f"/devices/{drive}").text
    assert ("kept for ada in" in shown, "Erase now" in shown) == (True, False)
    assert colleague.try_open(f"/devices/{drive}/erase").status == 403
