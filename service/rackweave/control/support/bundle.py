"""The use case that makes a support bundle: `collect` reads the site, and `assemble` does the rest.

Only what is listed here goes in, so a field that is added elsewhere cannot leak through it.
"""

import json
import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import Any

import httpx
from pydantic_core import to_jsonable_python

from rackweave import __version__, store
from rackweave.control.support import recordings, vocabulary
from rackweave.control.support.aliases import Aliases
from rackweave.control.support.replies import Replies
from rackweave.control.trials import trials
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.events import SYSTEM, Event, EventFilter
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.support import DoctorFinding, SupportBundle, SupportBundleSpec
from rackweave.domain.trials import Trial
from rackweave.drivers.recording import fields
from rackweave.settings import ServerSettings
from rackweave.store import migrate
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.support import RecordingRecord
from rackweave.store.transaction import Tx

Json = dict[str, Any]

_MOST_EVENTS, _MOST_TRIALS, _MOST_FABRICS = 1000, 20, 20
_MOST_RECORDED_BYTES = 32 * 2**20
_PACKAGES = ("fastapi", "httpx", "pydantic", "sqlalchemy")
_FABRIC = "name driver capabilities trial_results observe_seconds observed_at paused"
_HOST = (
    "name ref switch state present is_foreign hot_plug agentless p2p agent_version agent_seen_at"
)
_DEVICE = "name ref kind model serial switch state health host built_in contents link_lanes"
_EVENT = "time action actor subject project owner"
# Other events' messages may quote what a person typed, such as a note or a job's error.
_WITH_MESSAGES = ("fabric.", "device.", "host.", "composition.")


@dataclass(frozen=True)
class Collected:
    now: datetime
    database: str
    names: Sequence[tuple[str, str]]
    fabrics: Sequence[tuple[FabricRecord, Sequence[HostRecord], Sequence[DeviceRecord]]]
    trials: Sequence[Trial]
    events: Sequence[Event]
    recordings: Sequence[RecordingRecord]


def collect(tx: Tx, who: Principal) -> Collected:
    who.require(Role.ADMIN)
    recorded = store.support.newest_recordings(tx)
    troubled = {each.fabric for each in recorded if each.kind != "registration"}
    fabrics = sorted(store.fabrics.everything(tx), key=lambda each: each.name not in troubled)
    return Collected(
        now=tx.now,
        database="SQLite" if tx.is_sqlite else "PostgreSQL",
        names=list(store.support.names(tx)),
        fabrics=[
            (each, store.hosts.of_fabric(tx, each.id), store.devices.of_fabric(tx, each.id))
            for each in fabrics[:_MOST_FABRICS]
        ],
        trials=trials.page(tx, who, PageRequest(_MOST_TRIALS, order=Order.NEWEST), None).items,
        events=store.events.page(
            tx, PageRequest(_MOST_EVENTS, order=Order.NEWEST), EventFilter()
        ).items,
        recordings=recorded,
    )


def assemble(site: Collected, spec: SupportBundleSpec, settings: ServerSettings) -> SupportBundle:
    """Replace the names, and build the bundle. This is slow: call it with no transaction open."""
    recorded = list(_unpacked(site.recordings))
    drivers = [each.driver for each in site.recordings] + [f.driver for f, _, _ in site.fabrics]
    aliases = Aliases(vocabulary.of_drivers(drivers))
    _learn_site(aliases, site, spec, settings)
    reader = _learn_recordings(aliases, site, recorded)
    return SupportBundle(
        created_at=site.now,
        versions={
            "rackweave": __version__,
            "schema": migrate.revisions()[-1],
            "database": site.database,
            "python": platform.python_version(),
            "system": f"{platform.system()} {platform.release().partition('-')[0]}",
            **{name: version(name) for name in _PACKAGES},
        },
        settings={name: _setting(value) for name, value in settings},
        doctor=spec.doctor and [_finding(aliases, each) for each in spec.doctor],
        fabrics=[_fabric(aliases, *each) for each in site.fabrics],
        trials=[_replaced(aliases, each.model_dump(mode="json")) for each in site.trials],
        events=[_event(aliases, each) for each in reversed(site.events)],
        recordings=[_recording(aliases, reader, *each) for each in reversed(recorded)],
    )


def _unpacked(records: Sequence[RecordingRecord]) -> Iterator[tuple[RecordingRecord, Json]]:
    """As many recordings as there is room for. Those of checks that passed come last."""
    room = _MOST_RECORDED_BYTES
    kept = []
    for record in sorted(records, key=lambda each: each.reason.endswith(": passed")):
        if len(content := recordings.unpack(record)) <= room:
            room -= len(content)
            kept.append((record, json.loads(content)))
    yield from sorted(kept, key=lambda pair: pair[0].id, reverse=True)


def _learn_site(
    aliases: Aliases, site: Collected, spec: SupportBundleSpec, settings: ServerSettings
) -> None:
    for kind, name in site.names:
        aliases.learn(kind, name)
    for event in site.events:  # Some of these have been deleted since.
        aliases.learn("person", event.actor)
        aliases.learn("person", event.owner)
        aliases.learn("project", event.project)
        if not (event.action.startswith("device.") and aliases.is_generic(event.subject)):
            aliases.learn("name", event.subject)
    named = []
    for trial in site.trials:  # Its parts may have been renamed or deleted since.
        aliases.learn("person", trial.created_by)
        aliases.learn("host", trial.host)
        named += trial.devices
    for _, hosts, devices in site.fabrics:
        named += [device.name for device in devices]
        named += [part.switch or "" for parts in (hosts, devices) for part in parts]
    for name in (name for name in named if not aliases.is_generic(name)):
        aliases.learn("name", name)
    for name in (spec.doctor_host or "", platform.node()):
        aliases.learn("host", name)
        aliases.learn("host", name.partition(".")[0])
    aliases.learn("address", settings.public_url.host if settings.public_url else None)


