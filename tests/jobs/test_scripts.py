"""Users' scripts, run by real agents."""

import os
import shutil
import subprocess
import zipfile

import psutil
import pytest

from tests.conftest import serving
from tests.jobs.scripts import Script
from tests.support.api import eventually, lines
from tests.support.processes import living

pytestmark = pytest.mark.system

SAVES_WHEN_TOLD = """
    trap 'echo last > $RACKWEAVE_OUTPUT/checkpoint; exit 0' TERM
    setsid sleep 1000 &
    echo working
    wait
"""


@pytest.fixture
def api(local_pod):
    return local_pod


@pytest.fixture
def agent(processes, api):
    agent = processes.agent(api, "--allow-jobs")
    api.compose(host="host-1")
    return agent


def test_an_ordinary_distributed_script_runs_on_two_nodes(processes, api):
    for host in ("host-1", "host-2"):
        processes.agent(api, "--allow-jobs", host=host)
    api.compose(devices=[{"kind": "gpu", "count": 1}], node_count=2)
    script = """
        import os, sys, torch, torch.distributed as dist
        dist.init_process_group("gloo")
        total = torch.tensor(dist.get_rank() + 1)
        dist.all_reduce(total)
        with open(f"{sys.argv[2]}/rank-{dist.get_rank()}", "w") as file:
            file.write(f"{total} {os.environ['TORCHELASTIC_RESTART_COUNT']}")
        print("step 7 loss=0.25 100 samples/s")
        dist.destroy_process_group()
    """
    job = Script(api, {"train.py": script}, arguments=["--r", "$RACKWEAVE_OUTPUT"])

    ended = job.ended()

    assert (ended["state"], ended["exit_status"]) == ("succeeded", 0), ended["reason"]
    assert job.outputs() == {"rank-0": "3 0", "rank-1": "3 0"}
    measured = ended["measurement"]
    assert (measured["last_loss"], measured["rate"], measured["unit"]) == (0.25, 100, "samples/s")
    assert measured["peak_memory_gib"] > 0.1
    assert (measured["gpu_use"], measured["gpu_watts"]) == (None, None)


def test_a_failed_script_gives_its_own_status_and_keeps_its_outputs(api, agent):
    script = """
        import os, sys, time
        if os.environ["RANK"] == "0":
            time.sleep(1000)
        open(os.environ["RACKWEAVE_OUTPUT"] + "/model", "w").write("trained")
        sys.exit(7)
    """
    job = Script(api, {"train.py": script})

    ended = job.ended()

    assert (ended["state"], ended["exit_status"]) == ("failed", 7)
    assert job.outputs() == {"model": "trained"}


def test_the_end_of_a_flood_of_lines_reaches_the_server(api, agent):
    job = Script(api, {"job.sh": "seq 100000; echo the end"})

    job.ended()

    assert job.log()[-2:] == ["100000", "the end"]


def test_a_job_that_asks_for_a_volume_finds_it_by_name(processes, api, data):
    processes.agent(api, "--allow-jobs", "--data-root", data)
    (data / "sample").write_text("from the volume")
    api.volume(protection="none")
    api.compose(host="host-1")
    api.attach("big", "read_write", fill_from=str(data))
    api.release("big")
    nodes = {"composition": None, "devices": lines(gpu=1), "volumes": [{"volume": "data"}]}

    job = Script(api, {"job.sh": "cp $RACKWEAVE_VOLUMES/data/sample $RACKWEAVE_OUTPUT"}, **nodes)

    assert job.ended()["state"] == "succeeded"
    assert job.outputs() == {"sample": "from the volume"}


def test_a_variable_can_name_the_output_folder(api, agent):
    script = 'mkdir -p "$LOGS"; printf %s "$OTHER" > "$LOGS/run"'
    env = {"LOGS": "$RACKWEAVE_OUTPUT/logs", "OTHER": "$HOME $RACKWEAVE_OUTPUTS"}
    job = Script(api, {"job.sh": script}, env=env)

    job.ended()

    assert job.outputs() == {"logs/run": "$HOME $RACKWEAVE_OUTPUTS"}


@pytest.mark.parametrize(("env", "seen"), [({}, "true"), ({"ACCELERATE_USE_CPU": "no"}, "no")])
def test_hugging_faces_trainer_is_told_that_a_job_runs_on_cpus(api, agent, env, seen):
    job = Script(api, {"job.sh": "echo $ACCELERATE_USE_CPU"}, env=env)

    job.ended()

    assert job.log()[-1] == seen


