"""The writes that create, edit and delete a zone or a system."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.replies import NotOffered, Stale
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import ZONES, FabricState, Machine, Style
from rackweave.drivers.redfish.writer import Outcome, Writer

_OWNERSHIP = ("Client", "Pool", "CompositionStatus", "Links", "Status")


@dataclass
class Editor:
    reader: Reader
    writer: Writer
    state: FabricState

    @property
    def style(self) -> Style:
        return self.state.style

    def create(self, collection: str, name: str, members: Sequence[Resource]) -> list[Outcome]:
        for member in members:
            self._check_still_free(member)
        body = self._new_machine(name, [member.as_link() for member in members])
        post = partial(self.writer.write, "POST", collection, body)
        return [self._plainly_or_by_manifest(post, "ComposeSystem", body)]

    def recompose(
        self, machine: Machine, name: str, add: Sequence[Resource], remove: Sequence[Resource]
    ) -> list[Outcome]:
        """Replace a system by a new one. The service applies a manifest wholly or not at all."""
        current = self._reread(machine)
        body = self._new_machine(name, self._new_list(machine, current, add, remove))
        return [self._apply(("DecomposeSystem", current.as_link()), ("ComposeSystem", body))]

    def edit(
        self, machine: Machine, add: Sequence[Resource], remove: Sequence[Resource]
    ) -> list[Outcome]:
        """Use actions if they are offered: unlike a PATCH, they cannot undo someone else's edit."""
        if not add and not remove:
            return []
        style, current = self.style, self._reread(machine)
        # Removals go first, to free the host's slots.
        steps = [("Remove", member) for member in remove] + [("Add", member) for member in add]
        targets = [current.action(f"{style.machine}.{verb}{style.member}") for verb, _ in steps]
        if not all(targets):
            body: dict[str, object] = {
                "Links": {style.members: self._new_list(machine, current, add, remove)}
            }
            return [self.writer.write("PATCH", current.uri, body, current.etag)]
        outcomes: list[Outcome] = []
        for target, (verb, member) in zip(filter(None, targets), steps, strict=True):
            if outcomes and current.etag:
                current = self.reader.fresh(current.uri)
            guard = {f"{style.machine}ETag": current.etag} if current.etag else {}
            if verb == "Add" and (etag := self._check_still_free(member).etag):
                guard[f"{style.member}ETag"] = etag
            body = {style.member: member.as_link(), **guard}
            outcomes.append(self.writer.write("POST", target, body))
        return outcomes

    def delete(self, machine: Machine) -> list[Outcome]:
        current = self._reread(machine)
        delete = partial(self.writer.write, "DELETE", current.uri, etag=current.etag)
        return [self._plainly_or_by_manifest(delete, "DecomposeSystem", current.as_link())]

    def _new_machine(self, name: str, members: Sequence[object]) -> dict[str, object]:
        kind = {"ZoneType": "ZoneOfEndpoints"} if self.style is ZONES else {}
        return {"Name": name, **kind, "Links": {self.style.members: members}}

    def _plainly_or_by_manifest(
        self, plainly: Callable[[], Outcome], stanza: str, request: object
    ) -> Outcome:
        """Take the way that the service advertises, and the other if it turns out to lack that."""
        if self.state.compose_action is None:
            return plainly()
        by_manifest = partial(self._apply, (stanza, request))
        first, second = (
            (plainly, by_manifest) if self.state.offers_creation else (by_manifest, plainly)
        )
        try:
            return first()
        except NotOffered:
            return second()

    def _apply(self, *stanzas: tuple[str, object]) -> Outcome:
        listed = [{"StanzaType": kind, "StanzaId": kind, "Request": body} for kind, body in stanzas]
        body = {
            "RequestFormat": "Manifest",
            "RequestType": "Apply",
            "Manifest": {"Stanzas": listed},
        }
        return self.writer.write("POST", str(self.state.compose_action), body)

    def _new_list(
        self,
        machine: Machine,
        current: Resource,
        add: Sequence[Resource],
        remove: Sequence[Resource],
    ) -> list[dict[str, str]]:
        """The whole new list. Members that we cannot identify must stay in it."""
        for member in add:
            self._check_still_free(member)
        written = current.raw_links("Links", self.style.members)
        written |= {uri: uri for uri in sorted(machine.members - written.keys())}
        leaving = {member.uri for member in remove}
        kept = [{"@odata.id": link} for uri, link in written.items() if uri not in leaving]
        return kept + [member.as_link() for member in add]

    def _check_still_free(self, member: Resource) -> Resource:
        """Read a block or an endpoint again just before it is taken, and return it as it is now."""
        now = self.reader.fresh(member.uri)
        if any(now.value(key) != member.value(key) for key in _OWNERSHIP):
            raise Stale(f"someone else is taking {now.uri}")
        return now

    def _reread(self, machine: Machine) -> Resource:
        """Raise `Stale` if the machine has changed. Without ETags, this is our only such check."""
        before, now = machine.resource, self.reader.fresh(machine.resource.uri)
        path = ("Links", self.style.members)
        if (set(now.links(*path)), now.text("Name")) != (
            set(before.links(*path)),
            before.text("Name"),
        ):
            raise Stale(f"someone else is changing {now.uri}")
        return now
