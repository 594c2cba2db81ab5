"""What the server concludes from a check on a project's own composition."""

import pytest

from tests.support import cli as command_line
from tests.support.api import blamed, eventually, lines, names
from tests.support.checks import WRONG, Checker, real_site
from tests.support.console import Browser
from tests.support.marks import on_sqlite


@pytest.fixture
def site(api):
    with real_site(api, 6, 2) as (checker, host):
        checker.host = host
        yield checker


def named(*numbers):
    return [{"device": f"gpu{number}"} for number in numbers]


def verdicts(report):
    return {gpu["device"]: gpu["verdict"] for gpu in report["gpus"] if gpu["verdict"] != "passed"}


def findings(report):
    return [f"{gpu['device']} {text}" for gpu in report["gpus"] for text in gpu["findings"]]


@pytest.mark.system
@on_sqlite
def test_slow_busy_and_hung_gpus_are_named_and_stay_in_service(api, site, monkeypatch, capsys):
    api.compose(devices=named(*range(8)))
    far = {"from_host_gbytes_per_s": 12, "together_gbytes_per_s": 6}

    report = site.check(
        gpu0={"matrix_tflops": 235, "xids": [13]},
        gpu1={"matrix_tflops": 200},
        gpu2={"to_host_gbytes_per_s": 6},
        gpu3={"matrix_tflops": 100, "other_processes": 1},
        gpu4={"error": "it <hung>"},
        gpu5={"throttled_by": ["heat"]},
        gpu6=far,
        gpu7=far,
    )

    assert findings(report) == [
        "gpu0 raised Xid 13, which need not be a fault of the GPU",
        "gpu1 multiplies matrices at 200.0 TFLOP/s, 20% below the median (250.0) "
        "of 5 sibling(s) in this node",
        "gpu2 copies to the host at 6.0 GB/s, 76% below the median (25.0) "
        "of 3 sibling(s) on its switch",
        "gpu3 was busy with another process, so its rates were not compared",
        "gpu4 did not finish its tests",
        "gpu5 was throttled (heat)",
    ]
    unsure = dict.fromkeys(["gpu3", "gpu4"], "inconclusive")
    assert verdicts(report) == dict.fromkeys(["gpu1", "gpu2", "gpu5"], "slow") | unsure
    assert any("gpu7 share an uplink" in note for note in report["notes"])
    assert all(device["in_service"] for device in api.items("devices"))
    assert api.get("compositions/big")["state"] == "ready"
    (run,) = api.items("benchmarks")
    cli = command_line.connected(api, monkeypatch, capsys)
    assert "gpu5 was throttled" in cli(f"benchmark show {run['id']}").out
    assert "multiplies matrices" in cli("device show gpu1").out
    assert "gpu4: it &lt;hung&gt;" in api.attempt("GET", f"benchmarks/{run['id']}/report.html").text
    assert "20% below the median" in Browser(api).open("/devices/gpu1").text
    assert "hung" not in str(site.device("gpu4"))  # Other projects can read that.


def test_a_lone_gpu_is_held_against_its_history_and_the_rest_of_the_site(api, site):
    api.compose(devices=named(0))
    assert site.check()["gpus"][0]["compared_with"] == []

    for _ in range(3):  # Its slow rates never become its usual ones.
        (finding,) = findings(site.check(gpu0={"memory_gbytes_per_s": 900}))
        assert finding.endswith("(1,300.0) of 1 earlier check(s) of its own")

    api.release()
    api.compose(devices=named(1))
    (finding,) = findings(site.check(gpu1={"matrix_tflops": 100}))
    assert finding.endswith("of 1 GPU(s) of its model elsewhere")


@on_sqlite
def test_a_peer_link_is_held_only_against_links_like_it(api, site):
    api.compose(devices=named(0, 1, 2, 3))
    rates = {(0, 1): 200, (1, 0): 200, (2, 3): 200, (1, 2): 24, (2, 1): 24, (3, 0): 5}
    peers = [
        {"source": a, "target": b, "gbytes_per_s": rate, "nvlink": rate > 99, "corrupts": b == 3}
        for (a, b), rate in rates.items()
    ]

    assert findings(site.check(peers=peers)) == [
        "gpu2 sent data that reached gpu3 changed",
        "gpu3 copies to gpu0 at 5.0 GB/s, 79% below the median (24.0) of 2 link(s) like it",
    ]


@on_sqlite
@pytest.mark.parametrize(
    "fault", [{"wrong_words": 1}, {"uncorrected_ecc_errors": 1}, {"xids": [79], "error": "hung"}]
)
def test_a_faulty_gpu_is_taken_out_and_its_composition_repaired(api, site, fault):
    api.compose(devices=named(0, 1))

    assert verdicts(site.check(gpu1=fault)) == {"gpu1": "faulty"}

    assert not site.device("gpu1")["in_service"]
    assert api.get("compositions/big")["reason"].startswith("gpu1 ")
    repaired = api.post("compositions/big/repair", wait=10)
    assert (repaired["state"], "gpu1" in names(repaired)) == ("ready", False)


@on_sqlite
def test_a_restart_of_the_agent_does_not_clear_the_fault(api, site):
    api.compose(devices=named(0, 1))
    site.check(gpu1=WRONG)

    site.host.instance = "second"

    eventually(lambda: api.actions().count("composition.degraded") == 2)
    assert "gpu1 got 3 matrix" in api.get("compositions/big")["reason"]


@pytest.mark.system
def test_forged_faults_cost_two_gpus_until_the_server_has_tested_them(api, site):
    member = api.as_member("lab")
    member.compose(devices=named(*range(6)))

    site.check(by=member, **{f"gpu{n}": WRONG for n in range(8)})

    assert [d["name"] for d in api.items("devices") if not d["in_service"]] == ["gpu0", "gpu1"]
    member.release()
    burn_ins = []
    for _ in range(2):
        assignment = site.take()
        burn_ins.append((assignment["gpus"], assignment["job"].get("burn_in_seconds")))
        site.finish(assignment, gpu1=WRONG, gpu5=WRONG)
    assert burn_ins == [(2, 600), (4, None)]
    out = [name for n in range(8) if not site.settled(name := f"gpu{n}")["in_service"]]
    assert out == ["gpu1", "gpu5"]


@on_sqlite
def test_a_simulated_check_compares_nothing_and_takes_nothing_out(pod):
    pod.compose(devices=lines(gpu=3))
    checker = Checker(pod, pod.as_agent())

    report = checker.check(gpu0={"matrix_tflops": 1}, gpu1=WRONG)

    assert verdicts(report) == {"gpu1": "faulty"}
    assert checker.device("gpu1")["in_service"]
    assert checker.device("gpu1")["last_check"]["simulated"]
    assert pod.get("compositions/big")["state"] == "ready"


@on_sqlite
def test_a_check_needs_one_node_with_gpus(pod):
    pod.compose("drive", devices=lines(nvme=1))

    reply = pod.attempt("POST", "benchmarks", {"composition": "drive", "workload": "check"})

    assert blamed(reply) == ["composition"]
