"""A real agent process, running real training."""

import psutil
import pytest

from rackweave.agent.jobs import environment
from rackweave.agent.jobs.job import Command
from rackweave.agent.jobs.outbox import FinalReport, Outbox
from rackweave.agent.jobs.process import JobProcess
from tests.support.api import SETTLE, eventually
from tests.support.played_agent import PlayedAgent
from tests.support.processes import free_port, living
from tests.support.results import succeeded
from tests.support.samples import write_images, write_text

ENDLESS = 10**8


@pytest.fixture
def api(local_pod):
    local_pod.compose()
    return local_pod


@pytest.fixture
def agent(processes, api, data):
    return processes.agent(api, "--data-root", data)


def training_processes(api, run, agent):
    eventually(lambda: (api.get(f"benchmarks/{run['id']}")["progress"] or {}).get("loss"))
    return psutil.Process(agent.pid).children(recursive=True)


@pytest.mark.system
def test_the_transformer_learns_from_synthetic_text_and_reports_all_about_it(api, agent):
    run = api.benchmark(workload="transformer", steps=30)

    result = succeeded(api, run)

    assert (result["basis"], result["unit"], result["simulated_fabric"]) == (
        "measured",
        "tokens/s",
        True,
    )
    assert result["last_loss"] < 0.8 * result["first_loss"]
    settings = result["settings"]
    assert result["rate"] * result["seconds"] == pytest.approx(30 * settings["batch_size"])
    assert settings["warmup_steps"] > 0
    assert (result["hardware"]["device"], result["hardware"]["gpus"]) == ("cpu", [])
    assert api.log(run)[-1].startswith("step 35/35")


@pytest.mark.system
def test_two_processes_train_together_on_parallel_text(api, agent, data):
    source, target = write_text(data)
    files = {"source": str(source), "target": str(target)}

    result = succeeded(
        api, api.benchmark(workload="transformer", data=files, processes=2, steps=30)
    )

    assert result["dataset"].items() >= {"kind": "text", "samples": 400, "skipped": 0}.items()
    assert result["last_loss"] < 0.6 * result["first_loss"]
    one_process_at_most = 30 * result["settings"]["batch_size"]
    assert one_process_at_most < result["rate"] * result["seconds"] < 2 * one_process_at_most


@pytest.mark.system
@pytest.mark.thorough
def test_a_corrupt_image_is_skipped_and_counted(api, agent, data):
    (write_images(data) / "red/broken.jpg").write_bytes(b"\xff\xd8 not a picture")

    result = succeeded(api, api.benchmark(data={"images": str(data)}, steps=10, precision="amp"))

    assert result["dataset"].items() >= {"samples": 37, "classes": 3, "skipped": 1}.items()
    assert result["settings"]["compute_type"] == "bfloat16"


@pytest.mark.system
@pytest.mark.thorough
def test_a_run_that_diverges_fails_with_advice(api, agent):
    ended = api.outcome(api.benchmark(learning_rate=100, steps=2000))

    assert (ended["state"], ended["result"]) == ("failed", None)
    assert "try a learning_rate below 100" in ended["reason"]


@pytest.mark.system
def test_the_agent_reads_nothing_outside_its_roots_whatever_the_server_sends(
    processes, api, data, tmp_path
):
    outside = write_images(tmp_path / "private", each=1)
    (data / "link").symlink_to(outside)
    paths = [outside, data / "link", data / "absent"]
    runs = [api.benchmark(data={"images": str(path)}) for path in paths]

    processes.agent(api, "--data-root", data)

    reasons = [api.outcome(run)["reason"] for run in runs]
    assert ["not under a data root" in reason for reason in reasons] == [True, True, False]
    assert "there is no folder" in reasons[2]


