"""The machines with one model of GPU that a caller could have, and when. Nothing is saved."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from rackweave import store
from rackweave.control.compositions import dry_runs, intent
from rackweave.control.scheduling import admission, planning, quotas, site_inventory
from rackweave.control.scheduling.quotas import Allowance
from rackweave.control.scheduling.schedule import Schedule
from rackweave.domain.compositions.plans import PlannedNode
from rackweave.domain.compositions.shapes import DeviceRequest, PlacementRequest, Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement import Placement
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.transaction import Tx

_MOST_IN_A_NODE = 64
_MOST_NODES = 64
_MOST_FABRICS = 16


class Size(NamedTuple):
    nodes: int
    per_node: int

    @property
    def gpus(self) -> int:
        return self.nodes * self.per_node


class Turn(NamedTuple):
    wait_seconds: float | None
    nodes: list[PlannedNode] | None = None
    """What the request would get, if its start is known."""
    reason: str | None = None


class Machines:
    """`among` has the ids of the only hosts to use, or is None for all."""

    def __init__(
        self, tx: Tx, who: Principal, project: ProjectRecord, model: str, among: list[str] | None
    ) -> None:
        self._tx, self._who, self._project, self._among = tx, who, project, among
        self.model = model
        having = store.queue.fabrics_having(tx, ((DeviceKind.GPU, model, 1),), _MOST_FABRICS)
        self._site = site_inventory.read(tx, having)
        self._placements: dict[Size, Placement | None] = {}

    @property
    def gpu_memory_gib(self) -> float | None:
        devices = (d for fabric in self._site.fabrics.values() for d in fabric.devices.values())
        own = (d for d in devices if d.kind is DeviceKind.GPU and d.model == self.model)
        return min(filter(None, (device.memory_gib for device in own)), default=None)

    def sizes(self) -> list[Size]:
        """Each size of one node, several of the largest, and perhaps many of the next smaller."""
        in_one = list(_counts(lambda n: self._is_possible(Size(1, n)), _MOST_IN_A_NODE))
        found = [Size(1, n) for n in in_one]
        if in_one:
            found += self._several(in_one[-1])
        if len(in_one) > 1:
            found += [s for s in self._several(in_one[-2])[-1:] if s.gpus >= found[-1].gpus]
        return found

    def _several(self, per_node: int) -> list[Size]:
        counts = _counts(lambda n: self._is_possible(Size(n, per_node)), _MOST_NODES)
        return [Size(nodes, per_node) for nodes in counts if nodes > 1]

    def on_empty_site(self, size: Size) -> list[PlannedNode]:
        placement = self._placements[size]
        assert placement is not None
        return self._nodes(planning.load_choice(self._tx, self._request(size), placement))

    def turn(self, size: Size, lease_seconds: int) -> Turn:
        """When a request that was sent now would start. These are the steps of composing."""
        tx, who, project, request = self._tx, self._who, self._project, self._request(size)
        priority = admission.priority_for(who, project, None)
        terms = admission.Terms(project, who.as_owner, priority, lease_seconds)
        with suppress(Refusal):
            choice = admission.choose(tx, terms, request, lock=False, may_queue=True)
            return Turn(0, self._nodes(choice))

        draft = intent.new(
            tx.now,
            who,
            "it",
            project,
            request.shape,
            priority=priority,
            lease_seconds=lease_seconds,
        )
        ideal = self._placements[size]
        assert ideal is not None
        demand = quotas.count(quotas.devices_of(ideal))
        draft.placement_request = request
        draft.demand = [(kind, model, count) for (kind, model), count in demand.items()]
        schedule = Schedule(tx, self._site, [draft])
        schedule.allowances[project.id, draft.owner].promise_to_queue(tx, project.id, priority)
        if store.queue.outlook(tx).has_queue:  # Otherwise any bookings are an earlier queue's.
            schedule.respect(store.bookings.ahead_of(tx, priority, self._site.used))
            ahead = store.queue.lengths(tx, project.id, priority).ahead_for_capacity
            schedule.timeline.bookings_left -= ahead
        if (start := schedule.book(draft)).time == UNKNOWN:
            return Turn(None, reason=f"its start is unknown: {draft.reason}")
        booked = self._site.planner(tx, request).place(schedule.timeline.bookings[-1].ids)
        placement = booked if isinstance(booked, Placement) else ideal
        nodes = self._nodes(planning.load_choice(tx, request, placement))
        wait = max(start.time - tx.now.timestamp(), 0)
        return Turn(wait, nodes, draft.reason if wait else None)

    def _is_possible(self, size: Size) -> bool:
        """Whether it could be had with everything free, within the caller's quotas."""
        if size in self._placements:
            return self._placements[size] is not None
        planner = self._site.planner(self._tx, self._request(size))

        def attempt(withheld: Set[str]) -> Placement:
            if not isinstance(found := planner.place(planner.usable - withheld), Placement):
                raise Refusal(Code.INSUFFICIENT_CAPACITY, "it does not fit")
            return found

        allowance = Allowance.unused(self._project, self._who.as_owner)
        self._placements[size] = None
        with suppress(Refusal):
            self._placements[size] = allowance.place_within(
                attempt, lambda found: found, self._site.models_of
            )
        return self._placements[size] is not None

    def _request(self, size: Size) -> PlacementRequest:
        line = DeviceRequest(kind=DeviceKind.GPU, count=size.per_node, model=self.model)
        return PlacementRequest(
            shape=Shape(devices=[line], p2p=None, mix_gpu_models=False),
            node_count=size.nodes,
            among=self._among,
            project_id=self._project.id,
        )

    def _nodes(self, choice: planning.Choice) -> list[PlannedNode]:
        return dry_runs.describe(self._tx, self._who, choice, None).nodes


def _counts(is_possible: Callable[[int], bool], most: int) -> Iterator[int]:
    """Yield the powers of two that are possible, and then the largest count that is."""
    count = 1
    while count <= most and is_possible(count):
        yield count
        count *= 2
    between = range(count // 2 + 1, min(count, most + 1))
    # Usually not one more is possible, so ask that before searching.
    if between and is_possible(between[0]):
        yield between[bisect_left(between, True, key=lambda n: not is_possible(n)) - 1]
