"""Sending one message by e-mail, to Slack or to a webhook. Each function raises if it fails.

Import this module only to send, since Apprise is slow to import.
"""

import logging
import smtplib
import ssl
import sys
from contextvars import ContextVar
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx
from apprise import NotifyBase, NotifyFormat, OverflowMode
from apprise.plugins.email import NotifyEmail
from apprise.plugins.slack import NotifySlack
from standardwebhooks.webhooks import Webhook

from rackweave import __version__
from rackweave.common import outbound
from rackweave.control.notifications import formats, urls
from rackweave.domain.notifications.messages import Message

_SILENCE_SECONDS = 10
_CONCERNS_ON_SLACK = 5  # A block of text holds 3,000 characters.


class NotAccepted(Exception):
    """The other side answered, and did not take the message."""


_failures: ContextVar[list[BaseException]] = ContextVar("failures")


def _collect_failure(record: logging.LogRecord) -> bool:
    """Note why Apprise failed, and drop its log record, which may hold a whole URL.

    Apprise only returns False, but it logs from its `except` blocks.
    """
    if error := sys.exception():
        _failures.get([]).insert(0, error)
    elif record.levelno >= logging.WARNING:
        _failures.get([]).append(NotAccepted(record.getMessage()))
    return False


logging.getLogger("apprise").addFilter(_collect_failure)
logging.getLogger("apprise").setLevel(logging.DEBUG)
logging.getLogger("urllib3").propagate = False  # Apprise's HTTP library logs URLs too.


def _notify(plugin: NotifyBase, title: str, body: str) -> None:
    failures: list[BaseException] = []
    _failures.set(failures)
    if not plugin.notify(title=title, body=body, body_format=NotifyFormat.TEXT):
        raise failures[0] if failures else NotAccepted("it was not accepted")


def mail(url: str, address: str, message: Message, link: str | None) -> None:
    server = urls.mail_server(url)
    plugin = NotifyEmail(  # type: ignore[no-untyped-call]
        smtp_host=server.url.hostname,
        port=server.url.port,
        secure_mode=server.tls_mode,
        user=server.url.username,
        password=server.url.password,
        from_addr=server.sender,
        headers={"Auto-Submitted": "auto-generated"},  # So that no absence notice answers it.
        format=NotifyFormat.TEXT,
        cto=_SILENCE_SECONDS,
    )
    # Set directly, since Apprise would parse o'neil@example.org as a name and neil@example.org.
    plugin.from_addr, plugin.targets = ["Rackweave", server.sender], [(False, address)]
    _notify(plugin, f"[Rackweave] {message.title}", formats.as_mail(message, link))


def slack(url: str, message: Message, link: str | None) -> None:
    base, *tokens = url.rsplit("/", 3)
    plugin = NotifySlack(  # type: ignore[no-untyped-call]
        **dict(zip(("token_a", "token_b", "token_c"), tokens, strict=True)),
        use_blocks=True,  # Their plain text can hold no mention, link or markup.
        include_footer=False,
        format=NotifyFormat.TEXT,
        overflow=OverflowMode.TRUNCATE,
        redirect=False,
        cto=_SILENCE_SECONDS,
        rto=_SILENCE_SECONDS,
    )
    plugin.webhook_url = base
    # Trust the host's certificates, and not the list that comes with Apprise's HTTP library.
    trusted = ssl.get_default_verify_paths()
    plugin.verify_certificate = trusted.cafile or trusted.capath or True  # type: ignore[assignment]
    _notify(plugin, message.title, formats.as_text(message, link, _CONCERNS_ON_SLACK))


def webhook(url: str, key: bytes, message: Message, link: str | None) -> None:
    body, now = formats.as_json(message, link), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": f"Rackweave/{__version__}",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(key).sign(message.id, now, body),
    }
    # The reply's body is never read, so it can be neither large nor slow.
    with httpx.stream(
        "POST",
        url,
        content=body,
        headers=headers,
        timeout=_SILENCE_SECONDS,
        verify=outbound.tls_context() if urlsplit(url).scheme == "https" else False,
        proxy=outbound.proxy_for(url),
        trust_env=False,
    ) as reply:
        if not reply.is_success:
            note = ", and redirects are not followed" if reply.is_redirect else ""
            raise NotAccepted(f"the receiver answered with status {reply.status_code}{note}")


def explain(error: BaseException) -> str:
    """Say why sending failed. The caller hides any secret that the other side has quoted."""
    match error:
        case smtplib.SMTPAuthenticationError():
            return f"the mail server refused the user and password ({error.smtp_code})"
        case smtplib.SMTPNotSupportedError():
            return (
                f"{str(error).rstrip('.')}. Check the URL's port and scheme; for a trusted relay "
                "with no TLS and no password, the scheme is smtp+insecure://"
            )
        case smtplib.SMTPRecipientsRefused():
            ((address, (code, reply)),) = error.recipients.items()
            return f"the mail server refused {address}: {code} {reply.decode(errors='replace')}"
        case smtplib.SMTPResponseException(smtp_error=bytes(reply)):
            return f"the mail server answered {error.smtp_code} {reply.decode(errors='replace')}"
        case ssl.SSLCertVerificationError():
            hint = outbound.missing_certificates()
            return f"its certificate is not trusted: {error.verify_message}{hint}"
        case TimeoutError():
            return f"it was silent for {_SILENCE_SECONDS} s"
        case httpx.ProtocolError():  # Its message may quote the reply.
            return "the receiver hung up, or did not answer in HTTP"
    # The HTTP libraries wrap the real cause in errors of their own, which quote the URL.
    if not isinstance(error, ValueError) and (cause := error.__cause__ or error.__context__):
        return explain(cause)
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
