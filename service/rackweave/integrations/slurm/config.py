"""The lines for slurm.conf, gres.conf and cgroup.conf."""

import re
from dataclasses import dataclass
from itertools import accumulate

from rackweave.domain.identity.projects import Quota
from rackweave.integrations.slurm import causes, cluster_settings, commands, names, site_conf
from rackweave.integrations.slurm.errors import SlurmError
from rackweave.integrations.slurm.inventory import count_gpus, has_drives
from rackweave.integrations.slurm.pool import Pool
from rackweave.integrations.slurm.resume import REGISTER_SECONDS
from rackweave.integrations.slurm.settings import SlurmSettings, slurm_conf
from rackweave.remote import Json


@dataclass(frozen=True)
class Config:
    slurm: list[str]
    gres: list[str]
    cgroup: list[str]
    warnings: list[str]


@dataclass(frozen=True, order=True)
class _NodeSet:
    """The nodes of one profile. The order of the fields sorts the smallest nodes first."""

    gpus: int
    devices: int
    gpu_type: str
    profile: str
    count: int
    has_drives: bool

    @property
    def nodes(self) -> str:
        return names.nodes(self.profile, self.count)


def make(settings: SlurmSettings, pool: Pool) -> Config:
    quotas = pool.project()["quotas"]
    profiles = {profile["name"]: profile["request"] for profile in pool.profiles()}
    if unknown := set(settings.profiles) - profiles.keys():
        raise SlurmError(f"profiles: the service knows no profile {', '.join(sorted(unknown))}")
    inventory, sets, left_out = pool.inventory(), [], {}
    for name in sorted(set(settings.profiles) or profiles):
        possible = inventory.nodes(profiles[name])
        if nodes := _within_quotas(quotas, possible):
            gpus = count_gpus(nodes[0])
            gpu_type, drives = _gpu_type(profiles[name]), any(map(has_drives, nodes))
            sets.append(_NodeSet(gpus, len(nodes[0]), gpu_type, name, len(nodes), drives))
        elif possible:
            left_out[name] = "one node is over the quota of Slurm's project"
        else:
            left_out[name] = causes.why_no_node(inventory, profiles[name])
    if not sets:
        whys = "".join(f"\n  {name}: {why}" for name, why in left_out.items())
        raise SlurmError(
            f"no profile can be composed for Slurm:{whys}"
            if left_out
            else "there are no profiles; make one with `rackweave profile create`"
        )
    sets.sort()
    conf = site_conf.read(slurm_conf())
    slurm = [
        *cluster_settings.slurm_lines(conf, len(inventory.hosts), _timeouts(settings)[0]),
        *(_node_line(settings, one, weight) for weight, one in enumerate(sets, start=1)),
        _partition_line(settings, conf, sets, len(inventory.hosts)),
    ]
    gres = [_gres_line(settings, one) for one in sets if one.gpus]
    cgroup = cluster_settings.cgroup_lines(site_conf.read(slurm_conf().with_name("cgroup.conf")))
    warnings = [f"left out {name}: {why}" for name, why in left_out.items()]
    return Config(slurm, gres, cgroup, warnings + causes.admin_warnings(inventory))


def _within_quotas(quotas: list[Json], nodes: list[list[Json]]) -> list[list[Json]]:
    for quota in (Quota(kind=q["kind"], model=q["model"], count=q["count"]) for q in quotas):
        used = accumulate(sum(quota.covers(d["kind"], d["model"]) for d in node) for node in nodes)
        nodes = nodes[: sum(total <= quota.count for total in used)]
    return nodes


def _timeouts(settings: SlurmSettings) -> tuple[int, int]:
    """ResumeTimeout and SuspendTimeout: long enough for our programs to fail first and say why."""
    down = settings.release_seconds + commands.LIMIT_SECONDS
    up = settings.wait_seconds + settings.compose_seconds + commands.LIMIT_SECONDS
    return up + REGISTER_SECONDS + down, down


def _partition_line(
    settings: SlurmSettings, conf: site_conf.SiteConf, sets: list[_NodeSet], hosts: int
) -> str:
    site_partitions = conf.own_partitions()
    if any(line["partitionname"] == settings.partition for line in site_partitions):
        raise SlurmError(
            f"slurm.conf already has a partition {settings.partition}; "
            "give another name as `partition` in rackweave.yaml"
        )
    has_default = any(line.get("default", "").lower() == "yes" for line in site_partitions)
    up, down = _timeouts(settings)
    return (
        f"PartitionName={settings.partition} Nodes={','.join(one.nodes for one in sets)} "
        f"MaxNodes={hosts} SuspendTime={settings.idle_seconds} "
        f"ResumeTimeout={up} SuspendTimeout={down}"
        # Slurm does not divide a node's drives among its jobs.
        + (" ExclusiveUser=YES" if any(one.has_drives for one in sets) else "")
        + ("" if has_default else " Default=YES")
    )


def _node_line(settings: SlurmSettings, one: _NodeSet, weight: int) -> str:
    gres = ":".join(filter(None, ("gpu", one.gpu_type, str(one.gpus))))
    return (
        f"NodeName={one.nodes} CPUs={settings.cpus} RealMemory={settings.memory_mib} "
        + (f"Gres={gres} " if one.gpus else "")
        + f"Features={names.stem(one.profile)} Weight={weight} State=CLOUD"
    )


def _gres_line(settings: SlurmSettings, one: _NodeSet) -> str:
    typed = f" Type={one.gpu_type}" if one.gpu_type else ""
    numbers = f"[0-{one.gpus - 1}]" if one.gpus > 1 else "0"
    return f"NodeName={one.nodes} Name=gpu{typed} File={settings.gpu_files}{numbers}"


def _gpu_type(request: Json) -> str:
    """The GRES type for a profile's GPUs. It is empty unless the profile names one model."""
    lines = [line for line in request["devices"] if line["kind"] == "gpu"]
    models = {(line["model"] or "").lower() for line in lines}
    word = "-".join(re.findall(r"[a-z0-9]+", models.pop())) if len(models) == 1 else ""
    return f"gpu-{word}" if word[:1].isdigit() else word  # Slurm reads a digit as a count.
