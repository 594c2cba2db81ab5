"""Bringing up a node that Slurm has given to a job."""

import time

from rackweave.integrations.slurm import capacity, suspend
from rackweave.integrations.slurm.errors import EXPECTED, SlurmError
from rackweave.integrations.slurm.inventory import count_gpus, has_drives
from rackweave.integrations.slurm.locks import Lock
from rackweave.integrations.slurm.site import Site, log
from rackweave.remote import Json

REGISTER_SECONDS = 120


def resume(site: Site, name: str) -> None:
    """Compose the node and start its slurmd. Safe to repeat: it continues from the present state.

    On a failure, it requeues the node's jobs and powers the node down before it raises.
    """
    with site.lock(name) as lock, site.lock(capacity.queue_lock_name(name)) as queue_lock:
        lock.acquire()
        queue_lock.acquire()
        node = site.slurm.node(name)
        if node.failed and not node.off:
            site.slurm.power_down(name)  # An earlier resume died before it could.
            return
        if not node.starting:
            log.info("%s: Slurm is not waiting for it; left as it is", name)
            return
        site.slurm.set_placeholder_address(node)
        try:
            _bring_up(site, name, node.gpus, queue_lock)
        except Exception as error:
            queue_lock.release()
            _fail_node(site, name, str(error) if isinstance(error, EXPECTED) else repr(error))
            raise


def _bring_up(site: Site, name: str, gpus: int, queue_lock: Lock) -> None:
    site.pool.project()
    composition = site.pool.compositions().get(name)
    # A composition left by a failed suspend may hold the files of the node's last user.
    if composition and (
        composition["state"] not in ("composing", "ready") or has_drives(_devices(composition))
    ):
        suspend.release_node(site, name)
        composition = None
    composition = composition or capacity.claim(site, name, queue_lock)
    queue_lock.release()
    if composition is None:
        return
    has = count_gpus(_devices(composition))
    if has != gpus:
        raise SlurmError(
            f"its profile has {has} GPUs, but slurm.conf says {gpus}; "
            "run `rackweave slurm config` again"
        )
    if has_drives(_devices(composition)):
        _restrict_to_one_user(site, name)
    try:
        _start(site, name, composition)
    except SlurmError:
        site.record_failure(composition)
        raise


def _devices(composition: Json) -> list[Json]:
    return list(composition["nodes"][0]["devices"])


def _restrict_to_one_user(site: Site, name: str) -> None:
    """Let the node run only the jobs that it has now, since only a release erases its drives."""
    site.slurm.retire(name, "its drives are erased after these jobs")
    # Count the users only now, when the node can get no more jobs.
    if len(site.slurm.users_of(name)) > 1:
        raise SlurmError(
            "it has drives, and Slurm gave it to two users; its partitions need ExclusiveUser=YES"
        )


def _start(site: Site, name: str, composition: Json) -> None:
    address = site.address(composition)
    log.info("%s: composing %s on %s", name, composition["id"], address)
    _await_ready(site, composition)
    # It may have registered just before an earlier resume died, or been powered down since.
    if site.slurm.node(name).starting:
        site.slurm.set_address(name, address)
        # Slurm ignores a boot that seems older than its request, and slurmd's boot time can be a
        # second early, since it comes from the uptime in whole seconds.
        time.sleep(1)
        # Last, since slurmd looks for its GPUs only as it starts.
        site.start_slurmd(composition)
        _await_slurmd(site, name, address)


def _await_ready(site: Site, composition: Json) -> None:
    seconds = site.settings.compose_seconds
    now = site.pool.settled(composition, seconds)
    why = f": {now['reason']}" if now["reason"] else ""
    if now["state"] in ("composing", "releasing"):
        raise SlurmError(f"not composed within {seconds} s{why}")
    if now["state"] == "failed":
        site.pool.release(now)  # Otherwise each failed attempt would stay listed.
    if now["state"] != "ready":
        raise SlurmError(f"composition {now['state']}{why}")


def _await_slurmd(site: Site, name: str, address: str) -> None:
    deadline = time.monotonic() + REGISTER_SECONDS
    while (node := site.slurm.node(name)).starting and "INVALID_REG" not in node.state:
        if time.monotonic() >= deadline:
            raise SlurmError(f"slurmd on {address} did not register; see its log there")
        time.sleep(1)
    if "INVALID_REG" in node.state:
        raise SlurmError(f"{address} is not as slurm.conf describes it: {node.reason}")
    log.info("%s: is %s", name, "up" if node.up else "no longer wanted")


def _fail_node(site: Site, name: str, why: str) -> None:
    log.warning("%s: setting it down, which requeues its jobs: %s", name, why)
    site.slurm.fail(name, why)
    try:
        suspend.release_node(site, name)
    except EXPECTED as error:
        log.error("%s: %s", name, error)  # The suspend that follows tries again.
    # Stay down for a while, so that `sinfo -R` shows the reason and the job tries another node.
    time.sleep(site.settings.down_seconds)
    # Slurm would keep it down until ResumeTimeout. The suspend program returns it to use.
    if site.slurm.node(name).failed:
        site.slurm.power_down(name)
