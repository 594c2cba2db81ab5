"""Requests from Schemathesis, made to reach deep into a filled site and nowhere beyond it."""

import copy
import random
import socket
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import zip_longest
from urllib.parse import urlsplit

import hypothesis
import pytest
import requests
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from openapi.generate import with_plain_files
from rackweave.api.app import describe
from rackweave.control.reconciler.credentials import Credentials
from rackweave.drivers.liqid.config import LiqidConfig
from rackweave.drivers.redfish import RedfishConfig
from rackweave.simulator.scenario import Scenario
from tests.support.routes import OK, TABLE, route

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
DRIVERS = {"mock": Scenario, "liqid": LiqidConfig, "redfish": RedfishConfig}
_WAITS = ["0", "0.01", "1e-9", "-1", "3601", "nan", "soon"]
# Where a field is not called after the part of the site that fits it.
_PARTS = {"benchmark": "result", "benchmarks": "result", "hosts": "host", "subject": "composition"}
# Or the first few would use up the site, and all that follow be refused for lack of room.
_UNDOING = {
    "compose": "DELETE /v1/compositions/{}",
    "create_volume": "DELETE /v1/volumes/{}",
    "run_job": "POST /v1/jobs/{}/cancel",
    "run_sweep": "POST /v1/sweeps/{}/cancel",
    "register_fabric": "DELETE /v1/fabrics/{}",
}


@contextmanager
def confined(*urls):
    """Makes this process unable to connect to anything else, or to read a fabric's secret.

    The server runs in it, and may well swallow the error, so the attempt fails the test at the end.
    """
    allowed = {(url.hostname, url.port) for url in map(urlsplit, urls)}
    attempts = []

    def forbid(what):
        attempts.append(what)
        raise PermissionError(f"the test forbids {what}")

    def guard(owner, name, address_of):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            if (address := address_of(*arguments, **options)) not in allowed:
                forbid(f"a connection to {address}")
            return real(*arguments, **options)

        patch.setattr(owner, name, guarded)

    with pytest.MonkeyPatch.context() as patch:
        guard(socket, "getaddrinfo", lambda host, port, *_, **__: (host, int(port or 0)))
        for name in ("connect", "connect_ex"):
            guard(socket.socket, name, lambda _, address: address)
        patch.setattr(Credentials, "resolve", lambda _, secret: forbid(f"reading {secret.root}"))
        yield
    assert not attempts, attempts


def pinned(config, url):
    """A fabric's settings with no other URL than this, no secret to look up, and no delay."""
    if isinstance(config, list):
        return [pinned(item, url) for item in config]
    if isinstance(config, str) and config.startswith(("env:", "file:")):
        return None
    if isinstance(config, str) and "://" in config:
        return url
    if not isinstance(config, dict):
        return config
    fixed = {"url": url, "delay_seconds": 0, "reprogram_seconds": 0, "pace_seconds": 0}
    fixed |= {"timeout_seconds": 30, "real_devices": False}
    return {key: fixed.get(key, pinned(value, url)) for key, value in config.items()}


def _description():
    """The API's own, in which a fabric's `config` is any object, with the drivers' in its place."""
    description = with_plain_files(describe())
    schemas = description["components"]["schemas"]
    for name, model in DRIVERS.items():
        schema = model.model_json_schema(ref_template=f"#/components/schemas/{name}.{{model}}")
        schemas |= {f"{name}.{key}": part for key, part in schema.pop("$defs").items()}
        schemas[name] = schema
    for body in ("FabricSpec", "FabricUpdate"):
        configs = [{"$ref": f"#/components/schemas/{name}"} for name in DRIVERS]
        schemas[body]["properties"]["config"] = {"anyOf": configs}
    return description


