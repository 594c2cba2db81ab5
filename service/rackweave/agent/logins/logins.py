"""Making the host's logins match the server's orders."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rackweave.agent.host.findings import report_messages
from rackweave.agent.host.programs import ProgramFailed
from rackweave.agent.jobs.accounts import Accounts
from rackweave.agent.jobs.scratch_drive import DriveRefused
from rackweave.agent.logins import accounts, gate, leftovers, processes, scratch
from rackweave.agent.logins.record import Admission, LoginError, Record
from rackweave.domain.common import durations
from rackweave.domain.logins.login_orders import (
    LoginAccount,
    LoginGrant,
    LoginMode,
    LoginOrders,
    LoginPerson,
    LoginReport,
    ReleaseWarning,
    SshServer,
)

log = logging.getLogger(__name__)

_SCRATCH = "the scratch drive"
_HOST = "the host"


class Logins:
    def __init__(
        self,
        mode: LoginMode,
        project_accounts: Accounts,
        data_dir: Path,
        grace_seconds: float,
        root: Path = Path("/"),
    ) -> None:
        """`root` is where drives are looked for."""
        self.mode = mode
        self._project_accounts, self._grace_seconds = project_accounts, grace_seconds
        self._root = root
        self._path = data_dir / "logins.json"
        self._record = Record.load(self._path)
        self._orders: LoginOrders | None = None
        self._is_set_up = False
        self._admitted: list[Admission] = []
        self._problems: dict[str, str] = {}
        """What went wrong in the last pass: by a person's name, `_SCRATCH` or `_HOST`."""
        self._warned: set[tuple[str, Path]] = set()

    def report(self, ssh: SshServer | None, ssh_problem: str | None) -> LoginReport:
        record, orders, problems = self._record, self._orders, self._problems
        admitted = {each.user: each.account for each in self._admitted}
        people = [person.name for person in orders.grant.people] if orders and orders.grant else []
        is_mounted = record.scratch_drive and scratch.is_mounted()
        return LoginReport(
            mode=self.mode,
            ssh=ssh,
            ssh_problem=ssh_problem,
            orders_id=orders.id if orders else None,
            composition_id=orders.composition_id if orders else None,
            generation=orders.generation if orders else 0,
            is_clean=record.composition_id is None,
            accounts=[
                LoginAccount(user=name, account=admitted.get(name), problem=problems.get(name))
                for name in people
            ],
            scratch_drive=record.scratch_drive if is_mounted else None,
            scratch_problem=problems.get(_SCRATCH),
            problem=problems.get(_HOST),
        )

    def carry_out(self, orders: LoginOrders, *, is_set_up: bool) -> None:
        """Safe to repeat. What fails is in the next report, and is tried again at the next call.

        Unless the host `is_set_up` for logins, no new one is let in. Open sessions go on.
        """
        earlier, self._orders, self._problems = self._problems, orders, {}
        self._is_set_up = is_set_up
        if orders.is_on_hold:
            return
        with self._noting_failure(_HOST):
            is_over = orders.grant is None or orders.composition_id != self._record.composition_id
            if self._record.composition_id and is_over:
                self._clear()
            if orders.grant and (self.mode is not LoginMode.OFF or self._record.composition_id):
                self._record.composition_id = orders.composition_id
                self._provide(orders.grant)
        for subject, problem in self._problems.items() - earlier.items():
            log.warning("logins, for %s: %s", subject, problem)

    @contextmanager
    def _noting_failure(self, subject: str) -> Iterator[None]:
        try:
            yield
        except (LoginError, DriveRefused, ProgramFailed, OSError) as error:
            self._problems.setdefault(subject, *report_messages([str(error)]))

    def _save(self) -> None:
        self._record.save(self._path)

    def _provide(self, grant: LoginGrant) -> None:
        wanted: list[Admission] = []
        with_fewer_keys: list[Admission] = []
        for person in grant.people:
            with self._noting_failure(person.name):
                if admission := self._admission_of(person):
                    wanted.append(admission)
                    if set(admission.keys) - set(person.keys):
                        with_fewer_keys.append(admission)
                    admission.keys = person.keys if admission.is_ours else []
        # Access is taken away first, so that no failure to give it to others can put that off.
        self._take_access_away(grant, wanted, with_fewer_keys)
        project = self._project_accounts.of(grant.project, grant.project_id)
        assert project is not None, "an agent that admits people runs as root"
        self._save()
        accounts.make_group(project.gid)
        self._admit(grant, wanted)
        self._show_warnings(grant)
        with self._noting_failure(_SCRATCH):
            self._provide_scratch(grant, project.gid)

    def _admission_of(self, person: LoginPerson) -> Admission | None:
        """The person's entry in the record, which is added if it is new."""
        in_directory = person.directory_account if self.mode is LoginMode.DIRECTORY else None
        if not in_directory and self.mode is not LoginMode.KEYS:
            return None
        known = self._record.admissions
        # A known account is not looked up again: an outage of the directory must end nobody's work.
        for admission in known:
            if (admission.user, admission.directory_account) == (person.name, in_directory):
                admission.has_ended = False
                return admission
        if in_directory:
            known.append(accounts.find_in_directory(person.name, in_directory))
        else:
            taken = {each.account for each in known}
            known.append(accounts.plan_own(person, self._project_accounts, taken))
        return known[-1]

    def _take_access_away(
        self, grant: LoginGrant, staying: list[Admission], with_fewer_keys: list[Admission]
    ) -> None:
        leaving = [a for a in self._record.admissions if not a.has_ended and a not in staying]
        if not (with_fewer_keys or leaving):
            return
        self._admitted = [admission for admission in self._admitted if admission in staying]
        self._update_gate(grant)
        for admission in with_fewer_keys:
            why = "One of your SSH keys was removed, so your connections are being closed."
            processes.close_connections(admission, why)
        with self._noting_failure(_HOST):
            self._end(leaving, f"Your access to {grant.composition} has ended.")

    def _admit(self, grant: LoginGrant, wanted: list[Admission]) -> None:
        self._admitted = []
        for admission in wanted:
            with self._noting_failure(admission.user):
                accounts.create(admission)
                self._admitted.append(admission)
        with self._noting_failure(_HOST):
            accounts.set_group_members(self._admitted)
        self._update_gate(grant)

    def _update_gate(self, grant: LoginGrant) -> None:
        gate.admit_only(self._admitted if self._is_set_up else [], grant.until)

    def _end(self, admissions: list[Admission], why: str) -> None:
        """End the processes of accounts that the gate no longer admits, and delete the accounts."""
        if not admissions:
            return
        log.info("ending the logins of %s", ", ".join(each.user for each in admissions))
        message = f"{why} Your processes on this host are being ended."
        processes.end_all(admissions, message, self._grace_seconds)
        leftovers.unmount_fuse(admissions)
        for admission in admissions:
            accounts.delete(admission)
            admission.has_ended = True
        self._save()

    def _clear(self) -> None:
        """Remove all that the recorded composition's logins have left."""
        self._admitted = []
        gate.admit_only([])
        everyone = self._record.admissions
        self._end([a for a in everyone if not a.has_ended], "This node is being released.")
        scratch.unmount()
        leftovers.remove_temporary_files(everyone)
        accounts.delete_homes_and_group()
        self._record = Record()
        self._save()

    def _provide_scratch(self, grant: LoginGrant, gid: int) -> None:
        drives = grant.scratch if self.mode is not LoginMode.OFF else []
        if self._record.scratch_drive not in {drive.identity for drive in drives}:
            scratch.unmount()
        usable = [drive for drive in drives if drive.may_mount]
        if usable and not scratch.is_mounted():
            disk = scratch.prepare(usable, self._root)
            self._record.scratch_drive = disk.identity
            self._save()
            scratch.mount(disk, gid)

    def _show_warnings(self, grant: LoginGrant) -> None:
        """Write each warning once to each terminal, also to one that is opened later."""
        terminals, shown = processes.terminals(self._admitted), set()
        for warning in grant.warnings:
            new = [each for each in terminals if (warning.id, each) not in self._warned]
            processes.tell(self._text_of(warning, grant.composition), new)
            shown |= {(warning.id, terminal) for terminal in terminals}
        self._warned = shown

    def _text_of(self, warning: ReleaseWarning, name: str) -> str:
        seconds = max(warning.release_at.timestamp() - time.time(), 1)
        left = durations.humanize(round(seconds / 60) * 60 if seconds > 120 else round(seconds))
        way_out = "it is used or " if warning.cause == "idle" else ""
        home = ", and your home folder deleted" if self.mode is LoginMode.KEYS else ""
        return (
            f"{name} will be released in {left}, unless {way_out}its owner runs "
            f"`rackweave renew {name}`. Your processes here will then be ended{home}."
        )
