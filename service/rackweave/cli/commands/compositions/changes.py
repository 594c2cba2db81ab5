"""The commands that change a composition: compose, resize, repair, adopt and release."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.compositions.following import follow, require_ready
from rackweave.cli.commands.compositions.leases import (
    Idle,
    Lease,
    Priority,
    Queue,
    Start,
    Until,
    lease_fields,
)
from rackweave.cli.options import (
    AsJson,
    Existing,
    ForProject,
    InFabric,
    InProject,
    Waiting,
    WaitTimeout,
    expand_options,
    names,
)
from rackweave.cli.options.choices import TrainingWorkload
from rackweave.cli.options.nodes import NodeOptions
from rackweave.cli.options.training import BATCH_SIZE, TrainingOptions, training_option
from rackweave.cli.output import prompts
from rackweave.cli.output.compositions import print_composition, print_plan, print_warnings
from rackweave.cli.request import connect, given
from rackweave.domain.common.name_lists import ranges
from rackweave.domain.logins.wording import LOST_AT_RELEASE
from rackweave.domain.states import CompositionState, Contents
from rackweave.remote import Json, Remote

Profile = Annotated[
    str | None,
    typer.Option(
        help="Begin from this profile.", autocompletion=names.profiles, rich_help_panel="Each node"
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Cancel a job or benchmark that runs on it.")]
IgnoreAgent = Annotated[
    bool,
    typer.Option(
        "--ignore-agent", help="For admins: go on without the host's consent. It may crash."
    ),
]
PowerCycle = Annotated[
    bool | None,
    typer.Option(
        "--allow-power-cycle/--no-power-cycle", help="Switch off a host that cannot hot-plug."
    ),
]
AutoRepair = Annotated[
    bool | None,
    typer.Option("--auto-repair/--no-auto-repair", help="Replace broken devices unasked."),
]


@expand_options
def compose(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the composition.")],
    *,
    node: NodeOptions,
    profile: Profile = None,
    nodes: Annotated[int, typer.Option(help="How many nodes, all alike.")] = 1,
    host: Annotated[
        str | None, typer.Option(help="On this host, not just any.", autocompletion=names.hosts)
    ] = None,
    fabric: InFabric = None,
    project: ForProject = None,
    allow_power_cycle: PowerCycle = None,
    auto_repair: AutoRepair = None,
    volume: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[:rw]",
            help="Mount it, to read or to write. Repeatable.",
            autocompletion=names.volumes,
        ),
    ] = None,
    lease: Lease = None,
    start: Start = None,
    until: Until = None,
    idle: Idle = None,
    queue: Queue = False,
    priority: Priority = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan only.")] = False,
    workload: Annotated[
        TrainingWorkload | None, training_option("On a dry run, estimate its throughput.")
    ] = None,
    batch_size: Annotated[int | None, BATCH_SIZE] = None,
    training: TrainingOptions,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    remote = connect()
    body = _from_profile(remote, profile, node) if profile else node.for_new()
    body |= lease_fields(start, until, lease)
    body |= given(
        name=name,
        volumes=volume_requests(volume),
        idle_seconds=idle or None,
        queue=queue or None,
        priority=priority,
        node_count=nodes,
        host=host,
        fabric=fabric,
        project=project,
        allow_power_cycle=allow_power_cycle,
        auto_repair=auto_repair,
    )
    if estimate := given(workload=workload, batch_size=batch_size) | training.as_fields():
        if not dry_run or workload is None or batch_size is None:
            needed = {"--dry-run": dry_run, "--workload": workload, "--batch-size": batch_size}
            missing = " and ".join(flag for flag, value in needed.items() if not value)
            raise typer.BadParameter(f"an estimate needs {missing}")
        body["estimate"] = estimate
    if dry_run:
        if queue:
            output.note("a dry run tells only what fits now; --queue plays no part in it")
        print_plan(remote.call("POST", "plans", body=body), as_json)
    else:
        _wait_and_print(
            remote, remote.call("POST", "compositions", body=body), wait, wait_timeout, as_json
        )


@expand_options
def resize(
    name: Existing,
    node: NodeOptions,
    profile: Profile = None,
    allow_power_cycle: PowerCycle = None,
    auto_repair: AutoRepair = None,
    idle: Idle = None,
    priority: Priority = None,
    yes: prompts.Yes = False,
    force: Force = False,
    ignore_agent: IgnoreAgent = False,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """For its lease, see `renew`."""
    body = given(
        allow_power_cycle=allow_power_cycle,
        auto_repair=auto_repair,
        idle_seconds=idle,
        priority=priority,
    )
    remote = connect()
    now = remote.call("GET", "compositions", name, project=project)
    held = [device for each in now["nodes"] for device in each["devices"]]
    body |= (
        _from_profile(remote, profile, node) if profile else node.changes_to(now["request"], held)
    )
    if not body:
        raise typer.BadParameter("say what is to change, such as --gpus 8")
    if not yes and prompts.is_at_a_terminal() and _used_drives(now):
        preview = remote.call("POST", "compositions", now["id"], "preview", body=body)
        _confirm_erasing(remote, now, preview["erased"])
    changing = remote.call(
        "PATCH", "compositions", now["id"], body=body, force=force, ignore_agent=ignore_agent
    )
    # Changing a queued request, such as its priority, should not wait for it to start.
    wait = wait and changing["state"] != CompositionState.QUEUED
    _wait_and_print(remote, changing, wait, wait_timeout, as_json)


def _used_drives(composition: Json) -> list[Json]:
    """The drives that may hold the composition's data, and are erased when it gives them up."""
    devices = (device for node in composition["nodes"] for device in node["devices"])
    return [d for d in devices if d["contents"] == Contents.USED and d["kind"] != "memory"]


