from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.group_mapping_spec import GroupMappingSpec
    from ..models.price_spec import PriceSpec
    from ..models.profile_spec import ProfileSpec
    from ..models.rack_composition import RackComposition
    from ..models.site_fabric import SiteFabric
    from ..models.site_host import SiteHost
    from ..models.site_project import SiteProject
    from ..models.site_route import SiteRoute


T = TypeVar("T", bound="RackSpec")


@_attrs_define
class RackSpec:
    """What should exist: a file for `rackweave apply`.

    Attributes:
        fabrics (list[SiteFabric] | Unset): The fabrics to register or configure.
        hosts (list[SiteHost] | Unset): Settings of the fabrics' hosts.
        projects (list[SiteProject] | Unset): Projects and their limits.
        groups (list[GroupMappingSpec] | Unset): The roles that the provider's groups give.
        prices (list[PriceSpec] | Unset): The prices from now on.
        notification_routes (list[SiteRoute] | Unset): Where notifications go.
        profiles (list[ProfileSpec] | Unset): Only an admin may change one.
        other_models (list[str] | None | Unset): Models that quotas and prices may name even if the site has none of
            them.
        project (None | str | Unset): Default: the token's project, or `default` for an admin.
        compositions (list[RackComposition] | Unset):
    """

    fabrics: list[SiteFabric] | Unset = UNSET
    hosts: list[SiteHost] | Unset = UNSET
    projects: list[SiteProject] | Unset = UNSET
    groups: list[GroupMappingSpec] | Unset = UNSET
    prices: list[PriceSpec] | Unset = UNSET
    notification_routes: list[SiteRoute] | Unset = UNSET
    profiles: list[ProfileSpec] | Unset = UNSET
    other_models: list[str] | None | Unset = UNSET
    project: None | str | Unset = UNSET
    compositions: list[RackComposition] | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        fabrics: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.fabrics, Unset):
            fabrics = []
            for fabrics_item_data in self.fabrics:
                fabrics_item = fabrics_item_data.to_dict()
                fabrics.append(fabrics_item)

        hosts: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.hosts, Unset):
            hosts = []
            for hosts_item_data in self.hosts:
                hosts_item = hosts_item_data.to_dict()
                hosts.append(hosts_item)

        projects: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.projects, Unset):
            projects = []
            for projects_item_data in self.projects:
                projects_item = projects_item_data.to_dict()
                projects.append(projects_item)

        groups: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.groups, Unset):
            groups = []
            for groups_item_data in self.groups:
                groups_item = groups_item_data.to_dict()
                groups.append(groups_item)

        prices: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.prices, Unset):
            prices = []
            for prices_item_data in self.prices:
                prices_item = prices_item_data.to_dict()
                prices.append(prices_item)

        notification_routes: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.notification_routes, Unset):
            notification_routes = []
            for notification_routes_item_data in self.notification_routes:
                notification_routes_item = notification_routes_item_data.to_dict()
                notification_routes.append(notification_routes_item)

        profiles: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.profiles, Unset):
            profiles = []
            for profiles_item_data in self.profiles:
                profiles_item = profiles_item_data.to_dict()
                profiles.append(profiles_item)

        other_models: list[str] | None | Unset
        if isinstance(self.other_models, Unset):
            other_models = UNSET
        elif isinstance(self.other_models, list):
            other_models = self.other_models

        else:
            other_models = self.other_models

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        compositions: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.compositions, Unset):
            compositions = []
            for compositions_item_data in self.compositions:
                compositions_item = compositions_item_data.to_dict()
                compositions.append(compositions_item)

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if fabrics is not UNSET:
            field_dict["fabrics"] = fabrics
        if hosts is not UNSET:
            field_dict["hosts"] = hosts
        if projects is not UNSET:
            field_dict["projects"] = projects
        if groups is not UNSET:
            field_dict["groups"] = groups
        if prices is not UNSET:
            field_dict["prices"] = prices
        if notification_routes is not UNSET:
            field_dict["notification_routes"] = notification_routes
        if profiles is not UNSET:
            field_dict["profiles"] = profiles
        if other_models is not UNSET:
            field_dict["other_models"] = other_models
        if project is not UNSET:
            field_dict["project"] = project
        if compositions is not UNSET:
            field_dict["compositions"] = compositions

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.group_mapping_spec import GroupMappingSpec  # noqa: PLC0415
        from ..models.price_spec import PriceSpec  # noqa: PLC0415
        from ..models.profile_spec import ProfileSpec  # noqa: PLC0415
        from ..models.rack_composition import RackComposition  # noqa: PLC0415
        from ..models.site_fabric import SiteFabric  # noqa: PLC0415
        from ..models.site_host import SiteHost  # noqa: PLC0415
        from ..models.site_project import SiteProject  # noqa: PLC0415
        from ..models.site_route import SiteRoute  # noqa: PLC0415

        d = dict(src_dict)
        _fabrics = d.pop("fabrics", UNSET)
        fabrics: list[SiteFabric] | Unset = UNSET
        if _fabrics is not UNSET:
            fabrics = []
            for fabrics_item_data in _fabrics:
                fabrics_item = SiteFabric.from_dict(fabrics_item_data)

                fabrics.append(fabrics_item)

        _hosts = d.pop("hosts", UNSET)
        hosts: list[SiteHost] | Unset = UNSET
        if _hosts is not UNSET:
            hosts = []
            for hosts_item_data in _hosts:
                hosts_item = SiteHost.from_dict(hosts_item_data)

                hosts.append(hosts_item)

        _projects = d.pop("projects", UNSET)
        projects: list[SiteProject] | Unset = UNSET
        if _projects is not UNSET:
            projects = []
            for projects_item_data in _projects:
                projects_item = SiteProject.from_dict(projects_item_data)

                projects.append(projects_item)

        _groups = d.pop("groups", UNSET)
        groups: list[GroupMappingSpec] | Unset = UNSET
        if _groups is not UNSET:
            groups = []
            for groups_item_data in _groups:
                groups_item = GroupMappingSpec.from_dict(groups_item_data)

                groups.append(groups_item)

        _prices = d.pop("prices", UNSET)
        prices: list[PriceSpec] | Unset = UNSET
        if _prices is not UNSET:
            prices = []
            for prices_item_data in _prices:
                prices_item = PriceSpec.from_dict(prices_item_data)

                prices.append(prices_item)

        _notification_routes = d.pop("notification_routes", UNSET)
        notification_routes: list[SiteRoute] | Unset = UNSET
        if _notification_routes is not UNSET:
            notification_routes = []
            for notification_routes_item_data in _notification_routes:
                notification_routes_item = SiteRoute.from_dict(notification_routes_item_data)

                notification_routes.append(notification_routes_item)

        _profiles = d.pop("profiles", UNSET)
        profiles: list[ProfileSpec] | Unset = UNSET
        if _profiles is not UNSET:
            profiles = []
            for profiles_item_data in _profiles:
                profiles_item = ProfileSpec.from_dict(profiles_item_data)

                profiles.append(profiles_item)

        def _parse_other_models(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                other_models_type_0 = cast(list[str], data)

                return other_models_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        other_models = _parse_other_models(d.pop("other_models", UNSET))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        _compositions = d.pop("compositions", UNSET)
        compositions: list[RackComposition] | Unset = UNSET
        if _compositions is not UNSET:
            compositions = []
            for compositions_item_data in _compositions:
                compositions_item = RackComposition.from_dict(compositions_item_data)

                compositions.append(compositions_item)

        rack_spec = cls(
            fabrics=fabrics,
            hosts=hosts,
            projects=projects,
            groups=groups,
            prices=prices,
            notification_routes=notification_routes,
            profiles=profiles,
            other_models=other_models,
            project=project,
            compositions=compositions,
        )

        return rack_spec
