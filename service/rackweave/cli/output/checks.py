"""Showing the result of a check, and a device's last one."""

from collections.abc import Callable

from rackweave.cli import output
from rackweave.remote import Json


def _rate(field: str) -> Callable[[Json], str | None]:
    return lambda gpu: gpu[field] and output.number(gpu[field])


_burn_in = output.duration("burn_in_seconds")
_RATES = {
    "tflop/s": _rate("matrix_tflops"),
    "memory gb/s": _rate("memory_gbytes_per_s"),
    "from host gb/s": _rate("from_host_gbytes_per_s"),
    "to host gb/s": _rate("to_host_gbytes_per_s"),
}


def print_report(result: Json) -> None:
    gpus = result["check"]["gpus"]
    output.table(gpus, {**output.fields("device", "verdict"), **_RATES}, False, "")
    print()
    by_reference: dict[str, list[str]] = {}
    for gpu in gpus:
        for finding in gpu["findings"]:
            output.say(f"{gpu['device']} {finding}")
        by_reference.setdefault(", ".join(gpu["compared_with"]), []).append(gpu["device"])
    for references, names in by_reference.items():
        who = "each GPU" if len(by_reference) == 1 else ", ".join(names)
        if references or not result["simulated_fabric"]:
            output.say(f"{who}: compared with {references or 'nothing'}")
    if rates := [link["gbytes_per_s"] for link in result["peer_readings"]]:
        output.say(f"{len(rates)} peer links: {min(rates):,.1f} to {max(rates):,.1f} GB/s")
    for note in result["check"]["notes"]:
        output.say(note)


def _last_check(device: Json) -> str | None:
    if not (last := device.get("last_check")):
        return None
    heading = f"{last['verdict']}, {output.local_time('time')(last)}"
    if last["burn_in_seconds"]:
        heading += f", with a burn-in of {_burn_in(last)}"
    lines = [heading + " (simulated)" * last["simulated"]]
    lines += [f"it {finding}" for finding in last["findings"]]
    lines.append(", ".join(f"{name} {rate(last)}" for name, rate in _RATES.items() if rate(last)))
    if last["compared_with"]:
        lines.append(f"compared with {', '.join(last['compared_with'])}")
    return "\n".join(filter(None, lines))


def _next_check(device: Json) -> str | None:
    if not (pending := device.get("pending_check")):
        return None
    what = f"a burn-in of {_burn_in(pending)}" if pending["burn_in_seconds"] else "a check"
    if pending["composition_id"]:
        return f"{what} is under way"
    return f"{what} waits until this GPU and a host with an agent are free"


DEVICE_COLUMNS: output.Columns = {"last check": _last_check, "next check": _next_check}
