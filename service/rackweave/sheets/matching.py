"""Matches an asset sheet's rows to devices, and works out how their labels change."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.imports import LabelChange, UnmatchedRow
from rackweave.domain.inventory.inventory import MOST_LABELS
from rackweave.domain.inventory.serials import is_serial
from rackweave.sheets import limits
from rackweave.sheets.assets import DEVICE_COLUMNS, Entry
from rackweave.sheets.grid import UNCOMPUTED, Place, Problem, listed, quoted, refusal

_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d{1,3}", re.IGNORECASE)
_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}
_NO_RESULT = "is a formula that was saved without its result; open the workbook and save it"
_DEVICE_BYTES = 1_000  # Allowed for a device's own columns in an export. About 200 are usual.
_AS_TEXT = "format the column as text, and enter it again"


class Labelled(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def serial(self) -> str | None: ...
    @property
    def labels(self) -> Mapping[str, str]: ...


@dataclass
class Outcome:
    changes: list[LabelChange] = field(default_factory=list)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """All the labels of each device that changes, by its id."""
    unchanged: int = 0
    unmatched: list[UnmatchedRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Unmatched(Exception):
    """A row fits no single device. It is left out, and the other rows are imported."""


class _BadRow(Exception):
    """A row has an error for which the whole sheet is refused."""


@dataclass(slots=True)
class _Request:
    """What all the rows about one device ask for."""

    device: Labelled
    first_row: Place
    values: dict[str, str | None] = field(default_factory=dict)
    """By label key. None removes the label."""
    rows: dict[str, Place] = field(default_factory=dict)
    """The row that gave each value."""


def match(
    entries: Sequence[Entry], fabric: str, devices: Sequence[Labelled], remove_empty: bool
) -> Outcome:
    if remove_empty and sum(len(entry.keys) for entry in entries) > limits.MOST_CELLS:
        detail = f"a sheet may have at most {limits.MOST_CELLS:,} cells, counting the empty ones"
        raise Refusal.of_field("remove_empty", detail)
    index, outcome, problems = _Index(fabric, devices), Outcome(), list[Problem]()
    requests: dict[str, _Request] = {}
    for entry in entries:
        try:
            device = index.device_of(entry)
            request = requests.setdefault(device.id, _Request(device, entry.place))
            _add_row(request, entry, remove_empty)
        except _BadRow as error:
            problems.append((entry.place, str(error)))
        except _Unmatched as why:
            outcome.unmatched.append(UnmatchedRow(**entry.place._asdict(), reason=str(why)))
    for request in requests.values():
        device, place = request.device, request.first_row
        after = _changed(request, outcome.notes)
        labels = {k: v for k, v in {**device.labels, **after}.items() if v is not None}
        if len(labels) > MOST_LABELS:
            count = f"{device.name} would have {len(labels)} labels, and may have {MOST_LABELS}"
            problems.append((place, f"{count}; ignore some columns"))
        elif after:
            before = {key: device.labels.get(key) for key in after}
            which = {"device": device.name, "device_id": device.id, **place._asdict()}
            outcome.changes.append(LabelChange(**which, before=before, after=after))
            outcome.labels[device.id] = labels
        else:
            outcome.unchanged += 1
    if problems:
        raise refusal(problems)
    if outcome.labels:
        _check_export_fits([outcome.labels.get(device.id, device.labels) for device in devices])
    return outcome


def _check_export_fits(labels: Sequence[Mapping[str, str]]) -> None:
    """Refuses labels with which the fabric's export would be too large to import again."""
    columns = len(DEVICE_COLUMNS) + len(set[str]().union(*labels))
    cells = columns * (len(labels) + 1)
    # In CSV a cell adds two quotes, a comma and perhaps an apostrophe, and quotes are doubled.
    values = ("".join(own.values()).encode() for own in labels)
    size = 4 * cells + sum(len(text) + text.count(b'"') + _DEVICE_BYTES for text in values)
    for count, most, what in (
        (columns, limits.MOST_COLUMNS, "columns"),
        (cells, limits.MOST_CELLS, "cells"),
        (size, limits.LARGEST_FILE, "bytes"),
    ):
        if count > most:
            detail = (
                f"with these labels the fabric's export would have about {count:,} {what}, and a "
                f"sheet may have {most:,}; ignore some columns"
            )
            raise Refusal(Code.BODY_TOO_LARGE, detail)


