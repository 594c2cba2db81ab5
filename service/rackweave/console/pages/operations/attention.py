"""The list of problems that need a person's attention, with buttons for what to do."""

import shlex
from typing import NamedTuple

from starlette.responses import Response

from rackweave.console.filters import ROOTS, url
from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.inventory import devices
from rackweave.control.operations import attention
from rackweave.control.volumes import volumes
from rackweave.domain.common.pages import Order
from rackweave.domain.operations.attention import Concern
from rackweave.domain.operations.attention import ConcernKind as Kind


class Button(NamedTuple):
    text: str
    address: str


_DISABLE = {"Take out of service": ""}
# Each button's text, and its page below that of the concern's subject. The other kinds only need
# to be looked at, and their heading leads there.
_ACTIONS = {
    Kind.FABRIC_UNREACHABLE: {"Check its settings": "settings"},
    Kind.COMPOSITION_DEGRADED: {"Repair": "repair"},
    Kind.LEASE_ENDING: {"Renew": "renew"},
    Kind.FABRIC_PAUSED: {"Review and resume": "resume"},
    Kind.AGENT_SILENT: {"Forget its agent": "settings"},
    Kind.HOST_MISSING: _DISABLE | {"Delete": "delete"},
    Kind.DEVICE_FAILED: _DISABLE,
    Kind.DEVICE_MISSING: _DISABLE | {"Delete": "delete"},
    Kind.DEVICE_WARNING: _DISABLE,
    Kind.HOST_NEEDS_AGENT: {"Allow changes with no agent": "agentless"},
    Kind.NOTIFICATIONS_FAILING: {"See the error": ""},
    Kind.DRIVE_HELD: {"Declare blank": "declare-blank", "Erase": "erase"},
    Kind.DRIVE_KEPT: {"Compose with it": "", "Erase now": "erase"},
    Kind.VOLUME_FAILED: {"Delete": "delete"},
    Kind.COMPOSITION_FAILED: {"Release": "release"},
    Kind.DEVICE_OUT_OF_SERVICE: {"Return to service": ""},
    Kind.HOST_FOREIGN: {"Adopt": "adopt"} | _DISABLE,
}
# These replace advice that speaks of commands.
_ADVICE = {
    Kind.AGENT_SILENT: "Start it on the host. If it is gone for good, an admin forgets it.",
    Kind.DRIVE_HELD: "If it is empty, declare it blank. If its data can go, erase it. "
    "The page of its fabric does either for all held drives at once.",
    Kind.DRIVE_KEPT: "Compose it again to get at the data, or erase it to give it up now.",
}

section = Section()


@section.get("/attention")
async def concerns(ctx: PageContext) -> Response:
    found = await ctx.read(attention.page, ctx.paging(order=Order.OLDEST))
    buttons = [await _buttons(ctx, concern) for concern in found.items]
    return await ctx.page("attention.html", concerns=found, buttons=buttons, advice=_ADVICE)


async def _buttons(ctx: PageContext, concern: Concern) -> list[Button]:
    if concern.kind is Kind.OWNER_LEFT:
        owner = shlex.split(concern.command)[3]  # A concern has the owner in no field of its own.
        may_hand_over = ctx.may_change(concern.project or "", owner)
        return [Button("Hand over", url("people", owner, "handover"))] if may_hand_over else []
    if concern.kind in (Kind.BACKUP_FAILED, Kind.BACKUP_OVERDUE):
        return [Button("See the backups", url("backups"))] if ctx.is_admin else []
    if concern.kind not in _ACTIONS or not await _may_act(ctx, concern):
        return []
    key = concern.subject_id
    return [
        Button(text, url(ROOTS[key[:3]], key, *filter(None, [page])))
        for text, page in _ACTIONS[concern.kind].items()
    ]


async def _may_act(ctx: PageContext, concern: Concern) -> bool:
    key, project = concern.subject_id, concern.project
    if ctx.is_admin or not (ctx.may_write and project):
        return ctx.is_admin
    if concern.kind is Kind.DRIVE_KEPT:
        return ctx.may_change(project, (await ctx.read(devices.get, key, None)).kept_owner)
    if key.startswith("vol"):
        return ctx.may_change(project, (await ctx.read(volumes.get, key)).owner)
    if key.startswith("cmp"):
        return ctx.may_change(project, (await ctx.read(compositions.get, key)).owner)
    return False
