"""The use case that lists what needs a person's attention, with its severity and advice."""

import shlex
from collections import Counter
from typing import NamedTuple

from rackweave import store
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.operations.attention import Attention, Concern, Severity
from rackweave.domain.operations.attention import ConcernKind as Kind
from rackweave.store.queries.operations.attention import Finding
from rackweave.store.transaction import Tx


class _Wording(NamedTuple):
    severity: Severity
    cause: str
    advice: str
    command: str
    """The command to suggest. It uses an id, since a failed composition's name can be reused."""


_DISABLE = "Until then, take it out of service."
_DELETE = "If it is gone for good, delete it."
_WORDINGS = {
    Kind.FABRIC_UNREACHABLE: _Wording(
        Severity.CRITICAL,
        "{detail}",
        "Work on it waits. An admin checks its manager, network and credentials, and looks again.",
        "fabric discover {id}",
    ),
    Kind.VOLUME_UNAVAILABLE: _Wording(
        Severity.CRITICAL,
        "{detail}",
        "Bring its lost drives back, and it returns by itself. See which they are.",
        "volume show {id}",
    ),
    Kind.VOLUME_DEGRADED: _Wording(
        Severity.CRITICAL,
        "{detail}",
        "One more loss may cost its data. If it has no spare, free a drive or add one. Watch it.",
        "volume show {id}",
    ),
    Kind.ARRAY_DEGRADED: _Wording(
        Severity.CRITICAL,
        "{detail}",
        "Its volumes depend on it. Check the storage host, and see how its drives are.",
        "volume arrays --fabric {fabric}",
    ),
    Kind.COMPOSITION_DEGRADED: _Wording(
        Severity.CRITICAL,
        "{detail}",
        "Repair it, which swaps broken devices for spares.",
        "repair {id}",
    ),
    Kind.RESERVATION_AT_RISK: _Wording(
        Severity.WARNING,
        "{detail}",
        "It is booked again as soon as there is room. Bring devices back, or release other work.",
        "show {id}",
    ),
    Kind.LEASE_ENDING: _Wording(
        Severity.WARNING,
        "when its lease ends it is released, and its jobs and benchmarks are stopped",
        "Save your work, or renew it.",
        "renew {id}",
    ),
    Kind.FABRIC_PAUSED: _Wording(
        Severity.WARNING,
        "nothing on it is changed or given out",
        "An admin reads how it differs from the records, and then resumes it.",
        "fabric differences {id}",
    ),
    Kind.COMPOSITION_HELD_UP: _Wording(
        Severity.WARNING,
        "{detail}",
        "It goes on by itself once the cause is gone. See what has been tried.",
        "events {id}",
    ),
    Kind.JOB_HELD_UP: _Wording(
        Severity.WARNING,
        "{detail}",
        "It goes on by itself once the cause is gone, and fails after a day. See how it stands.",
        "job show {id}",
    ),
    Kind.AGENT_SILENT: _Wording(
        Severity.WARNING,
        "its agent no longer calls in",
        "Start it on the host. If it is gone for good, an admin runs host forget-agent.",
        "host show {id}",
    ),
    Kind.HOST_MISSING: _Wording(
        Severity.WARNING,
        "the fabric no longer lists this host",
        f"Check its power and its cable to the fabric. {_DISABLE} {_DELETE}",
        "host disable {id}",
    ),
    Kind.DEVICE_FAILED: _Wording(
        Severity.WARNING,
        "the fabric reports that this {detail} has failed",
        f"Replace it. {_DISABLE}",
        "device disable {id}",
    ),
    Kind.DEVICE_MISSING: _Wording(
        Severity.WARNING,
        "the fabric no longer lists this {detail}",
        f"Check its slot, and its chassis's power and cable. {_DISABLE} {_DELETE}",
        "device disable {id}",
    ),
    Kind.DEVICE_WARNING: _Wording(
        Severity.WARNING,
        "the fabric warns of this {detail}, which is still given out",
        f"Find the cause in the fabric manager. {_DISABLE}",
        "device disable {id}",
    ),
    Kind.HOST_NEEDS_AGENT: _Wording(
        Severity.WARNING,
        "it has no agent, so it is not composed, and no device is moved on it",
        "Start `rackweave agent` on it. Or accept changes that nothing checks, which can crash it.",
        "host configure {id} --agentless",
    ),
    Kind.NOTIFICATIONS_FAILING: _Wording(
        Severity.WARNING,
        "messages on this route are not getting through",
        "Each is tried for 24 hours. An admin reads the error, mends its cause, and sends a test.",
        "notify show {id}",
    ),
    Kind.BACKUP_FAILED: _Wording(
        Severity.WARNING,
        "the timer's latest backup on this machine failed",
        "An admin reads the error, mends its cause, and starts the timer's service again.",
        "backups",
    ),
    Kind.BACKUP_OVERDUE: _Wording(
        Severity.WARNING,
        "the timer on this machine has not reported the backup that was due",
        "An admin checks on that machine that the timer is on, and reads its service's log.",
        "backups",
    ),
    Kind.DRIVE_HELD: _Wording(
        Severity.WARNING,
        "it may hold data, so it is neither given out nor erased: {detail}",
        "If it is empty, say so with `rackweave device declare-blank`. If its data can go, erase "
        "it. Both commands also take --fabric with --all.",
        "device erase {id}",
    ),
    Kind.OWNER_LEFT: _Wording(
        Severity.WARNING,
        "its owner, {detail}, was disabled or has left the project",
        "A lead or an admin hands it over, or gives it up.",
        "user handover {detail} --only {id} --to NAME",
    ),
    Kind.DRIVE_KEPT: _Wording(
        Severity.NOTICE,
        "its composition ran out, and its data is kept only until the time shown",
        "Compose it again to get at the data. `rackweave device erase` gives it up now.",
        "compose NAME --device {id} --project {project}",
    ),
    Kind.VOLUME_FAILED: _Wording(
        Severity.NOTICE,
        "{detail}",
        "It could not be made, and holds nothing. Delete it to free its name.",
        "volume delete {id}",
    ),
    Kind.COMPOSITION_FAILED: _Wording(
        Severity.NOTICE,
        "{detail}",
        "It holds nothing. Release it once you know why it failed.",
        "release {id}",
    ),
    Kind.BENCHMARK_BEHIND: _Wording(
        Severity.NOTICE,
        "{detail}",
        "Look in its result for a slow link or a wait for data, and run it again.",
        "benchmark show {id}",
    ),
    Kind.DEVICE_OUT_OF_SERVICE: _Wording(
        Severity.NOTICE,
        "{detail}",
        "The fabric finds no fault in it. Deal with the cause, and return it to service.",
        "device enable {id}",
    ),
    Kind.HOST_FOREIGN: _Wording(
        Severity.NOTICE,
        "someone else has composed this host",
        "Adopt it, or take it out of service to leave it to them.",
        "adopt NAME --host {id}",
    ),
}


def page(tx: Tx, who: Principal, request: PageRequest) -> Attention:
    who.require(*READERS)
    counts = Counter[str]()
    for kind, count in store.attention.counts(tx, who.scope).items():
        counts[_WORDINGS[kind].severity] += count
    is_empty = not counts and request.cursor is None  # Then the second search can be skipped.
    found, cursor = ([], None) if is_empty else store.attention.page(tx, request, who.scope)
    return Attention(
        items=[_concern(finding) for finding in found],
        next_cursor=cursor,
        total=counts.total(),
        **{severity.value: counts[severity] for severity in Severity},
    )


def everything(tx: Tx) -> list[Concern]:
    """All of the site's concerns, worst first."""
    return [_concern(finding) for finding in store.attention.everything(tx)]


def _concern(found: Finding) -> Concern:
    wording = _WORDINGS[found.kind]
    words = {"id": found.subject_id, "fabric": found.fabric, "project": found.project}
    command = wording.command.format(**words, detail=shlex.quote(found.detail or ""))
    return Concern(
        **found._asdict(),
        severity=wording.severity,
        cause=wording.cause.format(detail=found.detail or "no reason was given"),
        advice=wording.advice,
        command=f"rackweave {command}",
    )
