"""What a form needs to know about the installed drivers and their settings."""

from typing import Any

from pydantic import ValidationError

from rackweave.drivers import SecretRef, registry

REFERENCE = SecretRef.__name__
"""The name that a schema gives to the definition of a reference to a secret."""

installed = registry.names


def schema_of(driver: str) -> dict[str, Any]:
    return registry.driver_class(driver).config_model.model_json_schema()


def is_reference(text: str) -> bool:
    try:
        SecretRef(text)
    except ValidationError:
        return False
    return True
