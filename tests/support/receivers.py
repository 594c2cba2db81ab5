"""Real SMTP and HTTP servers on loopback, for notifications to be sent to."""

import asyncio
import email
import email.policy
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.api import eventually

SENDER = "rackweave@example.org"
SLACK_PATH = "/services/T0123/B0123/slacksecret0123"


def certificate(folder):
    """A server's TLS context for 127.0.0.1, and the file of the new CA that signed it."""
    import trustme

    ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.cert_pem.write_to_path(folder / "ca.pem")
    return context, str(folder / "ca.pem")


class Mail(NamedTuple):
    to: list[str]
    headers: email.message.EmailMessage
    subject: str
    body: str


class Mailbox:
    """An aiosmtpd handler. It refuses the addresses in `refused`, or all while `is_down`."""

    def __init__(self):
        self.mails, self.refused, self.is_down, self.port = [], set(), False, None

    @property
    def url(self):
        return f"smtp+insecure://127.0.0.1:{self.port}?from={SENDER}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.is_down or address in self.refused:
            return "451 try later" if self.is_down else "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        parsed = email.message_from_bytes(envelope.content, policy=email.policy.default)
        body = parsed.get_content().replace("\r\n", "\n")
        self.mails.append(Mail(envelope.rcpt_tos, parsed, str(parsed["Subject"]), body))
        return "250 OK"

    def about(self, words):
        return [mail for mail in self.mails if words in mail.subject]

    def wait_for(self, words):
        return eventually(lambda: self.about(words))[-1]


@contextmanager
def mailbox(starttls=None, tls=None, login=None):
    """`starttls` or `tls` is a server's TLS context. `login` is the user and password to demand."""
    box, loop = Mailbox(), asyncio.new_event_loop()

    def authenticate(server, session, envelope, mechanism, given):
        is_right = (given.login.decode(), given.password.decode()) == login
        return AuthResult(success=is_right, handled=False)

    options = {"tls_context": starttls, "require_starttls": bool(starttls), "hostname": "mail"}
    options |= {"authenticator": authenticate, "auth_required": True} if login else {}
    server = loop.run_until_complete(
        loop.create_server(lambda: SMTP(box, loop=loop, **options), "127.0.0.1", 0, ssl=tls)
    )
    box.port = server.sockets[0].getsockname()[1]
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def close():
        server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    try:
        yield box
    finally:
        asyncio.run_coroutine_threadsafe(close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class Post(NamedTuple):
    path: str
    headers: dict[str, str]
    body: bytes
    status: int


class Receiver(ThreadingHTTPServer):
    """Answers a POST with `status` and `ok`, as Slack does, once `may_answer` is set."""

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.posts, self.status, self.may_answer = [], 200, threading.Event()
        self.may_answer.set()

    @property
    def accepted(self):
        return [post for post in self.posts if post.status == 200]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        status = self.server.status
        self.server.posts.append(Post(self.path, dict(self.headers), body, status))
        self.server.may_answer.wait()
        self.send_response(status)
        self.send_header("location", f"{self.server.url}/elsewhere")
        self.send_header("content-length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

    def do_CONNECT(self):
        """As a proxy, it opens no tunnel."""
        self.server.posts.append(Post(self.path, dict(self.headers), b"", 403))
        self.send_error(403)

    def log_message(self, *arguments):
        pass


@contextmanager
def receiver(tls=None):
    with Receiver(tls) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
            thread.join()
