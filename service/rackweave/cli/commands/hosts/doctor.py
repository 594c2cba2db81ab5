"""doctor: what is wrong on this host, in plain words."""

import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path

from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.host.health import checks, cuda, links, peer_to_peer
from rackweave.agent.jobs.accounts import Account
from rackweave.agent.logins import set_up
from rackweave.agent.storage import tools
from rackweave.agent.user_jobs import apptainer
from rackweave.agent.user_jobs.confinement import Confinement
from rackweave.cli import output
from rackweave.cli.commands.hosts.agent_policy import login_mode_of
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson
from rackweave.cli.request import connect
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.logins.login_orders import LoginMode
from rackweave.remote import Json, RemoteError
from rackweave.settings import AgentSettings

HOST_ROOT = Path("/")
_NOBODY = 65_534


def _finding(level: str, subject: str, message: str) -> Json:
    return {"level": level, "subject": subject, "message": message}


def all_findings() -> list[Json]:
    scanner = Scanner(HOST_ROOT)
    return [*_set_up(), *examine(scanner), *pytorch(scanner), *_storage(), *_logins(), *_jobs()]


def doctor(as_json: AsJson = False) -> None:
    findings = all_findings()
    if as_json:
        output.print_json(findings)
    else:
        for found in findings:
            output.say(f"{found['level']:<8} {found['subject']} {found['message']}")
    if problems := sum(found["level"] == "problem" for found in findings):
        raise Unsuccessful(f"found {problems} problem{'s' if problems > 1 else ''}")


def _set_up() -> Iterator[Json]:
    if os.geteuid() != 0:
        yield _finding(
            "warning", "this user", "is not root, so it cannot see who uses a device, or remove one"
        )
    try:
        remote = connect()
        me = remote.call("GET", "whoami")
    except (Refusal, RemoteError) as error:
        yield _finding("problem", "the service", f"cannot be used: {error}")
        return
    if me["role"] == Role.AGENT:
        yield _finding(
            "ok",
            "the service",
            f"at {remote.url} knows this host as {me['host']} in {me['fabric']}",
        )
    else:
        yield _finding(
            "warning", "the token", f"has the role {me['role']}; the agent needs one for its host"
        )


def pytorch(scanner: Scanner) -> Iterator[Json]:
    if importlib.util.find_spec("torch") is None:
        yield _finding(
            "warning", "PyTorch", "is missing; benchmarks need Rackweave's `train` extra"
        )
    elif any(card.is_nvidia_gpu and card.answers for card in scanner.scan()):
        level, message = cuda.try_pytorch(scanner.root)
        yield _finding(level, "PyTorch", message)


def _storage() -> Iterator[Json]:
    """Report missing storage tools as information only, since most hosts serve no volume."""
    for role, missing in tools.lacking():
        if missing:
            yield _finding("info", role, f"would need {', '.join(missing)}")


def _logins() -> Iterator[Json]:
    if (mode := login_mode_of(AgentSettings.load())) is LoginMode.OFF:
        yield _finding("info", "logins", "are off; RACKWEAVE_ALLOW_LOGINS=true turns them on")
        return
    problems = set_up.problems(mode)
    yield from (_finding("problem", "logins", f"are not set up: {why}") for why in problems)
    if not problems:
        yield _finding("ok", "logins", "are set up")


def _jobs() -> Iterator[Json]:
    settings = AgentSettings.load()
    if not settings.allow_jobs:
        yield _finding("info", "users' jobs", "are off; RACKWEAVE_ALLOW_JOBS=true turns them on")
        return
    nobody = Account("nobody", _NOBODY, _NOBODY, []) if os.geteuid() == 0 else None
    if (problem := Confinement(nobody).problem()) is None:
        yield _finding("ok", "users' jobs", "can be confined")
    elif settings.trust_jobs:
        yield _finding("warning", "users' jobs", f"run without being wholly confined: {problem}")
    else:
        yield _finding("problem", "users' jobs", f"cannot be confined, and are refused: {problem}")
    if no_images := apptainer.problem():
        yield _finding("info", "jobs' images", f"cannot run here: {no_images}")
    if importlib.util.find_spec("uv") is None:
        yield _finding("warning", "uv", "is missing; jobs' requirements need the `train` extra")


def examine(scanner: Scanner) -> Iterator[Json]:
    if stuck := Bus(scanner.root).stuck_write():
        yield _finding("problem", "the PCI bus", f"is stuck in a write to {stuck}; reboot the host")
    # Peer-to-peer problems are only warnings, because many compositions do not need it.
    if no_peers := peer_to_peer.host_problem(scanner.root):
        yield _finding("warning", "peer-to-peer", f"cannot be used: {no_peers}")
    cards = [card for card in scanner.scan(fresh=True) if card.kind]
    uses = Usage(scanner.root)
    gpus = [card for card in cards if card.kind is DeviceKind.GPU]
    for card in cards:
        name = " ".join(filter(None, (card.kind, card.model, f"({card.identity})")))
        problem, warnings = checks.problem(card), links.warnings(card)
        if len(gpus) > 1 and card in gpus and not no_peers:
            warnings += [text for texts in peer_to_peer.obstacles(card, gpus) for text in texts]
        if problem:
            yield _finding("problem", name, problem.text)
        yield from (_finding("warning", name, warning) for warning in warnings)
        if not problem:
            yield _finding("ok", name, f"works, at {card.main.address}")
        yield from (_finding("in use", name, user) for user in uses.users(card))
