"""The templates' filters, which format values for a page, and `url`."""

import shlex
from collections import Counter
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import UTC, date, datetime, tzinfo
from urllib.parse import quote, urlencode

from rackweave.domain.apply.differences import DeviceMove
from rackweave.domain.common import durations, times
from rackweave.domain.common.sizes import humanize as humanize_bytes
from rackweave.domain.compositions.shapes import Affinity, DeviceRequest, Shape
from rackweave.domain.inventory.inventory import Device, DeviceKind
from rackweave.reports import words as report_words

_KINDS = {"gpu": "GPU", "nvme": "NVMe drive", "nic": "NIC", "fpga": "FPGA"}
_KINDS |= {"memory": "memory device"}
_CONDITIONS = ("_model", "_size", "_from", "_label")
_SPANS = ((172_800, 86_400, "days"), (7200, 3600, "h"), (120, 60, "min"), (0, 1, "s"))

ROOTS = {"fab": "fabrics", "hst": "hosts", "dev": "devices", "cmp": "compositions"}
"""Where the page of a thing is, by the prefix of its id."""
ROOTS |= {"bmk": "benchmarks", "job": "jobs", "swp": "sweeps", "vol": "volumes", "prj": "projects"}
ROOTS |= {"mnt": "maintenance", "acc": "people", "rte": "notifications", "prf": "profiles"}
ROOTS |= {"trl": "trials"}

prefix = ContextVar("prefix", default="")
"""The path that a proxy serves the console under, such as `/rw`."""
zone: ContextVar[tzinfo] = ContextVar("zone", default=UTC)
"""The browser's time zone, in which times are typed and shown."""


def url(*parts: object, **query: object) -> str:
    """An address in the console. Each part is quoted, so a slash in it adds no path segment."""
    path = f"{prefix.get()}/" + "/".join(quote(str(part), safe="") for part in parts)
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def number(value: float | None) -> str:
    if value is None:
        return "\N{EN DASH}"
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


def size(gib: float | None) -> str:
    return f"{number(gib / 1024)} TiB" if gib and gib >= 1024 else f"{number(gib)} GiB"


def words(name: str) -> str:
    return name.replace("_", " ")


def has_conditions(fields: Iterable[tuple[str, str | None]]) -> bool:
    """Whether any of these fields narrows the choice of devices."""
    return any(text and name.endswith(_CONDITIONS) for name, text in fields)


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as `8 GPUs`. The noun may be a device's kind."""
    return report_words.count(count, _KINDS.get(noun, noun))


def plural(kind: str) -> str:
    """The heading for devices of a kind, such as `GPUs`."""
    return {"nvme": "Drives", "memory": "Memory"}.get(kind) or f"{_KINDS[kind]}s"


def kind_counts(devices: Iterable[Device | DeviceMove]) -> str:
    counts = Counter(device.kind for device in devices)
    return ", ".join(counted(counts[kind], kind) for kind in DeviceKind if counts[kind])


def local(moment: datetime) -> str:
    """A time in the browser's zone, such as `Tue 5 Jan 2027 09:00 CET`."""
    return times.show(moment, zone.get())


def local_day(moment: datetime) -> date:
    return moment.astimezone(zone.get()).date()


def local_times(message: str) -> str:
    return times.localize(message, zone.get())


def relative(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    if abs(seconds) < 5:
        return "just now"
    step, unit = next((step, unit) for least, step, unit in _SPANS if abs(seconds) >= least)
    span = f"{round(abs(seconds) / step):,} {unit}"
    return f"in {span}" if seconds > 0 else f"{span} ago"


def requested_devices(shape: Shape) -> str:
    """The devices that each node asks for, such as `8 GPUs, 1 NIC`."""
    exact = sum(line.device is not None for line in shape.devices)
    lines = [_line(line) for kind in DeviceKind for line in shape.devices if line.kind is kind]
    return ", ".join([*lines, *([counted(exact, "named device")] if exact else [])])


def placement_rules(shape: Shape) -> str:
    """The rules that differ from the defaults, such as `one chassis required`."""
    affinities = {"one chassis": shape.same_chassis, "one socket": shape.same_socket}
    rules = [f"{name} {how}" for name, how in affinities.items() if how is not Affinity.ANY]
    if shape.p2p is not None:
        rules.append("peer-to-peer required" if shape.p2p else "peer-to-peer off")
    return ", ".join(rules + ["mixed GPU models allowed"] * shape.mix_gpu_models)


def _line(line: DeviceRequest) -> str:
    sizes = filter(None, (line.min_memory_gib, line.min_capacity_gib))
    wanted = [line.model, *(f"at least {size(gib)}" for gib in sizes)]
    wanted += [f"{key}={value}" for key, value in (line.labels or {}).items()]
    wanted += [{True: "built in", False: "pooled", None: None}[line.built_in]]
    text, conditions = counted(line.count or 0, line.kind or ""), ", ".join(filter(None, wanted))
    if line.total_gib:
        text = f"{size(line.total_gib)} of memory"
    return f"{text} ({conditions})" if conditions else text


FILTERS = {
    function.__name__: function
    for function in (number, size, words, has_conditions, counted, plural, kind_counts, relative)
} | {"requested_devices": requested_devices, "duration": durations.humanize}
FILTERS |= {
    "bytes": humanize_bytes,
    "local": local,
    "named": report_words.name,
    "placement_rules": placement_rules,
    "local_day": local_day,
    "local_times": local_times,
    "shell_word": shlex.quote,
}
