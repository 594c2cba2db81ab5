"""Choosing the files of a working folder, and uploading them unless the server has them."""

import gzip
import hashlib
import os
import stat
import tarfile
import tempfile
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from pathspec import GitIgnoreSpec
from platformdirs.unix import Unix

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.common import environment
from rackweave.domain.common import sizes
from rackweave.domain.user_jobs.agents import MOST_CODE_BYTES, MOST_CODE_FILES
from rackweave.remote import Remote, RemoteError

_OUR_IGNORE_FILE = ".rackweaveignore"
_IGNORE_FILES = (".gitignore", _OUR_IGNORE_FILE)
_NEVER_SENT = {".git", "__pycache__"}
# An upload stays on the server for a week, and any member of the project can run a job with it.
_CREDENTIALS = GitIgnoreSpec.from_lines(
    [
        *(".env", ".env.*", "!.env.example", ".envrc", ".netrc", ".git-credentials", ".pypirc"),
        *(".ssh", ".aws", ".gnupg", ".kube", "kaggle.json"),
        *("id_rsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key"),
    ]
)
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
# One time for all files, so that an archive's digest depends only on what they hold. It is in
# the year 2000, because tools that build wheels refuse files from before 1980.
_TIME = 946_684_800
_LARGEST_NAMED = 5


class _Rules(NamedTuple):
    """The patterns of one ignore file, and the folder that they are relative to."""

    base: Path
    patterns: GitIgnoreSpec
    is_ours: bool


def find_requirements(folder: Path, script: Path) -> Path | None:
    """The list of packages that is nearest to the script, within the working folder."""
    for each in (parent for parent in script.parents if parent.is_relative_to(folder)):
        if (file := each / "requirements.txt").is_file():
            return file
        if (file := each / "pyproject.toml").is_file():
            try:
                if "project" in tomllib.loads(file.read_text(encoding="utf-8-sig")):
                    return file  # Without that table, it only configures tools.
            except (tomllib.TOMLDecodeError, UnicodeError) as error:
                raise Unsuccessful(f"{file}: {error}", Exit.BAD_INPUT) from None
    return None


def choose(folder: Path, needed: Collection[Path], left_out: Collection[Path]) -> list[Path]:
    """The files to send. Those in `needed` are sent even if they are ignored."""
    hidden_at_home = Path.home().resolve().glob(".*")  # Tokens, which no ignore file there names.
    unwanted = (*left_out, environment.data_dir().resolve(), *hidden_at_home)
    skipped = {path for path in unwanted if folder in path.parents}
    chosen = set(needed)
    for path in _walk([folder], _rules_above(folder), skipped):
        chosen.add(path)
        if len(chosen) > MOST_CODE_FILES:
            ((most, _),) = Counter(_part(folder, each, needed) for each in chosen).most_common(1)
            raise _too_large(f"{folder} has over {MOST_CODE_FILES:,} files, many in {most}", most)
    file_sizes = {path: path.stat().st_size for path in chosen}
    if sum(file_sizes.values()) > MOST_CODE_BYTES:
        parts: Counter[str] = Counter()
        for path, size in file_sizes.items():
            parts[_part(folder, path, needed)] += size
        largest = parts.most_common(_LARGEST_NAMED)
        named = ", ".join(f"{part} ({sizes.humanize(size)})" for part, size in largest)
        held, limit = map(sizes.humanize, (parts.total(), MOST_CODE_BYTES))
        problem = f"{folder} holds {held}, over the limit of {limit}. Largest: {named}"
        raise _too_large(problem, largest[0][0])
    return sorted(chosen)


def _part(folder: Path, file: Path, needed: Collection[Path]) -> str:
    """The outermost folder around a file that holds nothing `needed`, or else the file itself."""
    inner = file.relative_to(folder)
    for parent in reversed(inner.parents):
        if not any(path.is_relative_to(folder / parent) for path in needed):
            return f"{parent.as_posix()}/"
    return inner.as_posix()


def _too_large(problem: str, largest: str) -> Unsuccessful:
    return Unsuccessful(
        f"{problem}. If the job does not need {largest}, add the line `/{largest}` to "
        f"{_OUR_IGNORE_FILE}. Keep data on a volume, and give the job an earlier one's outputs "
        "with `run --resume JOB`",
        Exit.BAD_INPUT,
    )


