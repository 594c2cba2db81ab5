"""The use case behind `rackweave export`: a site's set-up, as a rack file would declare it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from rackweave import store
from rackweave.control.notifications.route_secrets import is_reference
from rackweave.domain.apply.sites import SiteFabric, SiteHost, SiteProject, SiteRoute, SiteSpec
from rackweave.domain.checks.checks import CHECKS_PROJECT
from rackweave.domain.common import durations
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.profiles import ProfileSpec
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.signin import GroupMappingSpec
from rackweave.domain.states import Health
from rackweave.domain.usage.prices import PriceSpec
from rackweave.drivers import registry
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import FabricRecord, HostRecord
from rackweave.store.records.notifications import RouteRecord
from rackweave.store.records.usage import PriceRecord
from rackweave.store.transaction import Tx

EVERYTHING = PageRequest(limit=1_000_000)


def site(tx: Tx, who: Principal, zone: ZoneInfo) -> SiteSpec:
    who.require(Role.ADMIN)
    fabrics = store.fabrics.everything(tx)
    mocks = {each.id for each in fabrics if each.driver == "mock"}
    records, _ = store.projects.page(tx, EVERYTHING, only=None)
    projects = [project(each) for each in records if each.name != CHECKS_PROJECT]
    rates = prices(store.prices.in_order(tx), tx.now, zone)
    quotas = [q for each in projects for q in (*(each.quotas or ()), *(each.person_quotas or ()))]
    # A new server finds only these when it registers the fabrics. An agent reports the others.
    listed = {
        (device.kind, device.model.casefold())
        for each in fabrics
        for device in store.devices.of_fabric(tx, each.id)
        if device.health is not Health.MISSING and not device.built_in
    }
    named = {(q.kind, q.model) for q in quotas} | {(rate.kind, rate.model) for rate in rates}
    others = {model for kind, model in named if model and (kind, model.casefold()) not in listed}
    # Not validated, so that a site with more than one file may hold is still exported.
    return SiteSpec.model_construct(
        other_models=sorted(others) or None,
        fabrics=list(map(fabric, fabrics)),
        hosts=[
            _for_another_server(each, is_mock=each.fabric_id in mocks)
            for each in store.hosts.page(tx, EVERYTHING, None, None)[0]
        ],
        projects=projects,
        groups=[
            GroupMappingSpec(group=each.name, role=each.role, project=each.project)
            for each in store.group_mappings.everything(tx)
        ],
        prices=rates,
        notification_routes=[route(r) for r in store.notification_routes.page(tx, EVERYTHING)[0]],
        profiles=[
            ProfileSpec(
                name=each.name,
                description=each.description,
                **each.shape.model_dump(exclude_none=True),
            )
            for each in store.profiles.page(tx, EVERYTHING)[0]
        ],
    )


def fabric(record: FabricRecord) -> SiteFabric:
    return SiteFabric(
        name=record.name,
        driver=record.driver,
        config=registry.typed_config(record.driver, record.config),
        **_durations(SiteFabric.durations, record),
    )


def host(record: HostRecord) -> SiteHost:
    """What an admin has set. Being out of service is left out, since a file would outlive it."""
    return SiteHost(
        name=record.name,
        fabric=record.fabric,
        hot_plug=record.hot_plug,
        agentless=record.agentless,
        max_devices=record.device_limit or 0,
        role=record.stated_role,
        links=record.stated_links,
    )


def _for_another_server(record: HostRecord, is_mock: bool) -> SiteHost:
    changes: dict[str, bool | None] = {} if record.present else {"optional": True}
    if is_mock and record.agentless:  # The mock's default must not be carried to a real fabric.
        changes["agentless"] = None
    return host(record).model_copy(update=changes)


def project(record: ProjectRecord) -> SiteProject:
    return SiteProject(
        name=record.name,
        quotas=list(record.quotas or ()),
        person_quotas=list(record.person_quotas or ()),
        highest_priority=record.highest_priority,
        volume_quota_gib=record.volume_quota_gib,
        **_durations(SiteProject.durations, record),
    )


def route(record: RouteRecord) -> SiteRoute:
    """A URL or a secret is left out, unless it is a reference."""
    return SiteRoute(
        name=record.name,
        type=record.type,
        project=record.project,
        url=record.url if is_reference(record.url) else None,
        secret=record.secret if is_reference(record.secret or "") else None,
        muted=list(record.muted),
        enabled=record.enabled,
    )


def prices(in_order: Sequence[PriceRecord], now: datetime, zone: ZoneInfo) -> list[PriceSpec]:
    """The prices that apply now, with no date, and those that are yet to start."""
    latest = {}
    for price in in_order:
        day = price.start.astimezone(zone).date() if price.start > now else None
        latest[price.name, day] = PriceSpec(
            kind=price.kind,
            model=price.model,
            per_hour=price.per_hour,
            currency=price.currency,
            starts_on=day,
        )
    return list(latest.values())


def _durations(names: Sequence[str], record: object) -> dict[str, Any]:
    seconds = {name: getattr(record, f"{name}_seconds") for name in names}
    return {name: durations.humanize(each) if each else "none" for name, each in seconds.items()}
