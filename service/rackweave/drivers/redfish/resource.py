"""Reads Redfish JSON, in which any field may be absent or of the wrong type.

A malformed value counts as absent. A malformed link is an error, because links say who has what.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import httpx

from rackweave.drivers.errors import FabricUnavailable

_MAX_NUMBER = 1e20
_PLAIN_PATH = re.compile(r"(/[A-Za-z0-9_-]+)+")


def one_line(text: str, limit: int = 255) -> str:
    """Make text from the service safe to store and print: printable, one line and short."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:limit]


def resolve(base: httpx.URL, reference: str) -> httpx.URL:
    """Resolve an address from the service, and refuse one outside the service's origin."""
    try:
        url = base.join(reference)
        elsewhere = (url.scheme, url.host, url.port) != (base.scheme, base.host, base.port)
    except (httpx.InvalidURL, ValueError):
        raise FabricUnavailable(f"{one_line(base.path)} gives a malformed address") from None
    if elsewhere or url.userinfo:
        raise FabricUnavailable(
            f"{one_line(base.path)} points to another origin, which is never followed"
        )
    return url


def uri_of(url: httpx.URL) -> str:
    """The normal form of a URL. It identifies a resource, since `Id` and `UUID` can repeat."""
    path, mark, query = url.raw_path.decode("ascii").partition("?")
    pointer = f"#{url.fragment}" if url.fragment else ""
    return f"/{path.strip('/')}{mark}{query}{pointer}"


@dataclass(frozen=True)
class Resource:
    url: httpx.URL
    body: dict[str, Any]
    etag_header: str | None = None
    allow_header: str | None = None
    failure: str | None = None
    """Why the resource could not be read. Its body is then empty."""
    is_forbidden: bool = False
    """Whether the failure is that we may not read it, rather than that it does not exist."""

    @cached_property
    def uri(self) -> str:
        return uri_of(self.url)

    @property
    def etag(self) -> str | None:
        for tag in (self.etag_header, self.value("@odata.etag")):
            if isinstance(tag, str) and tag.strip('W/" ') and tag.isascii() and tag.isprintable():
                return tag.strip()
        return None

    def allows(self, method: str) -> bool | None:
        """Whether the `Allow` header lists the method. None if there was no such header."""
        return method in self.allow_header.upper() if self.allow_header else None

    def value(self, *path: str) -> object:
        found: object = self.body
        for key in path:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def text(self, *path: str) -> str | None:
        found = self.value(*path)
        return (one_line(found) or None) if isinstance(found, str) else None

    def words(self, *path: str) -> set[str]:
        return {word for word in _listed(self.value(*path)) if isinstance(word, str)}

    def flag(self, *path: str) -> bool | None:
        return {"true": True, "false": False}.get(str(self.value(*path)).lower())

    def size(self, *path: str) -> float | None:
        try:
            number = float(str(self.value(*path)))
        except ValueError:
            return None
        return number if 0 < number < _MAX_NUMBER else None

    def parts(self, *path: str) -> list["Resource"]:
        """The objects that are nested at `path`."""
        found = _listed(self.value(*path))
        return [Resource(self.url, part) for part in found if isinstance(part, dict)]

    def links(self, *path: str) -> list[str]:
        return list(self.raw_links(*path))

    def link(self, *path: str) -> str | None:
        return next(iter(self.links(*path)), None)

    def raw_links(self, *path: str) -> dict[str, str]:
        """Map the URI of each link at `path` to the link as the service wrote it."""
        found = {}
        for entry in _listed(self.value(*path)):
            if entry is None or entry == {}:
                continue  # Arrays of a fixed length are padded with these.
            written = entry.get("@odata.id") if isinstance(entry, dict) else entry
            if not isinstance(written, str) or "/" not in written:
                raise FabricUnavailable(f"{'.'.join(path)} of {self.uri} holds a malformed link")
            found[self.locate(written)] = written
        return found

    def locate(self, reference: str) -> str:
        if _PLAIN_PATH.fullmatch(reference):  # Most are, and parsing a URL is slow.
            return reference
        return uri_of(resolve(self.url, reference))

    def as_link(self) -> dict[str, str]:
        """A link to this resource, with any trailing slash: a service may compare links as text."""
        own = self.text("@odata.id")
        return {"@odata.id": own if own and own.rstrip("/") == self.uri else self.uri}

    def action(self, name: str) -> str | None:
        """Where to post this action, if it is offered."""
        return self.link("Actions", f"#{name}", "target")

    def point_into(self, pointer: str) -> "Resource":
        """Follow a JSON pointer, the part of a link after its `#`."""
        found: object = self.body
        for step in pointer.strip("/").split("/"):
            key = step.replace("~1", "/").replace("~0", "~")
            if isinstance(found, list) and key.isdecimal() and len(key) < 10:
                found = found[int(key)] if int(key) < len(found) else None
            else:
                found = found.get(key) if isinstance(found, dict) else None
        url = self.url.copy_with(fragment=pointer)
        if isinstance(found, dict):
            return Resource(url, found)
        return Resource(
            url, {}, failure=self.failure or f"a link points into {self.uri}, at nothing"
        )


def _listed(found: object) -> list[object]:
    if found is None:
        return []
    return found if isinstance(found, list) else [found]


def parse(reply: httpx.Response) -> Resource | None:
    """The body of a reply, unless it is not a JSON object."""
    try:
        body = reply.json()
    except (ValueError, RecursionError):
        return None
    return Resource(reply.url, body, reply.headers.get("ETag")) if isinstance(body, dict) else None
