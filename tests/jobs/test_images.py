"""Users' scripts in real images, run by real agents and the real Apptainer."""

import psutil
import pytest

from tests.jobs import images
from tests.jobs.scripts import Script
from tests.support.api import lines
from tests.support.processes import living

pytestmark = pytest.mark.system


@pytest.fixture
def api(local_pod):
    images.apptainer()
    return local_pod


@pytest.mark.thorough
def test_torchrun_runs_an_images_own_pytorch_on_two_nodes(processes, api, data, tmp_path):
    root = images.with_pytorch(images.with_a_shell(tmp_path / "root"))
    image = images.as_sif(root, data / "torch.sif")
    flags = ("--allow-jobs", "--data-root", data)
    agents = [processes.agent(api, *flags, host=host) for host in ("host-1", "host-2")]
    api.compose(devices=lines(gpu=1), node_count=2)
    script = """
        import os, signal, sys, time, torch, torch.distributed as dist
        dist.init_process_group("gloo")
        total = torch.tensor(dist.get_rank() + 1)
        dist.all_reduce(total)
        def save(*_):
            with open(f"{sys.argv[1]}/{os.environ['RANK']}", "w") as file:
                file.write(f"{total} {sys.executable} {torch.__file__[:7]}")
            os._exit(0)
        signal.signal(signal.SIGTERM, save)
        print(f"rank {os.environ['RANK']} works: step 7 loss=0.25")
        time.sleep(1000)
    """
    job = Script(api, {"train.py": script}, image=str(image), arguments=["$RACKWEAVE_OUTPUT"])
    for rank in "01":
        job.await_line(f"rank {rank} works", 180)
    tree = [each for agent in agents for each in psutil.Process(agent.pid).children(True)]
    handlers = [each for each in tree if each.name().startswith(("starter", "squashfuse"))]
    assert len(handlers) == 4
    assert not any(0 in each.uids() for each in handlers)

    job.cancel()

    measured = job.ended()["measurement"]
    assert job.outputs() == dict.fromkeys("01", "3 /image/bin/python3 /image/")
    assert (measured["last_loss"], measured["peak_memory_gib"] > 0.1) == (0.25, True)
    assert living(tree) == []
    image.unlink()


LOOKS_AROUND = """
    data=$1
    can() { if eval "$2" >/dev/null 2>&1; then echo "can $1"; fi; }
    can 'read its data' 'cat "$data/sample"'
    can 'read its volume' 'cat $RACKWEAVE_VOLUMES/data/sample'
    can 'write its own files' 'touch here ~/there /tmp/x /dev/shm/x'
    can 'change its data' 'touch "$data/new"'
    can 'read other data' 'cat "$data/../theirs/sample"'
    can 'find the token' 'cat /proc/*/environ | grep RACKWEAVE_TOKE[N]'
    can 'use a capability' 'grep -E "^Cap(Prm|Eff|Amb).*[1-9]" /proc/self/status'
    can 'gain privileges' 'grep "NoNewPrivs.0" /proc/self/status'
    can 'be root' '[ $(id -u) = 0 ]'
    can 'see the host' 'ls /usr/bin/setpriv'
    can 'use GPUs that it lacks' '[ "${CUDA_VISIBLE_DEVICES-all}" ]'
    printf %s "$KEY|$2" > $RACKWEAVE_OUTPUT/given.txt
    exit 7
"""


def test_a_script_in_an_image_on_a_volume_reaches_only_what_is_its_own(processes, api, tmp_path):
    ours, theirs = tmp_path / 'our "data", etc', tmp_path / "theirs"
    for folder in (ours, theirs):
        folder.mkdir()
        folder.chmod(0o777)  # Only the confinement can keep a job from it.
        (folder / "sample").touch()
    images.as_sif(images.with_a_shell(tmp_path / "root"), ours / "shell.sif")
    (ours / "broken.sif").write_text("no image")
    hidden = images.as_sif(images.with_a_shell(tmp_path / "root"), theirs / "shell.sif")
    roots = ("--data-root", ours, "--data-root", f"speech={theirs}")
    processes.agent(api, "--allow-jobs", *roots)
    api.volume(protection="none")
    api.compose(host="host-1")
    api.attach("big", "read_write", fill_from=str(ours))
    odd = "a 'b' \"c\" $(id) `id` $HOME \\n,\nsecond line"
    given = {"arguments": [str(ours), odd], "secrets": {"KEY": odd}}

    job = Script(api, {"look.sh": LOOKS_AROUND}, image="$RACKWEAVE_VOLUMES/data/shell.sif", **given)

    assert job.ended()["exit_status"] == 7
    assert [line for line in job.log() if line.startswith("can ")] == [
        "can read its data",
        "can read its volume",
        "can write its own files",
    ]
    assert job.outputs() == {"given.txt": f"{odd}|{odd}"}
    for image, why in ((hidden, "cannot read the image"), (ours / "broken.sif", "cannot be run")):
        assert why in Script(api, {"job.sh": "true"}, image=str(image)).ended()["reason"]


def test_an_image_is_pulled_as_the_project_and_again_only_if_its_tag_moves(
    processes, api, tmp_path
):
    processes.agent(api, "--allow-jobs")
    api.compose(host="host-1")
    root = images.with_a_shell(tmp_path / "root")
    with images.registry() as registry:

        def run(tag="latest"):
            image = f"docker://127.0.0.1:{registry.server_port}/shell:{tag}"
            env = {"APPTAINER_NOHTTPS": "true", "OURS": "job's"}
            job = Script(api, {"job.sh": "echo $VERSION $OURS"}, image=image, env=env)
            return job.ended()["reason"], job.log()[-1]

        layer = registry.publish(root, "VERSION=1", "OURS=image's")
        assert [run()[1], run()[1]] == ["1 job's"] * 2
        assert registry.fetched.count(layer) == 1
        registry.publish(root, "VERSION=2")
        assert run()[1] == "2 job's"
        assert "shell:unknown cannot be run" in run("unknown")[0]

    cached = [f for f in tmp_path.glob("cache/projects/*/images/**/*") if f.stat().st_size > 10**5]
    assert [file.stat().st_uid >= 2_010_000_000 for file in cached] == [True, True]
