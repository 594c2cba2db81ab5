"""The use case that takes over a machine that someone else composed, without changing it."""

from collections import Counter
from collections.abc import Sequence

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import compositions, intent
from rackweave.control.compositions.views import composition_view
from rackweave.control.events import events
from rackweave.control.inventory import fabrics
from rackweave.control.scheduling import admission
from rackweave.domain.compositions.compositions import AdoptionSpec, Composition
from rackweave.domain.compositions.shapes import DeviceRequest, Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.states import HostState
from rackweave.store.records.inventory import DeviceRecord, HostRecord
from rackweave.store.transaction import Tx


def adopt(tx: Tx, who: Principal, spec: AdoptionSpec) -> Composition:
    who.require(Role.ADMIN)
    project = compositions.project_with_name_free(tx, who, spec.project, spec.name)
    found = lookup.host(tx, spec.host, lookup.fabric_id(tx, spec.fabric), "host")
    project, _ = admission.lock_if_needed(tx, project)
    fabric = store.fabrics.lock(tx, found.fabric_id)
    host = store.hosts.get(tx, found.id)
    devices = [d for d in store.devices.of_fabric(tx, fabric.id) if d.attached_host_id == host.id]
    _require_adoptable(host, devices)
    terms = admission.Terms(project, who.as_owner, priority=0, seconds=None)
    admission.require_room_to_adopt(tx, terms, host, devices)

    counts = Counter((device.kind, device.model) for device in devices)
    lines = [DeviceRequest(kind=kind, model=model, count=n) for (kind, model), n in counts.items()]
    shape = Shape(devices=lines, p2p=host.p2p, mix_gpu_models=False)
    composition = intent.new(tx.now, who, spec.name, project, shape)
    composition.tentative, composition.committed_shape = False, shape
    node = composition.add_node(host, fabric)
    node.adopted, node.machine, node.p2p = True, host.machine, host.p2p
    host.is_foreign = False
    for device in devices:
        node.claim(device, composition)
        device.committed, device.is_foreign = True, False
    intent.begin_verification(tx.now, composition)
    store.compositions.save(tx, composition)
    # An observation that is under way would still report the machine as someone else's.
    fabrics.request_discovery(tx, fabric)

    names = {host.name: sorted(device.name for device in devices)}
    message = f"adopted {host.name} with {len(devices)} devices"
    events.record(tx, who, "composition.adopted", composition, message, devices, devices=names)
    return composition_view(tx, composition)


def _require_adoptable(host: HostRecord, devices: Sequence[DeviceRecord]) -> None:
    if host.state is not HostState.FOREIGN or all(device.built_in for device in devices):
        message = f"{host.name} is {host.state}; only a foreign host with devices can be adopted"
        raise Refusal.of_field("host", message, Code.WRONG_STATE)
    if host.has_uncleaned_drive:
        message = f"a built-in drive of {host.name} is held; first erase it, or declare it blank"
        raise Refusal.of_field("host", message, Code.WRONG_STATE)
    for device in devices:
        # If the host itself belongs to nobody, a foreign device is one that other hosts use too.
        if device.node_id or (device.is_foreign and not host.is_foreign):
            message = f"{device.name} is shared, or is held by a composition; it cannot be adopted"
            raise Refusal.of_field("host", message, Code.IN_USE)
