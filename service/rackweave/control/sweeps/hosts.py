"""Finding hosts for a sweep's points. A host needs room, an agent, and access to the data."""

from collections.abc import Iterable
from contextlib import suppress

from rackweave import store
from rackweave.control.benchmarks import data_checks
from rackweave.control.common import lookup
from rackweave.control.compositions import compositions
from rackweave.control.inventory import models
from rackweave.control.jobs import jobs
from rackweave.control.sweeps import volumes
from rackweave.control.user_jobs.hooks import no_images_on, not_allowed_on
from rackweave.domain.benchmarks.workloads import DataSource
from rackweave.domain.compositions.compositions import Composition, CompositionSpec
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.sweeps.sweeps import Coordinates, Setup
from rackweave.domain.user_jobs.user_jobs import Script
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import HostRecord
from rackweave.store.records.sweeps import SweepRecord
from rackweave.store.transaction import Tx


def resolve(tx: Tx, setup: Setup) -> Setup:
    """Replace names by ids, since another fabric may later have a host of the same name."""
    fabric_id = lookup.fabric_id(tx, setup.fabric)
    hosts = [
        lookup.host(tx, reference, fabric_id, f"hosts[{index}]")
        for index, reference in enumerate(setup.hosts or ())
    ]
    if len(fabric_ids := {host.fabric_id for host in hosts}) == 1:
        (fabric_id,) = fabric_ids
    model = setup.gpu_model and models.whole_name(
        tx, setup.gpu_model, DeviceKind.GPU, fabric_id, "gpu_model"
    )
    return setup.model_copy(
        update={"fabric": fabric_id, "hosts": [h.id for h in hosts] or None, "gpu_model": model}
    )


def all_are_simulated(tx: Tx, setup: Setup) -> bool:
    fabrics = store.fabrics.everything(tx)
    return all(f.capabilities.simulated for f in fabrics if setup.fabric in (None, f.id))


def require_readable(
    tx: Tx, project: ProjectRecord, setup: Setup, sources: Iterable[DataSource]
) -> None:
    """Refuse data that none of the online agents may read. With no agent online, accept it."""
    hosts = _with_agents(tx, setup)
    for data in sources:
        refusals = _refusals(tx, project.id, project.name, hosts, data)
        if hosts and len(refusals) == len(hosts):
            raise refusals[hosts[0].id]


def require_one_for(tx: Tx, setup: Setup, script: Script) -> None:
    """Refuse a script at once if no host would take it, as `rackweave run` does."""
    hosts = _with_agents(tx, setup)
    if not any(_may_run(host, script) for host in hosts):
        lacks_apptainer = any(host.agent_allows_jobs for host in hosts)
        why = no_images_on if lacks_apptainer else not_allowed_on
        raise Refusal(Code.WRONG_STATE, why("any host that the sweep may use"))


def unable(tx: Tx, sweep: SweepRecord, composition: CompositionRecord) -> list[str]:
    """The names of the composition's hosts that have no agent that would take the sweep's runs."""
    nodes = composition.nodes
    refusing = [node.host_name for node in nodes if not _may_run(node.host, sweep.program)]
    return jobs.hosts_without_an_agent(nodes, tx.now) or refusing


def _may_run(host: HostRecord, script: Script | None) -> bool:
    if script is None:
        return True
    return bool(host.agent_allows_jobs and (host.agent_runs_images or not script.image))


def lack_of_room(
    tx: Tx, who: Principal, project_id: str, setup: Setup, point: Coordinates
) -> Refusal | None:
    """Why the point could be neither composed nor queued now, even if every host had an agent."""
    return compositions.lack_of_room(tx, who, _spec(setup, point, "plan", project_id), setup.hosts)


def compose(tx: Tx, who: Principal, sweep: SweepRecord) -> Composition | None:
    """Compose nodes for the current point. Returns None if the hosts with agents have no room."""
    points = store.sweeps.open_points(tx, sweep.id)
    spec = _spec(sweep.setup, points[0].coordinates, f"sweep-{sweep.id[-8:]}", sweep.project_id)
    hosts = [host for host in _with_agents(tx, sweep.setup) if _may_run(host, sweep.program)]
    # Prefer hosts that can read every point's data, because later points stay on them if they can.
    preferred = everyone = frozenset(host.id for host in hosts)
    for data in {point.data for point in points}:
        preferred = preferred.difference(
            _refusals(tx, sweep.project_id, sweep.project, hosts, data)
        )
    for host_ids in dict.fromkeys([preferred, everyone]):
        if len(host_ids) >= spec.node_count:
            with suppress(Refusal):  # It is refused before anything is written.
                return compositions.create(tx, who, spec, among=host_ids)
    return None


def _spec(setup: Setup, point: Coordinates, name: str, project_id: str) -> CompositionSpec:
    return CompositionSpec(
        **dict(setup.shape_for(point)),
        name=name,
        node_count=point.nodes,
        fabric=setup.fabric,
        allow_power_cycle=setup.allow_power_cycle,
        project=project_id,
        queue=point.queues,
    )


def _with_agents(tx: Tx, setup: Setup) -> list[HostRecord]:
    """The hosts that the setup allows, and whose agents are online and have asked for work."""
    return [
        host
        for host in store.hosts.with_agents_online(tx)
        if host.data_roots is not None
        and setup.fabric in (None, host.fabric_id)
        and (setup.hosts is None or host.id in setup.hosts)
    ]


def _refusals(
    tx: Tx, project_id: str, project: str, hosts: Iterable[HostRecord], data: DataSource
) -> dict[str, Refusal]:
    """The refusal from each host that may not read the data, by host id."""
    stand_in = volumes.stand_in(tx, project_id, data)
    return {
        host.id: refusal
        for host in hosts
        if (roots := host.data_roots)
        and (refusal := data_checks.outside_roots(data, stand_in, project, host.name, roots))
    }
