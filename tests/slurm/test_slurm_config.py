"""`rackweave slurm config`, and the settings that it reads."""

import os

import pytest

from rackweave.integrations.slurm import site_conf
from rackweave.integrations.slurm.cluster_settings import overridden
from tests.support.api import lines
from tests.support.cli import connected
from tests.support.slurm import write_settings


@pytest.fixture
def cli(local_pod, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    return connected(local_pod, monkeypatch, capsys)


def test_each_profile_gets_as_many_nodes_as_could_exist_smallest_first(local_pod, cli, tmp_path):
    typed = [{"kind": "gpu", "count": 1, "model": "A100-PCIE-40GB"}]
    for name, devices in {
        "all": lines(gpu=16),
        "data": lines(gpu=1, nvme=2),
        "disks": lines(nvme=1),
        "huge": lines(gpu=17),
        "one": typed,
    }.items():
        local_pod.post("profiles", {"name": name, "devices": devices})
    write_settings(tmp_path, local_pod.as_member("slurm"), cpus=64)

    printed = cli("slurm config")

    host = "CPUs=64 RealMemory=100"
    assert [line for line in printed.out.splitlines() if line.startswith("NodeName")] == [
        f"NodeName=rw-disks-[1-2] {host} Features=disks Weight=1 State=CLOUD",
        f"NodeName=rw-one-[1-2] {host} Gres=gpu:a100-pcie-40gb:1 Features=one Weight=2 State=CLOUD",
        f"NodeName=rw-data-1 {host} Gres=gpu:1 Features=data Weight=3 State=CLOUD",
        f"NodeName=rw-all-1 {host} Gres=gpu:16 Features=all Weight=4 State=CLOUD",
        "NodeName=rw-one-[1-2] Name=gpu Type=a100-pcie-40gb File=/run/rackweave-slurm/gpu0",
        "NodeName=rw-data-1 Name=gpu File=/run/rackweave-slurm/gpu0",
        "NodeName=rw-all-1 Name=gpu File=/run/rackweave-slurm/gpu[0-15]",
    ]
    assert "left out huge" in printed.err
    program = next(line for line in printed.out.splitlines() if line.startswith("ResumeProgram="))
    assert os.access(program.removeprefix("ResumeProgram="), os.X_OK)

    local_pod.call("PATCH", "projects/slurm", {"quotas": [{"kind": "gpu", "count": 1}]})
    assert [row[0] for row in cli("slurm config gres.conf").rows[1:]] == [
        "NodeName=rw-one-1",
        "NodeName=rw-data-1",
    ]


def test_bad_settings_are_named_and_the_token_is_not(local_pod, cli, tmp_path):
    member = local_pod.as_member("slurm")

    def complaint(status, who=member, mode=0o600, **settings):
        write_settings(tmp_path, who, **settings).chmod(mode)
        said = cli("slurm config", expect=status).err
        assert who.token not in said
        return said

    assert "rackweave.yaml: No such file" in cli("slurm config", expect=2).err
    assert "chmod 600" in complaint(2, mode=0o644)
    assert "token: must be printable" in complaint(2, token=f"{member.token}\n\n{member.token}")
    assert "start_command" in complaint(2, start_command="ssh {address} slurmd")
    assert "hosts.host-1" in complaint(2, hosts={"host-1": "-v"})
    assert "needs a member's token" in complaint(1, who=local_pod)
    assert "needs a project's token" in complaint(1, who=local_pod.as_person("ada", "slurm"))
    assert "no profiles" in complaint(1)
    assert "no profile dl-8" in complaint(1, profiles=["dl-8"])
    assert "no host ada" in complaint(1, hosts={"ada": "ada.example"})
    local_pod.call("PATCH", "projects/slurm", {"longest_lease_seconds": 3600})
    assert "has a longest lease" in complaint(1)
    limits = {"longest_lease_seconds": 0, "idle_limit_seconds": 3600}
    local_pod.call("PATCH", "projects/slurm", limits)
    assert "has an idle limit" in complaint(1)


def test_counts_respect_conditions_and_storage_and_what_is_left_out_says_why(
    local_pod, cli, tmp_path
):
    cli("profile create split --gpus 12 --same-chassis required")
    cli("profile create whole --gpus 8 --same-chassis required")
    cli("profile create own --gpus 1 --gpus-from host")
    assert (
        "the models are A100-PCIE-40GB" in cli("profile create typo --gpus 1 --gpu-model A10").err
    )
    write_settings(tmp_path, local_pod.as_member("slurm"))

    printed = cli("slurm config gres.conf")

    assert [row[0] for row in printed.rows[1:]] == ["NodeName=rw-whole-[1-2]"]
    assert "left out split: it requires one chassis" in printed.err
    assert "left out own: it needs 1 gpu, and only 0" in printed.err
    assert "left out typo: there is no gpu of model A10;" in printed.err

    serving = local_pod.volume(protection="none", drives=1)["host"]
    assert cli("slurm config gres.conf").rows[1][0] == "NodeName=rw-whole-1"
    (other,) = {"host-1", "host-2"} - {serving}
    local_pod.call("PATCH", f"hosts/{other}", {"role": "storage"})
    assert "whole: Slurm has no host" in cli("slurm config", expect=1).err


@pytest.fixture
def site(local_pod, tmp_path):
    local_pod.post("profiles", {"name": "one", "devices": lines(gpu=1)})
    write_settings(tmp_path, local_pod.as_member("slurm"))
    return tmp_path


def test_the_sites_own_settings_are_kept_wherever_it_has_written_them(cli, site):
    (site / "lab.conf").write_text("privatedata=jobs,\\\nusage  GresTypes=mps # not: ,nic\n")
    own = (
        "ClusterName=lab\nInclude %c.conf\nTaskPlugin=affinity\nTreeWidth=50\nResumeTimeout=90\n"
        'SlurmctldParameters="enable_configless"\n'
        "NodeName=cpu[01-40],login\nPartitionName=batch Nodes=cpu[01-40] Default=YES\n"
    )
    (site / "slurm.conf").write_text(own)

    printed = cli("slurm config slurm.conf").out

    settings = [line for line in printed.splitlines()[1:-2] if "Program=" not in line]
    assert settings == [
        "GresTypes=mps,gpu",
        "SlurmctldParameters=enable_configless,idle_on_node_suspend",
        "PrivateData=jobs,usage,cloud",
        "TaskPlugin=affinity,task/cgroup",
    ]
    assert "Default" not in printed
    (site / "slurm.conf").write_text(own + printed)
    assert cli("slurm config slurm.conf").out == printed
    assert overridden(site_conf.read(site / "slurm.conf")) == []

    (site / "lab.conf").write_text("PrivateData=jobs,usage,users\n")
    assert overridden(site_conf.read(site / "slurm.conf")) == ["PrivateData=users"]


def test_a_new_cluster_gets_all_that_it_needs_and_the_same_again(cli, site):
    printed = cli("slurm config slurm.conf").out
    (site / "slurm.conf").write_text(printed)

    assert {"SelectType=select/cons_tres", "TreeWidth=65533", "ResumeTimeout=5040"} < set(
        printed.splitlines()
    )
    assert printed.endswith(" Default=YES\n")
    assert "ExclusiveUser" not in printed
    assert cli("slurm config slurm.conf").out == printed
    assert cli("slurm config cgroup.conf").rows[1:] == [["ConstrainDevices=yes"]]


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        ("slurm.conf", "ResumeProgram=/opt/wake", "has ResumeProgram=/opt/wake"),
        ("slurm.conf", "SuspendTime=600", "sets SuspendTime for the whole cluster"),
        ("slurm.conf", "TreeWidth=16\nNodeName=r[1-2]n[1-9,12]", "raise it to 22 or more"),
        ("slurm.conf", "PartitionName=composed Nodes=ALL", "already has a partition composed"),
        ("slurm.conf", "Include slurm.conf", "includes itself"),
        ("cgroup.conf", "ConstrainDevices=no", "has ConstrainDevices=no"),
    ],
)
def test_a_setting_that_we_cannot_work_with_is_refused_and_not_overridden(
    cli, site, file, text, complaint
):
    (site / file).write_text(text)

    printed = cli("slurm config", expect=1)

    assert (printed.out, complaint in printed.err) == ("", True)


def test_hosts_and_drives_that_wait_for_an_admin_are_counted_with_a_warning(local_pod, cli, site):
    local_pod.call("PATCH", "hosts/host-1", {"agentless": False})
    local_pod.add_fabric("old", drives_with_data=["nvme0"])

    printed = cli("slurm config")

    assert "rw-one-[1-4]" in printed.out
    assert "host-1 has no agent" in printed.err
    assert "drives are held" in printed.err
