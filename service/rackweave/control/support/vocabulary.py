"""The words that drivers look for in a fabric manager's replies, which must not be replaced."""

import ast
import inspect
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from rackweave import drivers
from rackweave.domain.errors import Refusal
from rackweave.drivers import registry


def of_drivers(names: Iterable[str]) -> frozenset[str]:
    """The words, in lower case, in the string constants of these drivers and the bundled ones.

    Reading them from the source keeps this right for every driver, with no list to maintain.
    """
    files = set(Path(drivers.__file__).parent.rglob("*.py"))
    for name in set(names):
        with suppress(Refusal):  # The driver is no longer installed.
            file = Path(inspect.getfile(registry.driver_class(name)))
            is_in_a_package = file.with_name("__init__.py").exists()
            files |= set(file.parent.rglob("*.py")) if is_in_a_package else {file}
    return frozenset[str]().union(*map(_words_in, files))


@cache
def _words_in(file: Path) -> frozenset[str]:
    constants = (n.value for n in ast.walk(ast.parse(file.read_bytes())) if type(n) is ast.Constant)
    # A constant with a space in it is a message or a docstring.
    terms = [each.lower() for each in constants if isinstance(each, str) and " " not in each]
    return frozenset([*terms, *re.findall(r"[a-z][a-z0-9]+", " ".join(terms))])
