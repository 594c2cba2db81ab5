"""Keeping an uploaded file from making the server read its own variables and files.

Merely working out the steps resolves a new fabric's references, and sends the secrets to the
address in the file. So the console checks this first, unless the admin says to trust the file.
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

TRUST = "Let the file use secrets on the server"
"""The label of the box that turns the check off."""
_UNTRUSTED = (
    "it refers to a secret on the server, which may be sent to an address in the file. "
    f"If you trust the file, tick “{TRUST}”"
)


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
                    raise Refusal.of_field("config", _UNTRUSTED)
    for index, route in enumerate(site.notification_routes):
        stored = store.notification_routes.named(tx, route.name)
        for field, reference in route.model_dump(include={"url", "secret"}).items():
            if reference and not (stored and getattr(stored[0], field) == reference):
                with with_error_location(f"notification_routes[{index}]", route.name):
                    raise Refusal.of_field(field, _UNTRUSTED)


def _has_reference(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_reference, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and is_reference(value)
