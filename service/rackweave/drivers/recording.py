"""Keeps a driver's latest HTTP exchanges in memory, so that they can be stored after trouble.

While all goes well this only holds on to objects that exist anyway. Parsing them and removing
their secrets is left to `export`.
"""

import json
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from rackweave.drivers.base import HostChange
from rackweave.drivers.errors import DriverError

LARGEST_RECORDING = 4 * 2**20
SECRET = "[secret]"
_SECRET_WORDS = "passw|passphrase|pwd|(?<!skip)token|secret|credential|community|cookie"
SECRET_KEY = re.compile(
    _SECRET_WORDS + r"|authorization|pass$|(^|api|[_-])key$"
    r"|(private|encryption|authentication|access|session)key|keystring",
    re.IGNORECASE,
)
"""Matches the name of a header or a field whose value is a secret."""
# A password in a URL, or a value after its name, as in `token=...` or `"password": "..."`.
_SECRET_IN_TEXT = re.compile(
    r"(://[^/\s:@]{0,200}:)[^/\s]{1,200}(?=@)"
    rf"""|((?:{_SECRET_WORDS}|api_?key)\w{{0,20}}(?:=|["']\s?:\s?))(?:"[^"]*"|'[^']*'|[^\s&,;]+)""",
    re.IGNORECASE,
)

# The first exchanges are never dropped, since a replay needs the login.
_ALWAYS_KEPT = 8
_LARGEST_BODY = LARGEST_RECORDING // 16
_OVERHEAD = 1000  # Roughly the size of an exchange's URL and headers.
_HEADERS = ("allow", "content-type", "etag", "location", "retry-after", "x-auth-token")
_SHORTEST_TOKEN = 4
_SHORTEST_QUOTED = 8  # A shorter secret, such as `root`, is also an ordinary word of replies.
_LONGEST_PLAIN_KEY = 13


@dataclass(eq=False)
class _Call:
    driver_number: int
    action: str
    argument: HostChange | str | None
    state: bytes
    adopted: Mapping[str, str | None]
    error: tuple[str, str] | None = None
    is_complete: bool = True


class _Exchange(NamedTuple):
    call: _Call
    request: httpx.Request
    reply: httpx.Response | None
    error: str | None
    seconds: float
    size: int


