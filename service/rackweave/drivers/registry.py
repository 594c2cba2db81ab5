"""Finds installed drivers, and checks a configuration against one."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pydantic import BaseModel

from rackweave.domain.errors import Refusal, refusing_invalid
from rackweave.drivers.base import FabricDriver


@cache
def _installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="rackweave.drivers")}


def names() -> list[str]:
    return sorted(_installed())


@cache
def driver_class(name: str) -> type[FabricDriver[Any]]:
    if name not in _installed():
        known = ", ".join(names())
        raise Refusal.of_field("driver", f"'{name}' is not installed; there is: {known}")
    driver: type[FabricDriver[Any]] = _installed()[name].load()
    return driver


def configure(name: str, config: dict[str, Any]) -> tuple[type[FabricDriver[Any]], BaseModel]:
    """Return the driver's class and its parsed settings. A refusal names the field at fault."""
    driver = driver_class(name)
    with refusing_invalid(under="config"):
        return driver, driver.config_model.model_validate(config)


def typed_config(name: str, config: Mapping[str, Any]) -> dict[str, Any]:
    """Turn text into numbers and flags where the driver wants those. YAML's values come as text."""
    with refusing_invalid(under="config"):
        parsed = driver_class(name).config_model.model_validate(config, strict=False)
    return dict(_retyped(config, parsed.model_dump(mode="json", by_alias=True)))


def _retyped(given: Any, parsed: Any) -> Any:
    """Keep the rest as it was given, since parsing may expand it, as it does a topology's name."""
    if isinstance(given, dict) and isinstance(parsed, dict):
        return {k: _retyped(v, parsed.get(k)) for k, v in given.items() if v is not None}
    if isinstance(given, list) and isinstance(parsed, list) and len(given) == len(parsed):
        return list(map(_retyped, given, parsed))
    return parsed if isinstance(given, str) and isinstance(parsed, int | float) else given