def test_a_secret_reaches_only_the_script(api, agent, tmp_path):
    script = """
        echo "${#HUB_TOKEN} characters: $HUB_TOKEN, $PLAIN"
        env | grep -c =rw_
        exec sleep 1000
    """
    job = Script(api, {"job.sh": script}, secrets={"HUB_TOKEN": "hf_sesame"}, env={"PLAIN": "x"})
    job.await_line("9 characters: ***, x")

    *starters, script = psutil.Process(agent.pid).children(recursive=True)
    assert not any("sesame" in " ".join(each.cmdline()) for each in (*starters, script))
    # A variable such as LD_PRELOAD would give the user the rights of these processes.
    assert not any("PLAIN" in each.environ() for each in starters)
    job.cancel()
    assert job.ended()["state"] == "cancelled"
    assert job.log()[-1] == "0"
    assert "sesame" not in agent.log.read_text()


def test_a_secret_that_names_one_of_our_folders_is_left_as_it_is_and_so_masked(api, agent):
    secrets = {"STORE": "sesame@$RACKWEAVE_OUTPUT"}
    job = Script(api, {"job.sh": 'echo "${#STORE} characters: $STORE"'}, secrets=secrets)

    assert job.ended()["state"] == "succeeded"
    assert job.log()[-1] == "24 characters: ***"


def test_a_cancelled_script_gets_a_signal_and_leaves_no_process(api, agent):
    script = """
        import os, signal, subprocess, sys, time
        def save(*_):
            open(f"{os.environ['RACKWEAVE_OUTPUT']}/{os.environ['RANK']}", "w").write("last")
            sys.exit()
        signal.signal(signal.SIGTERM, save)
        subprocess.Popen(["sleep", "1000"], start_new_session=True)
        print(f"rank {os.environ['RANK']} works")
        time.sleep(1000)
    """
    job = Script(api, {"train.py": script})
    for rank in "01":
        job.await_line(f"rank {rank} works")
    tree = psutil.Process(agent.pid).children(recursive=True)

    job.cancel()

    assert job.ended()["state"] == "cancelled"
    assert job.outputs() == {"0": "last", "1": "last"}
    assert living(tree) == []


def test_a_script_that_ignores_a_cancel_is_killed(processes, api, monkeypatch, tmp_path):
    (startup := tmp_path / "startup").mkdir()
    (startup / "sitecustomize.py").write_text(
        "import sys\nif 'agent' in sys.orig_argv:\n"
        "    from rackweave.agent.user_jobs import job; job.STOP_SECONDS = 2"
    )
    monkeypatch.setenv("PYTHONPATH", str(startup))
    agent = processes.agent(api, "--allow-jobs")
    api.compose(host="host-1")
    script = "trap 'echo ignored' TERM; echo working; while true; do sleep 0.1; done"
    job = Script(api, {"job.sh": script})
    job.await_line("working")
    tree = psutil.Process(agent.pid).children(recursive=True)

    job.cancel()

    assert job.ended()["state"] == "cancelled"
    assert "ignored" in job.log()
    assert living(tree) == []