class Fuzzer:
    """`managers` has the URL of a simulated fabric manager for each driver that needs one."""

    def __init__(self, managers):
        self._managers = managers
        self._schema = schemathesis.openapi.from_dict(_description())
        operations = [found.ok() for found in self._schema.get_all_operations()]
        # In the table's order, so that things are removed last.
        places = {row.route: place for place, row in enumerate(TABLE)}
        self.operations = sorted(operations, key=lambda o: places[route(o.method, o.path)])
        self.statuses = defaultdict(Counter)
        self.failures = {}

    def run(self, site, seed, examples, boundaries):
        """Every operation; then the reading ones again, since what was stored may break them."""
        dice = random.Random(seed)
        removals = next(i for i, o in enumerate(self.operations) if o.path.endswith("/cancel"))
        reading = [o for o in self.operations if o.method == "get"]
        changing = [o for o in self.operations if o.method != "get"]
        early = [o for o in changing if self.operations.index(o) < removals]
        with requests.Session() as session:
            session.trust_env = False
            for operation in [*early, *reading, *changing[len(early) :]]:
                cases = self._cases(operation, seed, examples, boundaries)
                self._try(operation, cases, site, dice, session)

    def _try(self, operation, cases, site, dice, session):
        rows = [row for row in TABLE if row.route == route(operation.method, operation.path)]
        made = []

        def undo(kept):
            while len(made) > kept:
                method, url = _UNDOING[_name(operation)].format(made.pop(0)).split()
                reply = site.callers["admin"].http.request(method, url)
                assert reply.status_code < 500, reply.text

        for case in cases:
            row = dice.choice(rows)
            _mix(case, row, site, dice)
            self._make_harmless(case, site, dice)
            reply = self._send(case, site.callers[_caller(row, dice)], session)
            if reply and 200 <= reply.status_code < 300 and _name(operation) in _UNDOING:
                made.append(reply.json()["id"])
                undo(kept=2)
            # Or only the first generated result would be stored, and none compared or exported.
            if _name(operation) == "report_on_benchmark" and (ended := site.keep_running()):
                site.things[f"generated_{ended['state']}"] = ended
        undo(kept=1)

    def _cases(self, operation, seed, examples, boundaries):
        # A request changes the site, so none can be replayed or shrunk: all are drawn beforehand.
        def draw(mode, count):
            drawn = []

            @hypothesis.seed(seed)
            @hypothesis.settings(
                max_examples=count,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(operation.as_strategy(mode))
            def keep(case):
                drawn.append(case)

            keep()
            return drawn

        takes_input = operation.body or any(operation.iter_parameters())
        cases = draw(GenerationMode.POSITIVE, examples * (3 if operation.body else 1))
        cases += draw(GenerationMode.NEGATIVE, examples // 2) if takes_input else []
        # The body of an upload is an archive or any other file, and has no example.
        given = [b.definition["example"] for b in operation.body if "example" in b.definition]
        cases += [operation.Case(body=copy.deepcopy(example)) for example in given]
        if boundaries:
            found = self._schema.iter_coverage_cases(
                operation,
                generation_modes=list(GenerationMode),
                generation_config=self._schema.config.generation,
            )
            edges = [case for case in found if case.method.lower() == operation.method]
            cases += random.Random(seed).sample(edges, min(len(edges), 2 * examples))
        return cases

    def _make_harmless(self, case, site, dice):
        """The last hook before any request is sent."""
        is_endless = case.path.endswith("/stream")  # Unless it is told how long to wait.
        if is_endless or "wait" in (case.query or {}):
            wait = dice.choice(_WAITS[:3] if dice.random() < 0.8 else _WAITS)
            case.query = {**(case.query or {}), "wait": wait}
        if case.path.startswith("/v1/fabrics") and isinstance(case.body, dict):
            url = self._managers.get(str(case.body.get("driver")), self._managers["liqid"])
            case.body = pinned(case.body, url)
        if case.path.startswith("/v1/notification-routes") and isinstance(case.body, dict):
            case.body = pinned(case.body, site.things["own_url"]["name"])

    def _send(self, case, api, session):
        name = _name(case.operation)
        headers = {"Authorization": f"Bearer {api.token}"} if api.token else {}
        try:
            reply = case.call(api.url, session, headers, allow_redirects=False, timeout=60)
        except (requests.exceptions.InvalidHeader, UnicodeError):
            return None  # HTTP cannot carry it.
        self.statuses[name][reply.status_code] += 1
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as group:
            for failure in group.exceptions:
                request = f"{reply.request.method} {reply.request.url} {reply.request.body!r:.2000}"
                report = f"{failure!s:.600}\n  {request}\n  {reply.status_code} {reply.text:.300}"
                self.failures.setdefault((name, failure.title, reply.status_code), report)
        return reply

    def never_succeeded(self):
        names = map(_name, self.operations)
        return [name for name in names if not any(200 <= s < 300 for s in self.statuses[name])]


def _name(operation):
    return operation.definition.raw["operationId"]


def _caller(row, dice):
    admitted = [who for who, answer in row.answers._asdict().items() if answer == OK]
    return dice.choice(admitted if admitted and dice.random() < 0.9 else row.answers._fields)


def _mix(case, row, site, dice):
    """Leaves some cases as they are, and gives the others what it takes to get past a 404."""
    if dice.random() < 0.15 and (case.path_parameters or "{" not in case.path):
        return
    references = site.references(dice.choice(["name", "id"]))
    if dice.random() < 0.5:
        references["result"] = references.get("generated_succeeded", references["result"])
    _, url, sound = row.filled(references)
    parts = zip_longest(case.path.split("/"), url.partition("?")[0].split("/"))
    case.path_parameters = {name[1:-1]: value for name, value in parts if name.startswith("{")}
    # A request in which everything is random is all but always refused for the first of it.
    share = dice.choice([0, 0.1, 0.3, 1])
    case.query = _blend({}, _with_real(dict(case.query or {}), references, dice), share, dice)
    if dice.random() > share:
        case.headers = {}
    if isinstance(sound, str):  # A file: whole, or with what was generated after it.
        generated = getattr(case.body, "data", b"") if share else b""
        case.body = generated if share == 1 else sound.encode() + generated
    elif isinstance(case.body, dict) and sound is not None:
        case.body = _blend(sound, _with_real(case.body, references, dice), share, dice)
        if "name" in sound and case.body["name"] == sound["name"]:
            case.body["name"] = f"n{dice.randrange(10**6)}"
        if "driver" in sound and isinstance(config := case.body["config"], dict):
            fits = (
                name for name, model in DRIVERS.items() if config.keys() <= {*model.model_fields}
            )
            case.body["driver"] = next(fits, case.body["driver"])


def _blend(sound, generated, share, dice):
    return sound | {key: value for key, value in generated.items() if dice.random() < share}


def _with_real(value, references, dice, field=None):
    if isinstance(value, dict):
        return {key: _with_real(item, references, dice, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_real(item, references, dice, field) for item in value]
    part = _PARTS.get(field, field)
    if isinstance(value, str) and part in references and dice.random() < 0.9:
        # Now and then another project's, or a thing of the wrong kind.
        return references[part if dice.random() < 0.8 else dice.choice(sorted(references))]
    return value
