"""Use cases for sweeps and suites. They record intent, and `steps.py` carries it out."""

from collections.abc import Iterator
from dataclasses import dataclass

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.sweeps import hosts, runs, views, volumes
from rackweave.control.sweeps.locked_sweep import LockedSweep
from rackweave.control.user_jobs import uploads
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.domain.benchmarks.reports import SweepReport
from rackweave.domain.benchmarks.workloads import DataSource
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.shapes import DeviceRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import PointState, SweepState
from rackweave.domain.sweeps.experiments import Experiment, Suite, SuitePage
from rackweave.domain.sweeps.sweeps import (
    Coordinates,
    Point,
    Setup,
    StoredProgram,
    Sweep,
    SweepPage,
    SweepPlan,
    SweepProgram,
    SweepSize,
    SweepSpec,
)
from rackweave.experiments import expansion, suites
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.sweeps import PointRecord, SweepRecord
from rackweave.store.transaction import Tx

_MOST_LIVE = 32


@dataclass(frozen=True)
class _Draft:
    """A request that has been checked and expanded into points, but not stored."""

    project: ProjectRecord
    setup: Setup
    experiments: list[Experiment]
    size: SweepSize
    points: list[Point]

    def check_room(self, tx: Tx, who: Principal) -> Iterator[tuple[Point, Refusal | None]]:
        """Yield one point of each shape, smallest first, with its refusal if it has no room."""
        shapes = {p.wiring: p for p in self.points if p.state is PointState.PENDING}
        for point in reversed(shapes.values()):
            yield point, hosts.lack_of_room(tx, who, self.project.id, self.setup, point)


def _draft(tx: Tx, who: Principal, spec: SweepSpec) -> _Draft:
    project = lookup.project_for_new_work(tx, who, spec.project)
    setup = hosts.resolve(tx, Setup(**spec.model_dump(include=set(Setup.model_fields))))
    experiments = expansion.experiments_of(spec)
    # At full size, a simulated node of 16 GPUs would be 16 processes on this machine's CPUs.
    small = any(e.small for e in experiments) and hosts.all_are_simulated(tx, setup)
    size = spec.size or (SweepSize.SMALL if small else SweepSize.FULL)
    points = expansion.expand(spec, experiments, size)
    sources = dict.fromkeys(DataSource.in_parameters(point.parameters) for point in points)
    volumes.require_readable(tx, who, project.id, sources)
    hosts.require_readable(tx, project, setup, sources)
    if spec.program:
        hosts.require_one_for(tx, setup, spec.program)
    needs_drive = any(point.parameters.get("drive_as_scratch") for point in points)
    if needs_drive and all(line.kind is not DeviceKind.NVME for line in setup.devices):
        # Every point gets the drive, so that the staged data is not erased between points.
        drive = DeviceRequest(kind=DeviceKind.NVME, count=1, built_in=False)
        setup = setup.model_copy(update={"devices": [*setup.devices, drive]})
    return _Draft(project, setup, experiments, size, points)


def plan(tx: Tx, who: Principal, spec: SweepSpec) -> SweepPlan:
    who.require(*READERS)
    draft = _draft(tx, who, spec)
    lacks = {point.wiring: lack for point, lack in draft.check_room(tx, who)}
    points = [
        point.model_copy(update={"state": PointState.SKIPPED, "reason": lack.detail})
        if point.state is PointState.PENDING and (lack := lacks[point.wiring])
        else point
        for point in draft.points
    ]
    return SweepPlan(size=draft.size, points=points)


def require_name_free(tx: Tx, who: Principal, reference: str | None, name: str) -> None:
    project = lookup.project_for_new_work(tx, who, reference)
    if any(other.name == name for other in store.sweeps.live(tx, project.id)):
        message = f"project {project.name} is already running a sweep '{name}'"
        raise Refusal.of_field("name", message, Code.NAME_TAKEN)


def create(tx: Tx, who: Principal, folder: JobFolder, sweep_id: str, spec: SweepSpec) -> Sweep:
    """Start a sweep. If it runs a script, the caller has saved its variables under `sweep_id`."""
    who.require(*WRITERS)
    draft = _draft(tx, who, spec)
    sweep = SweepRecord(
        id=sweep_id,
        name=spec.name or spec.suite or f"sweep-{sweep_id[-8:]}",
        project_id=draft.project.id,
        project=draft.project.name,
        suite=spec.suite,
        description=spec.description or (spec.suite and suites.named(spec.suite).description),
        size=draft.size,
        setup=draft.setup,
        experiments=draft.experiments,
        owner_id=who.account_id,
        owner=who.as_owner,
        created_by=who.name,
        created_at=tx.now,
    )
    require_name_free(tx, who, sweep.project_id, sweep.name)
    if len(store.sweeps.live(tx, sweep.project_id)) >= _MOST_LIVE:
        message = f"project {sweep.project} is already running {_MOST_LIVE} sweeps"
        raise Refusal(Code.IN_USE, message)
    _require_something_to_run(tx, who, draft)
    if spec.program:
        sweep.program = _stored(spec.program)
        sweep.code_file_id = uploads.use(tx, folder, sweep.project_id, sweep.program.code).id
    store.sweeps.save(tx, sweep)
    store.sweeps.save_points(tx, *(_point_record(sweep_id, point) for point in draft.points))
    skipped = sum(point.state is PointState.SKIPPED for point in draft.points)
    message = f"{len(draft.points) - skipped} to run and {skipped} skipped"
    if draft.size is SweepSize.SMALL:
        message += ", at small size"
    events.record(tx, who, "sweep.requested", sweep, message)
    tx.announce(SWEEPS)
    return views.sweep_view(tx, sweep)


