"""The form that creates a composition, with a preview of its plan."""

import re
from datetime import datetime, timedelta
from typing import Any

from starlette.responses import Response

from rackweave.console import filters, picture, shapes
from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.pages.estimates import USUAL_BATCHES
from rackweave.console.section import Section
from rackweave.control.compositions import compositions, profiles
from rackweave.control.estimates import estimates
from rackweave.control.identity import projects
from rackweave.control.inventory import devices, fabrics
from rackweave.domain.common import durations
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import CompositionSpec, PlanSpec
from rackweave.domain.compositions.plans import Plan
from rackweave.domain.compositions.shapes import DeviceRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.estimates import TrainingSpec
from rackweave.domain.volumes.volumes import Access

_TRAINING = ("workload", "batch_size", "single_gpu_rate", "precision", "strategy", "model_size")
_ACCESS = {True: Access.READ_WRITE, False: Access.READ_ONLY}
_ALL = PageRequest(1000)

section = Section()


@section.get("/compose")
async def show_form(ctx: PageContext) -> Response:
    fields = ctx.fields
    values: dict[str, Any] = dict.fromkeys(
        ("plan", "plan_error", "no_estimate", "nearest", "may_wait", "later", "name_error")
    )
    if shapes.asks_for_any(fields) or fields.text("profile"):
        try:
            spec = validated(PlanSpec, await _request(ctx))
            values["name_error"] = await _name_error(ctx, spec)
            values |= await _planned(ctx, spec) | {"spec": spec, "ends_at": _end(spec)}
        except Refusal as refusal:
            if refusal.code in (Code.UNAUTHENTICATED, Code.UNAVAILABLE):
                raise
            values |= {"plan_error": refusal, "nearest": _nearest(ctx, refusal)}
            if earliest := refusal.facts.get("earliest_start"):
                values["later"] = _starting_at(ctx, spec, earliest)
            is_short = refusal.code in (Code.INSUFFICIENT_CAPACITY, Code.QUOTA_EXCEEDED)
            if is_short and not spec.starts_at:
                values |= await _for_the_queue(ctx, spec)
    plan: Plan | None = values["plan"]
    known = (await ctx.read(fabrics.page, PageRequest(200))).items
    if fields.flag("starts_at"):
        drawn = []  # The rack shows who holds what now, which says nothing about the start.
    elif plan:
        drawn = await picture.of_nodes(ctx, plan.nodes)
    else:
        named = [f for f in known if fields.text("fabric") in (f.name, f.id)] or known
        drawn = [await picture.of_fabric(ctx, named[0].id)] if len(named) == 1 else []
    return await ctx.page(
        "compose.html",
        **values,
        pictures=drawn,
        fabrics=known,
        models=(await ctx.read(devices.capacity_page, _ALL, None, None)).items,
        profiles=(await ctx.read(profiles.page, _ALL)).items,
        projects=await ctx.read(projects.page, _ALL),
    )


@section.post("/compose")
async def compose(ctx: PageContext) -> Response:
    spec = validated(CompositionSpec, await _request(ctx) | ctx.fields.pick("queue"))
    return go_to("compositions", (await ctx.write(compositions.create, spec)).id)


async def _request(ctx: PageContext) -> dict[str, Any]:
    fields = ctx.fields
    plain = ("name", "profile", "node_count", "host", "fabric", "project", "priority")
    switches = (*shapes.RULES, "allow_power_cycle", "auto_repair")
    times = {name: fields.seconds(name) for name in ("lease_seconds", "idle_seconds")}
    times["idle_seconds"] = times["idle_seconds"] or None
    parts = {"devices": await _devices(ctx), "volumes": _volumes(fields) or None}
    return fields.pick(*plain, *switches) | times | parts | _reserved_period(fields)


async def _devices(ctx: PageContext) -> list[DeviceRequest]:
    profile = ctx.fields.text("profile")
    start = (await ctx.read(profiles.get, profile)).request.devices if profile else []
    if not (lines := shapes.overlaid(start, ctx.fields)):
        raise Refusal.of_field("devices", "a node needs at least one")
    return lines


def _volumes(fields: Fields) -> list[dict[str, str]]:
    return [
        {"volume": re.sub(":r[ow]$", "", name), "access": _ACCESS[name.endswith(":rw")]}
        for name in fields.listed("volume")
    ]


async def _name_error(ctx: PageContext, spec: PlanSpec) -> Refusal | None:
    """A taken name does not spoil the plan, so it is shown in place of the button."""
    try:
        if spec.name:
            await ctx.read(compositions.project_with_name_free, spec.project, spec.name)
    except Refusal as refusal:
        if refusal.code is not Code.NAME_TAKEN:
            raise
        return refusal
    return None


def _reserved_period(fields: Fields) -> dict[str, Any]:
    if not fields.flag("ends_at"):
        return {"starts_at": fields.moment("starts_at")}
    if fields.flag("lease_seconds"):
        raise Refusal.of_field("ends_at", "give an end or a lease, but not both")
    if not (period := fields.period("starts_at", "ends_at")):
        raise Refusal.of_field("ends_at", "needs a start; to begin now, give a lease instead")
    start, end = period
    return {"starts_at": start, "lease_seconds": round((end - start).total_seconds())}


def _end(spec: PlanSpec) -> datetime | None:
    if spec.starts_at and spec.lease_seconds:
        return spec.starts_at + timedelta(seconds=spec.lease_seconds)
    return None


def _starting_at(ctx: PageContext, spec: PlanSpec, start: datetime) -> str:
    """A link to this form with another start, and the same length."""
    lease = spec.lease_seconds and durations.humanize(spec.lease_seconds)
    return ctx.this_url(starts_at=filters.local(start), ends_at=None, lease_seconds=lease)


async def _planned(ctx: PageContext, spec: PlanSpec) -> dict[str, Any]:
    """The plan, with a throughput estimate if one was asked for and can be made."""
    plan, fields = await ctx.read(compositions.plan, spec), ctx.fields
    if not (workload := fields.text("workload")):
        return {"plan": plan}
    asked = {"batch_size": USUAL_BATCHES.get(workload), "gpu_model": fields.text("measured_on")}
    try:
        asked |= fields.pick(*_TRAINING)
        estimate = await ctx.read(estimates.for_plan, validated(TrainingSpec, asked), plan.nodes)
    except Refusal as refusal:
        return {"plan": plan, "no_estimate": refusal}
    return {"plan": plan.model_copy(update={"estimate": estimate})}


async def _for_the_queue(ctx: PageContext, spec: PlanSpec) -> dict[str, Any]:
    try:
        await ctx.read(compositions.require_queueable, spec)
    except Refusal as never:
        return {"plan_error": never}
    return {"may_wait": True}


def _nearest(ctx: PageContext, refusal: Refusal) -> dict[str, str] | None:
    """The nearest request that fits, as a link to this form."""
    if not (nearest := refusal.facts.get("nearest")):
        return None
    request = nearest.request
    kept = {"node_count", "host", "fabric", "same_chassis", "same_socket"}
    changes = request.model_dump(mode="json", include=kept)
    for name in ("p2p", "mix_gpu_models"):
        changes[name] = {True: "true", False: "false", None: None}[getattr(request, name)]
    link = ctx.this_url(**changes, **shapes.fields_of(request.devices), profile=None)
    return {"summary": nearest.summary, "link": link}
