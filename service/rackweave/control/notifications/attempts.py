"""One attempt to send a message, in a thread that can be abandoned if it hangs."""

import threading
import time
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote

from rackweave.control.notifications import route_secrets, urls
from rackweave.control.notifications.messages import one_line
from rackweave.control.notifications.route_secrets import RouteSecrets
from rackweave.domain.notifications.kinds import RouteType
from rackweave.domain.notifications.messages import Message
from rackweave.store.records.notifications import RouteRecord

LONGEST_SECONDS = 30
_SECONDS_AT_SHUTDOWN = 2


@dataclass(frozen=True)
class Envelope:
    """A message, with the route that it takes and, for e-mail, the address that it goes to."""

    route: RouteRecord
    message: Message
    address: str | None = None


class Attempt:
    """Starts sending at once. Sockets limit each silence, and this limits the whole exchange."""

    def __init__(self, envelope: Envelope, secrets: RouteSecrets, public_url: str | None) -> None:
        self.error: str | None = "it did not answer in time"
        """Why the message was not delivered, or None if it was. Read it once `has_ended`."""
        self._give_up_at = time.monotonic() + LONGEST_SECONDS
        link = public_url and f"{public_url.rstrip('/')}/{envelope.message.page}"
        self._thread = threading.Thread(
            target=self._send, args=(envelope, secrets, link), name="notification", daemon=True
        )
        self._thread.start()

    def has_ended(self, is_stopping: bool, wait: float = 0) -> bool:
        """Whether it has an outcome, or has run out of time. A stopping server gives it little."""
        if is_stopping:
            self._give_up_at = min(self._give_up_at, time.monotonic() + _SECONDS_AT_SHUTDOWN)
        self._thread.join(wait)
        return not self._thread.is_alive() or time.monotonic() > self._give_up_at

    def _send(self, envelope: Envelope, secrets: RouteSecrets, link: str | None) -> None:
        from rackweave.control.notifications import channels

        route, message, parts = envelope.route, envelope.message, None
        try:
            parts = urls.check(route.type, url := secrets.reveal(route.url))
            match route.type:
                case RouteType.EMAIL:
                    channels.mail(url, envelope.address or "", message, link)
                case RouteType.SLACK:
                    channels.slack(url, message, link)
                case RouteType.WEBHOOK:
                    key = route_secrets.signing_key(secrets.reveal(route.secret or ""))
                    channels.webhook(url, key, message, link)
        except Exception as error:  # It is not logged as it is, because it may quote the URL.
            self.error = one_line(_without_secrets(channels.explain(error), parts), 300)
        else:
            self.error = None


def _without_secrets(text: str, url: SplitResult | None) -> str:
    if url is None:
        return text
    pieces = [url.password or "", url.query, url.path.strip("/")]
    pieces += [piece for piece in url.path.split("/") if len(piece) >= 8]
    for secret in filter(None, (form for piece in pieces for form in (piece, unquote(piece)))):
        text = text.replace(secret, "[secret]")
    return text
