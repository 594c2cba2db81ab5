"""What importing an asset sheet did, or would do."""

from dataclasses import dataclass

from pydantic import Field

from rackweave.domain.common.values import View


@dataclass(frozen=True)
class ImportOptions:
    dry_run: bool = False
    remove_empty: bool = False
    worksheet: str | None = None
    ignore: str | None = None
    """The headings of the columns to leave out, separated by commas."""


class _InWorksheet(View):
    worksheet: str | None = Field(description="Null in CSV.")


class _InRow(_InWorksheet):
    row: int = Field(description="As the spreadsheet numbers it.")


class ImportedColumn(_InWorksheet):
    """A column of the sheet. With neither `matches` nor `label`, it was ignored."""

    column: str = Field(description="Its letter.")
    heading: str
    matches: str | None = Field(description="`serial` or `name`, if it finds a row's device.")
    label: str | None = Field(description="The key of the label that it sets.")


class UnmatchedRow(_InRow):
    """A row that was skipped, because it does not identify exactly one device."""

    reason: str


class LabelChange(_InRow):
    """The labels that change on one device. Null means that the label is not set."""

    device: str
    device_id: str
    before: dict[str, str | None]
    after: dict[str, str | None]


class ImportReport(View):
    """What an asset sheet changed or, in a dry run, would change."""

    fabric: str
    dry_run: bool
    updated: int = Field(description="Devices whose labels change.")
    unchanged: int = Field(description="Devices in the sheet that already have its labels.")
    unmatched: list[UnmatchedRow]
    changes: list[LabelChange]
    columns: list[ImportedColumn]
    notes: list[str] = Field(description="What else was passed over, and why.")
