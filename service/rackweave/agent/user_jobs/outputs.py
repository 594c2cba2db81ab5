"""Keeping the server's copy of a job's output folder up to date, and restoring the folder from it.

The server's copy is the one that survives: each attempt starts from it.
"""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

import tenacity

from rackweave.agent.jobs.policy import JobRefused
from rackweave.agent.retry import call_until_answered
from rackweave.agent.user_jobs.checkpoints import CheckpointWatch, is_log
from rackweave.agent.user_jobs.output_folder import Listing, OutputFolder, Version, is_allowed
from rackweave.agent.user_jobs.output_limits import TOO_MANY_FILES, OverLimit, Room, is_over_a_limit
from rackweave.domain.errors import Code
from rackweave.domain.user_jobs.agents import MOST_OUTPUT_FILES, OutputFile, Outputs, StoredFile
from rackweave.remote import Json, Remote, RemoteError

log = logging.getLogger(__name__)

_LOOK_SECONDS = 1
_PAUSE_SECONDS = 5
_FAILURES_BEFORE_WARNING = 3
_CHUNK_BYTES = 2**20
_MOST_NAMED_IN_THE_LOG, _MOST_NAMED_IN_THE_REASON = 100, 3
UNFINISHED = "rackweave-unfinished/"
"""Where the last changes of an interrupted script go, so that no restart begins with them."""

# A project's jobs share equal content, so another job can delete ours before our change names it.
_AGAIN_IF_CONTENT_IS_GONE = tenacity.Retrying(
    retry=tenacity.retry_if_exception(
        lambda error: isinstance(error, RemoteError) and error.code == Code.WRONG_STATE
    ),
    stop=tenacity.stop_after_attempt(5),
    reraise=True,
)
# A job's nodes end together, so another one can use the room that we have counted on.
_AGAIN_IF_ROOM_IS_GONE = tenacity.Retrying(
    retry=tenacity.retry_if_exception(is_over_a_limit),
    stop=tenacity.stop_after_attempt(5),
    reraise=True,
)


class Ending(Enum):
    """How a script ended, which says whether it can have been in the middle of a checkpoint."""

    SUCCEEDED = auto()
    FAILED = auto()
    """It ended itself, with an error or after it had caught SIGTERM."""
    KILLED = auto()


