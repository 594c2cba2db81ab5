"""Phrases that several features' messages share."""

from collections.abc import Sequence

from rackweave.domain.common.name_lists import first_few


def some_of(names: Sequence[str]) -> str:
    """The first five names, and how many more there are."""
    return first_few(names, 5)


def join_some(problems: Sequence[str], most: int) -> str:
    """The first few problems, and how many more there are."""
    more = f"; and {len(problems) - most} more" if problems[most:] else ""
    return "; ".join(problems[:most]) + more