def _walk(
    way: Sequence[Path], above: Sequence[_Rules], skipped: Collection[Path]
) -> Iterator[Path]:
    """Yield the files under the last folder of `way`, which begins with the working folder.

    A link within the working folder is sent as a copy of what it leads to.
    """
    top, folder = way[0], way[-1]
    rules = [*above, *_read_rules(folder, *(folder / name for name in _IGNORE_FILES))]
    for path in sorted(folder.iterdir()):
        if path.name in _NEVER_SENT or path in skipped or _ignores(rules, path, path.is_dir()):
            continue
        if path.is_symlink() and not _leads_somewhere_new(path, way):
            where = "outside the folder, or in a circle"
            output.note(f"{path.relative_to(top)} is left out: it is a link that leads {where}")
        elif _is_never_sent(real := Path(os.path.realpath(path)), top, skipped):
            output.note(f"{path.relative_to(top)} is left out, like the file that it links to")
        elif _may_hold_credentials(path, real, top, rules):
            name = path.relative_to(top)
            output.note(
                f"{name} is left out, since it may hold credentials. Pass those with --secret, "
                f"or add `!{name}` to {_OUR_IGNORE_FILE}"
            )
        elif path.is_file():
            yield path
        elif path.is_dir() and not any((path / mark).exists() for mark in _MARKS_OF_AN_ENVIRONMENT):
            yield from _walk([*way, path], rules, skipped)


def _is_never_sent(real: Path, top: Path, skipped: Collection[Path]) -> bool:
    has_such_a_name = not _NEVER_SENT.isdisjoint(real.relative_to(top).parts)
    return has_such_a_name or any(each in skipped for each in (real, *real.parents))


def _may_hold_credentials(path: Path, real: Path, top: Path, rules: Sequence[_Rules]) -> bool:
    """Judge by the name. Only our own ignore file can overrule that; git's is not about uploads."""
    names = [path.name, str(real.relative_to(top))] if path.is_symlink() else [path.name]
    if not any(map(_CREDENTIALS.match_file, names)):
        return False
    return _ignores([each for each in rules if each.is_ours], path, path.is_dir(), by_default=True)


def _leads_somewhere_new(link: Path, way: Sequence[Path]) -> bool:
    real = Path(os.path.realpath(link))
    return real.is_relative_to(way[0]) and real not in (folder.resolve() for folder in way)


def _rules_above(folder: Path) -> list[_Rules]:
    """The rules that git would apply from outside the folder, weakest first."""
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    own = Unix().user_config_path / "git/ignore"
    rules = _read_rules(root, own, root / ".git/info/exclude")
    for parent in reversed([each for each in folder.parents if each.is_relative_to(root)]):
        rules += _read_rules(parent, *(parent / name for name in _IGNORE_FILES))
    # A rule that ignores the working folder itself cannot be meant for this.
    return [each for each in rules if each.base == folder or not _ignores([each], folder, True)]


def _read_rules(base: Path, *files: Path) -> list[_Rules]:
    rules = []
    for file in filter(Path.is_file, files):
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
        try:
            rules.append(
                _Rules(base, GitIgnoreSpec.from_lines(lines), file.name == _OUR_IGNORE_FILE)
            )
        except ValueError as error:
            raise Unsuccessful(f"{file}: {error}", Exit.BAD_INPUT) from None
    return rules


def _ignores(
    rules: Sequence[_Rules], path: Path, is_folder: bool, by_default: bool = False
) -> bool:
    """The last file with a pattern for the path decides, as in git."""
    for base, patterns, _ in reversed(rules):
        name = path.relative_to(base).as_posix() + "/" * is_folder
        if (verdict := patterns.check_file(name).include) is not None:
            return verdict
    return by_default


def upload(remote: Remote, folder: Path, files: Sequence[Path], project: str | None) -> str:
    """Send the files as one archive, unless the project already has it. Returns its digest."""
    with tempfile.TemporaryFile() as archive:
        _pack(folder, files, archive)
        size = sizes.humanize(archive.tell())
        archive.seek(0)
        digest = hashlib.file_digest(archive, "sha256").hexdigest()
        try:
            remote.call("GET", "uploads", digest, project=project)
            output.note(f"{folder} is unchanged since it was uploaded")
        except RemoteError as error:
            if error.code != "not_found" or error.problem.get("errors"):
                raise
            output.note(f"uploading {folder}: {len(files):,} file(s), {size}")
            archive.seek(0)
            pieces = iter(partial(archive.read, 2**20), b"")
            remote.upload("uploads", content=pieces, project=project)
    return digest


def _pack(folder: Path, files: Sequence[Path], archive: IO[bytes]) -> None:
    with (
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=archive, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as tar,
    ):
        for path in files:
            entry, facts = tarfile.TarInfo(path.relative_to(folder).as_posix()), path.stat()
            entry.mtime, entry.mode = _TIME, 0o755 if facts.st_mode & stat.S_IXUSR else 0o644
            entry.size = facts.st_size
            with path.open("rb") as content:
                tar.addfile(entry, content)
