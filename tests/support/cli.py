"""The `rackweave` command, run inside the test's process."""

import json
import shlex
from typing import NamedTuple

from rackweave.cli.main import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [line.split() for line in self.out.splitlines()]


def connected(api, monkeypatch, capsys):
    monkeypatch.setenv("RACKWEAVE_URL", api.url)
    monkeypatch.setenv("RACKWEAVE_TOKEN", api.token + "\n")

    def cli(command, expect=0):
        """With `expect=None`, any failure will do."""
        outcome = Outcome(run(shlex.split(command)), *capsys.readouterr())
        assert outcome.status == expect if expect is not None else outcome.status, outcome
        return outcome

    return cli
