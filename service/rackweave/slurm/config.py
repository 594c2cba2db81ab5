"""The lines for slurm.conf and gres.conf."""

import re
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from rackweave.domain.projects import Quota
from rackweave.remote import Json
from rackweave.slurm import causes, commands, names
from rackweave.slurm.errors import Trouble
from rackweave.slurm.pool import Pool
from rackweave.slurm.resume import REGISTER_SECONDS
from rackweave.slurm.settings import SlurmSettings


@dataclass(frozen=True)
class Config:
    slurm: list[str]
    gres: list[str]
    left_out: dict[str, str]
    """The profiles that Slurm's hosts, devices and quotas cannot make, and why."""


@dataclass(frozen=True, order=True)
class _NodeSet:
    """Sorts smallest first."""

    gpus: int
    devices: int
    gpu_type: str
    profile: str
    count: int

    @property
    def nodes(self) -> str:
        return names.nodes(self.profile, self.count)


def make(settings: SlurmSettings, pool: Pool) -> Config:
    quotas = pool.project()["quotas"]
    profiles = {profile["name"]: profile["request"] for profile in pool.profiles()}
    if unknown := set(settings.profiles) - profiles.keys():
        raise Trouble(f"profiles: the service knows no profile {', '.join(sorted(unknown))}")
    stock, sets, left_out = pool.stock(), [], {}
    for name in sorted(set(settings.profiles) or profiles):
        possible = stock.nodes(profiles[name])
        if nodes := _within(quotas, possible):
            gpus = sum(device["kind"] == "gpu" for device in nodes[0])
            sets.append(_NodeSet(gpus, len(nodes[0]), _gpu_type(profiles[name]), name, len(nodes)))
        elif possible:
            left_out[name] = "one node is over the quota of Slurm's project"
        else:
            left_out[name] = causes.why_none(stock, profiles[name])
    if not sets:
        whys = "".join(f"\n  {name}: {why}" for name, why in left_out.items())
        raise Trouble(
            f"no profile can be composed for Slurm:{whys}"
            if left_out
            else "there are no profiles; make one with `rackweave profile create`"
        )
    sets.sort()
    slurm = [
        *_power_saving(settings),
        *(_node_line(settings, one, weight) for weight, one in enumerate(sets, start=1)),
        f"PartitionName={settings.partition} Nodes={','.join(one.nodes for one in sets)} "
        f"MaxNodes={len(stock.hosts)} SuspendTime={settings.idle_seconds} Default=YES",
    ]
    return Config(slurm, [_gres_line(settings, one) for one in sets if one.gpus], left_out)


def _within(quotas: list[Json], nodes: list[list[Json]]) -> list[list[Json]]:
    for quota in (Quota(kind=q["kind"], model=q["model"], count=q["count"]) for q in quotas):
        used = accumulate(sum(quota.covers(d["kind"], d["model"]) for d in node) for node in nodes)
        nodes = nodes[: sum(total <= quota.count for total in used)]
    return nodes


def _power_saving(settings: SlurmSettings) -> list[str]:
    # Both limits are for a program that died. One that lives gives up first, and says why.
    down = settings.release_seconds + commands.LIMIT_SECONDS
    up = settings.wait_seconds + settings.compose_seconds + commands.LIMIT_SECONDS
    return [
        "SelectType=select/cons_tres",
        "GresTypes=gpu",
        f"ResumeProgram={_program('resume')}",
        f"SuspendProgram={_program('suspend')}",
        f"ResumeFailProgram={_program('suspend')}",
        f"ResumeTimeout={up + REGISTER_SECONDS + down}",
        f"SuspendTimeout={down}",
        "SlurmctldParameters=idle_on_node_suspend",
        "PrivateData=cloud",  # Despite its name, this shows the nodes that are powered down.
        "TreeWidth=65533",  # Only slurmctld knows the addresses, so no node can pass a message on.
    ]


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
    """Only a profile that names one model is sure to get it."""
    lines = [line for line in request["devices"] if line["kind"] == "gpu"]
    models = {(line["model"] or "").lower() for line in lines}
    word = "-".join(re.findall(r"[a-z0-9]+", models.pop())) if len(models) == 1 else ""
    return f"gpu-{word}" if word[:1].isdigit() else word  # Slurm would read a count.


def _program(verb: str) -> Path:
    name = f"rackweave-slurm-{verb}"
    for folder in (sysconfig.get_path("scripts"), Path(sys.argv[0]).parent):
        if found := shutil.which(name, path=folder):
            return Path(found).absolute()
    raise Trouble(f"{name} is not installed beside rackweave; install Rackweave again")
