"""Keeping an uploaded file from making the server read its own variables and files.

Merely working out the steps resolves a new fabric's references, and sends the secrets to the
address in the file. The console does that for whatever is pasted into it, so it checks this first.
"""

from rackweave import store
from rackweave.control.apply import export
from rackweave.control.apply.goals import with_error_location
from rackweave.control.notifications.route_secrets import is_reference
from rackweave.domain.apply.sites import SiteSpec
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.drivers import registry
from rackweave.store.transaction import Tx


def require_none_new(tx: Tx, who: Principal, site: SiteSpec) -> None:
    """Refuse a file that refers to a secret, except in settings that the site already has."""
    if site.sets_up_site:
        who.require(Role.ADMIN)
    for index, fabric in enumerate(site.fabrics):
        if fabric.config and _has_reference(fabric.config):
            found = store.fabrics.named(tx, fabric.name)
            with with_error_location(f"fabrics[{index}]", fabric.name):
                wanted = registry.typed_config(fabric.driver, fabric.config)
                if not found or export.fabric(found[0]).config != wanted:
                    raise _refusal("config", "register or change the fabric in its own form")
    for index, route in enumerate(site.notification_routes):
        stored = store.notification_routes.named(tx, route.name)
        for field, reference in route.model_dump(include={"url", "secret"}).items():
            if reference and not (stored and getattr(stored[0], field) == reference):
                with with_error_location(f"notification_routes[{index}]", route.name):
                    raise _refusal(field, "add or change the route under Notifications")


def _has_reference(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_reference, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and is_reference(value)


def _refusal(field: str, instead: str) -> Refusal:
    why = "it refers to a secret on the server, which is not looked up for an uploaded file"
    return Refusal.of_field(field, f"{why}; first {instead}, or use `rackweave apply`")
