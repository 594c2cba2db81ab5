"""Finding an order in which every step fits. Steps that free devices go before those that take."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rackweave import store
from rackweave.control.apply import conflicts
from rackweave.control.apply.dry_run import DryRun
from rackweave.control.apply.goals import Goal, with_error_location
from rackweave.control.apply.retries import TooManyRetries
from rackweave.control.apply.reuse import HeldDevices, specificity
from rackweave.domain.apply.differences import RackStep
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.states import CompositionState
from rackweave.store.records.compositions import CompositionRecord

_MOST_ORDERS = 4
_MOST_RETRIED_EACH_TIME = 10
_NO_ROOM = (Code.INSUFFICIENT_CAPACITY, Code.QUOTA_EXCEEDED)


def find(new_dry_run: Callable[[], DryRun], prune: bool) -> list[RackStep]:
    """Find an order of steps that works, or raise the first order's refusal. Saves nothing."""
    preferred: list[str] = []
    refusals: list[Refusal] = []
    while len(refusals) < _MOST_ORDERS:
        attempt = _Attempt(run := new_dry_run())
        try:
            with run.tx.savepoint(keep=False):
                return attempt.take_steps(prune, preferred)
        except Refusal as refusal:
            refusals.append(refusal)
        if attempt.stuck is None or attempt.stuck in preferred[:1]:
            break
        # Another may have taken what only this one can use, so next time this one chooses first.
        preferred.insert(0, attempt.stuck)
        try:
            run.retries.add(len(run.steps))
        except TooManyRetries:
            break
    raise refusals[0]


