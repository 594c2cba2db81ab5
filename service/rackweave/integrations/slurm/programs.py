"""ResumeProgram and SuspendProgram. Slurm gives each a host list, and discards its output."""

import logging
import os
import signal
import sys
import syslog
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rackweave.integrations.slurm import names, settings
from rackweave.integrations.slurm.controller import Controller
from rackweave.integrations.slurm.errors import EXPECTED, SlurmError
from rackweave.integrations.slurm.pool import Pool
from rackweave.integrations.slurm.resume import resume
from rackweave.integrations.slurm.site import Site, log
from rackweave.integrations.slurm.suspend import suspend

_OUTAGE_SECONDS = 60

Action = Callable[[Site, str], None]


def resume_program() -> None:
    sys.exit(_main(resume))


def suspend_program() -> None:
    sys.exit(_main(suspend))


def open_site() -> Site:
    """Read the settings, and start the log."""
    found, path = settings.load(), settings.location()
    if path.stat().st_uid != os.geteuid():
        # Root would leave a log and locks that SlurmUser cannot open.
        raise SlurmError(f"run this as the owner of {path}, which must be SlurmUser")
    handler = logging.FileHandler(found.log_file)
    handler.setFormatter(logging.Formatter("%(asctime)s [%(process)d] %(levelname)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    return Site(found, Controller(found.slurm_bin, _OUTAGE_SECONDS), Pool(found, _OUTAGE_SECONDS))


def for_each(site: Site, action: Action, nodes: Sequence[str]) -> bool:
    """Act on the nodes in parallel, since each may wait long. Return whether all succeeded."""

    def act(name: str) -> bool:
        try:
            action(site, name)
        except Exception as error:
            unforeseen = not isinstance(error, EXPECTED)
            log.error("%s: %s failed: %s", name, action.__name__, error, exc_info=unforeseen)
            return False
        return True

    with ThreadPoolExecutor(len(nodes) or 1) as threads:
        return all(list(threads.map(act, nodes)))


def _main(action: Action) -> int:
    # slurmctld blocks SIGTERM and more. We would inherit that, and so would all that we start.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    program, arguments = Path(sys.argv[0]).name, sys.argv[1:]
    if len(arguments) != 1 or arguments[0].startswith("-"):
        print(
            f"usage: {program} HOSTLIST (run by slurmctld; see docs/guides/slurm.md)",
            file=sys.stderr,
        )
        return 2
    try:
        site = open_site()
        log.addHandler(logging.StreamHandler())
        listed = site.slurm.expand(arguments[0])
    except EXPECTED as error:
        print(f"error: {error}", file=sys.stderr)
        syslog.syslog(syslog.LOG_ERR, f"{program} {arguments[0]}: {error}")
        if action is resume:
            _fail_without_settings(arguments[0], str(error))
        return 1
    for name in listed:
        if not names.stem_of(name):
            log.warning("%s: is not a node of Rackweave's; left as it is", name)
    return 0 if for_each(site, action, [name for name in listed if names.stem_of(name)]) else 1


def _fail_without_settings(hostlist: str, why: str) -> None:
    """Report unreadable settings in the nodes' Reason, since the log file is not known."""
    slurm = Controller(settings.SlurmSettings.model_fields["slurm_bin"].default)
    try:
        nodes = slurm.nodes()
        for name in slurm.expand(hostlist):
            if name in nodes and nodes[name].starting:
                slurm.set_placeholder_address(nodes[name])
                slurm.fail(name, why)
    except SlurmError as error:
        print(f"error: {error}", file=sys.stderr)
