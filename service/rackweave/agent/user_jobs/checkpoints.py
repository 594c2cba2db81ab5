"""Judging whether a script is in the middle of writing a checkpoint.

A checkpoint of several files has pauses in which none of them is open, and an unchanged script does
not say when it is done. But it trains for much longer than it saves. So a change counts as finished
once it has stood for half as long as the script took to come to it, or for a minute. A script
can also hang between two files, so a change that lacks some of its usual files waits for longer.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from rackweave.agent.user_jobs.output_folder import Version

_SHORTEST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 1.0, 60.0
_LONGEST_HOLD_SECONDS = 600
_SIZE_SLACK_BYTES = 4096  # Whole checkpoints differ a little in size, by their metadata.
# These grow for as long as the job runs, and any beginning of one is of use.
_LOG = re.compile(r"\.(log|out|err|txt|csv|tsv|jsonl|wandb)$|\.tfevents\.")


def is_log(path: str) -> bool:
    return _LOG.search(path) is not None


def _without_numbers(path: str) -> str:
    return re.sub(r"\d+", "#", path)


def _is_as_large(size: int, earlier: int) -> bool:
    return size >= max(earlier - _SIZE_SLACK_BYTES, min(earlier, 1))


def _changed(
    files: Mapping[str, Version], saved: Mapping[str, Version]
) -> dict[str, list[Version]]:
    """The changed files other than logs, by their paths without numbers."""
    changed = defaultdict(list)
    for path, version in sorted(files.items()):
        if saved.get(path) != version and not is_log(path):
            changed[_without_numbers(path)].append(version)
    return changed


def _new_sizes(files: Mapping[str, Version], saved: Mapping[str, Version]) -> dict[str, list[int]]:
    return {name: [each.size for each in found] for name, found in _changed(files, saved).items()}


@dataclass
class _Change:
    """The last change to a path. `version` is None if that removed it."""

    version: Version | None
    at: float
    wait: float = 0
    finished_at: float = 0
    is_open: bool = False
    is_rewrite: bool = False


class CheckpointWatch:
    def __init__(
        self,
        restored: Mapping[str, Version],
        is_being_written: Callable[[str], bool],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._is_being_written, self._clock, self._started = is_being_written, clock, clock()
        self._changes = {
            path: _Change(version, self._started)
            for path, version in restored.items()
            if not is_log(path)
        }
        self._last_of_series: dict[str, tuple[PurePosixPath, _Change]] = {}
        self._busy_since: dict[object, float] = {}
        # For each path without its numbers, the last checkpoint that had such a file.
        self._checkpoints = dict.fromkeys(sizes := _new_sizes(restored, {}), sizes)
        # For each path without its numbers, the files that have come with it every time.
        one_of_each = Counter(sizes.keys())
        self._usual_files = dict.fromkeys(sizes, one_of_each)
        self._incomplete: tuple[float, dict[str, list[Version]]] | None = None

    def not_started_yet(self) -> None:
        """The time that an install or a pull takes says nothing about the script's pace."""
        self._started = self._clock()

    def finished(
        self, files: Mapping[str, Version], saved: Mapping[str, Version]
    ) -> dict[str, Version] | None:
        """Return the files that the server should have, or None while a checkpoint is under way."""
        now = self._clock()
        self._note_changes(files, saved, now)
        busy = {path for path, change in self._changes.items() if change.finished_at > now}
        if len(self._changes) == 1:  # One file that is written again and again is the checkpoint.
            ((path, change),) = self._changes.items()
            # A kill closes the file too, so one that has shrunk must wait.
            earlier = saved[path].size if path in saved else 0
            if change.is_rewrite and not change.is_open and _is_as_large(files[path].size, earlier):
                busy.clear()
        # A database that stays open, or a stream of new files, must not hold up the rest for ever.
        holders = {path if path in saved and path in files else _stream_of(path) for path in busy}
        self._busy_since = {each: self._busy_since.get(each, now) for each in holders}
        if any(now - since < _LONGEST_HOLD_SECONDS for since in self._busy_since.values()):
            return None
        others = {path: version for path, version in files.items() if path not in busy}
        if self._waits_for_usual_files(_changed(others, saved), now):
            return None
        self._checkpoints |= dict.fromkeys(sizes := _new_sizes(others, saved), sizes)
        return others | {path: saved[path] for path in busy if path in saved}

    def _waits_for_usual_files(self, changed: dict[str, list[Version]], now: float) -> bool:
        """Whether the changes lack a file that has always come with them, and that may yet come.

        It will not come if the script has gone on to its next checkpoint. For example, `best.pt`
        comes with `last.pt` only while the model improves.
        """
        counts = Counter({name: len(versions) for name, versions in changed.items()})
        usual = {name: self._usual_files.get(name, counts) for name in changed}
        groups = {id(files): files for files in usual.values()}  # Thousands may share one.
        present = {key: files & counts for key, files in groups.items()}
        if present != groups:
            since, first = self._incomplete = self._incomplete or (now, changed)
            has_gone_on = any(changed.get(name) != versions for name, versions in first.items())
            if not has_gone_on and now - since < _LONGEST_HOLD_SECONDS:
                return True
        self._usual_files |= {name: present[id(files)] for name, files in usual.items()}
        self._incomplete = None
        return False

    def looks_whole(self, files: Mapping[str, Version], saved: Mapping[str, Version]) -> bool:
        """Whether the changes have all the files and bytes of each checkpoint that they follow."""
        new = _new_sizes(files, saved)
        touched = {*new, *map(_without_numbers, saved.keys() - files.keys())}
        followed = {id(found): found for name in touched if (found := self._checkpoints.get(name))}
        return all(
            len(new.get(name, ())) >= len(sizes) and _is_as_large(sum(new[name]), sum(sizes))
            for checkpoint in followed.values()
            for name, sizes in checkpoint.items()
        )

    def _note_changes(
        self, files: Mapping[str, Version], saved: Mapping[str, Version], now: float
    ) -> None:
        for path in self._changes.keys() - files.keys() - saved.keys():
            del self._changes[path]
        for path in sorted({*self._changes, *(path for path in files if not is_log(path))}):
            version, last = files.get(path), self._changes.get(path)
            if last and last.version == version and not last.is_open:
                continue
            is_open = version is not None and self._is_being_written(path)
            # A file's own time is the more exact, but a rename of its folder does not change it.
            at = version.changed_ns / 1e9 if last and version and not is_open else now
            wait = self._wait_for(path, last if version else None, at)
            self._changes[path] = change = _Change(
                version,
                at,
                wait,
                finished_at=max(min(at, now) + wait, last.finished_at if last else 0),
                is_open=is_open,
                is_rewrite=bool(last and version and (last.is_rewrite or not last.is_open)),
            )
            if version:
                self._last_of_series[_without_numbers(path)] = PurePosixPath(path).parent, change

    def _wait_for(self, path: str, last: _Change | None, at: float) -> float:
        if last is None and (series := self._last_of_series.get(_without_numbers(path))):
            folder, last = series
            if folder == PurePosixPath(path).parent and last.finished_at > at:
                return last.wait  # It is the next shard of the same checkpoint.
        elif last and last.is_open:
            return last.wait
        half = (at - max(last.at if last else 0, self._started)) / 2
        return min(max(half, _SHORTEST_WAIT_SECONDS), _LONGEST_WAIT_SECONDS)


def _stream_of(path: str) -> tuple[str, str]:
    """Files of one type in folders of one name, such as `samples-#/*.png`."""
    return _without_numbers(path.rpartition("/")[0]), PurePosixPath(path).suffix
