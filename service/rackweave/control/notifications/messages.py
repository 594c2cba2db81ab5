"""Which events people are told of, and the words of each message.

Commands name things by id, since a name may mean something else by the time a mail is read.
"""

import textwrap
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rackweave.control.common.wording import some_of
from rackweave.domain.common import durations, times
from rackweave.domain.common.printable import printable
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.notifications.kinds import NotificationKind as Kind
from rackweave.domain.notifications.messages import Message
from rackweave.domain.operations.attention import Concern
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import CompositionRecord, CompositionSummary
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.records.jobs import JobRecord
from rackweave.store.records.sweeps import SweepRecord
from rackweave.store.records.user_jobs import UserJobRecord

MOST_CONCERNS = 50


def when(moment: datetime) -> str:
    """A time in the server's zone, such as `Tue 2 Mar 2027 14:30 CET`."""
    return times.show(moment.replace(second=0), None)


def one_line(text: str, width: int = 1000) -> str:
    """Make other people's text a single short line, so that it cannot pose as a part of ours."""
    return textwrap.shorten(printable(" ".join(text[: 2 * width].split())), width)


def for_event(
    outbox: Outbox,
    who: Principal | None,
    action: str,
    subject: object,
    detail: str,
    facts: Mapping[str, Any],
) -> None:
    """Write the message that an event calls for. Most events call for none."""
    if isinstance(subject, CompositionSummary) and not subject.serves_volumes:
        _for_composition(outbox, who, action.removeprefix("composition."), subject, detail, facts)
    elif isinstance(subject, SweepRecord) and subject.state.settled:
        text = f"The sweep {subject.name} has ended as {subject.state}: {detail}."
        title, command = f"Sweep {subject.name} {subject.state}", f"sweep report {subject.id}"
        _tell(
            outbox, Kind.RUN_ENDED, subject, title, text, ("To see how it went", command), "sweeps"
        )
    elif isinstance(subject, UserJobRecord) and action == f"job.{subject.outcome}":
        if subject.sweep_id:
            return  # A sweep tells once, at its end.
        text = f"The job {subject.name} has ended as {subject.state}: {detail}."
        remedy = "To see how it went", f"job show {subject.id}"
        if subject.output_files:
            remedy = "To get its outputs", f"job fetch {subject.id}"
        title = f"Job {subject.name} {subject.state}"
        _tell(outbox, Kind.RUN_ENDED, subject, title, text, remedy, "jobs")


def _for_composition(
    outbox: Outbox,
    who: Principal | None,
    verb: str,
    composition: CompositionSummary,
    detail: str,
    facts: Mapping[str, Any],
) -> None:
    name, has_waited = composition.name, composition.placement_request is not None

    def tell(kind: Kind, title: str, text: str, advice: str, command: str, **more: Any) -> None:
        remedy = advice, f"{command} {composition.id}"
        _tell(outbox, kind, composition, title, text, remedy, "compositions", **more)

    match verb:
        case "ready" if has_waited:
            end = composition.expires_at
            text = f"{name} is ready to use."
            text += f" Its lease ends on {when(end)}." if end else ""
            tell(Kind.READY, f"{name} is ready", text, "To see its nodes", "show", deadline=end)
        case "failed" if has_waited:
            text = f"{name} could not be composed, and no longer waits: {detail}."
            tell(Kind.FAILED, f"{name} has failed", text, "To see what was tried", "events")
        case "degraded":
            title, text = f"{name} is degraded", f"{name} is degraded: {detail}."
            advice = "To replace its broken devices with spares"
            key = f"{composition.id} {one_line(detail, 300)}"
            tell(Kind.DEGRADED, title, text, advice, "repair", repeat_key=key)
        case "expiring":
            _warn(outbox, composition, facts["cause"], datetime.fromisoformat(facts["release_at"]))
        case "lease_ending":
            _warn(outbox, composition, None, datetime.fromisoformat(facts["release_at"]))
        case "handed_over":  # The new owner has missed the warnings so far.
            for cause, notice in (composition.notices or {}).items():
                _warn(outbox, composition, cause, datetime.fromisoformat(notice["release_at"]))
            if (end := composition.expires_at) and end == composition.reminded_of:
                _warn(outbox, composition, None, end)
        case "expired" | "forgotten" if isinstance(composition, CompositionRecord):
            _released(outbox, composition, detail)
        case "release_requested" if "sweep" in facts:
            pass  # A sweep tells once, at its end.
        case "release_requested" if who and _is_taken_away(who, composition):
            assert isinstance(composition, CompositionRecord)
            _released(outbox, composition, f"{who.name} asked for that, and any drives are erased")
        case "maintenance_scheduled" | "maintenance_cancelled":
            at = datetime.fromisoformat(facts["starts_at"])
            news = "is planned" if verb == "maintenance_scheduled" else "is called off"
            title = f"Maintenance that affects {name} on {when(at)} {news}"
            tell(Kind.MAINTENANCE, title, f"{name}: {detail}.", "To see it", "show", deadline=at)
        case "reservation_at_risk":
            title, key = f"The reservation {name} is at risk", f"{composition.id} at risk"
            text = f"{title}: {detail}."
            tell(Kind.RESERVATION_AT_RISK, title, text, "To see it", "show", repeat_key=key)


