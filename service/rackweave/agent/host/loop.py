"""The host loop: reports the host's devices to the server, and carries out its tasks.

It has a thread of its own, because a node may grow while a job runs.
"""

import logging
import threading
from contextlib import AbstractContextManager

from rackweave.agent.host.health import utilization
from rackweave.agent.host.manager import HostManager
from rackweave.agent.retry import call_until_answered, heartbeat, retry_forever
from rackweave.domain.hosts.host_checks import Finding, HostAnswer, HostOrders, HostReport, HostTask
from rackweave.remote import Remote

log = logging.getLogger(__name__)

_WAIT_SECONDS = 20


class HostLoop:
    def __init__(
        self, remote: Remote, instance: str, manager: HostManager, pause_seconds: float = 5
    ) -> None:
        self._remote = remote
        self._instance = instance
        self._manager = manager
        self._pause_seconds = pause_seconds
        self._watched: list[str] = []
        self._last_report: HostReport | None = None

    def start(self) -> None:
        """Send the first report, so that no job starts on an unchecked node; start the thread."""
        self._manager.restore()
        self._report(None, wait=0)
        # If the token is refused, the main thread fails too, and that ends the agent.
        run = retry_forever(self._run, self._pause_seconds, "cannot report on the host")
        threading.Thread(target=run, name="host", daemon=True).start()

    def _run(self) -> None:
        answer = None
        while True:
            answer = self.exchange(answer, _WAIT_SECONDS)

    def exchange(self, answer: HostAnswer | None, wait: float) -> HostAnswer | None:
        """Send a report with the last task's answer. Run the next task, and return its answer."""
        task = self._report(answer, wait)
        if task is None:
            return None
        with self._heartbeat():
            return self._carry_out(task)

    def _report(self, answer: HostAnswer | None, wait: float) -> HostTask | None:
        def send() -> HostOrders:
            with self._heartbeat():
                report = self._manager.report(self._instance, self._watched)
            self._last_report = report
            with heartbeat(self._manager.gpu_monitor.sample, utilization.SAMPLE_SECONDS):
                return self._send(report.model_copy(update={"answer": answer}), wait)

        orders = call_until_answered(send)
        self._watched = orders.watch
        return orders.task

    def _send(self, report: HostReport, wait: float) -> HostOrders:
        body = report.model_dump(mode="json")
        reply = self._remote.call("POST", "agent", "host", body=body, wait=wait)
        return HostOrders.model_validate(reply)

    def _heartbeat(self) -> AbstractContextManager[None]:
        """Resend the last report during slow work, so the server does not mark us offline.

        A new scan of the host would open the very devices that the task is working on.
        """
        outdated = {"in_use": None, "gpus": None}
        last = self._last_report and self._last_report.model_copy(update=outdated)
        return heartbeat(lambda: last and self._send(last, wait=0), self._pause_seconds)

    def _carry_out(self, task: HostTask) -> HostAnswer:
        try:
            answer = self._manager.carry_out(task)
        except Exception as error:
            log.exception("%s failed", task.action)
            problem = f"could not be checked: the agent failed with {type(error).__name__}"
            findings = [Finding(device_id=device.id, problems=[problem]) for device in task.devices]
            # A task may have no devices, and must fail even then.
            problems = [] if findings else [f"the host {problem}"]
            return HostAnswer(task_id=task.id, findings=findings, problems=problems)
        names = {device.id: device.name for device in task.devices}
        problems = [
            f"{names[f.device_id]} {problem}" for f in answer.findings for problem in f.problems
        ]
        log.info("%s: %s", task.action, "; ".join(problems + answer.problems) or "done")
        return answer
