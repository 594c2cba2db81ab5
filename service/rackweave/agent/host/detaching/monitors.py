"""Programs that keep a GPU open only to monitor it or serve its driver. They are not users."""

from collections.abc import Iterable

from rackweave.agent.host.detaching.processes import Process

PERSISTENCE_DAEMON = "nvidia-persiste"

# The systemd services to stop in order to pause each monitor, by truncated process name. We cannot
# stop the process's own unit: for one started by hand, that may be sshd.
_SERVICES = {
    PERSISTENCE_DAEMON: "nvidia-persistenced.service",
    "nv-hostengine": "*dcgm*.service",
    "dcgm-exporter": "*dcgm*.service",
    "nvidia-powerd": "nvidia-powerd.service",
    "rdcd": "rdc.service",
    "xpumd": "xpum.service",
    # These two usually end by themselves within a moment.
    "nvidia-smi": None,
    "hl-smi": None,
    # Stopping either would break the jobs on the GPUs that stay.
    "nv-fabricmanage": None,
    "nvidia-imex": None,
}


def is_monitor(process: Process) -> bool:
    return process.name in _SERVICES and process.has_trusted_name


def service_patterns(processes: Iterable[Process]) -> list[str]:
    return sorted({pattern for process in processes if (pattern := _SERVICES.get(process.name))})
