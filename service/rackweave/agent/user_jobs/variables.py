"""The environment variables that a user's job gets, beyond those of every job."""

import os
import re
from pathlib import Path

from rackweave.agent.jobs.accounts import Account
from rackweave.agent.jobs.policy import JobRefused
from rackweave.domain.user_jobs.agents import Variables

# The programs that confine a job run as root, and would obey a variable such as LD_PRELOAD. So the
# user's variables travel under this prefix, and the launcher takes it off.
_PREFIX = "RACKWEAVE_FOR_SCRIPT_"
# How this host reaches package indexes and model hubs.
_NETWORK_SETTINGS = (
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "HF_ENDPOINT"),
    *("UV_DEFAULT_INDEX", "UV_INDEX", "UV_FIND_LINKS"),
)
_PASSWORD_IN_A_URL = re.compile(r"(^|//)[^/\s]*@")


def for_launcher(given: Variables, folders: Path, account: Account | None) -> dict[str, str]:
    """`folders` holds the job's own folders, as the job sees it."""
    script = {"HOME": str(folders / "home"), **given.env, **given.secrets}
    for name, value in script.items():
        if "=" in name or "\0" in name + value:
            raise JobRefused(f"{name!r} cannot be put in a process's environment")
    return {
        **{
            name: value
            for name, value in os.environ.items()
            if name.upper() in _NETWORK_SETTINGS and not _PASSWORD_IN_A_URL.search(value)
        },
        **({"USER": account.name, "LOGNAME": account.name} if account else {}),
        **{_PREFIX + name: value for name, value in script.items()},
        "RACKWEAVE_OUTPUT": str(folders / "output"),
        "RACKWEAVE_VOLUMES": str(folders / "volumes"),
    }
