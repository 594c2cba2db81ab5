"""A CXL fabric for the Redfish tests, laid out as in DMTF's mockup and served as by OFA Sunfish."""

from tests.support.redfish_fabrics import FABRIC, Zones
from tests.support.redfish_http import ROOT, Reply, error
from tests.support.redfish_service import SYSTEMS, action, link, uris

CONNECTIONS = f"{FABRIC}/Connections"
BOX = f"{ROOT}/Chassis/Memory"


class Cxl(Zones):
    """Beside the usual GPUs and drive, it has three sorts of memory.

    `chunked` and `bare` are logical devices of 128 GiB, with and without a chunk. `pool` is a
    domain of 256 GiB that many hosts can use at once. host-1 has three ports.
    """

    def __init__(self, **options):
        super().__init__(**options)
        self.documents[FABRIC] |= {"FabricType": "CXL", "Connections": link(CONNECTIONS)}
        self.collections.add(CONNECTIONS)
        for port in ("host-1b", "host-1c"):
            self.add_endpoint(port, "Processor", "Initiator", f"{SYSTEMS}/host-1/Processors/1")
        for number, name in enumerate(("chunked", "bare"), 1):
            device, gcxlid = f"{BOX}/Devices/{name}", f"00-1D-96-FF-FE-DD-D8-0{number}:0001"
            self.documents[device] = {
                "Identifiers": [{"DurableName": gcxlid, "DurableNameFormat": "GCXLID"}],
                "Links": {"MemoryDomains": [link(self.add_domain(name, 128))]},
                "Actions": action(device, "CXLLogicalDevice.PassphraseSecureErase"),
            }
            self.add_endpoint(name, "CXLDevice", "Target", device)
        named = {"EntityType": "MemoryChunk", "EntityLink": link(self.add_chunk("chunked", 128))}
        self.documents[self.uri("chunked")]["ConnectedEntities"].append(named)
        domains = {"MemoryDomains": [link(self.add_domain("pool", 256))]}
        self.documents[f"{BOX}/Adapter"] = {"Links": domains}
        self.add_endpoint("pool", "FabricBridge", "Target", f"{BOX}/Adapter")

    def add_domain(self, name, gib):
        self.collections.add(f"{BOX}/{name}/Chunks")
        self.documents[f"{BOX}/{name}"] = {
            "MemorySizeMiB": gib * 1024,
            "AllowsMemoryChunkCreation": True,
            "MemoryChunks": link(f"{BOX}/{name}/Chunks"),
        }
        return f"{BOX}/{name}"

    def add_chunk(self, domain, gib, name="chunk", **more):
        uri = f"{BOX}/{domain}/Chunks/{name}"
        self.documents[uri] = {"MemoryChunkSizeMiB": gib * 1024, **more}
        return uri

    def grant(self, host, target, *chunks):
        """Make a connection, as another client would."""
        ends = {"InitiatorEndpoints": host, "TargetEndpoints": target}
        self.documents[f"{CONNECTIONS}/theirs-{next(self._numbers)}"] = {
            "MemoryChunkInfo": [{"MemoryChunk": link(chunk)} for chunk in chunks],
            "Links": {key: [link(self.uri(name))] for key, name in ends.items()},
        }

    def connections(self):
        return [body for uri, body in self.documents.items() if uri.startswith(CONNECTIONS)]

    def granted_gib(self, host):
        return sum(
            self.documents[chunk]["MemoryChunkSizeMiB"] / 1024
            for each in self.connections()
            if link(self.uri(host)) in each["Links"]["InitiatorEndpoints"]
            for chunk in _chunks(each)
        )

    def view(self, uri):
        view = super().view(uri)
        if uri.startswith(self.pool):
            own = [
                link(at)
                for at, body in self.documents.items()
                if at.startswith(CONNECTIONS)
                and any(link(uri) in e for e in body["Links"].values())
            ]
            view["Links"] = view.get("Links", {}) | {"Connections": own}
        return view

    def answer(self, request):
        if (request.path == ROOT) != request.has_slash:
            return error(404, "ResourceNotFound")
        return super().answer(request)

    def compose(self, request, owner, name):
        if name.startswith(("CXLLogicalDevice.", "Memory.")):
            region = request.body.get("RegionId", "")
            self.history.append(f"erase {owner.rpartition('/')[2]} {region}".strip())
            return Reply(204)
        if request.method != "POST" or not (owner == CONNECTIONS or owner.startswith(BOX)):
            return super().compose(request, owner, name)
        if owner == CONNECTIONS:
            wanted = set(_chunks(request.body))
            if not wanted <= self.documents.keys():
                return error(400, "ResourceNotFound")
            if any(wanted & set(_chunks(each)) for each in self.connections()):
                return error(409, "ResourceInUse")
        uri = f"{owner}/{next(self._numbers)}"
        self.documents[uri] = request.body
        return Reply(201, None, {"Location": uri})


def _chunks(connection):
    return uris(info["MemoryChunk"] for info in connection["MemoryChunkInfo"])
