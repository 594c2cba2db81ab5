"""The agent's measuring of GPUs, on a folder for a host."""

from types import SimpleNamespace

import pytest

from rackweave.agent.host.health import utilization
from rackweave.agent.host.loop import HostLoop
from tests.support.api import eventually
from tests.support.fake_host import FakeHost, expected, write


@pytest.fixture
def host(tmp_path):
    host = FakeHost(tmp_path / "host")
    host.add("gpu0")
    host.settings("gpu0")["persistent"] = 1
    host.samples.seconds_between_reads = 0
    return host


def reading(host):
    (found,) = host.manager.report("i").gpus
    return found


def idle_after(host, seconds):
    host.samples.elapse(seconds)
    return round(reading(host).measured.idle_seconds, 1)


def test_a_gpu_that_a_notebook_only_holds_is_idle_for_longer_than_the_buffer_lasts(host):
    host.settings("gpu0")["persistent"] = 0
    host.process(7, "python", opens=host.device_file("gpu0"))

    assert [idle_after(host, 10) for _ in range(3)] == [9.8, 19.8, 29.8]
    assert reading(host).measured.percent == 0


def test_a_burst_that_left_the_buffer_before_the_report_is_seen_while_the_agent_waits(
    host, monkeypatch
):
    monkeypatch.setattr(utilization, "SAMPLE_SECONDS", 0.005)
    reports = []

    def long_poll(*_, body, wait):
        reports.append(body["gpus"][0]["measured"])
        host.samples.elapse(0.2, gpu0=50)
        host.samples.seconds_between_reads, before = 8, host.samples.reads
        eventually(lambda: host.samples.reads >= before + 3)
        return {"task": None}

    host.samples.elapse(10)
    loop = HostLoop(SimpleNamespace(call=long_poll), "i", host.manager)
    loop.exchange(None, 20)
    loop.exchange(None, 20)

    before, after = reports
    assert before["percent"] == 0 < after["percent"]
    assert after["idle_period"] != before["idle_period"]
    assert after["idle_seconds"] > 24


@pytest.mark.parametrize(
    ("interruption", "idle"),
    [
        (lambda host: host.samples.elapse(0.2, gpu0=1), 4),
        (lambda host: host.samples.elapse(11), 14),
        (lambda host: setattr(host.samples, "clock", host.samples.clock + 3600 * 10**6), 3.8),
        (lambda host: host.samples.decoding.update(gpu0=30), 0),
        (lambda host: host.answer("verify", expected("gpu0", arriving=True)), 14),
    ],
    ids=["a burst", "missed samples", "a step of the clock", "video", "a new holder"],
)
def test_the_idle_time_starts_again_after(host, interruption, idle):
    assert [idle_after(host, 10) for _ in range(3)][-1] == 29.8

    interruption(host)

    assert idle_after(host, 4) == idle


def test_the_mean_is_of_the_last_ten_minutes(host):
    for percent in [100] * 60 + [20] * 30 + [0] * 30:
        host.samples.elapse(10, gpu0=percent)
        host.manager.gpu_monitor.sample() or reading(host)

    assert reading(host).measured.percent == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda host: host.settings("gpu0").update(mig=[1, 1]), "MIG mode"),
        (lambda host: host.settings("gpu0").update(persistent=0), "persistence mode is off"),
        (lambda host: write(host.places["gpu0"], vendor="0x1002"), "only NVIDIA"),
        (lambda host: setattr(host, "nvml_loads", False), "does not answer"),
    ],
)
def test_a_gpu_that_cannot_be_measured_is_unknown_and_is_not_woken(host, spoil, why):
    host.samples.elapse(10)
    spoil(host)

    found = reading(host)

    assert (found.measured, why in found.unknown, host.samples.reads) == (None, True, 0)


def test_a_driver_that_takes_no_samples_or_stops_does_not_make_a_gpu_idle(host, monkeypatch):
    assert reading(host).unknown == "NVML gives no samples"
    assert idle_after(host, 10) == 9.8

    monkeypatch.setattr(utilization, "_LONGEST_PERIOD_SECONDS", 0)

    assert reading(host).unknown == "NVML gives no samples"