def _confirm_erasing(remote: Remote, composition: Json, drives: list[Json]) -> None:
    if not drives:
        return
    prompts.confirm_at_a_terminal(
        f"All data on {ranges([d['name'] for d in drives])} will be erased."
    )
    # The user may have taken a long time to answer, so check that the drives are the same.
    now = remote.call("GET", "compositions", composition["id"])
    if {d["id"] for d in _used_drives(now)} != {d["id"] for d in _used_drives(composition)}:
        from rackweave.domain.errors import Code, Refusal  # Loads pydantic, so only on this error.

        message = f"{now['name']} changed while you were asked, so nothing was done"
        raise Refusal(Code.WRONG_STATE, message)


def _from_profile(remote: Remote, profile: str, node: NodeOptions) -> Json:
    request = remote.call("GET", "profiles", profile)["request"]
    return {"profile": profile, **node.changes_to(request)}


def repair(
    name: Existing,
    force: Force = False,
    ignore_agent: IgnoreAgent = False,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    remote = connect()
    query = given(force=force, ignore_agent=ignore_agent, project=project)
    repairing = remote.call("POST", "compositions", name, "repair", body=None, **query)
    _wait_and_print(remote, repairing, wait, wait_timeout, as_json)


def adopt(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the composition.")],
    host: Annotated[str, typer.Option(help="A foreign host.", autocompletion=names.hosts)],
    fabric: InFabric = None,
    project: ForProject = None,
    as_json: AsJson = False,
) -> None:
    remote = connect()
    body = given(name=name, host=host, fabric=fabric, project=project)
    _wait_and_print(remote, remote.call("POST", "adoptions", body=body), True, None, as_json)


def release(
    name: Existing,
    yes: prompts.Yes = False,
    force: Force = False,
    ignore_agent: IgnoreAgent = False,
    allow_power_cycle: PowerCycle = None,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    remote = connect()
    now = remote.call("GET", "compositions", name, project=project)
    if not yes and prompts.is_at_a_terminal() and now["state"] != CompositionState.RELEASING:
        if any(node.get("address") for node in now["nodes"]):
            output.note(f"At the release, {LOST_AT_RELEASE}.")
            if not _used_drives(now):
                prompts.confirm("Go on?")
        _confirm_erasing(remote, now, _used_drives(now))
    query = given(force=force, ignore_agent=ignore_agent, allow_power_cycle=allow_power_cycle)
    # Use the id: if the request is retried, another composition may have the name by then.
    composition = remote.call("DELETE", "compositions", now["id"], body=None, **query)
    if wait:
        composition = follow(remote, composition, wait_timeout)
    output.print_state(composition, as_json)
    print_warnings(composition)


def _wait_and_print(
    remote: Remote, composition: Json, wait: bool, wait_timeout: float | None, as_json: bool
) -> None:
    if wait:
        composition = follow(remote, composition, wait_timeout)
    print_composition(composition, as_json)
    if not as_json and any(node.get("address") for node in composition["nodes"]):
        output.note(f"to log in: rackweave ssh {composition['name']}")
    if wait:
        require_ready(composition)


def volume_requests(typed: list[str] | None) -> list[Json] | None:
    """Parse `--volume NAME` and `--volume NAME:rw`."""
    modes = {"": "read_only", "ro": "read_only", "rw": "read_write"}
    parts = [text.partition(":") for text in typed or ()]
    if any(mode not in modes for _, _, mode in parts):
        raise typer.BadParameter("write --volume NAME to read it, or NAME:rw to write")
    return [{"volume": name, "access": modes[mode]} for name, _, mode in parts] or None
