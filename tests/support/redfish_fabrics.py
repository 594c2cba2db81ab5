"""Fabrics for the Redfish service to manage, one class for each style.

Each has three hosts, five GPUs and a drive. Someone else has put gpu-4 and gpu-5 on host-3.
"""

import copy
from dataclasses import replace

from tests.support.redfish_http import ROOT, Reply, error
from tests.support.redfish_service import SYSTEMS, Service, action, link, uris

HOSTS = ("host-1", "host-2", "host-3")
DEVICES = ("gpu-1", "gpu-2", "gpu-3", "gpu-4", "gpu-5", "drive-1")
FABRIC = f"{ROOT}/Fabrics/PCIe"
COMPOSITION = f"{ROOT}/CompositionService"


class Fabric(Service):
    """A machine, which is a zone or a system, holds one host and any devices."""

    def uri(self, name):
        return f"{self.pool}/{name}"

    def machines(self):
        return [uri for uri in self.documents if uri.rpartition("/")[0] == self.home]

    def members(self, machine):
        return self.documents[machine].get("Links", {}).get(f"{self.member}s", [])

    def holders(self, uri):
        return [machine for machine in self.machines() if link(uri) in self.members(machine)]

    def machine_of(self, host):
        return next(iter(self.holders(self.uri(host))), None)

    def on_host(self, host):
        held = uris(self.members(self.machine_of(host))) if self.machine_of(host) else []
        return {uri.rpartition("/")[2] for uri in held} - {host}

    def plug(self, name, host):
        """Attach a device, as another client would."""
        self.members(self.machine_of(host)).append(link(self.uri(name)))

    def remove(self, name):
        """Take a host or a device out of the rack."""
        del self.documents[self.uri(name)]
        for document in self.documents.values():
            for links in document.get("Links", {}).values():
                if isinstance(links, list) and link(self.uri(name)) in links:
                    links.remove(link(self.uri(name)))

    def add_machine(self, name, members, **more):
        uri = f"{self.home}/{name}"
        document = self.documents.setdefault(uri, {"Name": name, "Actions": {}})
        document.update(more, Links={f"{self.member}s": [link(self.uri(m)) for m in members]})
        for verb in ("Add", "Remove") if self.actions else ():
            document["Actions"] |= action(uri, f"{self.machine}.{verb}{self.member}")
        return uri

    def compose(self, request, owner, name):
        if request.method == "DELETE":
            self.history.append("delete")
            del self.documents[owner]
            return Reply(204)
        held = [] if owner == self.home else uris(self.members(owner))
        if not name:
            wanted = uris(request.body["Links"][f"{self.member}s"])
        elif ".Add" in name:
            wanted = [*held, request.body[self.member]["@odata.id"]]
        else:
            wanted = [uri for uri in held if link(uri) != request.body[self.member]]
        if len(set(wanted)) < len(wanted) or sum("/host-" in uri for uri in wanted) != 1:
            return error(400, "PropertyValueIncorrect")
        if any(self.holders(uri) for uri in set(wanted) - set(held)):
            return error(409, "ResourceInUse")
        self.history.append("move")
        created = owner == self.home
        if created:
            owner = self.create(f"made-{next(self._numbers)}", Name=request.body["Name"])
        self.members(owner)[:] = map(link, wanted)
        return Reply(201, None, {"Location": owner}) if created else Reply(204)


class Zones(Fabric):
    """With `standing`, each host port has a permanent zone. Without, clients create them."""

    machine, member = "Zone", "Endpoint"
    home, pool = f"{FABRIC}/Zones", f"{FABRIC}/Endpoints"

    def __init__(self, actions=False, standing=True, **protocol):
        super().__init__(**protocol)
        self.actions = actions
        self.collections |= {f"{ROOT}/Fabrics", self.home, self.pool}
        self.documents[ROOT]["Fabrics"] = link(f"{ROOT}/Fabrics")
        lists = {"Zones": link(self.home), "Endpoints": link(self.pool)}
        self.documents[FABRIC] = {"FabricType": "PCIe", **lists}
        for host in HOSTS:
            self.add_endpoint(host, "RootComplex", "Initiator", self.add_system(host))
            if standing or host == "host-3":
                self.add_machine(host.replace("host", "zone"), [host])
        for name in DEVICES:
            kind = "Processor" if name.startswith("gpu") else "Drive"
            self.add_endpoint(name, kind, "Target", self.add_part(name))
        self.plug("gpu-4", "host-3")
        self.plug("gpu-5", "host-3")

    def add_endpoint(self, name, kind, role, entity=None, **more):
        about = {"EntityType": kind, "EntityRole": role, "EntityLink": entity and link(entity)}
        self.documents[self.uri(name)] = {"ConnectedEntities": [about | more]}

    def create(self, name, **more):
        return self.add_machine(name, [], **more)


