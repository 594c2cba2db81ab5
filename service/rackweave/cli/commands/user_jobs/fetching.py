"""Bringing a job's outputs into a folder, with nothing written outside it and nothing lost."""

import hashlib
import itertools
import os
import re
import secrets
from pathlib import Path

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.domain.common import sizes
from rackweave.remote import Json, Remote, RemoteError

DEFAULT_PARENT = Path("rackweave-outputs")
# The names that can mean `.git`: macOS ignores case and some invisible characters, and Windows
# ignores case and some endings.
_GIT = re.compile(r"(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE)
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def fetch(remote: Remote, job: Json, to: Path | None, overwrite: bool) -> None:
    """Download the files that the folder does not have yet. This is safe to repeat."""
    files = list(remote.items("jobs", job["id"], "outputs"))
    if to is None:
        if not files:
            return
        to = _default_folder(job)
    to.mkdir(parents=True, exist_ok=True)
    if refused := {file["path"] for file in files if _is_for_git(to, file["path"])}:
        output.note(
            f"{len(refused):,} file(s) are not fetched, such as {min(refused)}: "
            "they would be in .git, where they could make git run a program"
        )
        files = [file for file in files if file["path"] not in refused]
    for file in files:
        target = _inside(to, file["path"])
        if _digest_of(target) == file["digest"]:
            continue
        try:
            _download(remote, job["id"], file, target, overwrite)
        except (RemoteError, OSError) as error:
            again = f"rackweave job fetch {job['id']} --output {to}"
            raise Unsuccessful(f"{target} was not fetched: {error}. To go on: {again}") from None
    size = sizes.humanize(sum(file["bytes"] for file in files))
    output.note(f"its outputs are in {to}: {len(files):,} file(s), {size}")


def _default_folder(job: Json) -> Path:
    DEFAULT_PARENT.mkdir(exist_ok=True)
    if not (ignore := DEFAULT_PARENT / ".gitignore").exists():
        ignore.write_text("*\n")  # So that outputs are neither committed nor uploaded.
    return _inside(DEFAULT_PARENT, f"{job['name']}-{job['id'][-8:]}")


def _inside(folder: Path, path: str) -> Path:
    """The place for a path from the server. A link on the way must not lead out of the folder."""
    target = folder / path
    if target.name == ".." or not target.parent.resolve().is_relative_to(folder.resolve()):
        raise Unsuccessful(f"{path} was not fetched, since it would be outside {folder}")
    return target


def _is_for_git(folder: Path, path: str) -> bool:
    """Whether the path is or lies in a `.git`, by its own name or through a link on the way."""
    real = _inside(folder, path).parent.resolve().relative_to(folder.resolve())
    return any(_GIT.fullmatch(_INVISIBLE.sub("", name)) for name in Path(path).parts + real.parts)


def _digest_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(remote: Remote, job_id: str, file: Json, target: Path, overwrite: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft, digest = target.with_name(f".{secrets.token_hex(8)}.part"), hashlib.sha256()
    try:
        with draft.open("xb") as content:
            for piece in remote.download("jobs", job_id, "outputs", file["digest"]):
                content.write(piece)
                digest.update(piece)
        if digest.hexdigest() != file["digest"]:
            raise OSError("it arrived damaged")
        if os.path.lexists(target) and (target.is_dir() or not overwrite):
            _set_aside(target)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _set_aside(path: Path) -> None:
    """Rename what is in the way, as `cp --backup=numbered` does."""
    names = (path.with_name(f"{path.name}.~{number}~") for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    path.rename(backup)
    output.note(f"{path} was there already, and differs; it is kept as {backup.name}")
