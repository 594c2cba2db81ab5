"""Checking a route's URL. Only the documented forms pass, and no error repeats the URL.

The URL is never handed to Apprise, whose own URLs can add recipients and read files.
"""

import re
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from rackweave.common import outbound
from rackweave.domain.identity.users import is_email
from rackweave.domain.notifications.kinds import RouteType

_INSECURE = "smtp+insecure"
_TLS_MODES = {"smtp": "starttls", "smtps": "ssl", _INSECURE: "insecure"}
_SLACK_PATH = re.compile(r"/services(/[A-Za-z0-9]+){3}")


class MailServer(NamedTuple):
    url: SplitResult
    tls_mode: str
    """Apprise's name for it."""
    sender: str


def check(route_type: RouteType, text: str) -> SplitResult:
    """Split a URL for this type of route. Raises ValueError with what is wrong."""
    if route_type is RouteType.EMAIL:
        return mail_server(text).url
    url = _split(text, "https", "http")
    if route_type is RouteType.SLACK:
        if not _SLACK_PATH.fullmatch(url.path) or url.query or url.username is not None:
            raise ValueError(
                "must be an incoming webhook's, https://hooks.slack.com/services/T/B/X"
            )
        if url.scheme == "http" and not outbound.is_loopback(url.hostname or ""):
            raise ValueError("must begin with https://, since it is a secret")
    return url


def mail_server(text: str) -> MailServer:
    url = _split(text, *_TLS_MODES)
    name, _, value = url.query.partition("=")
    if url.path.strip("/") or name not in ("", "from") or "&" in value:
        raise ValueError("must have no path, and no option but ?from=ADDRESS")
    if bool(url.username) != bool(url.password):
        raise ValueError("must have both a user and a password, or neither")
    if url.password and url.scheme == _INSECURE:
        raise ValueError("would send the password unencrypted; use smtp:// or smtps://")
    if not is_email(sender := unquote(value or url.username or "")):
        raise ValueError("must end in ?from=ADDRESS, the address that the mail comes from")
    return MailServer(url, _TLS_MODES[url.scheme], sender)


def _split(text: str, *schemes: str) -> SplitResult:
    if not text.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        forms = ", ".join(f"{scheme}://" for scheme in schemes)
        raise ValueError(f"must begin with {forms} or, for a reference, env: or file:")
    try:
        url = urlsplit(text)
        is_sound = re.fullmatch(r"[\w.:-]+", url.hostname or "") and url.port != 0
    except ValueError:  # Its message quotes the URL.
        is_sound = False
    if not is_sound or "#" in text or not re.fullmatch("[!-~]+", text):
        raise ValueError(
            "is not a valid URL; write spaces, '#', '/', '?' and other special characters of a "
            "password as %20, %23, %2F, %3F and so on"
        )
    return url
