"""The use case behind `rackweave apply`: the steps that a rack file would take."""

from dataclasses import replace
from functools import partial

from rackweave.control.apply import goals, order
from rackweave.control.apply.dry_run import DryRun
from rackweave.control.apply.retries import Retries, TooManyRetries
from rackweave.control.apply.site_steps import SiteContext, SiteSteps
from rackweave.domain.apply.differences import RackDifference, RackStep
from rackweave.domain.apply.racks import RackSpec
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import WRITERS, Principal
from rackweave.domain.states import CompositionState
from rackweave.store.transaction import Tx


def if_empty(
    tx: Tx, who: Principal, rack: RackSpec, context: SiteContext, prune: bool
) -> RackDifference | None:
    """Return an empty difference if nothing needs doing, else None. This takes no lock."""
    site = SiteSteps(tx, who, rack, context)
    if any(site.changes()):
        return None
    found, removals = _compare(tx, who, rack, prune), list(site.removals())
    all_met = all(goal.is_met for goal in found.compositions)
    if all_met and not found.profiles and not (prune and (found.unlisted or removals)):
        return _difference(found, prune, [], removals)
    return None


def compute(
    tx: Tx, who: Principal, rack: RackSpec, context: SiteContext, prune: bool, force: bool
) -> RackDifference:
    """Work out the steps by trying each and undoing it. Needs a transaction that can write."""
    tx.lock_admission()
    site, steps = SiteSteps(tx, who, rack, context), []
    try:
        with tx.savepoint(keep=False):
            for planned in site.changes():
                planned.take()
                steps.append(planned.step)
            found = _compare(tx, who, rack, prune)
            steps += order.find(partial(DryRun, tx, who, found, force, Retries()), prune)
            return _difference(found, prune, steps, list(site.removals()))
    except TooManyRetries as error:
        raise Refusal.of_field("compositions", str(error)) from None


def _compare(tx: Tx, who: Principal, rack: RackSpec, prune: bool) -> goals.Goals:
    who.require(*WRITERS)
    found = goals.compare(tx, who, rack)
    if "compositions" in rack.model_fields_set:
        return found
    if prune and not rack.sets_up_site:
        message = "required in order to prune; to release them all, write `compositions: []`"
        raise Refusal.of_field("compositions", message)
    return replace(found, unlisted=[], changing=[]) if rack.sets_up_site else found


def _difference(
    found: goals.Goals, prune: bool, steps: list[RackStep], removals: list[RackStep]
) -> RackDifference:
    met = [goal.existing for goal in found.compositions if goal.is_met and goal.existing]
    return RackDifference(
        project=found.project.name,
        steps=steps + removals if prune else steps,
        unchanged=[each.name for each in met],
        unlisted=[]
        if prune
        else [each.name for each in found.unlisted] + [s.name for s in removals],
        notes=[
            f"{each.name} is {each.state}" + (f": {each.reason}" if each.reason else "")
            for each in met
            if each.state is not CompositionState.READY
        ],
    )
