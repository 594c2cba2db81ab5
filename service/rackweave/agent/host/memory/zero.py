"""Zeroes part of a dax device: `python zero.py DEVICE OFFSET LENGTH`.

A dax device can only be mapped, not written. This is a program of its own because touching a bad
cell through a mapping kills the process.
"""

import ctypes
import mmap
import sys
from pathlib import Path


def main(device: str, offset: int, length: int) -> None:
    with Path(device).open("r+b", buffering=0) as file:
        mapping = mmap.mmap(file.fileno(), length, offset=offset)
    ctypes.memset(ctypes.addressof(ctypes.c_char.from_buffer(mapping)), 0, length)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