@pytest.mark.system
def test_cancel_ends_the_whole_process_tree_and_the_agent_lives_on(api, agent, data):
    run = api.benchmark(data={"images": str(write_images(data))}, steps=ENDLESS, processes=2)
    tree = training_processes(api, run, agent)
    # The supervisor, the launcher, the fork server, two workers and their loaders.
    assert len(tree) >= 7
    assert not any("RACKWEAVE_TOKEN" in process.environ() for process in tree)
    listeners = [c for p in tree for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {listener.laddr.ip for listener in listeners} <= {"127.0.0.1", "::1"}
    eventually(lambda: any("step 1/" in line for line in api.log(run)))

    assert api.post(f"benchmarks/{run['id']}/cancel", wait=SETTLE)["state"] == "cancelled"

    assert living(tree) == []
    assert not any("Traceback" in line for line in api.log(run))
    assert agent.poll() is None


@pytest.mark.system
def test_a_time_out_ends_the_run(api, agent):
    ended = api.outcome(api.benchmark(steps=ENDLESS, timeout_seconds=2))

    assert (ended["state"], ended["reason"]) == ("failed", "timed out after 2 s")
    assert psutil.Process(agent.pid).children(recursive=True) == []


@pytest.mark.system
def test_a_killed_agent_takes_its_processes_with_it_and_fails_the_job(processes):
    _, api = processes.server(agent_timeout_seconds=4)
    api.add_fabric()
    api.compose()
    agent = processes.agent(api)
    run = api.benchmark(steps=ENDLESS)
    tree = training_processes(api, run, agent)

    agent.kill()

    assert "the agent on host-1 was lost" in api.outcome(run)["reason"]
    assert eventually(lambda: not living(tree))


@pytest.mark.system
def test_a_result_outlives_the_server_and_the_agent(processes, tmp_path):
    port = free_port()
    server, api = processes.server(port, agent_timeout_seconds=4)
    api.add_fabric()
    api.compose()
    agent = processes.agent(api)
    run = api.benchmark(steps=5)
    eventually(lambda: psutil.Process(agent.pid).children())

    server.kill()
    (kept,) = eventually(lambda: list(tmp_path.glob("data/outbox/*/*.json")))
    agent.kill()
    _, api = processes.server(port, agent_timeout_seconds=1)
    assert api.outcome(run)["cause"] == "agent_lost"
    processes.agent(api)

    api.until(f"benchmarks/{run['id']}", "succeeded")
    assert succeeded(api, run)["settings"]["steps"] == 5
    assert api.log(run)[-1].startswith("step 10/10")
    assert eventually(lambda: not kept.exists())


@pytest.mark.system
def test_a_saved_result_that_cannot_be_read_or_is_refused_stays_and_stops_nothing(
    processes, api, tmp_path
):
    run, earlier = api.benchmark(), PlayedAgent(api.as_agent())
    earlier.take()
    report = {"instance": earlier.instance, "lines": [], "lines_sent": 0}
    outbox = Outbox(tmp_path / "data", "pod", "host-1")
    outbox.save(FinalReport(benchmark_id=run["id"], outcome={"measurement": {}}, **report))
    (kept,) = tmp_path.glob("data/outbox/*/*.json")
    kept.with_name("a.json").write_text("{")

    agent = processes.agent(api)

    assert "the server refused the result: measurement" in api.outcome(run)["reason"]
    assert "a.json cannot be read" in agent.log.read_text()
    assert (kept.exists(), agent.poll()) == (True, None)


@pytest.mark.system
def test_an_agent_that_is_stopped_says_so(api, agent):
    run = api.benchmark(steps=ENDLESS)
    eventually(lambda: psutil.Process(agent.pid).children())

    agent.terminate()

    assert api.outcome(run)["reason"] == "the agent was stopped"
    assert agent.wait() == 0


@pytest.mark.system
def test_an_agent_needs_a_live_token_for_its_host(processes, api, agent):
    as_admin = processes.rackweave("agent", url=api.url, token=api.token)
    api.call("DELETE", "tokens/agent-0")

    assert (as_admin.wait(), agent.wait()) == (4, 4)
    assert "--role agent --host" in as_admin.log.read_text()
    assert "revoked" in agent.log.read_text()


def test_a_job_of_any_kind_sees_only_its_nodes_gpus_and_has_its_output_logged(tmp_path):
    env = environment.for_job(tmp_path, tmp_path, ["GPU-a", "GPU-b"])
    command = Command(["sh", "-c", "echo $CUDA_VISIBLE_DEVICES; exit 3"], paths=[])
    process = JobProcess(command, tmp_path, env, account=None)
    eventually(lambda: process.ended_within(1))
    assert (process.lines, process.exit_status) == (["GPU-a,GPU-b"], 3)
