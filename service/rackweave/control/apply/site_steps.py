"""The steps that a rack file's fabrics, hosts, projects, groups, prices and routes need."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from rackweave import store
from rackweave.control.apply import export, wording
from rackweave.control.apply.goals import with_error_location
from rackweave.control.common import lookup
from rackweave.control.identity import projects
from rackweave.control.inventory import fabrics, hosts
from rackweave.control.notifications import routes
from rackweave.control.notifications.route_secrets import RouteSecrets
from rackweave.control.signin import group_mappings
from rackweave.control.usage import prices
from rackweave.domain.apply.differences import RackStep, StepAction, StepCall
from rackweave.domain.apply.sites import SiteFabric, SiteHost, SiteProject, SiteRoute, SiteSpec
from rackweave.domain.common.values import Input
from rackweave.domain.errors import Code, Refusal, refusing_invalid
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.identity.projects import ProjectSpec, ProjectUpdate, Quota
from rackweave.domain.inventory.inventory import FabricSpec, FabricUpdate, HostUpdate
from rackweave.domain.notifications.kinds import RouteType
from rackweave.domain.notifications.routes import NotificationRouteSpec, NotificationRouteUpdate
from rackweave.domain.signin import GroupMappingSpec
from rackweave.domain.usage.months import start_of
from rackweave.domain.usage.prices import PriceSpec
from rackweave.drivers import registry
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.transaction import Tx

MOST_NEW_FABRICS = 100
_DISCOVERY_SECONDS = 300

Fields = dict[str, Any]
Body = TypeVar("Body", bound=Input)


@dataclass(frozen=True)
class SiteContext:
    """What the use cases behind the steps need besides the database."""

    settings: ServerSettings
    secrets: RouteSecrets
    discoveries: Mapping[str, fabrics.Discovery]
    """What each fabric that is not yet registered has, by its name."""


class Planned(NamedTuple):
    step: RackStep
    take: Callable[[], object]
    """Runs the use case that the step's API call would reach."""


def unregistered_fabrics(tx: Tx, who: Principal, site: SiteSpec) -> list[int]:
    """The places in `site.fabrics` of those that are not registered."""
    who.require(Role.ADMIN)
    known = {fabric.name for fabric in store.fabrics.everything(tx)}
    new = [index for index, entry in enumerate(site.fabrics) if entry.name not in known]
    if len(new) > MOST_NEW_FABRICS:
        raise Refusal.of_field("fabrics", f"at most {MOST_NEW_FABRICS} can be registered at once")
    return new


def discover(
    who: Principal, site: SiteSpec, new: list[int], settings: ServerSettings, database: Database
) -> dict[str, fabrics.Discovery]:
    """Read the new fabrics, so that the rest of the file can be checked against what they have."""
    found = {}
    for index in new:
        with with_error_location(f"fabrics[{index}]", name := site.fabrics[index].name):
            spec = _body(FabricSpec, _fabric_fields(site.fabrics[index]))
            found[name] = fabrics.discover(who, spec, settings, database)
    return found