class Recording:
    """The exchanges of one or more instances of a driver, up to `LARGEST_RECORDING` bytes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # A driver may send from several threads.
        self._first: list[_Exchange] = []
        self._latest: deque[_Exchange] = deque()
        self._size = 0
        self._call = _Call(0, "open", None, b"{}", {})
        self._counted_state = b""

    def __bool__(self) -> bool:
        return bool(self._first)

    @contextmanager
    def call(
        self,
        action: str,
        argument: HostChange | str | None = None,
        state: bytes = b"{}",
        adopted: Callable[[], Mapping[str, str | None] | None] = dict,
    ) -> Iterator[None]:
        """File what follows under one call of the driver: `open`, `observe`, `apply` or `erase`."""
        number = self._call.driver_number + (action == "open")
        self._call = call = _Call(number, action, argument, state, {})
        try:
            yield
        except BaseException as error:
            call.error = error_type(error), str(error)
            raise
        finally:
            call.adopted = adopted() or {}  # It is loaded only if the driver asks for it.

    def add(
        self, request: httpx.Request, outcome: httpx.Response | Exception, began: float
    ) -> None:
        """Note a request with its reply or error. `began` is from `time.monotonic`."""
        seconds, call = time.monotonic() - began, self._call
        reply = outcome if isinstance(outcome, httpx.Response) else None
        error = None if reply else type(outcome).__name__
        with self._lock:
            largest = _LARGEST_BODY if len(self._first) < _ALWAYS_KEPT else LARGEST_RECORDING // 2
            if reply and len(reply.content) > largest:
                reply, error, call.is_complete = None, "the reply is too large to record", False
            size = _OVERHEAD + len(request.read()) + (len(reply.content) if reply else 0)
            if call.state is not self._counted_state:
                self._counted_state, size = call.state, size + len(call.state)
            kept = self._first if len(self._first) < _ALWAYS_KEPT else self._latest
            kept.append(_Exchange(call, request, reply, error, seconds, size))
            self._size += size
            while self._size > LARGEST_RECORDING and self._latest:
                dropped = self._latest.popleft()
                self._size -= dropped.size
                dropped.call.is_complete = False

    def export(self, secrets: Collection[str]) -> dict[str, Any]:
        """The recording as JSON, without `secrets` or any that the exchanges themselves reveal.

        A body that repeats is listed once in `bodies`, and referred to by its position there.
        """
        with self._lock:
            exchanges = [*self._first, *self._latest]
        positions: dict[bytes, int] = {}

        def position(body: bytes) -> int | None:
            return positions.setdefault(body, len(positions)) if body else None

        calls: dict[_Call, dict[str, Any]] = {}
        for each in exchanges:
            if each.call not in calls:
                calls[each.call] = _describe_call(each.call)
            calls[each.call]["exchanges"].append(_describe_exchange(each, position))
        bodies = list(map(_parsed, positions))
        hidden = {*secrets, *(secret for each in exchanges for secret in _secrets_in(each))}
        hidden |= {
            value
            for name, value in fields(bodies)
            if isinstance(value, str) and len(value) >= _SHORTEST_QUOTED and SECRET_KEY.search(name)
        }
        hidden |= {form for text in hidden for form in (quote(text, ""), json.dumps(text)[1:-1])}
        hide = _hiding(hidden)
        return {
            "calls": [_without_secrets(call, hide) for call in calls.values()],
            "bodies": [_without_secrets(body, hide) for body in bodies],
        }


def fields(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every value in a JSON document, at any depth, with the name of its field."""
    yield key, value
    if isinstance(value, dict):
        for name, each in value.items():
            yield from fields(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from fields(each, key)


def hide_labelled_secrets(text: str) -> str:
    """Hide the secrets that the text itself marks as such, like the password in a URL."""
    return _SECRET_IN_TEXT.sub(lambda found: (found[1] or found[2]) + SECRET, text)


def error_type(error: BaseException) -> str:
    """The name of the error of the driver interface that this is. Any other is a `DriverError`."""
    kinds = (kind for kind in type(error).__mro__ if kind.__module__ == DriverError.__module__)
    return next(kinds, DriverError).__name__


def _describe_call(call: _Call) -> dict[str, Any]:
    argument = call.argument
    return {
        "driver_number": call.driver_number,
        "action": call.action,
        "argument": asdict(argument) if isinstance(argument, HostChange) else argument,
        "state": json.loads(call.state),
        "adopted": dict(call.adopted),
        "error": call.error and {"type": call.error[0], "message": call.error[1]},
        "is_complete": call.is_complete,
        "exchanges": [],
    }


def _describe_exchange(each: _Exchange, position: Callable[[bytes], int | None]) -> dict[str, Any]:
    reply = each.reply
    return {
        "method": each.request.method,
        "path": each.request.url.raw_path.decode(),
        "sent": position(each.request.content),
        "status": reply and reply.status_code,
        "headers": {k: reply.headers[k] for k in _HEADERS if reply and k in reply.headers},
        "received": position(reply.content) if reply else None,
        "error": each.error,
        "seconds": round(each.seconds, 4),
    }


def _secrets_in(each: _Exchange) -> Iterator[str]:
    """The credentials in the headers, such as a session's token, in case a body quotes one."""
    for headers in (each.request.headers, each.reply.headers if each.reply else httpx.Headers()):
        for name, value in headers.multi_items():
            if SECRET_KEY.search(name):
                if "cookie" in name:
                    words = re.findall(r"=([^;\s]{8,})", value)
                else:
                    words = [value, value.rpartition(" ")[2]]  # As in "Basic ...".
                yield from (word for word in words if len(word) >= _SHORTEST_TOKEN)


def _hiding(secrets: Collection[str]) -> Callable[[str], str]:
    longest_first = sorted(filter(None, secrets), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
    return lambda text: hide_labelled_secrets(pattern.sub(SECRET, text))


def _parsed(body: bytes) -> Any:
    """A JSON object or list. Of any other body only the size is kept, since we could not tell
    which parts of it are secrets or names."""
    with suppress(ValueError, RecursionError):
        parsed = json.loads(body, parse_constant=str)
        if isinstance(parsed, dict | list):
            _without_secrets(parsed, str)  # This raises if the body is nested too deeply.
            return parsed
    return f"[{len(body)} bytes that are not JSON]"


def _without_secrets(
    value: Any, hide: Callable[[str], str], is_secret: bool = False, depth: int = 0
) -> Any:
    if depth > 40:
        raise RecursionError("the body is nested too deeply")
    if isinstance(value, dict):
        # A setting may come as a pair, such as {"Name": "Password", "Value": "..."}.
        name = next((str(v) for k, v in value.items() if k.lower() in ("name", "key")), "")
        return {
            # A password as short as `host` must not damage the names of fields.
            key if len(key) <= _LONGEST_PLAIN_KEY else hide(key): _without_secrets(
                each,
                hide,
                is_secret or bool(SECRET_KEY.search(name if key.lower() == "value" else key)),
                depth + 1,
            )
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [_without_secrets(each, hide, is_secret, depth + 1) for each in value]
    if is_secret and type(value) in (str, int, float):
        return SECRET
    return hide(value).encode(errors="replace").decode() if isinstance(value, str) else value