def _warn(outbox: Outbox, composition: CompositionSummary, cause: str | None, at: datetime) -> None:
    """Warn of a release. `cause` is a key of `notices`, or None for a long lease's reminder."""
    title = f"{composition.name} will be released on {when(at)}"
    why = "unless it is used before then" if cause == "idle" else "when its lease ends"
    grace = composition.drive_grace_seconds
    fate = f"kept for {durations.humanize(grace)}" if grace else "erased"
    text = (
        f"{title}, {why}. Its runs and logins then end, any home folders that Rackweave made on it "
        f"are deleted, and any drives are {fate}."
    )
    remedy, more = ("To keep it", f"renew {composition.id}"), {"deadline": at, "notice": cause}
    _tell(outbox, Kind.EXPIRING, composition, title, text, remedy, "compositions", **more)


def _is_taken_away(who: Principal, composition: CompositionSummary) -> bool:
    """Whether this request begins a release, and comes from outside those whose work it is."""
    if who.account_id == composition.owner_id or not composition.has_changed("state"):
        return False
    is_outsider = composition.owner is not None or who.role is Role.ADMIN
    return is_outsider and composition.ended_at is None


def _released(outbox: Outbox, composition: CompositionRecord, why: str) -> None:
    title, text = f"{composition.name} was released", f"{composition.name} was released: {why}."
    remedy = "To see its history", f"events {composition.id}"
    if drives := [device for device in composition.devices if device.kept_project_id]:
        grace = durations.humanize(composition.drive_grace_seconds)
        text += f" The data on {some_of([drive.name for drive in drives])} is kept for {grace}."
        remedy = _getting_back(drives, composition.project)
    _tell(outbox, Kind.RELEASED, composition, title, text, remedy, "compositions")


def _getting_back(drives: Sequence[DeviceRecord], project: str | None) -> tuple[str, str]:
    devices = " ".join(f"--device {drive.id}" for drive in drives)
    return "To get at the data", f"compose recovered {devices} --project {project}"


def run_ended(outbox: Outbox, job: JobRecord) -> None:
    title = f"{job.kind.capitalize()} on {job.composition} {job.state}"
    text = f"The {job.kind} {job.id} on {job.composition} has ended as {job.state}"
    text += f": {job.reason}." if job.reason else "."
    remedy = "To see how it went", f"{job.kind} show {job.id}"
    _tell(outbox, Kind.RUN_ENDED, job, title, text, remedy, f"{job.kind}s")


def _tell(
    outbox: Outbox,
    kind: Kind,
    work: CompositionSummary | JobRecord | SweepRecord | UserJobRecord,
    title: str,
    text: str,
    remedy: tuple[str, str],
    section: str,
    **more: Any,
) -> None:
    """Tell the owner of a piece of work, and its project. `remedy` is advice and its command."""
    outbox.tell(
        Message(
            kind=kind,
            time=outbox.now,
            title=title,
            text=one_line(times.localize(text, None)),
            advice=remedy[0],
            command=f"rackweave {remedy[1]}",
            page=f"{section}/{work.id}",
            subject=getattr(work, "name", work.id),
            subject_id=work.id,
            project=work.project,
            project_id=work.project_id,
            owner=work.owner,
            **more,
        )
    )


def drives_expiring(outbox: Outbox, drives: Sequence[DeviceRecord]) -> None:
    """Warn of the erase of kept drives that are all of one project and one owner."""
    first, at = drives[0], min(drive.kept_until or outbox.now for drive in drives)
    names = some_of([drive.name for drive in drives])
    advice, command = _getting_back(drives, first.kept_for)
    outbox.tell(
        Message(
            kind=Kind.DRIVES_EXPIRING,
            time=outbox.now,
            title=f"Kept drives will be erased on {when(at)}",
            text=one_line(f"The data that is kept on {names} will be erased on {when(at)}."),
            advice=advice,
            command=f"rackweave {command}",
            page=f"devices/{first.id}",
            subject=first.name,
            subject_id=first.id,
            project=first.kept_for,
            project_id=first.kept_project_id,
            owner=first.kept_owner,
            deadline=at,
            drive_ids=[drive.id for drive in drives],
        )
    )


def attention(outbox: Outbox, concerns: Sequence[Concern]) -> None:
    """Tell the admins of new concerns, which are given worst first."""
    count, worst = len(concerns), concerns[0].kind.replace("_", " ")
    outbox.tell(
        Message(
            kind=Kind.ATTENTION,
            time=outbox.now,
            title=f"Needs attention: {worst}" + (f", and {count - 1} more" if count > 1 else ""),
            text=f"{count} new {'item needs' if count == 1 else 'items need'} attention.",
            advice="To see the whole list",
            command="rackweave attention",
            page="attention",
            concerns=list(concerns[:MOST_CONCERNS]),
            concern_count=count,
        )
    )


def for_a_test(now: datetime, who: Principal, route: str) -> Message:
    return Message(
        kind="test",
        time=now,
        title="A test from Rackweave",
        text=f"{who.name} sent this to test the notification route {route}.",
        advice="To see the route",
        command=f"rackweave notify show {route}",
        page=f"notifications/{route}",
    )
