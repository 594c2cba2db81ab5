"""The use case that lists who holds idle GPUs."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import fmean

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.usage import readings
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.usage.idle import IdleHolder, IdleHolderPage
from rackweave.store.queries import paging
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.usage import NodeGpus
from rackweave.store.transaction import Tx


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    least_seconds: int,
    project: str | None,
    owner: str | None,
) -> IdleHolderPage:
    """List the compositions with a GPU that has been at 0% for so long, or is not measured."""
    who.require(*READERS)
    scope, name = lookup.scope(tx, who, project), lookup.owner(tx, who, owner)
    holders = [
        _holder(tx.now, composition, nodes, timedelta(seconds=least_seconds))
        for composition, nodes in store.held_gpus.by_composition(tx, scope, name)
    ]
    listed = [each for each in holders if each.idle_gpus or each.unknown_gpus]
    listed.sort(key=lambda h: (-(h.idle_gpu_hours or 0), -h.unknown_gpus, h.composition_id))
    items, cursor = paging.part(listed, request)
    return IdleHolderPage(items=list(items), next_cursor=cursor)


def _holder(
    now: datetime, composition: CompositionSummary, nodes: Sequence[NodeGpus], least: timedelta
) -> IdleHolder:
    uses = [readings.of_node(now, node) for node in nodes]
    percents = [gpu.percent for use in uses for gpu in use.measured]
    unknown = [reason for use in uses for reason in use.unknown]
    periods = [
        (max(gpu.idle_since, composition.created_at), use.as_of)
        for use in uses
        for gpu in use.measured
    ]
    idle = [(since, until) for since, until in periods if until - since >= least]
    hours = sum((until - since) / timedelta(hours=1) for since, until in idle)
    return IdleHolder(
        composition=composition.name,
        composition_id=composition.id,
        state=composition.state,
        project=composition.project,
        owner=composition.owner,
        gpus=len(percents) + len(unknown),
        idle_gpus=len(idle) if percents else None,
        idle_since=max((since for since, _ in idle), default=None),
        idle_gpu_hours=hours if percents else None,
        utilization_percent=fmean(percents) if percents else None,
        unknown_gpus=len(unknown),
        unknown_reason="; ".join(dict.fromkeys(unknown)) or None,
    )
