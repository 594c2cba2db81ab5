"""The agent's second conversation: what the host has, and tasks about it.

It has a thread of its own, because a node may grow while a benchmark runs.
"""

import logging
import threading
import time

from rackweave import __version__
from rackweave.agent.host.operator import Operator
from rackweave.agent.retry import persist
from rackweave.domain.host_checks import Finding, HostAnswer, HostOrders, HostReport, HostTask
from rackweave.remote import Remote

log = logging.getLogger(__name__)

_WAIT_SECONDS = 20
_PAUSE_SECONDS = 5


class HostWatch:
    def __init__(self, remote: Remote, instance: str, operator: Operator) -> None:
        self._remote = remote
        self._instance = instance
        self._operator = operator
        self._watched: list[str] = []

    def start(self) -> None:
        """Returns after a first report, so that no job starts on a node that is in doubt."""
        self._report(None, wait=0)
        threading.Thread(target=self._run, name="host", daemon=True).start()

    def _run(self) -> None:
        answer = None
        while True:
            try:
                task = self._report(answer, _WAIT_SECONDS)
                answer = self._carry_out(task) if task else None
            except Exception as error:
                # A refused token also ends the main thread, and with it the agent.
                log.warning("cannot report on the host: %s", error)
                answer = None
                time.sleep(_PAUSE_SECONDS)

    def _report(self, answer: HostAnswer | None, wait: float) -> HostTask | None:
        def send() -> HostOrders:
            cards = self._operator.scanner.scan()
            report = HostReport(
                instance=self._instance,
                version=__version__,
                devices=[card.for_server() for card in cards],
                answer=answer,
                in_use=self._operator.in_use(cards, self._watched),
            )
            body = report.model_dump(mode="json")
            return HostOrders.model_validate(
                self._remote.call("POST", "agent", "host", body=body, wait=wait)
            )

        orders = persist(send)
        self._watched = orders.watch
        return orders.task

    def _carry_out(self, task: HostTask) -> HostAnswer:
        try:
            answer = self._operator.carry_out(task)
        except Exception as error:
            log.exception("%s failed", task.action)
            problem = f"could not be checked: the agent failed with {type(error).__name__}"
            findings = [Finding(device_id=device.id, problems=[problem]) for device in task.devices]
            return HostAnswer(task_id=task.id, findings=findings)
        names = {device.id: device.name for device in task.devices}
        problems = [
            f"{names[f.device_id]} {problem}" for f in answer.findings for problem in f.problems
        ]
        log.info("%s: %s", task.action, "; ".join(problems) or "done")
        return answer
