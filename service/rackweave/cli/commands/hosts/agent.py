"""`agent`: running the host's agent."""

import os
from pathlib import Path
from typing import Annotated

import typer

from rackweave.agent.logins.logins import Logins
from rackweave.agent.logins.loop import LoginLoop
from rackweave.agent.loop import Agent
from rackweave.agent.retry import REPLY_SECONDS
from rackweave.agent.storage.loop import StorageLoop
from rackweave.agent.storage.portals import Portals
from rackweave.cli.commands.hosts.agent_policy import login_mode_of, policy_of
from rackweave.cli.commands.operations.serve import until_stopped
from rackweave.domain.errors import Refusal
from rackweave.domain.logins.login_orders import LoginMode
from rackweave.remote import Remote
from rackweave.settings import AgentSettings


def agent(
    data_root: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="[PROJECT=]FOLDER",
            help="A folder under which one project's jobs may read data. With no project, it is "
            "for `default` alone. Repeatable.",
        ),
    ] = None,
    shared_data_root: Annotated[
        list[Path] | None,
        typer.Option(help="A folder under which every project's jobs may read data. Repeatable."),
    ] = None,
    scratch: Annotated[
        list[Path] | None,
        typer.Option(
            help="A folder in which jobs may write. Repeatable; data is staged to the first."
        ),
    ] = None,
    interface: Annotated[
        str | None,
        typer.Option(help="The network for jobs on several nodes. Default: the fastest."),
    ] = None,
    storage_address: Annotated[
        str | None,
        typer.Option(
            help="The IP address to serve volumes on. Default: that of --interface, or else the "
            "one that reaches the service."
        ),
    ] = None,
    job_user: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[PROJECT=]USER",
            help="Run one project's jobs as this existing user. Repeatable. Default: a root agent "
            "gives each project an account of its own.",
        ),
    ] = None,
    allow_jobs: Annotated[
        bool,
        typer.Option(
            "--allow-jobs",
            help="Run the scripts that users send with `rackweave run`. It takes root, systemd "
            "and bubblewrap to confine them.",
        ),
    ] = False,
    trust_jobs: Annotated[
        bool,
        typer.Option(
            "--trust-jobs",
            help="Run those scripts even where they cannot be confined. Only for a host whose "
            "users you would give the agent's own account.",
        ),
    ] = False,
    allow_logins: Annotated[
        bool,
        typer.Option(
            "--allow-logins",
            help="Let a composition's owner, and those they share it with, log in over SSH.",
        ),
    ] = False,
    directory_accounts: Annotated[
        bool,
        typer.Option(
            "--directory-accounts",
            help="They log in to their accounts in the site's own directory. Default: the agent "
            "makes each an account, which admits their SSH keys.",
        ),
    ] = False,
    login_address: Annotated[
        str | None,
        typer.Option(
            help="The name or IP address by which people reach this host. Default: the address "
            "that reaches the service."
        ),
    ] = None,
) -> None:
    settings = AgentSettings.load(
        data_roots=data_root,
        shared_data_roots=shared_data_root,
        job_users=job_user,
        scratch_dirs=scratch,
        interface=interface,
        storage_address=storage_address,
        allow_jobs=allow_jobs or None,
        trust_jobs=trust_jobs or None,
        allow_logins=allow_logins or None,
        directory_accounts=directory_accounts or None,
        login_address=login_address,
    )
    policy, mode = policy_of(settings), login_mode_of(settings)
    if mode is not LoginMode.OFF and os.geteuid() != 0:
        raise Refusal.of_field("allow logins", "only an agent that runs as root can admit people")
    if os.geteuid() == 0:
        os.umask(0o022)  # Jobs must be able to reach their folders.
    with until_stopped(settings):
        remote = Remote.from_environment(reply_seconds=REPLY_SECONDS)
        address = str(settings.storage_address or "") or None
        StorageLoop(remote, policy, Portals(address, settings.interface, remote.url)).start()
        logins = Logins(mode, policy.accounts, settings.data_dir, settings.login_grace_seconds)
        login_loop = LoginLoop(
            remote, logins, Portals(settings.login_address, None, remote.url).address
        )
        Agent(remote, policy, settings.data_dir, login_loop).serve()