class SiteSteps:
    """Finds each step only after the caller has taken the last, since it may depend on that."""

    def __init__(self, tx: Tx, who: Principal, site: SiteSpec, context: SiteContext) -> None:
        if site.sets_up_site:
            who.require(Role.ADMIN)
        self._tx, self._who, self._site, self._context = tx, who, site, context
        self._listed_models = set(site.other_models or ())

    def changes(self) -> Iterator[Planned]:
        planners: dict[str, Callable[[Any], Planned | None]] = {
            "fabrics": self._fabric,
            "hosts": self._host,
            "projects": self._project,
            "groups": self._group,
            "prices": self._price,
            "notification_routes": self._route,
        }
        for section, plan in planners.items():
            for index, entry in enumerate(getattr(self._site, section)):
                located = partial(with_error_location, f"{section}[{index}]", _name_of(entry))
                with located():
                    planned = plan(entry)
                if planned:
                    yield planned._replace(take=located()(planned.take))

    def removals(self) -> Iterator[RackStep]:
        """What pruning would remove. It removes nothing of a section that the file leaves out."""
        tx, site = self._tx, self._site
        if "notification_routes" in site.model_fields_set:
            listed = {entry.name for entry in site.notification_routes}
            for route in store.notification_routes.page(tx, export.EVERYTHING)[0]:
                if route.name not in listed:
                    path = f"notification-routes/{route.id}"
                    yield _removal(StepAction.REMOVE_ROUTE, route.name, path)
        if "groups" in site.model_fields_set:
            kept = {self._key_of(entry) for entry in site.groups}
            mappings = store.group_mappings.everything(tx)
            # Those that make admins go last, since the caller may be an admin through one.
            for mapping in sorted(mappings, key=lambda each: each.project is None):
                if (mapping.name, mapping.project_id) not in kept:
                    name = f"{mapping.name} ({mapping.project or mapping.role})"
                    yield _removal(StepAction.UNMAP_GROUP, name, f"group-mappings/{mapping.id}")

    def _fabric(self, entry: SiteFabric) -> Planned | None:
        tx, who, context, wanted = self._tx, self._who, self._context, _fabric_fields(entry)
        if not (found := store.fabrics.named(tx, entry.name)):
            if entry.name not in context.discoveries:
                raise Refusal(Code.WRONG_STATE, "it was removed just now; apply the file again")
            spec = _body(FabricSpec, wanted)
            take = partial(fabrics.register, tx, who, spec, context.discoveries[entry.name])
            return _creation(StepAction.REGISTER_FABRIC, entry, "fabrics", wanted, take)
        present = export.fabric(found[0]).api_fields()
        if not (changed := _changed(present, wanted, fixed=["driver"])):
            return None
        body = _replacing(changed, "config", found[0].config)
        update = _body(FabricUpdate, body)
        take = partial(fabrics.reconfigure, tx, who, entry.name, update, context.settings)
        call = _patch("fabrics", entry.name, body, wait=_DISCOVERY_SECONDS)
        return _planned(StepAction.CONFIGURE_FABRIC, entry.name, call, present, changed, take)

    def _host(self, entry: SiteHost) -> Planned | None:
        fabric_id = lookup.fabric_id(self._tx, entry.fabric)
        try:
            host = lookup.host(self._tx, entry.name, fabric_id)
        except Refusal as refusal:
            if entry.optional and refusal.code is Code.NOT_FOUND:
                return None
            raise
        present: Fields = {"role": host.effective_role, "links": {}}
        present |= export.host(host).api_fields()
        wanted = entry.api_fields() | {"name": host.name, "fabric": host.fabric}
        wanted.pop("optional", None)
        if not (changed := _changed(present, wanted)):
            return None
        body = _replacing(changed, "links", present["links"])
        take = partial(hosts.update, self._tx, self._who, host.id, None, _body(HostUpdate, body))
        call = _patch("hosts", host.name, body, fabric=host.fabric)
        planned = _planned(StepAction.CONFIGURE_HOST, host.name, call, present, changed, take)
        if changed.get("agentless"):
            planned.step.warnings.append("devices will move with no agent to check them")
        return planned

    def _project(self, entry: SiteProject) -> Planned | None:
        tx, who, wanted = self._tx, self._who, entry.api_fields()
        others = self._other_models(*entry.quotas or (), *entry.person_quotas or ())
        if not (found := store.projects.named(tx, entry.name)):
            # A new project says "no limit" by leaving the field out, and not with 0.
            unlimited = {"longest_lease_seconds": 0, "idle_limit_seconds": 0}
            wanted = _changed(unlimited, wanted)
            take = partial(projects.create, tx, who, _body(ProjectSpec, wanted), others)
            return _creation(
                StepAction.CREATE_PROJECT, entry, "projects", wanted, take, other_model=others
            )
        present = export.project(found[0]).api_fields()
        if not (changed := _changed(present, wanted)):
            return None
        update = _body(ProjectUpdate, changed)
        take = partial(projects.update, tx, who, entry.name, update, others)
        call = _patch("projects", entry.name, changed, other_model=others)
        return _planned(StepAction.UPDATE_PROJECT, entry.name, call, present, changed, take)

    def _other_models(self, *entries: Quota | PriceSpec) -> list[str]:
        """The models of these entries that the file lets through even if the site has none."""
        return sorted({each.model for each in entries if each.model} & self._listed_models)

    def _group(self, entry: GroupMappingSpec) -> Planned | None:
        mapping = store.group_mappings.of_group(self._tx, *self._key_of(entry))
        if mapping and mapping.role is entry.role:
            return None
        body = entry.model_dump(mode="json", exclude_none=True)
        take = partial(group_mappings.put, self._tx, self._who, entry)
        return _creation(StepAction.MAP_GROUP, entry, "group-mappings", body, take)

    def _key_of(self, entry: GroupMappingSpec) -> tuple[str, str | None]:
        project = entry.project and lookup.project_for_people(self._tx, self._who, entry.project)
        return entry.group, project.id if project else None

    def _price(self, entry: PriceSpec) -> Planned | None:
        tx, zone = self._tx, self._context.settings.cost_time_zone

        def start(price: PriceSpec) -> datetime:
            return start_of(price.starts_on, zone) if price.starts_on else tx.now

        # Once a dated price has started, the file's undated one must not come back over it.
        dated = (p for p in self._site.prices if p.starts_on and _name_of(p) == _name_of(entry))
        if entry.starts_on is None and any(start(price) <= tx.now for price in dated):
            return None
        stored = [
            each for each in store.prices.in_order(tx) if each.is_for(entry.kind, entry.model)
        ]
        then = next((each for each in reversed(stored) if each.start <= start(entry)), None)
        is_same = then and Decimal(then.per_hour) == Decimal(entry.per_hour)
        if then and is_same and entry.currency in (None, then.currency):
            return None
        body = entry.model_dump(mode="json", exclude_none=True)
        others = self._other_models(entry)
        take = partial(prices.create, tx, self._who, entry, zone, others)
        return _creation(StepAction.SET_PRICE, entry, "prices", body, take, other_model=others)

    def _route(self, entry: SiteRoute) -> Planned | None:
        tx, who, secrets, wanted = self._tx, self._who, self._context.secrets, entry.api_fields()
        if not (found := store.notification_routes.named(tx, entry.name)):
            if entry.type is RouteType.WEBHOOK and entry.secret is None:
                # The server would make one, and show it only in a reply that nobody reads.
                raise Refusal.of_field("secret", "required for a new webhook")
            add = partial(routes.create, tx, who, _body(NotificationRouteSpec, wanted), secrets)
            return _creation(StepAction.ADD_ROUTE, entry, "notification-routes", wanted, add)
        present = export.route(found[0]).api_fields()
        if entry.muted:
            wanted["muted"] = sorted(set(wanted["muted"]))
        if not (changed := _changed(present, wanted, fixed=["type", "project"])):
            return None
        update = _body(NotificationRouteUpdate, changed)
        take = partial(routes.update, tx, who, entry.name, update, secrets)
        call = _patch("notification-routes", entry.name, changed)
        return _planned(StepAction.UPDATE_ROUTE, entry.name, call, present, changed, take)


