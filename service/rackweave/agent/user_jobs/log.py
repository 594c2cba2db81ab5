"""A job's log: without its secrets, without redrawn progress bars, and at a limited rate."""

import codecs
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import IO

from rackweave.domain.hosts.agents import LONGEST_LOG_LINE, MOST_LINES_IN_A_REPORT

_BAR_SECONDS = 30
_MOST_WAITING_LINES = 5_000
_LONGEST_UNFINISHED_LINE = 2**18
_SHORTEST_PART_OF_A_SECRET = 8
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\0")
_LINE_END = re.compile(r"(\r*\n|\r+)")


class Log:
    """Collects lines, and hands them on at the pace at which they can be sent.

    If the script prints faster than that, the oldest waiting lines are left out, never the newest.
    """

    def __init__(self, secrets: Iterable[str], observe: Callable[[str], None]) -> None:
        self.lines: list[str] = []
        self._observe = observe
        self._secrets = _forms_of(secrets)
        self._waiting: deque[str] = deque(maxlen=_MOST_WAITING_LINES)
        self._left_out = 0
        self._bar_shown_at = time.monotonic()
        self._lock = threading.Lock()

    def mask(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def read(self, output: IO[bytes]) -> None:
        """Take in a process's output, until it is closed."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        unfinished = bar = ""
        while chunk := os.read(output.fileno(), 2**16):
            *parts, unfinished = _LINE_END.split(unfinished + decoder.decode(chunk))
            for text, end in zip(parts[::2], parts[1::2], strict=True):
                line = self._clean(text)
                self._observe(line)
                if end.endswith("\n"):
                    self.add(line or bar)
                    bar = ""
                elif text:  # A carriage return alone: the line is about to be drawn again.
                    bar = line
                    if bar and time.monotonic() - self._bar_shown_at > _BAR_SECONDS:
                        self._bar_shown_at = time.monotonic()
                        self.add(bar)
            if len(unfinished) > _LONGEST_UNFINISHED_LINE:
                # Keep the end too, in which a secret or the line's end may have begun.
                unfinished = self.mask(unfinished)
                half = _LONGEST_UNFINISHED_LINE // 2
                unfinished = unfinished[:half] + unfinished[-half:]
        if last := self._clean(unfinished) or bar:
            self._observe(last)
            self.add(last)

    def _clean(self, text: str) -> str:
        # Mask before cutting, or the start of a secret could be left at the end.
        line = self.mask(_TERMINAL_CODES.sub("", text)).rstrip()
        return line if len(line) <= LONGEST_LOG_LINE else f"{line[: LONGEST_LOG_LINE - 6]} [...]"

    def add(self, line: str) -> None:
        with self._lock:
            self._left_out += len(self._waiting) == _MOST_WAITING_LINES
            self._waiting.append(line)

    def hand_on(self, everything: bool = False) -> None:
        """Move waiting lines to `lines`: enough to fill the next report, or all of them."""
        with self._lock:
            while self._waiting and (everything or len(self.lines) < MOST_LINES_IN_A_REPORT):
                if self._left_out:
                    self.lines.append(f"[{self._left_out:,} lines came too fast, and are left out]")
                    self._left_out = 0
                self.lines.append(self._waiting.popleft())


def _forms_of(secrets: Iterable[str]) -> list[str]:
    """List the texts to mask, longest first. A secret of several lines is masked line by line."""
    forms = set()
    for secret in map(str.strip, secrets):
        forms |= {secret, repr(secret)[1:-1]}
        lines = map(str.strip, secret.splitlines())
        forms |= {line for line in lines if len(line) >= _SHORTEST_PART_OF_A_SECRET}
    return sorted(forms - {""}, key=len, reverse=True)
