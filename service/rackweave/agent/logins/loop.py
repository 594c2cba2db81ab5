"""The login loop: carries out the server's orders on whom to admit, and reports how they stand."""

import threading
from collections.abc import Callable
from pathlib import Path

from rackweave.agent.host.findings import report_messages
from rackweave.agent.logins import set_up
from rackweave.agent.logins.logins import Logins
from rackweave.agent.logins.record import LoginError
from rackweave.agent.retry import call_until_answered, retry_forever
from rackweave.domain.logins.login_orders import LoginMode, LoginOrders, LoginReport, SshServer
from rackweave.remote import Remote

_RETRY_SECONDS, _IDLE_SECONDS = 5, 20


class LoginLoop:
    def __init__(self, remote: Remote, logins: Logins, address: Callable[[], str | None]) -> None:
        self._remote, self._logins, self._address = remote, logins, address

    def start(self) -> None:
        run = retry_forever(self._run, _RETRY_SECONDS, "cannot exchange login orders")
        threading.Thread(target=run, name="logins", daemon=True).start()

    def _run(self) -> None:
        ssh, ssh_problem = self._check_set_up()
        # With logins off, this goes on only until what an earlier agent admitted has been removed.
        while not (report := self._logins.report(ssh, ssh_problem)).is_unused:
            is_failing = report.problem or report.scratch_problem or ssh_problem
            orders = self._send(report, _RETRY_SECONDS if is_failing else _IDLE_SECONDS)
            ssh, ssh_problem = self._check_set_up()
            self._logins.carry_out(orders, is_set_up=ssh is not None)
        self._send(report, wait=0)

    def _check_set_up(self) -> tuple[SshServer | None, str | None]:
        """The host's sshd, or else why people cannot log in to it safely."""
        if self._logins.mode is LoginMode.OFF:
            return None, None
        # `sshd -T` needs this folder, which a socket-activated sshd makes only once it is called.
        Path("/run/sshd").mkdir(exist_ok=True)
        try:
            return set_up.ssh_server(self._logins.mode, self._address()), None
        except LoginError as error:
            return None, report_messages([str(error)])[0]

    def _send(self, report: LoginReport, wait: int) -> LoginOrders:
        body = report.model_dump(mode="json")
        reply = call_until_answered(
            lambda: self._remote.call("POST", "agent", "logins", body=body, wait=wait)
        )
        return LoginOrders.model_validate(reply)