def _learn_recordings(
    aliases: Aliases, site: Collected, recorded: Sequence[tuple[RecordingRecord, Json]]
) -> Replies:
    fabrics = [(f.name, f.config) for f, _, _ in site.fabrics]
    fabrics += [(each.fabric, each.config) for each in site.recordings]
    for name, config in fabrics:
        aliases.learn("fabric", name)
        _learn_config(aliases, config)
    reader = Replies(aliases, [content["bodies"] for _, content in recorded])
    calls = [content["calls"] for _, content in recorded]
    refs = [host.ref for _, listed, _ in site.fabrics for host in listed]
    hosts = set(refs)
    refs += [device.ref for _, _, devices in site.fabrics for device in devices]
    refs += [each.ref for fabric, _, _ in site.fabrics for each in fabric.skipped or ()]
    for _, value in fields([calls, refs, [config.get("url") for _, config in fabrics]]):
        for text in value if isinstance(value, dict) else [value]:
            if isinstance(text, str):
                reader.learn_path(text)
    hosts |= {value for key, value in fields(calls) if key == "host" and type(value) is str}
    owners = {name for name, _ in fabrics} | {str(c.get("group", "rackweave")) for _, c in fabrics}
    aliases.learn_digests(owners, hosts)
    return reader


def _learn_config(aliases: Aliases, config: Mapping[str, Any]) -> None:
    for key, value in fields(_shown(config)):
        if key == "url":
            aliases.learn("address", httpx.URL(value if "://" in value else f"//{value}").host)
        elif key and isinstance(value, dict | str):
            for name in value if isinstance(value, dict) else [value]:
                if not (isinstance(value, dict) and aliases.is_generic(name)):
                    aliases.learn("name", name if name != "env:SECRET" else None)


def _shown(config: Mapping[str, Any]) -> Json:
    """A driver's settings, with no word of where its secrets are, and no simulated rack."""
    return {
        key: "env:SECRET" if str(value).startswith(("env:", "file:")) else value
        for key, value in config.items()
        if key not in ("topology", "faults")
    }


def _setting(value: object) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value if value is None or isinstance(value, int | float) else value and "set"


def _replaced(aliases: Aliases, value: Any, key: str = "") -> Any:
    """Replace the names in JSON of our own, whose fields' names stay as they are."""
    if isinstance(value, dict):
        is_keyed_by_name = bool(key) and key not in ("argument", "error", "headers", "config")
        is_keyed_by_name &= key not in ("capabilities", "checks", "steps", "exchanges", "state")
        return {
            aliases.text(name) if is_keyed_by_name else name: _replaced(aliases, each, name)
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [_replaced(aliases, each, key) for each in value]
    if not isinstance(value, str) or key in ("action", "title", "method", "outcome", "type"):
        return value
    return aliases.prose(value) if key in ("message", "reason", "warnings") else aliases.text(value)


def _pick(aliases: Aliases, thing: object, names: str) -> Json:
    picked = to_jsonable_python({name: getattr(thing, name) for name in names.split()})
    return dict(_replaced(aliases, picked))


def _finding(aliases: Aliases, finding: DoctorFinding) -> DoctorFinding:
    # Such a finding names a process, a user or a mount of the host.
    message = "by something on the host" if finding.level == "in use" else finding.message
    parts = {"subject": finding.subject, "message": message, "level": finding.level}
    return DoctorFinding.model_construct(None, **{k: aliases.prose(v) for k, v in parts.items()})


def _fabric(
    aliases: Aliases,
    fabric: FabricRecord,
    hosts: Sequence[HostRecord],
    devices: Sequence[DeviceRecord],
) -> Json:
    def findings(host: HostRecord) -> list[str]:
        seen = host.agent_inventory or ()
        notes = [(d, text) for d in seen for k in ("problems", "warnings") for text in d.get(k, ())]
        texts = [f"{device['kind']} at {device['address']} {text}" for device, text in notes]
        return [aliases.prose(text) for text in (*texts, host.agent_p2p_problem) if text]

    return _pick(aliases, fabric, _FABRIC) | {
        "error": fabric.error and aliases.prose(fabric.error),
        "skipped": [aliases.prose(f"{s.ref}: {s.reason}") for s in fabric.skipped or ()],
        "config": _replaced(aliases, _shown(fabric.config)),
        "hosts": [_pick(aliases, h, _HOST) | {"agent_findings": findings(h)} for h in hosts],
        "devices": [_pick(aliases, device, _DEVICE) for device in devices],
    }


def _event(aliases: Aliases, event: Event) -> Json:
    has_message = event.actor == SYSTEM and event.action.startswith(_WITH_MESSAGES)
    has_message &= event.action != "device.replaced"  # It has a serial that is no longer on record.
    message = aliases.prose(event.message) if has_message else None
    return _pick(aliases, event, _EVENT) | {"message": message}


def _recording(aliases: Aliases, reader: Replies, record: RecordingRecord, content: Json) -> Json:
    return _pick(aliases, record, "id kind fabric driver reason created_at") | {
        "config": _replaced(aliases, _shown(record.config)),
        "calls": _replaced(aliases, content["calls"]),
        "bodies": [reader.replaced(body) for body in content["bodies"]],
    }
