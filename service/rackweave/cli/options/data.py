"""The options that say which data a job reads, for `benchmark run` and `sweep run`."""

from dataclasses import dataclass
from typing import Annotated

from rackweave.cli.options import in_panel, names
from rackweave.cli.request import given
from rackweave.remote import Json

data_option = in_panel("Data")


@dataclass(frozen=True)
class DataOptions:
    volume: Annotated[
        str | None,
        data_option(
            "Read from this volume. The paths then start from its top.",
            autocompletion=names.volumes,
        ),
    ] = None
    images: Annotated[str | None, data_option("On the host: a folder per class.")] = None
    shards: Annotated[str | None, data_option("On the host: a folder of tar files.")] = None
    source: Annotated[str | None, data_option("On the host: a sentence a line.")] = None
    target: Annotated[str | None, data_option("On the host: its translation.")] = None
    text: Annotated[str | None, data_option("On the host: a text file, for `llm`.")] = None
    directory: Annotated[
        str | None, data_option("On the host: where `storage` makes its scratch file.")
    ] = None

    def as_fields(self) -> Json:
        return given(**vars(self))


ColdReads = Annotated[bool, data_option("Keep images out of the page cache.", "--cold-reads")]
