"""The part of a rack file that declares a site's set-up, and that `rackweave export` writes."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError, model_validator

from rackweave.domain.common import durations
from rackweave.domain.common.values import Flag, Input, Line, Name, Reference
from rackweave.domain.compositions.profiles import ProfileSpec
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.projects import Priority, Quotas, VolumeQuota
from rackweave.domain.inventory.inventory import DeviceLimit, HostLinks, HostRole
from rackweave.domain.notifications.kinds import RouteType
from rackweave.domain.notifications.routes import Kinds
from rackweave.domain.signin import GroupMappingSpec
from rackweave.domain.usage.prices import PriceSpec

MOST_PROFILES = 100
MOST_ENTRIES = 10_000

_SECONDS: TypeAdapter[int] = TypeAdapter(durations.SecondsOrZero)


def _check_duration(text: str) -> str:
    try:
        _SECONDS.validate_python(durations.parse(text))
    except ValidationError:
        raise ValueError("is too long; for no end, write none") from None
    return text


def _check_reference(text: str) -> str:
    if not text.startswith(("env:", "file:")):
        raise ValueError("a file must hold no secret; write a reference, env:NAME or file:/PATH")
    return text


Duration = Annotated[Line, AfterValidator(_check_duration)]
SecretReference = Annotated[Line, AfterValidator(_check_reference)]


class SiteEntry(Input):
    """One named thing that a site should have. A field that is left out stays as it is."""

    durations: ClassVar[tuple[str, ...]] = ()
    """The fields that a file writes as `8h`, and the API as `..._seconds`."""

    def api_fields(self) -> dict[str, Any]:
        """The fields that were given, as the API names and writes them."""
        fields = self.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        for name in self.durations:
            if name in fields:
                fields[f"{name}_seconds"] = durations.parse(fields.pop(name))
        return fields


class SiteFabric(SiteEntry):
    """A fabric that should be registered."""

    durations = ("observe", "burn_in", "check_interval")

    name: Name
    driver: Line = Field(description="An installed driver, such as `liqid`.")
    config: dict[str, Any] | None = Field(
        default=None, description="All of the driver's settings. Secrets are references."
    )
    observe: Duration | None = Field(default=None, description="How often to look for drift.")
    burn_in: Duration | None = Field(
        default=None, description="How long new and repaired GPUs are tested before they are used."
    )
    check_interval: Duration | None = Field(
        default=None, description="How often each free GPU is checked."
    )


class SiteHost(SiteEntry):
    """The settings of a host that one of the fabrics has."""

    name: Reference = Field(description="The host's name.")
    fabric: Reference | None = Field(default=None, description="Needed if two have such a host.")
    optional: Flag | None = Field(
        default=None, description="True skips the entry if the site has no such host."
    )
    hot_plug: Flag | None = Field(default=None, description="False if it must be off to change.")
    agentless: Flag | None = Field(
        default=None, description="True lets devices move with no agent to check that it is safe."
    )
    max_devices: DeviceLimit | None = Field(
        default=None, description="How many pooled devices it can take; 0 for no limit."
    )
    role: HostRole | None = Field(default=None, description="`storage` keeps it for volumes.")
    links: HostLinks | None = Field(default=None, description="All that you state of its links.")


class SiteProject(SiteEntry):
    """A project that should exist, with its limits."""

    durations = ("longest_lease", "idle_limit", "drive_grace")

    name: Name
    quotas: Quotas | None = Field(default=None, description="The most that it may hold at once.")
    person_quotas: Quotas | None = Field(default=None, description="The same for each person.")
    longest_lease: Duration | None = Field(default=None, description="Such as `7d`, or `none`.")
    idle_limit: Duration | None = Field(
        default=None, description="How long its GPUs may be idle before they are released."
    )
    drive_grace: Duration | None = Field(
        default=None, description="How long drives are kept after a lease has run out."
    )
    highest_priority: Priority | None = Field(default=None, description="In the queue.")
    volume_quota_gib: VolumeQuota | None = Field(
        default=None, description="For its volumes together. Null lifts it."
    )

    def api_fields(self) -> dict[str, Any]:
        return super().api_fields() | self.model_dump(
            include={"volume_quota_gib"}, exclude_unset=True
        )


class SiteRoute(SiteEntry):
    """A notification route that should exist."""

    name: Name
    type: RouteType
    project: Reference | None = Field(default=None, description="Default: the admins.")
    url: SecretReference | None = Field(
        default=None, description="`env:NAME` or `file:/PATH`. A new route needs it."
    )
    secret: SecretReference | None = Field(
        default=None, description="A reference to the signing secret. A new webhook needs it."
    )
    muted: Kinds | None = Field(default=None, description="The kinds that it does not carry.")
    enabled: Flag | None = Field(default=None, description="False stops it.")


def _section(description: str, most: int = MOST_ENTRIES) -> Any:
    return Field(default_factory=list, max_length=most, description=description)


class SiteSpec(Input):
    """A site's set-up. Only an admin may apply it."""

    fabrics: list[SiteFabric] = _section("The fabrics to register or configure.")
    hosts: list[SiteHost] = _section("Settings of the fabrics' hosts.")
    projects: list[SiteProject] = _section("Projects and their limits.")
    groups: list[GroupMappingSpec] = _section("The roles that the provider's groups give.", 1000)
    prices: list[PriceSpec] = _section("The prices from now on.", 200)
    notification_routes: list[SiteRoute] = _section("Where notifications go.", 200)
    profiles: list[ProfileSpec] = _section("Only an admin may change one.", MOST_PROFILES)
    other_models: Annotated[list[Line], Field(max_length=MOST_ENTRIES)] | None = Field(
        default=None,
        description="Models that quotas and prices may name even if the site has none of them.",
    )

    @model_validator(mode="after")
    def _check_for_repeats(self) -> Self:
        for section in ("fabrics", "projects", "notification_routes", "profiles"):
            require_distinct(section, ((each.name,) for each in getattr(self, section)))
        require_distinct("hosts", ((each.name, each.fabric) for each in self.hosts))
        require_distinct("groups", ((each.group, each.project) for each in self.groups), "group")
        subjects = ((p.kind, (p.model or "").casefold(), p.starts_on) for p in self.prices)
        require_distinct("prices", subjects, "kind")
        return self

    @property
    def sets_up_site(self) -> bool:
        """Whether it has any section that only an admin may read."""
        return bool(self.model_fields_set & SiteSpec.model_fields.keys() - {"profiles"})


def require_distinct(
    section: str, keys: Iterable[tuple[Hashable, ...]], field: str = "name"
) -> None:
    """Refuse a section in which two entries have the same key, whose first part is a name."""
    seen = set()
    for index, key in enumerate(keys):
        if key in seen:
            raise FieldProblem(f"'{key[0]}' is listed twice", section, index, field)
        seen.add(key)
