"""Applying a rack file, and downloading the site's set-up as one.

As with the CLI, the server keeps nothing between the steps, so any replica can take the next one.
`apply.js` sends the file for a preview, and again to confirm it. It then gets a ticket for each
step, and sends those back one by one. A ticket is signed, so that no script can make up a step.
"""

import asyncio
import hmac
import json

from starlette.responses import JSONResponse, Response

from rackweave.api import bodies, problems
from rackweave.api.routes import racks
from rackweave.console import api_calls, cookies, filters
from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.apply import references
from rackweave.control.common import versions
from rackweave.documents import LARGEST_FILE, Document, Upload, to_yaml
from rackweave.documents.sending import body_of, locate
from rackweave.domain.apply import progress, wording
from rackweave.domain.apply.racks import RackSpec
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Role
from rackweave.remote import Json

# A large file is slow to parse, so only an admin may send one.
_FILE_LIMITS = dict.fromkeys(WRITERS, bodies.LARGEST_SMALL_BODY) | {Role.ADMIN: LARGEST_FILE}
_TICKET_LIMITS = dict.fromkeys(WRITERS, 2 * bodies.LARGEST_BODY)
_PRUNE, _FORCE = "Remove what the file leaves out", "Cancel jobs and benchmarks that are in the way"
_POLL_SECONDS = 2

section = Section()


@section.get("/apply")
async def show(ctx: PageContext, plan: Json | None = None) -> Response:
    ctx.who.require(*WRITERS)
    values = {"plan": plan, "largest": _FILE_LIMITS[ctx.who.role], "prune": _PRUNE, "force": _FORCE}
    return await ctx.page("apply.html", 0, wording=wording, trust=references.TRUST, **values)


@section.post("/apply", upload=_FILE_LIMITS)
async def preview_or_confirm(ctx: PageContext) -> Response:
    upload = Upload((ctx.fields.text("file") or "text")[:255], ctx.body)
    file = await asyncio.to_thread(Document, upload, RackSpec)
    difference = await _difference(ctx, file)
    digest, seen = versions.digest(progress.effects(difference)), ctx.fields.text("seen")
    tickets = [_ticket(ctx, step) for step in difference["steps"]] if seen == digest else []
    plan = {"difference": difference, "is_site": file.content.sets_up_site, "digest": digest}
    return await show(ctx, plan | {"tickets": tickets, "has_changed": seen not in (None, digest)})


async def _difference(ctx: PageContext, file: Document[RackSpec]) -> Json:
    body = body_of(file) | ctx.fields.pick("project")
    flags = {name: ctx.fields.flag(name) for name in ("prune", "force")}
    try:
        if not ctx.fields.flag("trust"):
            await ctx.read(references.require_none_new, file.content)
        return await api_calls.call(ctx, "POST", "differences", body=body, **flags)
    except Refusal as refusal:
        lines = [error.text for error in locate(file, body, problems.document(refusal))]
        raise Refusal(refusal.code, _with_labels("\n".join(lines) or refusal.detail)) from None


def _with_labels(message: str) -> str:
    """Name the page's tick box where the API names its parameter."""
    return message.replace("force=true", f"“{_FORCE}”")


@section.post("/apply/step", upload=_TICKET_LIMITS)
async def take_step(ctx: PageContext) -> Response:
    """Answer with how the step stands. If it goes on, the answer has a ticket to ask again with."""
    if not (step := _step_of_ticket(ctx)):
        return _answer("failed", "this step was not confirmed in this session")
    try:
        resource = await _call_or_follow(ctx, step)
        if progress.is_over(step, resource):
            return _answer("done", progress.outcome(step, resource), *_warnings(step, resource))
        path = [*progress.collection_of(step, resource).split("/"), resource["id"]]
        ticket = _ticket(ctx, step | {"follow": path})
        return _answer("running", progress.status(step, resource), ticket=ticket)
    except Refusal as refusal:
        if refusal.code in (Code.UNAUTHENTICATED, Code.UNAVAILABLE, Code.RATE_LIMITED):
            raise
        if "follow" in step:
            return _answer("unknown", f"it was begun, but cannot be followed: {refusal.detail}")
        return _answer("failed", _with_labels(refusal.detail))
    except progress.StepFailed as failure:
        return _answer("failed", str(failure))


def _step_of_ticket(ctx: PageContext) -> Json | None:
    """The step in the ticket that was sent, if this session was given that ticket."""
    signature, _, content = ctx.body.partition(b" ")
    if not hmac.compare_digest(signature, _signature(ctx, content).encode()):
        return None
    step: Json = json.loads(content)
    return step


async def _call_or_follow(ctx: PageContext, step: Json) -> Json:
    """Make the step's call or, if that was done, read the resource that it answered with."""
    if "follow" in step:
        return await api_calls.call(ctx, "GET", *step["follow"], wait=_POLL_SECONDS)
    call, path = step["call"], progress.path_of(step)
    if step["holds"] is not None:
        progress.require_unchanged(step, await api_calls.call(ctx, "GET", *path))
    return await api_calls.call(ctx, call["method"], *path, body=call["body"], **call["query"])


def _ticket(ctx: PageContext, step: Json) -> str:
    unneeded = ("summary", "changes", "attached", "detached", "erased")
    content = json.dumps({name: value for name, value in step.items() if name not in unneeded})
    return f"{_signature(ctx, content.encode())} {content}"


def _signature(ctx: PageContext, content: bytes) -> str:
    return cookies.signature(ctx.session, b"step " + content)


def _warnings(step: Json, composition: Json) -> list[str]:
    nodes = composition["nodes"] if step["until"] else ()
    return [f"warning: {node['host']}: {text}" for node in nodes for text in node["warnings"]]


def _answer(state: str, *lines: str, ticket: str | None = None) -> Response:
    text = filters.local_times("; ".join(lines))
    return JSONResponse({"state": state, "text": text, "ticket": ticket})


@section.download("/exports/site.yaml")
async def download_site(ctx: PageContext) -> Response:
    site = (await racks.export_site(ctx)).model_dump(mode="json", exclude_none=True)
    headers = {"Content-Disposition": 'attachment; filename="site.yaml"'}
    return Response(to_yaml(site), media_type="application/yaml", headers=headers)
