"""Programs read CSV by position, so a column stays where the last release had it."""

from pathlib import Path

import pytest

from rackweave.domain.benchmarks.reports import BenchmarkSummary, ReportedPoint
from rackweave.domain.identity.projects import Usage
from rackweave.domain.inventory.inventory import Device, Host
from rackweave.sheets import columns

LINES = Path(__file__).with_name("released_columns.txt").read_text().splitlines()
RELEASED = {name: headings for name, *headings in map(str.split, LINES)}


@pytest.mark.parametrize("model", [Device, Host, Usage, BenchmarkSummary, ReportedPoint])
def test_an_export_has_its_new_columns_at_the_end(model):
    released = RELEASED[model.__name__]

    assert [*map(columns.heading, columns.of(model))][: len(released)] == released
