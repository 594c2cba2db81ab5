"""Use cases that predict throughput. They change nothing."""

from collections.abc import Sequence

from rackweave.control.common import lookup
from rackweave.control.compositions.views import load_view
from rackweave.control.estimates import layouts, single_gpu
from rackweave.domain.compositions.plans import PlannedNode
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.estimates import Estimate, EstimateSpec, TrainingSpec
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.states import CompositionState
from rackweave.placement import estimator
from rackweave.store.transaction import Tx

_ENDING_OR_ENDED = (CompositionState.RELEASING, CompositionState.RELEASED, CompositionState.FAILED)
_STORAGE = {"storage_gbytes_per_s", "shared_storage_gbytes_per_s"}


def estimate(tx: Tx, who: Principal, spec: EstimateSpec) -> Estimate:
    who.require(*READERS)
    if spec.composition is not None:
        found = lookup.composition(tx, who, spec.composition, "composition")
        if found.state in _ENDING_OR_ENDED or found.state.awaits_start:
            raise Refusal.of_field(
                "composition", f"{found.name} is {found.state}", Code.WRONG_STATE
            )
        nodes = load_view(tx, found.id).nodes
        _require_gpus(nodes, "composition")
        return _on_nodes(tx, who, spec, nodes, "single_gpu_rate")
    assert spec.gpus is not None
    start, about_rate = single_gpu.choose(tx, who, spec, (), "single_gpu_rate")
    count = spec.nodes or 1
    layout, about_layout = estimator.complete(spec, count, spec.gpus // count)
    return estimator.estimate(spec, start, layout, about_rate + about_layout)


def for_plan(tx: Tx, who: Principal, spec: TrainingSpec, nodes: Sequence[PlannedNode]) -> Estimate:
    _require_gpus(nodes, "estimate")
    return _on_nodes(tx, who, spec, nodes, "estimate.single_gpu_rate")


def _require_gpus(nodes: Sequence[PlannedNode], field: str) -> None:
    if not all(map(layouts.gpus_of, nodes)):
        raise Refusal.of_field(field, "the nodes have no GPUs to train on")


def _on_nodes(
    tx: Tx, who: Principal, spec: TrainingSpec, nodes: Sequence[PlannedNode], rate_field: str
) -> Estimate:
    """Estimate training on these nodes, as if all were like the slowest: it is synchronous."""
    models = {gpu.model for node in nodes for gpu in layouts.gpus_of(node)}
    start, about_rate = single_gpu.choose(tx, who, spec, models, rate_field)
    different, about_nodes = layouts.distinct_layouts(tx, nodes)
    given = spec.model_dump(exclude_none=True)
    if spec.gpu_link_gbytes_per_s:
        given.setdefault("nvlink", None)  # The given link may not be the stored PCIe one.
    if given.keys() & _STORAGE:
        given = dict.fromkeys(_STORAGE) | given  # A given rate replaces both stored ones.
    elif any(facts[field] for facts in different for field in _STORAGE):
        about_nodes.append("the data is on each node's own drives")
    estimates = []
    for facts in different:
        known = spec.model_copy(update=facts | given)
        layout, about_layout = estimator.complete(known, len(nodes), len(layouts.gpus_of(nodes[0])))
        assumptions = about_rate + about_nodes + about_layout
        estimates.append(estimator.estimate(spec, start, layout, assumptions))
    return min(estimates, key=lambda found: found.rate)
