"""Reading sshd's configuration, and checking that the files of `deploy/logins/` are in place."""

import os
import pwd
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.host.programs import ProgramFailed, run
from rackweave.agent.jobs.accounts import UIDS
from rackweave.agent.logins import gate
from rackweave.agent.logins.accounts import PREFIX
from rackweave.agent.logins.record import LoginError
from rackweave.domain.logins import names
from rackweave.domain.logins.login_orders import LoginMode, SshServer

_TOKEN_FILE = Path("/etc/rackweave/agent.env")
_PAM = Path("/etc/pam.d")

_Config = dict[str, list[str]]


def ssh_server(mode: LoginMode, address: str | None) -> SshServer:
    """Describe the host's sshd. Raises LoginError if logins would not work, or not be safe."""
    config = _sshd_config()
    if problem := next(_problems(mode, config), None):
        raise LoginError(problem)
    if address is None or not re.fullmatch(names.ADDRESS, address):
        raise LoginError("its address is not known; give its agent --login-address")
    port = int(config["listenaddress"][0].split()[0].rpartition(":")[2])
    return SshServer(address=address, port=port, host_keys=_host_keys(config))


def problems(mode: LoginMode) -> list[str]:
    try:
        return list(_problems(mode, _sshd_config()))
    except LoginError as error:
        return [str(error)]


def _sshd_config() -> _Config:
    """The settings that sshd would apply to an account of ours, with lower-case names."""
    try:
        printed = run("sshd", "-T", "-C", f"user={PREFIX}someone,host=client,addr=192.0.2.1")
    except ProgramFailed as error:
        raise LoginError(f"`sshd -T` failed: {error.why}") from None
    config: _Config = defaultdict(list)
    for name, _, value in (line.partition(" ") for line in printed.splitlines()):
        config[name.lower()].append(value)
    return config


def _host_keys(config: _Config) -> list[str]:
    keys = (" ".join(read(Path(f"{path}.pub")).split()[:2]) for path in config["hostkey"])
    return [key for key in keys if re.fullmatch(names.PUBLIC_KEY, key)]


def _problems(mode: LoginMode, config: _Config) -> Iterator[str]:
    if not os.access(gate.PROGRAM, os.X_OK):
        yield f"{gate.PROGRAM} is missing; install it from deploy/logins/"
    if not _host_keys(config):
        yield "sshd's host keys have no .pub files beside them"
    if _TOKEN_FILE.exists() and _TOKEN_FILE.stat().st_mode & 0o004:
        yield f"anyone can read the agent's token; run `chmod 600 {_TOKEN_FILE}`"
    yield from _problems_with_keys(config) if mode is LoginMode.KEYS else _problems_with_pam(config)


def _problems_with_keys(config: _Config) -> Iterator[str]:
    command, files = config["authorizedkeyscommand"], config["authorizedkeysfile"]
    if (command, files) != ([f"{gate.PROGRAM} %u"], ["none"]):
        yield "sshd lacks deploy/logins/sshd.conf, or an earlier Match block overrides it"
    for entry in pwd.getpwall():
        if entry.pw_name.startswith(PREFIX) and entry.pw_uid not in UIDS:
            yield f"the account {entry.pw_name} is not the agent's, but begins with {PREFIX}"


def _problems_with_pam(config: _Config) -> Iterator[str]:
    if config["usepam"] != ["yes"]:
        yield "sshd has UsePAM off, so every account of the directory can log in"
    is_included = re.search(r"^\s*account\s+substack\s+rackweave\b", read(_PAM / "sshd"), re.M)
    if not is_included or str(gate.PROGRAM) not in read(_PAM / "rackweave"):
        yield f"{_PAM}/sshd lacks deploy/logins/pam, so every account of the directory can log in"
