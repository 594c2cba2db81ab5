"""The limits on an asset sheet. docs/guides/sheets.md states them for users."""

from rackweave.domain.errors import Code, Refusal

LARGEST_FILE = 64 * 2**20
MOST_ROWS = 200_000
MOST_LINES = 2**20  # A spreadsheet has this many rows, and may save them all as blank lines.
MOST_COLUMNS = 1_000
MOST_CELLS = 4_000_000
MOST_HEADINGS = 200_000  # In all of a sheet's tables together.
LONGEST_CELL = 32_767  # Excel's own limit.
LONGEST_ROW = 2**20
MOST_CHARACTERS = LARGEST_FILE  # In xlsx, any number of cells can share one long text.

# For xlsx only.
MOST_PARTS = 10_000
MOST_COLUMNS_IN_EXCEL = 16_384  # Empty cells may reach this far, as in a formatted row.
MOST_STYLES = 100_000  # Excel allows 65,490.
LONGEST_NAME = 255  # Of a worksheet, or of a number format.
DEEPEST_XML = 100
_ALWAYS_UNPACKED, _MOST_COMPRESSION = 4 * 2**20, 200
UNPACKS_TOO_FAR = (
    f"a workbook may unpack to at most {LARGEST_FILE >> 20} MiB and, past "
    f"{_ALWAYS_UNPACKED >> 20} MiB, to {_MOST_COMPRESSION} times its size; save it as CSV"
)


def largest_unpacked(file_size: int) -> int:
    """Real workbooks unpack to 5 to 30 times their size. A tiny file must not be slow to read."""
    return min(LARGEST_FILE, max(_ALWAYS_UNPACKED, _MOST_COMPRESSION * file_size))


def check(count: int, most: int, what: str, place: object = None) -> None:
    if count > most:
        detail = f"a sheet may have at most {most:,} {what}"
        raise Refusal(Code.BODY_TOO_LARGE, f"{place}: {detail}" if place else detail)