class OutputSync:
    def __init__(
        self,
        remote: Remote,
        attempt_id: str,
        folder: Path,
        most_bytes: int,
        say: Callable[[str], None],
    ) -> None:
        self._remote, self._url = remote, ("agent", "jobs", attempt_id)
        self._folder, self._most_bytes, self._say = OutputFolder(folder), most_bytes, say
        self._saved: dict[str, Version] = {}
        self._set_aside: dict[str, str] = {}
        self._set_aside_earlier: list[str] = []
        self._told_of: set[str] = set()
        self._stopping = threading.Event()

    def restore(self) -> None:
        """Fetch what earlier attempts left. The job must not be able to reach the folder yet."""
        for file in call_until_answered(self._on_the_server):
            if file.path.startswith(UNFINISHED):
                self._set_aside_earlier.append(file.path)
            else:
                call_until_answered(partial(self._fetch, file))

    def _on_the_server(self) -> list[OutputFile]:
        return Outputs.model_validate(self._remote.call("GET", *self._url, "outputs")).files

    def _fetch(self, wanted: OutputFile) -> None:
        path, digest = self._folder.path / wanted.path, hashlib.sha256()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for chunk in self._remote.download(*self._url, "files", wanted.digest):
                file.write(chunk)
                digest.update(chunk)
        if digest.hexdigest() != wanted.digest:
            raise JobRefused(f"the server's copy of the output {wanted.path} is damaged")

    @contextmanager
    def saving_meanwhile(self) -> Iterator[None]:
        """Save each change to the restored folder soon after it is complete."""
        self._saved = self._folder.list().files
        self.watch = CheckpointWatch(self._saved, self._folder.is_being_written)
        self._thread = threading.Thread(target=self._keep_saving, name="outputs", daemon=True)
        self._thread.start()
        try:
            yield
        finally:
            self._stopping.set()

    def _keep_saving(self) -> None:
        pause, has_warned, failures_in_a_row = float(_LOOK_SECONDS), False, 0
        while not self._stopping.wait(pause):
            began, pause = time.monotonic(), _PAUSE_SECONDS
            try:
                if self._save(self._complete_files(_all_files(self._folder.list()))):
                    failures_in_a_row = 0
                else:
                    pause = _LOOK_SECONDS
            except OSError as error:  # Usually the job changed a file while we were reading it.
                if (failures_in_a_row := failures_in_a_row + 1) == _FAILURES_BEFORE_WARNING:
                    self._say(f"[the outputs are not being saved: {error}; save less often]")
                log.debug("the outputs were not saved this time: %s", error)
            except (OverLimit, RemoteError) as error:
                if not (getattr(error, "passing", False) or has_warned):
                    self._say(f"[the outputs are not being saved: {error}]")
                    has_warned = True
                log.debug("the outputs were not saved this time: %s", error)
            pause = max(pause, time.monotonic() - began)  # Leave half of the network to the job.

    def _complete_files(self, files: Mapping[str, Version]) -> Mapping[str, Version]:
        """Return the files to save now: the ones already saved, while a checkpoint is under way."""
        finished = self.watch.finished(files, self._saved)
        return self._saved if finished is None else finished

    def save_finally(self, ending: Ending = Ending.SUCCEEDED) -> str | None:
        """Save the folder once the job has ended. If any of it is lost, says what and why."""
        self._stopping.set()
        self._thread.join()
        self._stopping.clear()
        try:
            listing = self._folder.list()
            if ending is Ending.KILLED or (
                ending is Ending.FAILED and not self._looks_whole(listing.files)
            ):
                listing = replace(listing, files=self._with_unfinished_set_aside(listing.files))
            left_out = _AGAIN_IF_CONTENT_IS_GONE(
                call_until_answered, partial(self._save_all_or_what_fits, listing)
            )
        except (RemoteError, OSError) as error:
            return f"the last outputs could not be saved: {error}"
        if skipped := listing.skipped:
            self._say(
                f"[{len(skipped):,} of the outputs were not saved, such as {skipped[0][:200]!r}: "
                "links, special files, and paths that are too long or have odd characters]"
            )
        for path, why in list(left_out.items())[:_MOST_NAMED_IN_THE_LOG]:
            earlier = ". Its earlier copy is kept" if path in self._saved else ""
            self._say(f"[{path} was left out: {why}{earlier}]")
        return _describe(left_out, listing.is_whole)

    def _looks_whole(self, files: Mapping[str, Version]) -> bool:
        is_cut_short = any(map(self._folder.is_cut_short, self._changed(files)))
        return not is_cut_short and self.watch.looks_whole(files, self._saved)

    def _with_unfinished_set_aside(self, files: Mapping[str, Version]) -> dict[str, Version]:
        complete, files = self._complete_files(files), self._without_broken_checkpoints(files)
        newer = [path for path in self._changed(files) if complete.get(path) != files[path]]
        self._set_aside = {UNFINISHED + p: p for p in newer if is_allowed(UNFINISHED + p)}
        if newer:
            self._say(
                "[the script may have ended in the middle of a checkpoint, so its last changes "
                f"to the outputs are kept apart, in {UNFINISHED}]"
            )
        return {**complete, **{name: files[path] for name, path in self._set_aside.items()}}

    def _save_all_or_what_fits(self, listing: Listing) -> dict[str, str]:
        """Returns the paths that were left out, each with the limit that it would have passed."""
        try:
            self._save(_all_files(listing))
        except (OverLimit, RemoteError) as error:
            if not is_over_a_limit(error):
                raise
            files = self._without_broken_checkpoints(listing.files)
            return _AGAIN_IF_ROOM_IS_GONE(self._save_what_fits, files)
        return {}

    def _save_what_fits(self, files: Mapping[str, Version]) -> dict[str, str]:
        """This removes nothing: what the job has deleted may be its last whole checkpoint."""
        room = Room(self._most_bytes, {file.path: file.bytes for file in self._on_the_server()})
        left_out: dict[str, str] = {}
        with self._sending() as written:
            for group in self._by_preference(files):
                wanted = {path: files[path].size for path in group}
                try:
                    room.require(wanted)
                    with self._sending() as sent:
                        for path in group:
                            sent.append(self._send(path, files[path]))
                except (OverLimit, RemoteError) as error:
                    if not is_over_a_limit(error):
                        raise
                    left_out |= dict.fromkeys(group, str(error))
                else:
                    room.take(wanted)
                    written += sent
            self._change(written=written, removed=[])
        return left_out

    def _by_preference(self, files: Mapping[str, Version]) -> list[list[str]]:
        """Group the changed files: those that were saved before, and then the newest first.

        Rewritten files are one group, so that a checkpoint is never half old and half new.
        """
        changed = self._changed(files)
        changed.sort(key=lambda path: (path not in self._saved, -files[path].changed_ns))
        rewritten = {path for path in changed if path in self._saved and not is_log(path)}
        return [sorted(rewritten), *([path] for path in changed if path not in rewritten)]

    def _changed(self, files: Mapping[str, Version]) -> list[str]:
        return [path for path, version in files.items() if self._saved.get(path) != version]

    def _without_broken_checkpoints(self, files: Mapping[str, Version]) -> Mapping[str, Version]:
        """A script that is killed while it saves must still have a checkpoint to start from."""
        changed = (path for path in self._changed(files) if path not in self._set_aside)
        broken = set(filter(self._folder.is_cut_short, changed))
        for path in sorted(broken - self._told_of):
            self._say(f"[{path} was cut short, so it is not saved. Any earlier copy is kept]")
        self._told_of |= broken
        whole = {path: version for path, version in files.items() if path not in broken}
        return whole | {path: self._saved[path] for path in broken if path in self._saved}

    def _save(self, files: Mapping[str, Version]) -> bool:
        """Make the server's copy hold these files, in one step. Returns whether any differed."""
        files = self._without_broken_checkpoints(files)
        changed, removed = self._changed(files), sorted(self._saved.keys() - files.keys())
        if not (changed or removed):
            return False
        removed += [path for path in self._set_aside_earlier if path not in files]
        Room(self._most_bytes, {}).require({path: files[path].size for path in files})
        with self._sending() as written:
            for path in changed:
                written.append(self._send(path, files[path]))
            self._change(written=written, removed=removed)
        self._saved, self._set_aside_earlier = dict(files), []
        return True

    @contextmanager
    def _sending(self) -> Iterator[list[Json]]:
        """Give a list for the files that are sent. If the block fails, the server drops them."""
        written: list[Json] = []
        try:
            yield written
        except (RemoteError, OSError):
            # Or else a checkpoint that keeps changing on its way would fill the project's room.
            if written:
                with suppress(RemoteError):
                    self._change(abandoned=[file["digest"] for file in written])
            raise

    def _change(self, **changes: object) -> None:
        self._remote.call("POST", *self._url, "outputs", body=changes)

    def _send(self, path: str, version: Version) -> Json:
        with self._folder.open(self._set_aside.get(path, path)) as file:
            before, may_grow = os.fstat(file.fileno()), is_log(path)
            if not may_grow and Version.of(before) != version:
                raise OSError(f"{path} has changed")

            def read(size: int) -> bytes:
                """Raising here breaks the upload off, so that the server keeps none of it."""
                chunk = file.read(size)
                if self._stopping.is_set():
                    raise InterruptedError("the job has ended")
                if not may_grow and _was_written_to(before, os.fstat(file.fileno())):
                    raise OSError(f"{path} changed while it was being sent")
                return chunk

            chunks = iter(lambda: read(min(version.size - file.tell(), _CHUNK_BYTES)), b"")
            stored = self._remote.upload(*self._url, "files", content=chunks)
        return {"path": path, **StoredFile.model_validate(stored).model_dump()}


def _was_written_to(before: os.stat_result, now: os.stat_result) -> bool:
    """Whether the file's size or its mtime has changed.

    The mtime alone is not enough, since Linux changes it only after it has truncated a file. The
    ctime is no use, since it also changes when a newer file is renamed over this one.
    """
    return (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns)


def _all_files(listing: Listing) -> dict[str, Version]:
    if not listing.is_whole or len(listing.files) > MOST_OUTPUT_FILES:
        raise OverLimit(TOO_MANY_FILES)
    return listing.files


def _describe(left_out: Mapping[str, str], is_all: bool) -> str | None:
    """One sentence on what was left out. `is_all` is false if some files were never listed."""
    if not left_out:
        return None if is_all else f"some outputs were left out: {TOO_MANY_FILES}"
    names = ", ".join(list(left_out)[:_MOST_NAMED_IN_THE_REASON])
    names += ", ..." if len(left_out) > _MOST_NAMED_IN_THE_REASON else ""
    count = f"{'' if is_all else 'over '}{len(left_out):,}"
    limits = "; ".join(dict.fromkeys(left_out.values()))
    return f"{count} output file(s) did not fit and were left out ({names}): {limits}"
