"""Sizes of files, for people."""


def humanize(size: float) -> str:
    """Write a number of bytes as, for example, `1.5 GiB`."""
    for unit, step in (("TiB", 2**40), ("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= step:
            return f"{size / step:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size:.0f} B"
