"""Quotas, usage and tokens in the console."""

import logging

from tests.support.api import Api, lines, refused
from tests.support.console import MARKUP, Browser


def inputs(page):
    return {tag.get("name") or tag["id"]: tag for tag in page.tags if tag["tag"] == "input"}


def quota(row, count, kind="gpu", model=""):
    parts = {"kind": kind, "model": model, "count": count}
    return {f"quotas[{row}].{part}": value for part, value in parts.items()}


def test_an_admin_sets_limits_and_lifts_them(local_pod):
    admin = Browser(local_pod)
    limits = {"longest_lease_seconds": "2d", "volume_quota_gib": "2048", "highest_priority": "3"}
    quotas = quota(0, "4") | quota(1, "", "nic") | quota(2, "0", "nvme")

    path = admin.submit("/projects/new", name="vision", **quotas, **limits).path
    local_pod.compose("big", lines(gpu=4), project="vision")

    shown = admin.open("/projects").text
    assert "GPUs 4 of 4 full Drives 0 of 0 Volumes 0 GiB of 2 TiB Longest lease 2d" in shown
    before = local_pod.get("projects/vision")
    as_it_is = {name: tag["value"] for name, tag in inputs(admin.open(path)).items()}
    admin.submit(path, **as_it_is, **{"quotas[0].kind": "gpu", "quotas[1].kind": "nvme"})
    assert local_pod.get("projects/vision") == before

    assert "GPUs 4 of 2 over" in admin.submit(path, **quota(0, "2"), **quota(1, "", "nvme")).text
    after = local_pod.get("projects/vision")
    assert [after[name] for name in limits] == [None, None, 0]
    assert [one["kind"] for one in after["quotas"]] == ["gpu"]


def test_a_refused_form_keeps_what_was_typed_and_marks_the_row_to_blame(local_pod):
    admin = Browser(local_pod)
    local_pod.post("projects", {"name": "vision", "quotas": lines(gpu=4)})
    before = local_pod.get("projects/vision")

    for wrong, name in (
        (quota(2, "2", model=MARKUP), "quotas[2].model"),
        (quota(4, "many"), "quotas[4].count"),
        ({"longest_lease_seconds": "8"}, "longest_lease_seconds"),
    ):
        page = admin.try_submit("/projects/vision", **quota(0, ""), **wrong)

        fields = inputs(page)
        assert [key for key, tag in fields.items() if "aria-invalid" in tag] == [name]
        assert (fields[name]["value"], fields["quotas[0].count"]["value"]) == (wrong[name], "")
    twice = admin.try_submit("/projects/vision", **quota(0, "1"), **quota(2, "2"))
    assert twice.alert == "quota: a second quota for gpu"
    assert "exists" in admin.try_submit("/projects/new", name="vision").alert
    assert local_pod.get("projects/vision") == before


def test_usage_is_for_a_period_and_for_the_projects_that_one_may_see(local_pod):
    member = local_pod.as_member("vision")
    member.compose("small", lines(gpu=1))
    local_pod.compose("big", lines(nvme=1))
    admin, own = Browser(local_pod), Browser(member).open("/projects")

    page = admin.open("/projects", **{"to": "9999-12-31"})

    assert "vision the project GPUs, A100-PCIE-40GB under 0.1" in own.text
    assert "default the project Drives" in page.text
    assert "default" not in own.text
    assert "Set limits" not in own.text
    assert "NVMe drives, " not in admin.open("/projects/vision").text
    (export,) = [tag["href"] for tag in page.tags if "usage.csv" in tag.get("href", "")]
    assert '"vision","gpu"' in admin.open(export).reply.text
    past = {"from": "2020-03-01", "to": "2020-03-01"}
    assert "No devices were held" in admin.open("/projects", **past).text
    assert "not be before" in admin.try_open("/projects", **past | {"to": "2020-02-01"}).alert
    assert "not one date and time" in admin.try_open("/projects", to=MARKUP).alert


def test_a_secret_is_shown_once_and_works_until_it_is_revoked(local_pod, caplog):
    caplog.set_level(logging.DEBUG, "rackweave")
    admin = Browser(local_pod)
    page = admin.try_submit("/tokens/new", name="ci", role="member")
    assert page.alert == "Project: required for the role member"
    assert inputs(page)["name"]["value"] == "ci"

    issued = admin.submit("/tokens/new", name="ci", role="member", project="default")

    secret = inputs(issued)["secret"]["value"]
    holder = Api(local_pod.url, secret)
    revoke = f"/tokens/{holder.get('whoami')['id']}/revoke"
    assert (issued.reply.history, issued.reply.headers["cache-control"]) == ([], "no-store")
    later = [admin.open(path) for path in ("/tokens", "/events", revoke)]
    assert secret not in "".join(page.reply.text for page in later) + caplog.text
    assert "your own token" not in later[-1].text
    assert "yours" not in admin.open("/tokens", name="ci").text
    assert "No such token" in admin.open("/tokens", name=MARKUP).text
    assert "ci revoked" in admin.submit(revoke).text
    refused(holder.attempt("GET", "whoami"), 401, "unauthenticated")

    assert "This is your own token" in admin.open("/tokens/admin/revoke").text
    assert admin.try_submit("/tokens/admin/revoke").path == "/sign-in"
    assert admin.try_open("/tokens").path == "/sign-in"
