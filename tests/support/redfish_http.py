"""Real HTTP on loopback for the Redfish tests, and a driver to point at it."""

import json
import threading
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rackweave.drivers import HostChange
from rackweave.drivers.conformance import TestContext
from rackweave.drivers.redfish import RedfishConfig, RedfishDriver

ROOT = "/redfish/v1"
PASSWORD = "correct-horse"
LOGIN = {"username": "admin", "password": "env:FABRIC_PASSWORD"}


@dataclass
class Request:
    method: str
    path: str
    query: str
    headers: dict
    body: object
    has_slash: bool = False


@dataclass
class Reply:
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)


def error(status, name, message="It cannot be done."):
    note = {"MessageId": f"Base.1.8.{name}", "Message": message, "MessageSeverity": "Critical"}
    return Reply(status, {"error": {"code": note["MessageId"], "@Message.ExtendedInfo": [note]}})


@contextmanager
def listening(answer):
    """Serve `answer(request) -> Reply`, and yield the URL. A reply of None hangs up."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        wbufsize = -1

        def respond(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, _, query = self.path.partition("?")
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = json.loads(sent) if sent else None
            request = Request(self.command, path.rstrip("/"), query, headers, body, path[-1] == "/")
            reply = answer(request)
            if reply is None:
                self.close_connection = True
                return
            content = b"" if reply.body is None else reply.body
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(content), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.002,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


def folder(path):
    """Answers from a mockup, where each resource is the `index.json` of a folder."""

    def answer(request):
        file = Path(path, request.path.removeprefix(ROOT).strip("/"), "index.json")
        if request.method != "GET":
            return error(405, "OperationNotAllowed")
        return Reply(200, file.read_bytes()) if file.is_file() else error(404, "ResourceNotFound")

    return answer


@dataclass
class QuickContext(TestContext):
    """Records each pause, and sleeps for a millisecond at most."""

    pauses: list = field(default_factory=list)

    def __post_init__(self):
        self.secrets[LOGIN["password"]] = PASSWORD

    def pause(self, seconds=0):
        self.pauses.append(seconds)
        super().pause(min(seconds, 0.001))


class Client:
    """Calls a driver with names in place of refs. Each call gets a new one, as after a restart."""

    def __init__(self, url, **config):
        self.config = {"url": url, **config}
        self.context = QuickContext()

    def driver(self):
        return closing(RedfishDriver(RedfishConfig.model_validate(self.config), self.context))

    def observe(self):
        with self.driver() as driver:
            seen = driver.observe()
            self.capabilities = driver.capabilities()
        self.hosts = {host.name: host for host in seen.hosts}
        self.devices = {device.name: device for device in seen.devices}
        self.switches = {switch.name: switch for switch in seen.switches}
        self.skipped = {each.ref.rpartition("/")[2]: each.reason for each in seen.skipped}
        self._refs = {name: thing.ref for name, thing in (self.hosts | self.devices).items()}
        return self

    def apply(self, host, attach=(), detach=(), **more):
        attach, detach = (tuple(map(self._refs.get, names)) for names in (attach, detach))
        with self.driver() as driver:
            driver.apply(HostChange(host=self._refs[host], attach=attach, detach=detach, **more))

    def erase(self, device):
        with self.driver() as driver:
            driver.erase(self._refs[device])

    def attachments(self):
        names = {host.ref: name for name, host in self.hosts.items()}
        return {name: names[d.attached_to] for name, d in self.devices.items() if d.attached_to}

    def reach(self, device):
        refs = self.devices[device].reachable_from
        return {name for name, host in self.hosts.items() if refs is None or host.ref in refs}

    def foreign(self):
        return {name for name, thing in (self.hosts | self.devices).items() if thing.foreign}


@pytest.fixture(name="connect")
def connect_fixture():
    """Serves a fabric, and returns a client that has observed it once, unless told not to."""
    with ExitStack() as stack:

        def connect(fabric, observe=True, **config):
            login = LOGIN if getattr(fabric, "login", None) else {}
            client = Client(stack.enter_context(listening(fabric)), **(login | config))
            return client.observe() if observe else client

        yield connect
