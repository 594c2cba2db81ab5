"""The use case that lists the machines for a goal, and recommends one. It changes nothing."""

import math
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

from rackweave import store
from rackweave.control.advice import goals
from rackweave.control.advice.machines import Machines, Size
from rackweave.control.advice.performance import Performance
from rackweave.control.common import lookup
from rackweave.control.common.wording import some_of
from rackweave.control.inventory import models
from rackweave.control.usage.prices import per_hour
from rackweave.domain.advice import Advice, AdviceOption, AdviceSpec
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.common.durations import humanize
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.transaction import Tx

_START_UP_SECONDS = 120
# A job ends with its lease, so the lease leaves room for an estimate that is far too hopeful.
_LEASE_FACTOR, _LEASE_MARGIN_SECONDS = 2, 1800
_LONGEST_RUN = timedelta(days=365)


def advise(tx: Tx, who: Principal, spec: AdviceSpec) -> Advice:
    who.require(*READERS)
    adviser = _Adviser(tx, who, spec)
    options = [option for model in _models(tx, spec) for option in adviser.options_with(model)]
    in_time = [option for option in options if option.meets_deadline]
    by_price = all(option.cost is not None for option in in_time)
    recommended = min(
        in_time,
        key=lambda o: (o.cost if by_price else 0, o.gpu_hours, o.finishes_at),
        default=None,
    )
    late = [] if recommended else [option for option in options if option.finishes_at]
    nearest = min(late, key=_seconds_to_finish, default=None)
    return Advice(
        basis=Basis.ESTIMATED,
        amount=adviser.goal.amount,
        unit=adviser.goal.unit,
        currency=adviser.prices[0].currency if adviser.prices else None,
        options=options,
        recommended=recommended,
        nearest=nearest,
        summary=_summary(spec, options, recommended or nearest, by_price),
        assumptions=list(adviser.assumptions),
    )


def _models(tx: Tx, spec: AdviceSpec) -> list[str]:
    present = [each.model for each in store.devices.capacity(tx, None, DeviceKind.GPU)]
    if spec.gpu_model is None:
        return present
    meant = {model.casefold() for model in models.matching(tx, spec.gpu_model, DeviceKind.GPU)}
    if not (named := [model for model in present if model.casefold() in meant]):
        raise Refusal.of_field("gpu_model", f"the site's are: {some_of(present) or 'none'}")
    return named


class _Adviser:
    def __init__(self, tx: Tx, who: Principal, spec: AdviceSpec) -> None:
        self._tx, self._who, self._deadline = tx, who, spec.within_seconds or math.inf
        self._project = lookup.project_for_new_work(tx, who, spec.project)
        self._among = None
        if spec.for_job or spec.for_image:
            hosts = [h for h in store.hosts.with_agents_online(tx) if h.agent_allows_jobs]
            self._among = [h.id for h in hosts if h.agent_runs_images or not spec.for_image]
        self.goal = goals.of(tx, who, spec)
        self.prices = store.prices.in_order(tx)
        self.assumptions = dict.fromkeys(self.goal.assumptions)

    def options_with(self, model: str) -> list[AdviceOption]:
        machines = Machines(self._tx, self._who, self._project, model, self._among)
        performance = Performance(self._tx, self._who, self.goal, model, machines.gpu_memory_gib)
        fewest = self.goal.script.gpus if self.goal.script else 1
        sizes = [size for size in machines.sizes() if size.gpus >= fewest]
        return [self._option(machines, performance, size) for size in sizes]

    def _option(self, machines: Machines, performance: Performance, size: Size) -> AdviceOption:
        training, memory_gib, fits = performance.setup(size.gpus)
        option = AdviceOption(
            gpu_model=machines.model,
            gpus=size.gpus,
            nodes=size.nodes,
            fits=fits,
            memory_gib=memory_gib,
            gpu_memory_gib=performance.gpu_memory_gib,
            batch_size=None if self.goal.script else training.batch_size,
            strategy=None if self.goal.script else training.strategy,
        )
        if why := "it does not fit in memory" if fits is False else performance.why_no_rate:
            return option.model_copy(update={"reason": why})
        if fits is None:
            self.assumptions[f"it fits in the memory of {machines.model}"] = None

        # The wait depends on the lease, so the lease comes from the rate on an empty site.
        speed = performance.speed(training, machines.on_empty_site(size))
        seconds, lease, wait = self._seconds(speed.rate), None, None
        if not (why := self._why_too_long(seconds)):
            lease = math.ceil(seconds * _LEASE_FACTOR + _LEASE_MARGIN_SECONDS)
            lease = min(lease, self._project.longest_lease_seconds or lease)
            wait, nodes, why = machines.turn(size, lease)
            speed = performance.speed(training, nodes) if nodes else speed
            if (seconds := self._seconds(speed.rate)) > lease:
                wait, why = None, "on the GPUs that it would get, it would outlast its lease"
        self.assumptions |= dict.fromkeys(speed.assumptions)

        gpu_hours = size.gpus * seconds / 3600
        price = per_hour(self.prices, DeviceKind.GPU, machines.model, self._tx.now)
        end = None if wait is None else wait + seconds
        figures = {
            "rate": speed.rate,
            "bottleneck": speed.bottleneck,
            "rests_on": performance.rests_on,
            "wait_seconds": wait,
            "run_seconds": seconds,
            "lease_seconds": lease,
            "finishes_at": end and self._tx.now + timedelta(seconds=round(end)),
            "gpu_hours": gpu_hours,
            "cost": None if price is None else Decimal(f"{price * Decimal(gpu_hours):.2f}"),
            "meets_deadline": end is not None and end <= self._deadline,
            "reason": why,
        }
        return option.model_copy(update=figures)

    def _seconds(self, rate: float) -> float:
        return self.goal.amount / rate + _START_UP_SECONDS

    def _why_too_long(self, seconds: float) -> str | None:
        if (longest := self._project.longest_lease_seconds) and seconds > longest:
            return f"it would outlast the project's longest lease, {humanize(longest)}"
        return "it would take over a year" if seconds > _LONGEST_RUN.total_seconds() else None


def _seconds_to_finish(option: AdviceOption) -> float:
    return (option.wait_seconds or 0) + (option.run_seconds or 0)


def _summary(
    spec: AdviceSpec, options: Sequence[AdviceOption], best: AdviceOption | None, by_price: bool
) -> str:
    if not options:
        hosts = " on hosts that allow jobs" if spec.for_job else ""
        hosts = " on hosts that run images" if spec.for_image else hosts
        return f"The site has no GPUs{hosts} that this project may have for this work."
    if best is None:
        return "No machine has a known finishing time. Each says why."
    machine = f"{best.gpus} x {best.gpu_model}" + (f" in {best.nodes} nodes" * (best.nodes > 1))
    ending = f"is estimated to finish in {humanize(round(_seconds_to_finish(best) / 60) * 60)}"
    deadline = f" within {humanize(spec.within_seconds)}" if spec.within_seconds else ""
    if not best.meets_deadline:
        return f"No machine finishes{deadline}. The nearest is {machine}, which {ending}."
    measure = "costs least" if by_price else "takes the fewest GPU-hours"
    among = f" of those that finish{deadline}" if deadline else ""
    return f"Recommended: {machine}. It {measure}{among}, and {ending}."
