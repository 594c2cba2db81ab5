"""What Rackweave remembers about a Liqid-style director between calls."""

from dataclasses import dataclass, field
from typing import Literal

Edit = tuple[Literal["pool", "fabric"], int]
"""The kind of an edit, and the id of the group or machine that it changes."""


@dataclass
class Loan:
    """A device that we have borrowed."""

    group: str
    """The group that we moved it into."""
    home: str | None = None
    """The group to return it to. None means the system pool."""


@dataclass
class Journal:
    """What we need after a crash and cannot ask the director. It is stored: only add fields."""

    edits: list[Edit] = field(default_factory=list)
    """The edits that we asked for and that may still be open."""
    strays: set[Edit] = field(default_factory=set)
    """Edits that were not open when we cancelled them. A delayed request may still open one."""
    loans: dict[str, Loan] = field(default_factory=dict)
    """By device."""
    switched_off: set[str] = field(default_factory=set)
    """The hosts that we switched off and must switch on again."""
    unerased: set[str] = field(default_factory=set)
    """Drives that may hold our users' data. They stay in our group, away from other tenants."""
    erasing: set[str] = field(default_factory=set)
    """The drives whose latest erase we started ourselves."""
    p2p_lost: set[str] = field(default_factory=set)
    """The hosts that were off, or had under two GPUs, since their peer-to-peer flag was set."""
