"""Reading a script's step, loss and rate from what it prints."""

import json
import math
import re
import time
from contextlib import suppress
from enum import IntEnum

from rackweave.domain.user_jobs.agents import MOST_METRICS
from rackweave.remote import Json

_REPORT = "rackweave:"
_MOST_POINTS = 500
_LARGEST_STEP = 2**31 - 1

_NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?"
# The whole name must match, so that `val_loss`, `eval/loss` and `test loss` are not taken for it.
_LOSS = re.compile(
    r"(?<![\w/.-])(?<!val )(?<!eval )(?<!test )(?<!valid )(?<!validation )(?P<train>train[_/])?"
    rf"loss['\"]?(?:\s*[=:]\s*|\s+)(?:tensor\(|['\"])?(?P<value>{_NUMBER})",
    re.IGNORECASE,
)
_STEP = re.compile(
    r"(?<![\w/])(?:global_step|step|iter|iteration)['\"]?[\s=:]+(\d+)(?:\s*/\s*(\d+))?", re.I
)
_RATE = re.compile(
    rf"(?<![\w.,])({_NUMBER})\s*(samples|examples|images|tokens|steps)/s(?:ec)?\b", re.IGNORECASE
)
_NAMED_RATE = re.compile(
    r"(?<![\w/])(?:train_)?(samples|examples|images|tokens)(?:/s|/sec|_per_sec|_per_second)"
    rf"['\"]?\s*[=:]\s*['\"]?({_NUMBER})",
    re.IGNORECASE,
)
_BAR = re.compile(r"\| *(\d+)/(\d+) \[[^\],]*(?:, *(\d+\.\d+)(it/s|s/it))?")
_UNTITLED_BAR = re.compile(r" *\d+%\|")
_TRAINERS_SUMMARY = "train_runtime"


class _Source(IntEnum):
    """Where a figure came from. Once a better source has given it, a worse one is ignored."""

    BAR = 1
    PRINTED = 2
    REPORTED = 3


class Figures:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._sources: dict[str, _Source] = {}
        self._latest: dict[str, float] = {}
        self._unit: str | None = None
        self._metrics: dict[str, float] = {}
        self._bar: re.Match[str] | None = None
        self._first_steps: dict[int, int] = {}  # Where each bar began, by its length.
        self._untitled_length = 0  # The Trainer's own bar has no title, unlike that of a save.
        self._first_loss: float | None = None
        self._curve: list[Json] = []
        self._losses, self._stride = 0, 1

    def observe(self, line: str) -> None:
        if (start := line.find(_REPORT + " {")) >= 0:
            with suppress(ValueError, RecursionError):
                self._take_report(json.JSONDecoder().raw_decode(line, start + len(_REPORT) + 1)[0])
            return
        bar, loss = _BAR.search(line), _LOSS.search(line)
        if bar and not int(bar[1]):  # An earlier bar, as of the dataset, may have been as long.
            self._first_steps.pop(int(bar[2]), None)
        elif bar and len(self._first_steps) < _MOST_POINTS:
            self._first_steps.setdefault(int(bar[2]), int(bar[1]))
        if bar and _UNTITLED_BAR.match(line):
            self._untitled_length = int(bar[2])
        if bar and not loss:
            self._bar = bar  # It may be of a download or an evaluation, so it does not count yet.
            return
        if rate := _RATE.search(line):
            self._set_rate(_number(rate[1]), f"{rate[2].lower()}/s", _Source.PRINTED)
        elif rate := _NAMED_RATE.search(line):
            share = self._share_of_this_attempt() if _TRAINERS_SUMMARY in line else 1
            self._set_rate(_number(rate[2]) * share, f"{rate[1].lower()}/s", _Source.PRINTED)
        # The `train_loss` in the summary of Hugging Face's Trainer is the mean of the whole run.
        if not loss or (loss["train"] and _TRAINERS_SUMMARY in line):
            return
        if bar := bar or self._bar:  # The Trainer prints its loss between two draws of its bar.
            self._set("step", float(bar[1]), _Source.BAR)
            self._set("total_steps", float(bar[2]), _Source.BAR)
            if bar[3] and (speed := float(bar[3])):
                self._set_rate(speed if bar[4] == "it/s" else 1 / speed, "steps/s", _Source.BAR)
        if step := _STEP.search(line):
            self._set("step", float(step[1]), _Source.PRINTED)
            self._set("total_steps", float(step[2] or 0), _Source.PRINTED)
        self._set_loss(_number(loss["value"]), _Source.PRINTED)

    def _share_of_this_attempt(self) -> float:
        """After a resume, the Trainer divides the samples of all attempts by the time of this one.

        Its bar then jumps from 0 to the first step that it really takes.
        """
        total = int(self._latest.get("total_steps") or self._untitled_length)
        first = self._first_steps.get(total, 1)
        return (total - first + 1) / total if first <= total else 1

    def _take_report(self, report: Json) -> None:
        numbers = {
            name: float(str(value))  # By way of text, since a huge integer would overflow.
            for name, value in report.items()
            if type(value) in (int, float)
        }
        for name in ("step", "total_steps"):
            if name in numbers:
                self._set(name, numbers.pop(name), _Source.REPORTED)
        if "rate" in numbers:
            unit = report.get("unit")
            unit = unit if isinstance(unit, str) and _is_a_name(unit) else None
            self._set_rate(numbers.pop("rate"), unit, _Source.REPORTED)
        if "loss" in numbers:
            self._set_loss(numbers.pop("loss"), _Source.REPORTED)
        for name, value in numbers.items():
            has_room = name in self._metrics or len(self._metrics) < MOST_METRICS
            if has_room and _is_a_name(name) and math.isfinite(value):
                self._metrics[name] = value

    def _set(self, name: str, value: float, source: _Source) -> bool:
        if not math.isfinite(value) or source < self._sources.get(name, source):
            return False
        self._latest[name], self._sources[name] = value, source
        return True

    def _set_rate(self, rate: float, unit: str | None, source: _Source) -> None:
        if self._set("rate", rate, source):
            self._unit = unit

    def _set_loss(self, loss: float, source: _Source) -> None:
        if not self._set("loss", loss, source):
            return
        if self._first_loss is None:
            self._first_loss = loss
        self._losses += 1
        if (self._losses - 1) % self._stride == 0:
            seconds = time.monotonic() - self._started
            point = {"step": self._step(), "seconds": seconds, "loss": loss}
            self._curve.append(point | {"validation_loss": None})
        if len(self._curve) > _MOST_POINTS:
            self._curve, self._stride = self._curve[::2], self._stride * 2

    def _step(self) -> int:
        """The script's own step or, if it gives none, the number of losses that it has printed."""
        return _whole(self._latest.get("step", self._losses))

    def progress(self, phase: str) -> Json:
        return {
            "phase": phase,
            "step": self._step(),
            "total_steps": _whole(self._latest.get("total_steps", 0)),
            "loss": self._latest.get("loss"),
            "rate": self._latest.get("rate"),
            "unit": self._unit or "",
        }

    def measurement(self) -> Json:
        return {
            "rate": self._latest.get("rate"),
            "unit": self._unit,
            "first_loss": self._first_loss,
            "last_loss": self._latest.get("loss"),
            "curve": list(self._curve),
            "metrics": dict(self._metrics),
        }


def _number(text: str) -> float:
    return float(text.replace(",", ""))


def _whole(value: float) -> int:
    return int(min(max(value, 0), _LARGEST_STEP))


def _is_a_name(text: str) -> bool:
    return 0 < len(text) <= 64 and text.isprintable()
