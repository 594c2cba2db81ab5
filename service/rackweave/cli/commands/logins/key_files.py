"""The SSH key files on the user's own machine."""

import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.domain.common import text

_USUAL = ("id_ed25519", "id_ecdsa", "id_rsa", "id_ed25519_sk", "id_ecdsa_sk")


def _folder() -> Path:
    return Path.home() / ".ssh"


def usual() -> Path:
    """The public key that `ssh` uses when it is not told which."""
    for name in _USUAL:
        if (path := _folder() / f"{name}.pub").is_file():
            return path
    raise Unsuccessful(
        f"there is no public key with a usual name in {_folder()}; make one with "
        "`ssh-keygen -t ed25519`, and then run `rackweave ssh-key add`",
        Exit.NOT_FOUND,
    )


def read(path: Path) -> str:
    """Read a public key, or standard input for `-`. Anything else is refused before it is sent."""
    from rackweave.domain.logins import ssh_keys  # Loads pydantic, so only when needed.

    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
        raw = file.read(ssh_keys.LONGEST_KEY_FILE)
    try:
        ssh_keys.parse(contents := text.decode(raw))
    except ValueError as error:
        raise Unsuccessful(f"{path}: {error}", Exit.BAD_INPUT) from None
    return contents


def private_keys_for(public_keys: Collection[str]) -> list[Path]:
    """Find the files in ~/.ssh that belong to these public keys, whatever they are called."""
    found = []
    for path in sorted(_folder().glob("*.pub")):
        with suppress(OSError):
            is_wanted = " ".join(path.read_text(errors="replace").split()[:2]) in public_keys
            found += [path.with_suffix("")] if is_wanted and path.with_suffix("").exists() else []
    return found
