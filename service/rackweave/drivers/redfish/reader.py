"""Reads resources and collections, and keeps them until it is told to read them again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

import httpx
from tenacity import Retrying, retry_if_result, stop_after_attempt, wait_exponential

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import FabricUnavailable
from rackweave.drivers.redfish.replies import describe
from rackweave.drivers.redfish.resource import Resource, parse, resolve
from rackweave.drivers.redfish.session import Session

_MAX_PAGES = 1000
# A long reading checks after this many requests that its worker still has the fabric.
_BATCH = 32
_UNREADABLE = (403, 404, 410)
# These resources can give hardware to someone, and the hardware need not show it. So each is
# read again before a change.
_ASSIGNING = frozenset(
    {
        *("CompositionService", "CompositionReservations", "Systems"),
        *("Fabrics", "Zones", "Connections", "InitiatorEndpointGroups", "TargetEndpointGroups"),
    }
)
# A new member of these collections can claim hardware that we know. So their lists of members
# are read again before a change, but not the members themselves.
_GROWING = frozenset({"ResourceBlocks", "ActivePool", "Endpoints", "MemoryChunks"})


@dataclass
class Documents:
    """What has been read from a service. It outlasts the session in which it was read."""

    by_uri: dict[str, Resource] = field(default_factory=dict)
    queries: dict[str, str] = field(default_factory=dict)
    """The `$expand` query with which each collection is read."""


class Reader:
    """Fetches each resource once. A missing one is an error, unless it is read as a `part`."""

    def __init__(
        self,
        session: Session,
        context: DriverContext,
        documents: Documents,
        outdated: Mapping[str, Resource],
    ) -> None:
        """`outdated` are earlier copies, which are used only if their ETags are still current."""
        self._session, self._context = session, context
        self._retrying = Retrying(
            retry=retry_if_result(lambda reply: reply.is_server_error),
            wait=wait_exponential(multiplier=0.05, exp_base=5),
            stop=stop_after_attempt(3),
            sleep=context.pause,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        self.documents, self._seen, self._outdated = documents, documents.by_uri, dict(outdated)
        self.assignments: set[str] = set()
        """The URIs that were read to learn who has what."""
        self.unreadable: dict[str, str] = {}
        """Why each part that was asked for could not be read."""

    def root(self) -> Resource:
        return self.get(self._session.root)

    def get(self, uri: str) -> Resource:
        found = self._look_up(uri)
        if found.failure:
            raise FabricUnavailable(found.failure)
        return found

    def part(self, uri: str) -> Resource:
        """A resource that only describes hardware. It is empty if the service does not have it."""
        found = self._look_up(uri)
        if found.failure:
            self.unreadable[uri] = found.failure
        return found

    def one(self, owner: Resource, *path: str) -> Resource | None:
        return next(iter(self.each(owner, *path)), None)

    def each(self, owner: Resource, *path: str) -> list[Resource]:
        """The resources that an array of links points to."""
        uris = self.fetch(owner.links(*path))
        if path[-1] in _ASSIGNING:
            self.assignments.update(uris)
        return [self.get(uri) for uri in uris]

    def parts(self, owner: Resource, *path: str) -> list[Resource]:
        return [self.part(uri) for uri in self.fetch(owner.links(*path))]

    def members(self, owner: Resource, name: str) -> list[Resource]:
        return [self.get(uri) for uri in self._list(owner, name)]

    def member_parts(self, owner: Resource, name: str) -> list[Resource]:
        """The members of a collection that only describes hardware, and so may be missing."""
        uri = self._first_page(owner, name)
        if uri is None or self.part(uri).failure:
            return []
        return [self.part(member) for member in self._list(owner, name)]

    def fresh(self, uri: str) -> Resource:
        self.reread([uri])
        return self.get(uri)

    def reread(self, uris: Iterable[str]) -> None:
        """Read these again, and forget each resource that one of them has gained or lost."""
        wanted = sorted({uri.partition("#")[0] for uri in uris})
        before = {uri: self._seen.pop(uri) for uri in wanted if uri in self._seen}
        self._outdated |= before
        for old in before.values():
            page: Resource | None = old
            while page and (following := _next_page(page)):
                page = self._seen.pop(following, None)
        # An expanded collection brings its members with it.
        self.fetch([uri for uri in wanted if uri in self.documents.queries])
        self.fetch(wanted)
        moved = {m for uri, old in before.items() for m in _held(old) ^ _held(self._seen[uri])}
        # Forget what is gone too, since a new resource may get its URI.
        gone = {uri for uri in wanted if self._seen[uri].failure}
        for uri in moved.difference(wanted) | gone:
            self._seen.pop(uri, None)

    def fetch(self, uris: list[str]) -> list[str]:
        """Fetch those that we do not have, a few at a time. Returns `uris`."""
        documents = dict.fromkeys(uri.partition("#")[0] for uri in uris)
        wanted = [uri for uri in documents if uri not in self._seen]
        for start in range(0, len(wanted), _BATCH):
            if start:
                self._context.pause()
            batch = wanted[start : start + _BATCH]
            requests = [(u + self.documents.queries.get(u, ""), self._etag(u)) for u in batch]
            for uri, reply in zip(batch, self._session.get_all(requests), strict=True):
                self._store(uri, reply)
        return uris

    def _look_up(self, uri: str) -> Resource:
        document, _, pointer = uri.partition("#")
        if document not in self._seen:
            self.fetch([document])
        return self._seen[document].point_into(pointer) if pointer else self._seen[document]

    def _first_page(self, owner: Resource, name: str) -> str | None:
        uri = owner.link(name)
        offered = self.root().parts("ProtocolFeaturesSupported", "ExpandQuery")
        if uri and uri not in self._seen and offered and offered[0].flag("NoLinks"):
            # A second level brings the processors and drives of each block too.
            is_deep = offered[0].flag("Levels") and (offered[0].size("MaxLevels") or 0) >= 2
            levels = "($levels=2)" if is_deep and name == "ResourceBlocks" else ""
            self.documents.queries[uri] = f"?$expand=.{levels}"
        return uri

    def _list(self, owner: Resource, name: str) -> list[str]:
        """Fetch a collection's members. Its count is often wrong, so that is ignored."""
        uri = self._first_page(owner, name)
        pages: set[str] = set()
        found: list[str] = []
        while uri:
            if uri in pages or len(pages) == _MAX_PAGES:
                raise FabricUnavailable(f"the pages of {owner.link(name)} never end")
            pages.add(uri)
            page = self.get(uri)
            found += _members_on(page)
            uri = _next_page(page)
        if name in _ASSIGNING or name in _GROWING:
            self.assignments.update(owner.links(name), found if name in _ASSIGNING else ())
        return self.fetch(list(dict.fromkeys(found)))

    def _etag(self, uri: str) -> str | None:
        """Only a strong ETag of the resource itself promises that nothing in it has changed."""
        old = self._outdated.get(uri)
        is_expanded = uri in self.documents.queries or "?" in uri
        tag = old.etag if old and old.etag_header and not is_expanded else None
        return tag if tag and tag.startswith('"') else None

    def _store(self, uri: str, reply: httpx.Response) -> None:
        if reply.status_code == 304 and self._etag(uri):
            self._seen[uri] = self._outdated[uri]
            return
        # A service may offer `$expand`, and yet refuse it for some collections.
        was_refused = reply.status_code != 200 and uri in self.documents.queries
        if was_refused or reply.is_server_error:
            self.documents.queries.pop(uri, None)
            reply = self._retrying(self._session.request, "GET", uri)
        # Keep the URI that we asked for even after a redirect, because links use that one.
        url = resolve(reply.url, uri)
        if reply.status_code != 200:
            failure = describe(self._session, f"GET {uri}", reply)
            if reply.status_code not in _UNREADABLE:
                raise FabricUnavailable(failure)
            self._seen[uri] = Resource(
                url, {}, failure=failure, is_forbidden=reply.status_code == 403
            )
            return
        found = parse(reply)
        if found is None or not found.body or "error" in found.body:
            raise FabricUnavailable(f"GET {uri} did not give a Redfish resource")
        self._seen[uri] = Resource(url, found.body, found.etag_header, reply.headers.get("Allow"))
        if "$expand" in unquote(str(reply.url)):
            for member in _expanded(self._seen[uri], "Members"):
                self._seen.setdefault(member.uri, member)
                for part in _expanded(member, *member.body):
                    self._seen.setdefault(part.uri, part)


