"""The scripts in examples/, run unchanged by real agents."""

import os
import re
import shutil
import signal
import sys

import psutil
import pytest

from tests.support.api import Api, eventually
from tests.support.cli import connected
from tests.support.processes import ROOT, environment
from tests.support.user_jobs import log_of

pytestmark = pytest.mark.system


def test_the_pytorch_example_trains_on_two_processes_and_resumes(
    local_pod, processes, monkeypatch, capsys, tmp_path
):
    processes.agent(local_pod, "--allow-jobs")
    eventually(lambda: local_pod.get("hosts/host-1")["agent"]["allows_jobs"])
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/pytorch", tmp_path / "work"))
    cli = connected(local_pod, monkeypatch, capsys)

    cli("run -f job.yaml train.py --steps 40")
    resumed = cli("run --resume train train.py --steps 60")

    assert "resuming after step 40" in resumed.out
    assert re.search(r"^step +60 of 60$", cli("job show train").out, re.MULTILINE)
    assert "attempt 1 alone" not in resumed.err
    assert (tmp_path / "work/out/checkpoint.pt").exists()
    first, second = (job["measurement"] for job in local_pod.items("jobs"))
    assert second["last_loss"] < first["first_loss"]
    assert second["unit"] == "samples/s"
    assert local_pod.everything_is_free()


@pytest.mark.timeout(900)
def test_a_fine_tune_in_the_sandbox_outlives_its_agent(processes, tmp_path):
    """It needs a package index and Hugging Face's hub, and uses the PyTorch that is installed."""
    sandbox = processes.rackweave("sandbox", "--port", 0)
    told = eventually(lambda: re.search(r"URL=(\S+) \w+=(\S+)", sandbox.log.read_text()), 180)
    api = Api(*told.groups())
    work = shutil.copytree(ROOT / "examples/huggingface", tmp_path / "work")
    hub = [f"--env={name}" for name in os.environ if name.startswith("HF_HUB_")]
    script = ["finetune.py", "--steps", "60", "--save-every", "20"]
    run = processes.start(
        [sys.executable, "-m", "rackweave", "run", "--gpus=2", "--output", "out", *hub, *script],
        environment(url=api.url, token=api.token),
        cwd=work,
    )

    def training_past_a_checkpoint():
        assert run.poll() is None, run.log.read_text()
        job = next(iter(api.items("jobs")), {})
        return (job.get("progress") or {}).get("step", 0) > 20 and job

    job = eventually(training_past_a_checkpoint, 600)
    (host,) = job["attempts"][0]["hosts"]
    agent = psutil.Process(int(re.search(rf"{host} \(process (\d+)", sandbox.log.read_text())[1]))
    # Hold the script still, so that it cannot end before its checkpoint has reached the server.
    training = [each for each in agent.children(True) if script[0] in " ".join(each.cmdline())]
    training[-1].suspend()
    eventually(lambda: "trainer_state.json" in str(api.items("jobs/finetune/outputs")), 120)
    agent.send_signal(signal.SIGKILL)

    assert run.wait(300) == 0, run.log.read_text()
    assert any(line.startswith("resuming from checkpoint-") for line in log_of(api, job))
    # The Trainer's own figure also counts the 20 or more steps of the first attempt.
    printed = re.search(r"train_samples_per_second': '?([\d.]+)", run.log.read_text())[1]
    assert 0.3 < api.get("jobs/finetune")["measurement"]["rate"] / float(printed) < 0.67
    assert [each["cause"] for each in api.get("jobs/finetune")["attempts"]] == ["agent_lost", None]
    assert "(the figures are of attempt 2 alone)" in run.log.read_text()
    assert (work / "out/checkpoint-60/optimizer.pt").exists()
    assert (work / "out/model/model.safetensors").exists()
    assert api.items("compositions") == []
    assert api.everything_is_free()
