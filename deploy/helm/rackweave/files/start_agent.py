"""Start the agent in a privileged pod, after its host has joined Rackweave."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rackweave.remote import Remote, RemoteError

ON_HOST = "nsenter --target 1 --mount --"
HOST_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
HOST_PROGRAMS = ("nvidia-smi", "systemctl", "modprobe", "rmmod", "rdma")
NVML = "libnvidia-ml.so.1"


def is_revoked() -> bool:
    try:
        Remote.from_environment().call("GET", "agent", "host")
    except RemoteError as error:
        return error.code == "unauthenticated"  # The agent waits out any other trouble.
    return False


def join() -> None:
    """Set RACKWEAVE_TOKEN. The token is kept on the node, since a host can join only once."""
    secret = os.environ.pop("ENROLMENT_TOKEN", None)
    saved = Path(os.environ["RACKWEAVE_DATA_DIR"], "agent-token")
    saved.touch(mode=0o600)
    os.environ["RACKWEAVE_TOKEN"] = saved.read_text()
    if os.environ["RACKWEAVE_TOKEN"] and not is_revoked():
        return
    if not secret:
        sys.exit("this host has no working token, so put an enrolment token in the agents' Secret")
    node = os.environ["NODE_NAME"]
    body = {"secret": secret.strip(), "host": json.loads(os.environ["HOSTS"]).get(node, node)}
    remote = Remote.without_token(os.environ["RACKWEAVE_URL"])
    try:
        reply = remote.call("POST", "/sign-ins/agent", body=body)
    except RemoteError as error:
        sys.exit(f"node {node} cannot join: {error}")
    saved.write_text(reply["secret"])
    os.environ["RACKWEAVE_TOKEN"] = reply["secret"]


def on_host(*command: str) -> str:
    return subprocess.check_output([*ON_HOST.split(), *command], text=True)


def borrow_from_host() -> None:
    """Use the host's own NVIDIA library and tools, which must match its driver, and its systemd."""
    folder = Path(tempfile.mkdtemp())
    for name in HOST_PROGRAMS:
        # The host must not search this folder: its /tmp is another, in which anyone may write.
        lines = ("unset LD_LIBRARY_PATH", f"PATH={HOST_PATH}", f'exec {ON_HOST} {name} "$@"')
        (folder / name).write_text("\n".join(("#!/bin/sh", *lines, "")))
        (folder / name).chmod(0o700)
    libraries = [line.split() for line in on_host("ldconfig", "-p").splitlines()]
    if path := next((words[-1] for words in libraries if words[:1] == [NVML]), None):
        (folder / NVML).symlink_to("/proc/1/root" + on_host("readlink", "-f", path).strip())
    os.environ.update(PATH=f"{folder}:{os.environ['PATH']}", LD_LIBRARY_PATH=str(folder))


join()
borrow_from_host()
os.execvp("rackweave", ["rackweave", "agent"])