def _name_of(entry: Input) -> str:
    match entry:
        case GroupMappingSpec():
            return entry.group
        case PriceSpec():
            return f"{entry.kind}:{entry.model.casefold()}" if entry.model else str(entry.kind)
    return str(vars(entry)["name"])


def _fabric_fields(entry: SiteFabric) -> Fields:
    fields = entry.api_fields()
    if entry.config is not None:
        fields["config"] = registry.typed_config(entry.driver, entry.config)
    return fields


def _body(model: type[Body], fields: Fields) -> Body:
    with refusing_invalid():
        return model.model_validate(fields)


def _changed(present: Fields, wanted: Fields, fixed: Sequence[str] = ()) -> Fields:
    changed = {name: value for name, value in wanted.items() if present.get(name) != value}
    for name in fixed:
        if name in changed:
            raise Refusal.of_field(name, "cannot be changed; remove it, and apply the file again")
    return changed


def _replacing(changed: Fields, name: str, stored: Mapping[str, Any]) -> Fields:
    """Make a PATCH replace a whole section. The API merges one, and drops the keys set to null."""
    return changed | {name: dict.fromkeys(stored) | changed[name]} if name in changed else changed


def _patch(collection: str, name: str, body: Fields, **query: Any) -> StepCall:
    path = f"/v1/{collection}/{quote(name, safe='')}"
    return StepCall(method="PATCH", path=path, query=_given(query), body=body)


def _given(query: Fields) -> Fields:
    return {name: value for name, value in query.items() if value}


def _creation(
    action: StepAction,
    entry: Input,
    collection: str,
    body: Fields,
    take: Callable[[], object],
    **query: Any,
) -> Planned:
    call = StepCall(method="POST", path=f"/v1/{collection}", query=_given(query), body=body)
    shown = {k: v for k, v in body.items() if k not in ("name", "group", "kind", "model")}
    return _planned(action, _name_of(entry), call, {}, shown, take)


def _planned(
    action: StepAction,
    name: str,
    call: StepCall,
    present: Fields,
    changed: Fields,
    take: Callable[[], object],
) -> Planned:
    changes = wording.each_change({name: present.get(name) for name in changed}, changed)
    summary = wording.of_changes(changes, is_new=not present) or "with no limits"
    return Planned(
        RackStep(action=action, name=name, summary=summary, changes=changes, call=call), take
    )


def _removal(action: StepAction, name: str, path: str) -> RackStep:
    call = StepCall(method="DELETE", path=f"/v1/{path}")
    return RackStep(action=action, name=name, summary="it is not in the file", call=call)