def _add_row(request: _Request, entry: Entry, remove_empty: bool) -> None:
    device = request.device
    if entry.overflows:
        raise _BadRow(
            "has more cells than there are headings; quote a cell that has a separator in it"
        )
    for key in entry.keys if remove_empty else entry.labels:
        value = entry.labels.get(key)
        if value == UNCOMPUTED:
            raise _BadRow(f"{key} {_NO_RESULT}")
        if value in _ERRORS and value != device.labels.get(key):
            raise _BadRow(f"{key} is {value}, a formula's error; mend or empty the cell")
        if value and len(value) > LONGEST_LINE:
            size = f"{key} has {len(value):,} characters, and a label may have {LONGEST_LINE}"
            raise _BadRow(f"{size}; shorten it, or ignore the column")
        earlier = request.values.setdefault(key, value)
        place = request.rows.setdefault(key, entry.place)
        if earlier != value:
            here, there = quoted(value or ""), quoted(earlier or "")
            raise _BadRow(f"{device.name} has {key} {here} here, but {there} in {place}")


def _changed(request: _Request, notes: list[str]) -> dict[str, str | None]:
    """Returns the labels that differ, but not one that a spreadsheet has only reformatted."""
    device, after = request.device, {}
    for key, value in request.values.items():
        if (old := device.labels.get(key)) == value:
            continue
        if old and value and _is_reformatted(value, old):
            kept = f"{request.rows[key]}: {device.name} keeps {key} {quoted(old)}"
            notes.append(f"{kept}, which a spreadsheet has turned into {quoted(value)}")
        else:
            after[key] = value
    return after


def _is_reformatted(text: str, original: str) -> bool:
    """Whether `text` is what a spreadsheet makes of these digits, by taking them for a number."""
    if not (original.isascii() and original.isdecimal()):
        return False
    if _ROUNDED.fullmatch(text):
        return abs(float(text.replace(",", ".")) - int(original)) <= int(original) / 20
    digits = original.lstrip("0") or "0"
    return text in (digits, digits[:15].ljust(len(digits), "0"))


def _normalized(text: str) -> str:
    """Drops letter case, spaces, invisible characters and a leading apostrophe, for comparing."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return "".join(text.casefold().split()).removeprefix("'")


def _names(devices: Sequence[Labelled]) -> str:
    return listed(devices, lambda device: device.name)


class _Index:
    def __init__(self, fabric: str, devices: Sequence[Labelled]) -> None:
        self._fabric = fabric
        self._named, self._with_serial, self._without_zeros = (
            defaultdict[str, list[Labelled]](list) for _ in range(3)
        )
        for device in devices:
            self._named[_normalized(device.name)].append(device)
            if is_serial(serial := _normalized(device.serial or "")):
                self._with_serial[serial].append(device)
                self._without_zeros[serial.lstrip("0")].append(device)

    def device_of(self, entry: Entry) -> Labelled:
        if entry.fabric not in ("", self._fabric):
            raise _Unmatched(f"is about the fabric {quoted(entry.fabric)}")
        if UNCOMPUTED in (entry.serial, entry.name):
            raise _Unmatched(f"its serial or name {_NO_RESULT}")
        named = self._named.get(_normalized(entry.name), [])
        named = [device for device in named if device.name == entry.name] or named
        if not is_serial(serial := _normalized(entry.serial)):
            if not named:
                unknown = f"no device is named {quoted(entry.name)}"
                raise _Unmatched(unknown if entry.name else "has no serial or name")
            found = named
        elif found := self._with_serial.get(serial, []):
            both = [device for device in named if _normalized(device.serial or "") == serial]
            if named and not both:
                whose = f"the serial {quoted(entry.serial)} is that of {_names(found)}"
                raise _BadRow(f"{whose}, but the name is {_names(named)}")
            found = both or found
        # If the named device has another serial, the card was swapped since the row was written.
        elif not (found := [d for d in named if not is_serial(_normalized(d.serial or ""))]):
            raise _Unmatched(self._why_not(entry.serial, named))
        if len(found) > 1:
            raise _Unmatched(f"fits several devices: {_names(found)}")
        return found[0]

    def _why_not(self, serial: str, named: list[Labelled]) -> str:
        if _ROUNDED.fullmatch(serial):
            return f"a spreadsheet has rounded the serial to {serial[:30]}; {_AS_TEXT}"
        unknown = f"no device has the serial {quoted(serial)}"
        if near := named or self._without_zeros.get(_normalized(serial).lstrip("0"), []):
            theirs = near[0].serial or ""
            hint = f", so digits were lost; {_AS_TEXT}" if _is_reformatted(serial, theirs) else ""
            return f"{unknown}; {near[0].name} has {quoted(theirs)}{hint}"
        return unknown
