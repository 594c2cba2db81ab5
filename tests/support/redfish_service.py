"""The protocol side of a stateful Redfish service: logins, ETags, pages, tasks and power."""

import base64
import copy
import itertools
import json
import threading
import zlib
from urllib.parse import parse_qs

from tests.support.redfish_http import LOGIN, PASSWORD, ROOT, Reply, error

SESSIONS = f"{ROOT}/SessionService/Sessions"
SYSTEMS = f"{ROOT}/Systems"
MONITORS = f"{ROOT}/TaskMonitors"
TASKS = f"{ROOT}/TaskService/Tasks"


def link(uri):
    return {"@odata.id": uri}


def uris(links):
    return [entry["@odata.id"] for entry in links]


def action(owner, name):
    return {f"#{name}": {"target": f"{owner}/Actions/{name}"}}


class Service:
    """`login` is None, "session" or "basic". With `polls`, each write is a task that long."""

    def __init__(self, login=None, polls=0, page_size=100, etags=True):
        self.login, self.polls, self.page_size, self.etags = login, polls, page_size, etags
        self.documents = {ROOT: {"Name": "Root", "Systems": link(SYSTEMS)}}
        if login == "session":
            self.documents[ROOT]["Links"] = {"Sessions": link(SESSIONS)}
        self.collections = {SYSTEMS}
        self.allowed = {}
        """The `Allow` header of each resource that has one. Other methods get 405."""
        self.tokens = {}
        self.tasks = {}
        self.keeps_monitors = self.keeps_tasks = True
        self.retry_after = "0"
        self.obeys_shutdown = True
        self.requests = []
        self.history = []
        """What happened to the hardware, in order."""
        self._hooks = []
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def on(self, method, ending, hook, times=1):
        """Before such a request, call `hook(request)`. A `Reply` from it is the answer."""
        self._hooks.append({"method": method, "ending": ending, "hook": hook, "times": times})

    def reply_to(self, method, ending, reply, times=1000):
        self.on(method, ending, lambda _: reply, times)

    def writes(self):
        return [r for r in self.requests if r.method != "GET" and not r.path.startswith(SESSIONS)]

    def offer_expand(self):
        offer = {"NoLinks": True, "Levels": True, "MaxLevels": 2}
        self.documents[ROOT]["ProtocolFeaturesSupported"] = {"ExpandQuery": offer}

    def add_system(self, name, **more):
        uri = f"{SYSTEMS}/{name}"
        actions = action(uri, "ComputerSystem.Reset")
        self.documents[uri] = {"Name": name, "PowerState": "On", "Actions": actions, **more}
        return uri

    def add_part(self, name):
        if name.startswith("gpu"):
            uri = f"{ROOT}/Chassis/1/Processors/{name}"
            memory = {"TotalMemorySizeMiB": 40960}
            part = {"ProcessorType": "GPU", "Model": "A100", "MemorySummary": memory}
        else:
            uri = f"{ROOT}/Chassis/1/Drives/{name}"
            actions = action(uri, "Drive.SecureErase")
            part = {"Protocol": "NVMe", "Model": "P55", "CapacityBytes": 2**40, "Actions": actions}
        self.documents[uri] = {"SerialNumber": f"SN-{name}", **part}
        return uri

    def part(self, name):
        return next(d for d in self.documents.values() if d.get("SerialNumber") == f"SN-{name}")

    def __call__(self, request):
        with self._lock:
            self.requests.append(request)
            for hook in self._hooks:
                matches = request.method == hook["method"] and request.path.endswith(hook["ending"])
                if matches and hook["times"]:
                    hook["times"] -= 1
                    if isinstance(reply := hook["hook"](request), Reply):
                        return reply
            return copy.deepcopy(self.answer(request))

    def answer(self, request):
        if (request.method, request.path) == ("POST", SESSIONS) and self.login == "session":
            return self._log_in(request.body)
        if request.path != ROOT and not self._knows(request.headers):
            return error(401, "NoValidSession")
        if request.path.startswith(SESSIONS):
            self.tokens = {token: at for token, at in self.tokens.items() if at != request.path}
            return Reply(204)
        if request.path.startswith((MONITORS, TASKS)):
            return self._poll(request.path)
        if request.method == "GET":
            return self._read(request)
        if request.method not in self.allowed.get(request.path, request.method):
            return error(405, "OperationNotAllowed")
        if refusal := self._check_etag(request):
            return refusal
        if not self.polls:
            return self._write(request)
        number = str(next(self._numbers))
        self.tasks[number] = {"request": request, "polls": self.polls, "result": None}
        headers = {"Location": f"{MONITORS}/{number}", "Retry-After": self.retry_after}
        return Reply(202, {**link(f"{TASKS}/{number}"), "TaskState": "New"}, headers)

    def view(self, uri):
        return {**link(uri), **self.documents[uri]}

    def etag(self, uri):
        return f'"{zlib.crc32(json.dumps(self.view(uri)).encode())}"'

    def _log_in(self, body):
        if body != {"UserName": LOGIN["username"], "Password": PASSWORD}:
            return error(401, "NoValidSession")
        number = next(self._numbers)
        token = f"token-{number}"
        self.tokens[token] = f"{SESSIONS}/{number}"
        return Reply(201, {}, {"X-Auth-Token": token, "Location": self.tokens[token]})

    def _knows(self, headers):
        if self.login == "basic":
            pair = base64.b64encode(f"{LOGIN['username']}:{PASSWORD}".encode()).decode()
            return headers.get("authorization") == f"Basic {pair}"
        return self.login is None or headers.get("x-auth-token") in self.tokens

    def _read(self, request):
        uri, query = request.path, parse_qs(request.query)
        headers = {"Allow": self.allowed[uri]} if uri in self.allowed else {}
        if uri in self.collections:
            members = [link(m) for m in self.documents if m.rpartition("/")[0] == uri]
            start = int(query.get("$skip", [0])[0])
            end = start + self.page_size
            more = {"Members@odata.nextLink": f"{uri}?$skip={end}"} if end < len(members) else {}
            levels = {None: 0, ".": 1, ".($levels=2)": 2}[query.get("$expand", [None])[0]]
            page = {"Members": members[start:end], **more, **self.annotations(uri)}
            return Reply(200, self._expand(page, levels), headers)
        if uri not in self.documents:
            return error(404, "ResourceNotFound")
        if self.etags and request.headers.get("if-none-match") == self.etag(uri):
            return Reply(304)
        return Reply(
            200, self.view(uri), headers | {"ETag": self.etag(uri)} if self.etags else headers
        )

    def annotations(self, collection):
        return {}

    def _expand(self, body, levels):
        def whole(entry):
            uri = entry.get("@odata.id") if isinstance(entry, dict) else None
            if not levels or uri not in self.documents:
                return entry
            return self._expand({"Id": "1", **self.view(uri)}, levels - 1)

        return {k: list(map(whole, v)) if isinstance(v, list) else v for k, v in body.items()}

    def _check_etag(self, request):
        owner = request.path.partition("/Actions/")[0]
        if owner not in self.documents and owner not in self.collections:
            return error(404, "ResourceNotFound")
        if request.method == "POST":
            tag = request.body.get("ZoneETag") or request.body.get("ComputerSystemETag")
            return error(428, "PreconditionFailed") if tag and tag != self.etag(owner) else None
        if self.etags and "if-match" not in request.headers:
            return error(428, "PreconditionRequired")
        if self.etags and request.headers["if-match"] != self.etag(owner):
            return error(412, "PreconditionFailed")
        return None

    def _poll(self, path):
        task = self.tasks[path.rpartition("/")[2]]
        task["polls"] -= 1
        if task["polls"] > 0:
            return Reply(202, {"TaskState": "Running"}, {"Retry-After": self.retry_after})
        result = task["result"] = task["result"] or self._write(task["request"])
        if path.startswith(MONITORS):
            return result if self.keeps_monitors else error(410, "ResourceNotFound")
        state = "Completed" if result.status < 300 else "Exception"
        return Reply(200, {"TaskState": state}) if self.keeps_tasks else error(404, "NotFound")

    def _write(self, request):
        owner, _, name = request.path.partition("/Actions/")
        if name and f"#{name}" not in self.documents[owner].get("Actions", {}):
            return error(400, "ActionNotSupported")
        if name == "Drive.SecureErase":
            self.history.append(f"erase {owner.rpartition('/')[2]}")
            return Reply(204)
        if name == "ComputerSystem.Reset":
            kind = request.body["ResetType"]
            if kind != "GracefulShutdown" or self.obeys_shutdown:
                self.documents[owner]["PowerState"] = "On" if kind.endswith("On") else "Off"
                self.history.append(kind)
            return Reply(204)
        return self.compose(request, owner, name)