def _members_on(page: Resource) -> list[str]:
    # DMTF's emulator puts them under Links.
    for path in (("Members",), ("Links", "Members")):
        if isinstance(page.value(*path), list):
            return page.links(*path)
    if str(page.value("Members@odata.count")) == "0":
        return []
    raise FabricUnavailable(f"{page.uri} is not a collection")


def _next_page(page: Resource) -> str | None:
    following = page.value("Members@odata.nextLink") or page.value("@odata.nextLink")
    if following and not isinstance(following, str):
        raise FabricUnavailable(f"{page.uri} has a malformed link to its next page")
    return page.locate(str(following)) if following else None


def _expanded(owner: Resource, *keys: str) -> Iterator[Resource]:
    """The whole resources that stand in place of links."""
    for inner in (inner for key in keys for inner in owner.parts(key)):
        address = inner.text("@odata.id")
        if address and "#" not in address and inner.body.keys() & {"@odata.type", "Id"}:
            yield Resource(resolve(owner.url, address), inner.body)


def _held(holder: Resource) -> set[str]:
    """The members of a collection, a system, a zone or a connection."""
    lists = ("ResourceBlocks", "Endpoints", "InitiatorEndpoints", "TargetEndpoints")
    return {*holder.links("Members"), *(u for name in lists for u in holder.links("Links", name))}
