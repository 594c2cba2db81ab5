"""The `liqid` driver's settings."""

import re
from typing import Annotated, Any, Self

import httpx
from pydantic import Field, model_validator

from rackweave.domain.common.values import Flag, Line, Name
from rackweave.domain.errors import FieldProblem
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.http import HttpConfig
from rackweave.drivers.tenant import DEFAULT_GROUP

Seconds = Annotated[float, Field(ge=0, le=3600)]
_NEED_HTTPS = ("password", "api_key", "ca_cert")


class LiqidConfig(HttpConfig):
    api_key: SecretRef | None = Field(None, description="In place of a username and password.")
    group: str = Field(DEFAULT_GROUP, description="The name of Rackweave's own group.")
    source_groups: list[Line] = Field(
        default_factory=list, max_length=100, description="Groups whose free devices it may borrow."
    )
    host_names: dict[Line, Name] = Field(
        default_factory=dict, description="Your name for each host. The director's are like pcpu0."
    )
    hot_plug: Flag = Field(True, description="Whether hosts can take a change while they run.")
    pace_seconds: Seconds = Field(1, description="The pause before each call that makes a change.")
    power_off_seconds: Seconds = Field(120, description="The longest wait for a host to go off.")
    power_on_seconds: Seconds = Field(120, description="The longest wait for a host to come on.")
    shows_power: Flag = Field(
        True, description="Whether the director shows a host as off. If not, Rackweave only waits."
    )

    @model_validator(mode="before")
    @classmethod
    def _complete_url(cls, given: Any) -> Any:
        """Give an address with no scheme the vendor's defaults: http on 8080, or https on 8443.

        A credential is sent in clear text only if the admin has written `http://`.
        """
        address = given.get("url") if isinstance(given, dict) else None
        if not isinstance(address, str) or "://" in address:
            return given
        try:
            url = httpx.URL(f"//{address.strip()}")
        except httpx.InvalidURL:
            return given
        is_secure = url.port in (443, 8443) or any(map(given.get, _NEED_HTTPS))
        scheme, port = ("https", 8443) if is_secure else ("http", 8080)
        return given | {"url": str(url.copy_with(scheme=scheme, port=url.port or port))}

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not re.fullmatch(r"[A-Za-z0-9]{1,32}", self.group):
            raise FieldProblem("must be 1 to 32 letters and digits", "group")
        if self.api_key and self.password:
            raise FieldProblem("give this or a password, not both", "api_key")
        if len(set(self.host_names.values())) < len(self.host_names):
            raise FieldProblem("two hosts have the same name", "host_names")
        if self.group in self.source_groups:
            raise FieldProblem("must not list our own group", "source_groups")
        return self