def _stored(program: SweepProgram) -> StoredProgram:
    if program.code is None:
        raise Refusal.of_field("program.code", "required, except in a plan")
    kept = program.model_dump(exclude={"env", "secrets"})
    return StoredProgram(**kept, variables=program.variable_names())


def _point_record(sweep_id: str, point: Point) -> PointRecord:
    fields = dict(point)
    coordinates = Coordinates(**{axis: fields.pop(axis) for axis in Coordinates.model_fields})
    return PointRecord(id=new_id("pnt"), sweep_id=sweep_id, coordinates=coordinates, **fields)


def _require_something_to_run(tx: Tx, who: Principal, draft: _Draft) -> None:
    first = None
    for _, lack in draft.check_room(tx, who):
        if lack is None:
            return
        first = first or lack
    if first:
        raise Refusal(first.code, f"no point can be composed: {first.detail}", **first.facts)
    reasons = "; ".join(dict.fromkeys(str(point.reason) for point in draft.points))
    raise Refusal(Code.INVALID_REQUEST, f"no point can run: {reasons}")


def get(tx: Tx, who: Principal, reference: str) -> Sweep:
    who.require(*READERS)
    return views.sweep_view(tx, lookup.sweep(tx, who, reference))


def report(tx: Tx, who: Principal, reference: str) -> SweepReport:
    who.require(*READERS)
    return views.report(tx, who, lookup.sweep(tx, who, reference))


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    project: str | None,
    state: SweepState | None,
    owner: str | None = None,
) -> SweepPage:
    who.require(*READERS)
    scope = lookup.scope(tx, who, project)
    found, cursor = store.sweeps.page(tx, request, scope, state, lookup.owner(tx, who, owner))
    return SweepPage(items=views.sweep_views(tx, found), next_cursor=cursor)


def cancel(tx: Tx, who: Principal, reference: str) -> Sweep:
    """Cancel a sweep; safe to repeat. One that is already releasing keeps its outcome."""
    who.require(*WRITERS)
    locked = LockedSweep(tx, lookup.sweep(tx, who, reference).id)
    sweep = locked.sweep
    who.require_owner_or_lead(sweep, sweep.name)
    if sweep.state in (SweepState.SUCCEEDED, SweepState.FAILED):
        raise Refusal(Code.WRONG_STATE, f"sweep {sweep.name} has already {sweep.state}")
    if sweep.state is SweepState.RUNNING:
        locked.stop(who, SweepState.CANCELLED, f"cancelled by {who.name}")
        store.sweeps.save(tx, sweep)
    return views.sweep_view(tx, sweep)


def cancel_all_after_restore(tx: Tx, why: str) -> None:
    """End every live sweep without releasing its composition, which an admin must judge."""
    for sweep in store.sweeps.live(tx):
        for point in (points := store.sweeps.open_points(tx, sweep.id)):
            if (outcome := runs.outcome(tx, point)) and outcome.state is PointState.SUCCEEDED:
                point.state = PointState.SUCCEEDED
            else:
                point.state, point.reason = PointState.CANCELLED, why
        sweep.state = sweep.outcome = sweep.outcome or SweepState.CANCELLED
        sweep.reason, sweep.ended_at, sweep.code_file_id = sweep.reason or why, tx.now, None
        sweep.holdup, sweep.composition_id, sweep.release_requested = None, None, False
        store.sweeps.save_points(tx, *points)
        store.sweeps.save(tx, sweep)
        events.record(tx, None, f"sweep.{sweep.state}", sweep, sweep.reason)


def suite(tx: Tx, who: Principal, name: str) -> Suite:
    who.require(*READERS)
    return suites.named(name)


def suite_page(tx: Tx, who: Principal, request: PageRequest) -> SuitePage:
    who.require(*READERS)
    items, cursor = store.paging.part(list(suites.bundled().values()), request)
    return SuitePage(items=items, next_cursor=cursor)