class Blocks(Fabric):
    """With `expandable`, each host is a physical system. Without, clients compose systems."""

    machine, member = "ComputerSystem", "ResourceBlock"
    home, pool = SYSTEMS, f"{COMPOSITION}/ResourceBlocks"
    zones = f"{COMPOSITION}/ResourceZones"

    def __init__(self, actions=False, expandable=False, **protocol):
        super().__init__(**protocol)
        self.actions = actions
        self.collections |= {self.pool, self.zones}
        self.documents[ROOT]["CompositionService"] = link(COMPOSITION)
        lists = {"ResourceBlocks": link(self.pool), "ResourceZones": link(self.zones)}
        self.documents[COMPOSITION] = {"ServiceEnabled": True, **lists}
        for host in HOSTS:
            self.documents[self.uri(host)] = {"ResourceBlockType": ["Compute"]}
            name = host.replace("host", "server")
            if expandable:
                self.add_system(name, Composition={"UseCases": ["ExpandableSystem"]})
                self.add_machine(name, [host], SystemType="Physical")
            elif host == "host-3":
                self.create(name, [host])
        for name in DEVICES:
            self.add_block(name)
        self.set_zone("1", *HOSTS, *DEVICES)
        self.plug("gpu-4", "host-3")
        self.plug("gpu-5", "host-3")

    def add_block(self, name):
        kind, parts = ("Processor", "Processors") if "gpu" in name else ("Storage", "Drives")
        block = {"ResourceBlockType": [kind], parts: [link(self.add_part(name))]}
        self.documents[self.uri(name)] = block

    def set_zone(self, name, *members):
        blocks = [link(self.uri(member)) for member in members]
        self.documents[f"{self.zones}/{name}"] = {"Links": {"ResourceBlocks": blocks}}

    def create(self, name, members=(), **more):
        self.add_system(name)
        return self.add_machine(name, members, SystemType="Composed", **more)

    def view(self, uri):
        view = super().view(uri)
        if uri.startswith(self.pool):
            users = self.holders(uri)
            state = {"CompositionState": "Composed" if users else "Unused"}
            view["CompositionStatus"] = state | view.get("CompositionStatus", {})
            view["Links"] = view.get("Links", {}) | {"ComputerSystems": list(map(link, users))}
        return view


class Nec(Blocks):
    """Answers as NEC's reference emulator does.

    Systems are physical, and only a PATCH changes them. Blocks have no type and stay `Unused`.
    """

    def __init__(self):
        super().__init__(expandable=True, etags=False)
        for machine in self.machines():
            del self.documents[machine]["Composition"]
        for host in HOSTS:
            self.add_content(host, "Processors", ProcessorType="CPU")
        self.add_content("memory-1", "Memory", CapacityMiB=8192)
        self.add_content("nic-1", "EthernetInterfaces", PermanentMACAddress="02:00:00:00:00:01")
        self.set_zone("1", *HOSTS, *DEVICES, "memory-1", "nic-1")

    def add_content(self, name, key, **part):
        self.documents[f"{self.uri(name)}/{key}/1"] = part
        self.documents[self.uri(name)] = {key: [link(f"{self.uri(name)}/{key}/1")]}

    def annotations(self, collection):
        offer = {"Capabilities": {"useCase": "ComputerSystemComposition"}}
        return {"@Redfish.CollectionCapabilities": offer} if collection == SYSTEMS else {}

    def view(self, uri):
        view = super().view(uri)
        if uri.rpartition("/")[0] == self.pool:
            view |= {"ResourceBlockType": [], "CompositionStatus": {"CompositionState": "Unused"}}
        return view

    def compose(self, request, owner, name):
        if request.method != "PATCH":
            return Reply(405, "not a supported command")
        return super().compose(request, owner, name)


class Manifests(Blocks):
    """Only the `Compose` action creates and deletes systems. Without `actions`, none is edited."""

    def __init__(self, actions=True, **protocol):
        super().__init__(actions=actions, **protocol)
        self.documents[COMPOSITION]["Actions"] = action(COMPOSITION, "CompositionService.Compose")

    def compose(self, request, owner, name):
        if not name:
            return error(405, "OperationNotAllowed")
        if name != "CompositionService.Compose":
            return super().compose(request, owner, name)
        assert request.body["RequestType"] == "Apply"
        before, answered = copy.deepcopy(self.documents), []
        for stanza in request.body["Manifest"]["Stanzas"]:
            asked = stanza["Request"]
            method, at = {
                "ComposeSystem": ("POST", SYSTEMS),
                "DecomposeSystem": ("DELETE", asked.get("@odata.id")),
            }[stanza["StanzaType"]]
            reply = super().compose(replace(request, method=method, body=asked), at, "")
            answer = reply.body or {"error": {"code": "Base.1.8.Success"}}
            answered.append(stanza | {"Response": answer})
            if reply.status >= 400:
                self.documents = before
                break
        return Reply(200, {"Manifest": {"Stanzas": answered}})
