"""The OpenAPI description is a manual, and a contract."""

import json
import re
from importlib import import_module
from pkgutil import walk_packages

from rackweave import domain
from rackweave.api.app import describe
from rackweave.api.routes import health
from tests.support.processes import ROOT

MODULES = [
    import_module(found.name) for found in walk_packages(domain.__path__, "rackweave.domain.")
]
MODELS = {name: model for module in (*MODULES, health) for name, model in vars(module).items()}
OPERATIONS = [
    (path, operation) for path, item in describe()["paths"].items() for operation in item.values()
]


def test_the_committed_description_is_current():
    assert json.loads((ROOT / "openapi/openapi.json").read_text()) == describe(), "make openapi"


def test_every_route_has_a_readable_name_a_description_and_its_errors():
    for path, operation in OPERATIONS:
        assert re.fullmatch(r"[a-z]+(_[a-z]+){0,2}", operation["operationId"])
        assert operation["description"]
        assert all(parameter["description"] for parameter in operation.get("parameters", []))
        if path.startswith("/v1/"):
            assert operation["security"] == [{"token": []}]
            assert operation["responses"]["401"]["content"]["application/problem+json"]["examples"]


def test_every_body_has_an_example_that_is_valid():
    parts = [
        part
        for _, operation in OPERATIONS
        for part in (operation.get("requestBody", {}), *operation["responses"].values())
    ]
    bodies = [media for part in parts if (media := part.get("content", {}).get("application/json"))]

    assert len(bodies) > len(OPERATIONS)
    for media in bodies:
        model = MODELS[media["schema"]["$ref"].rpartition("/")[2]]
        parsed = model.model_validate(media["example"])
        assert parsed.model_dump(mode="json", exclude_unset=True) == media["example"]