def test_a_job_is_killed_before_it_fills_the_disk(processes, api, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100M", "small", disk], check=True)
    try:
        processes.agent(api, "--allow-jobs", "--scratch", disk)
        api.compose(host="host-1")
        # A file that is deleted while it is open is in no listing.
        script = "exec 3> big; rm big; head -c 97M /dev/zero >&3; sleep 1000"

        ended = Script(api, {"job.sh": script}).ended()

        assert ended["state"] == "failed"
        assert f"less than 5 MiB was left on the host's disk at {disk}" in ended["reason"]
        eventually(lambda: shutil.disk_usage(disk).used == 0)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_script_gets_a_signal_before_its_lease_ends(api, agent):
    job = Script(api, {"job.sh": SAVES_WHEN_TOLD})
    job.await_line("working")

    api.post("compositions/big/renew", {"lease_seconds": 100})

    assert job.ended()["cause"] == "lease_ended"
    assert job.outputs() == {"checkpoint": "last\n"}
    assert api.get("compositions/big")["state"] == "ready"


def test_a_script_goes_on_from_its_checkpoint_after_its_agent_is_killed(processes):
    script = """
        cd $RACKWEAVE_OUTPUT
        if [ -e model/step ]; then echo 2 >> model/step; rm old; exit; fi
        mkdir model; echo 1 > model/step; touch old; sleep 1000
    """
    with serving(agent_timeout_seconds=4) as api:
        api.add_fabric()
        agent = processes.agent(api, "--allow-jobs")
        api.compose(host="host-1")
        job = Script(api, {"job.sh": script})
        eventually(lambda: len(job.outputs()) == 2)
        tree = psutil.Process(agent.pid).children(recursive=True)

        agent.kill()
        eventually(lambda: not living(tree))
        processes.agent(api, "--allow-jobs")

        assert job.ended()["state"] == "succeeded"
        assert job.outputs() == {"model/step": "1\n2\n"}


def test_what_a_script_saves_on_sigterm_is_its_checkpoint_whatever_its_status(api, agent):
    job = Script(api, {"job.sh": SAVES_WHEN_TOLD.replace("exit 0", "exit 143")})
    job.await_line("working")

    job.cancel()

    job.ended()
    assert job.outputs() == {"checkpoint": "last\n"}


def test_a_restart_does_not_begin_with_half_of_a_checkpoint(api, agent):
    script = """
        cd $RACKWEAVE_OUTPUT
        if [ -e model ]; then ls; cat model optimizer; echo 3 > model; exit; fi
        echo 1 > model; echo 1 > optimizer
        trap 'echo 2 > model; kill -KILL $$' TERM
        sleep 1000 & wait
    """
    first = Script(api, {"job.sh": script})
    eventually(lambda: len(first.outputs()) == 2)
    first.cancel()
    resume = first.ended()["id"]
    assert first.outputs()["rackweave-unfinished/model"] == "2\n"

    second = Script(api, {"job.sh": script}, resume=resume)

    second.ended()
    assert second.log()[-4:] == ["model", "optimizer", "1", "1"]
    assert second.outputs() == {"model": "3\n", "optimizer": "1\n"}


def test_a_host_that_cannot_confine_a_job_refuses_it(processes, api, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))  # It has no systemd-run.
    processes.rackweave("agent", "--allow-jobs", url=api.url, token=api.as_agent().token)
    eventually(lambda: (api.get("hosts/host-1")["agent"] or {}).get("allows_jobs"))
    api.compose(host="host-1")

    ended = Script(api, {"job.sh": "true"}).ended()

    assert (ended["state"], ended["exit_status"]) == ("failed", None)
    assert "this host cannot confine a job" in ended["reason"]
    doctor = processes.rackweave("doctor", url=api.url, token=api.token, allow_jobs=True)
    assert doctor.wait() == 1
    assert "users' jobs cannot be confined, and are refused" in doctor.log.read_text()


def test_a_trusted_job_runs_on_a_host_without_bubblewrap(processes, api, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    processes.agent(api, "--allow-jobs")
    api.compose(host="host-1")

    job = Script(api, {"job.sh": "id -u > $RACKWEAVE_OUTPUT/user"}, env={"PATH": os.defpath})

    assert job.ended()["state"] == "succeeded"
    assert int(job.outputs()["user"]) != 0


def write_wheel(folder, name, version, needs=None):
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}/__init__.py", f"__version__ = '{version}'")
        wheel.writestr(f"{info}/METADATA", metadata + (f"Requires-Dist: {needs}\n" * bool(needs)))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


def test_requirements_are_installed_once_and_use_the_hosts_pytorch_if_it_suits(
    processes, api, data, tmp_path
):
    processes.agent(api, "--allow-jobs", "--data-root", data)
    api.compose(host="host-1")
    script = """python -c '
from importlib import metadata, util
print("has", metadata.version("idna"), metadata.version("torch"), bool(util.find_spec("numpy")))
import idna; print("imports", idna.__version__)'
"""

    def run(name, requirements):
        # These wheels are all that uv can find.
        env = {"UV_FIND_LINKS": str(data), "UV_DEFAULT_INDEX": data.as_uri(), "UV_OFFLINE": "1"}
        job = Script(api, {"job.sh": script, name: requirements}, requirements=name, env=env)
        return job.ended()["reason"], job.log()

    reason, log = run("requirements.txt", "idna==0.1")
    assert "requirements.txt cannot be installed" in reason
    assert any("idna" in line for line in log)
    assert not list(tmp_path.glob("cache/projects/*/environments/*/"))

    write_wheel(data, "idna", "0.1", needs="torch>=2")
    write_wheel(data, "torch", "1.0")
    *_, has, imports = run("requirements.txt", "idna==0.1")[1]
    assert (has.startswith("has 0.1 2."), has.endswith("True")) == (True, True)
    assert imports == "imports 0.1"

    write_wheel(data, "idna", "0.2")
    project = '[project]\nname = "x"\nversion = "1"\ndependencies = ["idna==0.2", "torch<2"]'
    assert run("pyproject.toml", project)[1][-2] == "has 0.2 1.0 False"

    for wheel in data.iterdir():
        wheel.unlink()
    shutil.rmtree(next(tmp_path.glob("cache/projects/*/uv")))
    assert run("requirements.txt", "idna==0.1")[1][-1] == "imports 0.1"
