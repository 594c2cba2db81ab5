"""The totals at the top of the fleet's page and of each fabric's."""

from tests.support.api import chassis
from tests.support.console import Browser


def test_the_totals_agree_with_the_capacity_that_the_api_reports(api):
    topology = chassis(3)
    topology["devices"] += [{"kind": "gpu", "model": "A100", "host": "host-1", "count": 2}]
    api.add_fabric("mixed", topology)
    api.add_fabric("shrunk", chassis(4))
    api.configure("shrunk", topology=chassis(3))
    # The host's two built-in GPUs are not claimed, but nobody else can have them.
    api.compose(
        "job", [{"kind": "gpu", "count": 1, "built_in": False}], fabric="mixed", host="host-1"
    )
    browser = Browser(api)

    (gpus,) = api.get("capacity")["items"]

    assert (gpus["free"], gpus["total"]) == (5, 8)
    assert "Hosts 3 of 4 free GPUs 5 of 8 free" in browser.open("/").text
    assert "Hosts 1 of 2 free GPUs 2 of 5 free" in browser.open("/fabrics/mixed").text
