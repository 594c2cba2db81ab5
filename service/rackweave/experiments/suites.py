"""The bundled suites. Each is a sweep file, such as a user could write."""

from functools import cache
from pathlib import Path

from rackweave import documents
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.sweeps.experiments import Suite

FOLDER = Path(__file__).parent / "bundled"


@cache
def bundled() -> dict[str, Suite]:
    suites = (documents.load(path, Suite) for path in sorted(FOLDER.glob("*.yaml")))
    return {suite.name: suite for suite in suites}


def named(name: str) -> Suite:
    if name not in bundled():
        message = f"there is no suite '{name}'; there are {', '.join(bundled())}"
        raise Refusal.of_field("suite", message, Code.NOT_FOUND)
    return bundled()[name]
