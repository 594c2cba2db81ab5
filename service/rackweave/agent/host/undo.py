"""Reverting the changes that the agent makes to the host during a task."""

import logging
from functools import cache

from pydantic import BaseModel, TypeAdapter

from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.host.programs import ProgramFailed, Run
from rackweave.common import durable

log = logging.getLogger(__name__)


class _Step(BaseModel):
    command: tuple[str, ...]
    waits_for: str | None


_STEPS = TypeAdapter(list[_Step])


class UndoLog:
    """Commands that revert changes. Each is saved before its change, in case we are killed.

    The file is under /run, since a reboot puts everything back by itself.
    """

    def __init__(self, scanner: Scanner, run: Run) -> None:
        self._file = scanner.root / "run/rackweave-undo.json"
        self._scanner = scanner
        self._run = run

    def add(self, *command: str, waits_for: str | None = None) -> None:
        """Save a command. With `waits_for`, it runs only once that card is on the host again."""
        step = _Step(command=command, waits_for=waits_for)
        self._save([*(other for other in self._load() if other != step), step])

    def undo(self) -> None:
        # Scan as late as possible: a drained GPU reappears only after an earlier step has run.
        present = cache(lambda: {card.identity for card in self._scanner.scan(fresh=True)})
        steps = self._load()
        for step in steps[::-1]:
            if step.waits_for is None or step.waits_for in present():
                try:
                    self._run(*step.command)
                except ProgramFailed as error:
                    log.warning("%s", error)
                steps.remove(step)
                self._save(steps)

    def forget(self, *command: str) -> None:
        steps = self._load()
        self._save([step for step in steps if step.command != command])

    def _load(self) -> list[_Step]:
        return _STEPS.validate_json(self._file.read_bytes()) if self._file.exists() else []

    def _save(self, steps: list[_Step]) -> None:
        self._file.parent.mkdir(exist_ok=True)
        with durable.replacing(self._file) as file:
            file.write(_STEPS.dump_json(steps))
