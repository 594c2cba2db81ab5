"""Fabrics, hosts and devices as the API shows them."""

from typing import Any

from rackweave.domain.hosts.agents import DataRoots
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.inventory.inventory import Agent, Device, Fabric, Host
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.transaction import Tx


def fabric_view(fabric: FabricRecord, who: Principal) -> Fabric:
    for_admins = {"config": fabric.config, "skipped": fabric.skipped or []}
    shown = for_admins if who.role is Role.ADMIN else dict.fromkeys(for_admins)
    tried = {"trial_results": fabric.trial_results or {}}
    return Fabric.model_validate(vars(fabric) | shown | tried)


def _visible_fields(record: HostRecord | DeviceRecord, who: Principal | None) -> dict[str, Any]:
    """The record's fields, with its composition hidden unless the caller may see that project."""
    if who is None or who.sees(record.project_id):
        return vars(record)
    return vars(record) | {"composition": None, "composition_id": None, "managed_by": None}


def host_view(tx: Tx, host: HostRecord, who: Principal) -> Host:
    derived = {
        "agent": _agent_view(tx, host, who),
        "max_devices": host.effective_device_limit,
        "links": host.effective_links,
        "role": host.effective_role,
    }
    return Host.model_validate(_visible_fields(host, who) | derived)


def _agent_view(tx: Tx, host: HostRecord, who: Principal) -> Agent | None:
    if host.agent_seen_at is None or host.agent_version is None:
        return None
    roots = DataRoots.reported(host.agent_data_roots, host.agent_project_data_roots)
    own = roots.by_project.keys() if who.scope is None else {m.project for m in who.memberships}
    visible = {name: list(paths) for name, paths in roots.by_project.items() if name in own}
    return Agent(
        online=host.agent_is_online(tx.now),
        version=host.agent_version,
        seen_at=host.agent_seen_at,
        data_roots=sorted(set(roots.shared).union(*visible.values())),
        project_data_roots=visible,
        checks_devices=host.agent_inventory is not None,
        allows_jobs=bool(host.agent_allows_jobs),
        runs_images=bool(host.agent_runs_images),
    )


def device_view(device: DeviceRecord, who: Principal | None = None) -> Device:
    """Build a device's view, hiding what `who` may not see. With no `who`, nothing is hidden."""
    sees_project = who is None or who.sees(device.kept_project_id)
    derived = {
        "link": {"generation": device.link_generation, "lanes": device.link_lanes},
        "socket": device.effective_socket,
        "state": device.shown_state,
        "kept_for": device.kept_for if sees_project else None,
        "kept_owner": device.kept_owner if sees_project and device.kept_project_id else None,
    }
    return Device.model_validate(_visible_fields(device, who) | derived)
