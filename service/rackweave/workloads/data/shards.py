"""Finding the images in tar files. Nothing is unpacked: each is read later from where it lies."""

import tarfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rackweave.workloads.data.listing import COMPRESSED, IMAGE_SUFFIXES, is_clutter

_LONGEST_LABEL = 200


@dataclass(frozen=True)
class Member:
    offset: int
    size: int
    label: str


def members(path: str) -> tuple[list[Member], str | None]:
    """The images that can be reached, and what is wrong with the file, if anything.

    An image's class is the text of the `.cls` file of the same name, as in WebDataset; or else
    its folder; or else the shard's name, as in ImageNet's own archives.
    """
    if path.lower().endswith(COMPRESSED):
        return [], "it is compressed"
    images, labels, fault = [], {}, None
    try:
        with Path(path).open("rb") as file, tarfile.open(fileobj=file, mode="r:") as archive:
            for entry in archive:
                name = PurePosixPath(entry.name)
                if not (entry.isreg() and name.name) or any(map(is_clutter, name.parts)):
                    continue
                key = name.with_name(name.name.partition(".")[0])
                if name.suffix.lower() in IMAGE_SUFFIXES:
                    images.append((key, entry.offset_data, entry.size))
                elif name.suffix.lower() == ".cls":
                    file.seek(entry.offset_data)
                    text = file.read(min(entry.size, _LONGEST_LABEL))
                    labels[key] = text.decode("utf-8-sig", "replace").strip()
            # `tarfile` takes a header that it cannot read for the end, which is all zeros.
            file.seek(archive.offset)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                fault = "it is cut short or damaged"
    except (OSError, tarfile.TarError) as error:
        fault = str(error)
    found = [
        Member(offset, size, labels.get(key) or key.parent.name or Path(path).stem)
        for key, offset, size in images
        if labels.get(key) or not labels
    ]
    if len(found) < len(images):
        fault = fault or f"{len(images) - len(found)} of its images have no .cls file"
    return found, fault