class _Attempt:
    """One attempt to take all the steps, in one order."""

    def __init__(self, run: DryRun) -> None:
        self._run, self._tx, self._goals = run, run.tx, run.goals
        self._pending = [goal for goal in run.goals.compositions if goal.composes or goal.resize]
        self._shrunk: set[Goal] = set()
        self.stuck: str | None = None
        """The name of the composition that did not fit, if it might in another order."""

    def take_steps(self, prune: bool, preferred: Sequence[str]) -> list[RackStep]:
        self._prepare()
        # Volumes are detached first and attached last, so that one can pass to another writer.
        for goal, existing in self._kept():
            for attachment in goal.to_detach:
                # A new composition would fail if it lost a volume that its request named.
                self._run.wait_if_changing(existing.name)
                with with_error_location(*goal.place):
                    self._run.detach(existing, attachment)
        self._release(self._goals.unlisted if prune else [])
        self._pending.sort(key=lambda goal: _rank(goal, preferred))
        if preferred:
            # The order with the fewest steps has failed, so now free all that can be freed first.
            self._give_up_devices_for([g for g in self._pending if g.entry.name in preferred])
            self._free_devices(everything=True)
        self._place()
        for goal, existing in self._kept():
            with with_error_location(*goal.place):
                # This comes after the shrinks, since a smaller node delays the queue less.
                if goal.lease is not None:
                    self._run.renew(existing, goal.lease)
        for goal, existing in self._kept():
            for volume, access in goal.to_attach:
                with with_error_location(*goal.place):
                    self._run.attach(existing, volume, access)
        # These go last, since a queued request holds back the steps that come after it.
        for goal in sorted(self._pending, key=lambda goal: goal.index):
            if refusal := self._try(goal, may_queue=True):
                raise refusal
        return self._run.steps

    def _kept(self) -> list[tuple[Goal, CompositionRecord]]:
        """The goals whose compositions exist and are not recreated, each with its composition."""
        recreated = {step.name for step in self._run.steps if step.recreates}
        goals = self._goals.compositions
        return [(g, g.existing) for g in goals if g.existing and g.entry.name not in recreated]

    def _prepare(self) -> None:
        """Set the profiles and settings that later steps need, and wait for names to be free."""
        for index, spec, stored in self._goals.profiles:
            with with_error_location(f"profiles[{index}]", spec.name):
                self._run.profile(spec, stored)
        for goal in self._goals.compositions:
            if goal.existing is None:
                self._run.wait_if_changing(goal.entry.name)
            elif goal.settings:
                with with_error_location(*goal.place):
                    self._run.update(goal.existing, goal.settings)

    def _release(self, unlisted: Sequence[CompositionRecord]) -> None:
        going: list[tuple[CompositionRecord, Goal | None]] = [(each, None) for each in unlisted]
        going += [(g.existing, g) for g in self._pending if g.existing and g.recreate]
        # Release the queued ones first, or they would start on what the others give back.
        going.sort(key=lambda pair: pair[0].state is not CompositionState.QUEUED)
        for existing, goal in going:
            with (
                with_error_location(*goal.place)
                if goal
                else with_error_location("compositions", existing.name)
            ):
                self._run.release(existing, goal)

    def _place(self) -> None:
        """Compose and resize. Afterwards, only those that may wait in the queue are pending."""
        refused: dict[Goal, Refusal] = {}
        taking = sum(not goal.only_shrinks for goal in self._pending)
        shrinking = len(self._pending) - taking
        while count := len(self._pending):
            refused = {goal: why for goal in self._pending if (why := self._try(goal))}
            self._pending = list(refused)
            # To try many goals again after each step that frees something would take too long.
            everything = count > _MOST_RETRIED_EACH_TIME
            if len(refused) == count and not (self._free_devices(everything) or self._recreate()):
                break
        for goal, refusal in refused.items():
            if not (goal.composes and goal.entry.queue):
                order_matters = taking > 1 or (shrinking and conflicts.specific_lines(goal))
                self.stuck = goal.entry.name if order_matters else None
                live = store.apply.live_compositions(self._tx, self._goals.project.id)
                raise conflicts.naming_holders(refusal, goal, live)

    def _try(self, goal: Goal, may_queue: bool = False) -> Refusal | None:
        """Compose or resize for a goal. If there is no room, return the refusal instead."""
        try:
            with with_error_location(*goal.place), self._tx.savepoint(keep=True):
                if goal.existing and not goal.composes:
                    self._run.resize(goal.existing, goal)
                else:
                    self._run.compose(goal, may_queue)
        except Refusal as refusal:
            if refusal.code not in _NO_ROOM:
                raise
            self._run.retries.add()
            return refusal
        return None

    def _held(self, composition: CompositionRecord) -> HeldDevices:
        """What the composition has after the steps so far."""
        return HeldDevices(self._tx, store.compositions.load(self._tx, composition.id))

    def _give_up_devices_for(self, takers: Sequence[Goal]) -> None:
        """Resize the shrinking compositions so that they free the devices that `takers` want."""
        for goal in self._pending if takers else ():
            if not (goal.existing and goal.only_shrinks):
                continue
            if exact := conflicts.shape_without(self._held(goal.existing), goal.shape, takers):
                why = "for now by name, to give up what another asks for"
                with with_error_location(*goal.place):
                    self._run.resize(goal.existing, goal, exact, why)

    def _free_devices(self, everything: bool) -> bool:
        """Add one step that frees devices, or every such step. False if there is none."""
        has_freed = False
        while (everything or not has_freed) and (self._wait() or self._shrink_first()):
            has_freed = True
        return has_freed

    def _wait(self) -> bool:
        """Wait for a change that is giving devices back, such as one from an interrupted run."""
        while self._run.changing:
            _, composition = self._run.changing.popitem()
            is_releasing = composition.state is CompositionState.RELEASING
            if is_releasing or not all(device.wanted for device in composition.devices):
                self._run.wait(composition)
                return True
        return False

    def _shrink_first(self) -> bool:
        """Split one resize that both frees and takes devices, and do the freeing half now."""
        for goal in self._pending:
            if goal.existing and not (goal.composes or goal.only_shrinks or goal in self._shrunk):
                self._shrunk.add(goal)
                held = self._held(goal.existing)
                if (part := held.part_of(goal.shape)) and held.within(part) != held.ids:
                    why = "it gives first, and takes later"
                    with with_error_location(*goal.place):
                        self._run.resize(goal.existing, goal, part, why)
                    return True
        return False

    def _recreate(self) -> bool:
        """Release one composition that keeps none of its devices, to compose it again later."""
        resizing = [goal for goal in self._pending if not goal.composes]
        for goal in resizing if len(resizing) > 1 else ():
            if goal.existing and self._held(goal.existing).part_of(goal.shape) is None:
                anew = replace(goal, recreate="it must give up all its devices before it gets any")
                with with_error_location(*goal.place):
                    self._run.release(goal.existing, anew)
                self._pending[self._pending.index(goal)] = anew
                return True
        return False


def _rank(goal: Goal, preferred: Sequence[str]) -> tuple[int, ...]:
    """A goal's sort key: shrinks first, then the `preferred`, then those with the least choice."""
    entry = goal.entry
    return (
        not goal.only_shrinks,
        [*preferred, entry.name].index(entry.name),
        -max(map(specificity, goal.shape.devices)),
        goal.composes and entry.host is None,
        goal.composes and entry.fabric is None,
        goal.composes and entry.queue,
        -(entry.priority or 0),
    )
