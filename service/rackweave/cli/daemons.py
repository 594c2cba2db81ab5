"""serve and agent: the commands that run until they are stopped."""

import gc
import logging
import os
import pwd
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from rackweave import logs
from rackweave.agent.jobs import Policy
from rackweave.agent.loop import Agent
from rackweave.agent.retry import REPLY_SECONDS
from rackweave.agent.storage.portals import Portals
from rackweave.agent.storage.watch import StorageWatch
from rackweave.domain.errors import Refusal
from rackweave.remote import Remote
from rackweave.settings import DEFAULT_PORT, AgentSettings, ServerSettings, unknown_variables

app = typer.Typer()


@contextmanager
def _until_stopped(settings: ServerSettings | AgentSettings) -> Iterator[None]:
    """Log to standard error, and take Ctrl-C or SIGTERM for a normal end."""
    logs.configure(settings.log_format, settings.log_level)
    for name in unknown_variables():
        logging.getLogger(__name__).warning("%s is not a setting, and is ignored", name)
    try:
        yield
    except KeyboardInterrupt:
        logging.getLogger(__name__).info("stopped")


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")] = DEFAULT_PORT,
    tls_cert: Annotated[Path | None, typer.Option(help="Serve HTTPS with this PEM chain.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
) -> None:
    """Run the service."""
    # Imported here, so that the agent and the client commands load no server code.
    from rackweave.server import Server

    settings = ServerSettings.load(tls_cert=tls_cert, tls_key=tls_key)
    _allow_all_open_files()
    with _until_stopped(settings):
        server = Server(settings, host, port)
        # What exists now stays, and little that a request makes is in a cycle.
        gc.freeze()
        gc.set_threshold(20_000)
        server.run()


def _allow_all_open_files() -> None:
    """Each waiting caller takes one, and the usual soft limit is 1,024."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS calls it unlimited, and then refuses that.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


@app.command()
def agent(
    data_root: Annotated[
        list[Path] | None,
        typer.Option(help="A folder under which jobs may read data. Repeatable. Default: none."),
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
        str | None, typer.Option(help="Run benchmarks as this user, when the agent runs as root.")
    ] = None,
) -> None:
    """Run this host's agent, which checks its devices, tends its volumes and runs benchmarks."""
    if job_user is not None and (
        os.geteuid() != 0 or job_user not in {u.pw_name for u in pwd.getpwall()}
    ):
        raise typer.BadParameter(
            "--job-user needs an existing user, and an agent that runs as root"
        )
    settings = AgentSettings.load(
        data_roots=data_root,
        scratch_dirs=scratch,
        interface=interface,
        storage_address=storage_address,
    )
    policy = Policy(
        _folders("data root", settings.data_roots),
        _folders("scratch", settings.scratch_dirs),
        settings.cache_dir,
        job_user,
        settings.interface,
    )
    if job_user is not None:
        os.umask(0o022)  # It must be able to read its orders, and to reach its folders.
    with _until_stopped(settings):
        remote = Remote.of(settings, reply_seconds=REPLY_SECONDS)
        address = str(settings.storage_address or "") or None
        StorageWatch(remote, policy, Portals(address, settings.interface, remote.url)).start()
        Agent(remote, policy, settings.data_dir).serve()


def _folders(what: str, given: list[Path]) -> list[Path]:
    folders = [path.expanduser().absolute() for path in given]
    for folder in folders:
        if not folder.is_dir() or ".." in folder.parts:
            raise Refusal.of_field(what, f"{folder} must be a folder, written without '..'")
    return folders
