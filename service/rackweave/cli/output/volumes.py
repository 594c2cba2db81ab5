"""How volumes, attachments and arrays are printed."""

from rackweave.cli import output
from rackweave.domain.common.name_lists import first_few, ranges
from rackweave.remote import Json

VOLUME: output.Columns = {
    **output.fields("name", "project", "owner", "state"),
    "size": lambda volume: _gib(volume["size_gib"]),
    **output.fields("protection", "sealed", "fabric", "host"),
    "attached to": lambda volume: first_few([a["composition"] for a in volume["attachments"]]),
    "id": "id",
}
ATTACHMENT: output.Columns = {
    **output.fields("composition", "access", "state"),
    "hosts": lambda a: first_few(
        [f"{m['host']} ({m['transport'] or 'not mounted'})" for m in a["mounts"]]
    ),
    "path": "path",
    "reason": "reason",
}


def print_volume(volume: Json, as_json: bool) -> None:
    columns: output.Columns = {
        **{heading: column for heading, column in VOLUME.items() if heading != "attached to"},
        "reason": "reason",
        "format": lambda v: v["format"] + (", many writers" if v["multi_writer"] else ""),
        "drives": _drives,
        "filled from": _fill,
        "simulated": lambda v: (
            "yes: it holds no data, and nothing is mounted" if v["simulated"] else None
        ),
    }
    output.details(volume, columns, as_json)
    if volume["attachments"] and not as_json:
        print()
        output.sparse_table(volume["attachments"], ATTACHMENT)


def print_arrays(arrays: list[Json], as_json: bool) -> None:
    columns: output.Columns = {
        "fabric": "fabric",
        "host": "host",
        "drive": "name",
        "capacity": lambda drive: _gib(drive["capacity_gib"]),
        "free": lambda drive: _gib(drive["free_gib"]),
        "problem": "problem",
    }
    drives = [array | drive for array in arrays for drive in array["drives"]]
    output.table(arrays if as_json else drives, columns, as_json, "no host serves volumes")
    for array in () if as_json else arrays:
        room = ", ".join(f"{_gib(gib)} as {kind}" for kind, gib in array["largest_gib"].items())
        output.say(f"{array['host']} has room for {room}, without more drives from the pool")


def _gib(gib: float) -> str:
    return f"{gib:,.{0 if gib >= 100 or gib == int(gib) else 2}f} GiB"


def _drives(volume: Json) -> str | None:
    names = ranges([name for name in volume["drives"] if name])
    if lost := volume["drives"].count(None):
        names += f" and {lost} to be replaced"
    return f"{names}, with {_gib(volume['gib_per_drive'])} on each" if names else None


def _fill(volume: Json) -> str | None:
    if not (fill := volume["last_fill"]) or volume["simulated"]:
        return fill and str(fill["source"])
    return "{source}: {files:,} files, {bytes:,} bytes, SHA-256 {sha256}".format_map(fill)
