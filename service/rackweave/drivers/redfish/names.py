"""Names for hosts and devices. They come from URIs, the only thing that a service keeps unique."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from rackweave.domain.common.ids import is_id

_MAX_LENGTH = 63


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def last_part(uri: str) -> str:
    return uri.rpartition("/")[2]


def name_all(uris: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Name each URI by its last part. If that repeats, put the parts that differ before it.

    A name that is `taken`, or is still not unique, gets a digest of its URI.
    """
    by_last_part = defaultdict(list)
    for uri in uris:
        by_last_part[last_part(uri)].append(uri)
    names = {}
    for last, group in by_last_part.items():
        shared = set.intersection(*(set(enumerate(uri.split("/"))) for uri in group))
        for uri in group:
            own = [p for i, p in enumerate(uri.split("/")[:-1]) if (i, p) not in shared]
            names[uri] = re.sub(r"[^A-Za-z0-9._-]+", "-", unquote("-".join([*own, last])))
    uses = Counter([*names.values(), *taken])
    return {
        uri: name if uses[name] == 1 and _is_valid(name) else _with_digest(name, uri)
        for uri, name in names.items()
    }


def _is_valid(name: str) -> bool:
    return name[:1].isalnum() and len(name) <= _MAX_LENGTH and not is_id(name)


def _with_digest(name: str, uri: str) -> str:
    suffix = f"-{digest(uri)}"
    return (name[: _MAX_LENGTH - len(suffix)] + suffix).lstrip("._-")
