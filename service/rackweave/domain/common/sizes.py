"""Sizes of files and of memory, for people."""

import re


def memory_gib(text: str) -> float:
    """Read an amount of memory, such as `512G`, `512 GiB` or `1T`. All count in 1,024s."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?) *([mgt])(?:i?b)?|0", text.strip().lower())
    if not found:
        raise ValueError("write an amount with its unit, such as 512G or 1T")
    return float(found[1]) * 1024.0 ** ("mgt".index(found[2]) - 1) if found[1] else 0


def volume_gib(text: str) -> float:
    """Read a volume's size: a number of GiB, or one with a unit, such as `2T`."""
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([mgtp])(?:ib)?)?", text.strip().lower())):
        raise ValueError("write a number of GiB, or 500M, 200G or 2T, which count in 1,024s")
    return float(found[1]) * 1024.0 ** ("mgtp".index(found[2] or "g") - 1)


def humanize(size: float) -> str:
    """Write a number of bytes as, for example, `1.5 GiB`."""
    for unit, step in (("TiB", 2**40), ("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= step:
            return f"{size / step:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size:.0f} B"
