"""The controller's memory of what is not worth trying again yet.

None of it bears on safety. A new controller starts without it, and merely tries once more.
"""

from collections import defaultdict

from rackweave.integrations.kubernetes.marks import Stage
from rackweave.integrations.kubernetes.pods import Pod, timestamp
from rackweave.integrations.kubernetes.sizing import Plan, Target
from rackweave.integrations.kubernetes.snapshot import PoolView, Refused, Request, short_name

RETRY_SECONDS = 30
# These two are refused for want of room, which can change at any moment, and cost little to repeat.
_SOONER = {Request.GROW: 3, Request.RENEW: 3}
_UNUSED_SECONDS = 60
_FIRST_PASS_OVER_SECONDS = 600
_QUIET_SECONDS = 0.5
_LONGEST_GATHERING_SECONDS = 3


class Patience:
    def __init__(self) -> None:
        self._refusals: dict[tuple[str, Request], tuple[float, Refused]] = {}
        self._first_seen: dict[str, float] = {}
        self._offered_since: dict[str, float] = {}
        self._passed_over: dict[str, tuple[float, float]] = {}
        """For each pod that left its GPUs unused: until when it is passed over, and how long."""

    def note_refusal(self, now: float, node: str, request: Request, refused: Refused) -> None:
        self._refusals[node, request] = now + _SOONER.get(request, RETRY_SECONDS), refused

    def refusals(self, now: float, pool: PoolView) -> dict[str, dict[Request, Refused]]:
        """By node name, the requests that were refused lately, or accepted and then undone."""
        self._refusals = {key: each for key, each in self._refusals.items() if each[0] > now}
        found: dict[str, dict[Request, Refused]] = defaultdict(dict)
        for (node, request), (_, refused) in self._refusals.items():
            found[short_name(node)][request] = refused
        for node, composition in pool.compositions.items():
            refused = Refused(composition["reason"] or "")
            if composition["state"] == "failed":
                found[node][Request.COMPOSE] = refused
            elif composition["rolled_back"] and not is_rested(now, composition["updated_at"]):
                found[node] |= dict.fromkeys(
                    (Request.GROW, Request.SHRINK, Request.REPAIR), refused
                )
        return found

    def passed_over(self, now: float) -> set[str]:
        return {uid for uid, (until, _) in self._passed_over.items() if until > now}

    def review(self, now: float, pods: list[Pod], plan: Plan) -> list[Pod]:
        """Note the waiting pods. Returns those that have now left their GPUs unused for too long.

        Something that we do not judge keeps such a pod off its node. Each time, it is passed over
        for twice as long.
        """
        self._first_seen = {pod.uid: self._first_seen.get(pod.uid, now) for pod in pods}
        self._passed_over = {k: v for k, v in self._passed_over.items() if k in self._first_seen}
        offered = [pod for target in plan.targets if _is_ready(target) for pod in target.pods]
        self._offered_since = {pod.uid: self._offered_since.get(pod.uid, now) for pod in offered}
        stuck = [pod for pod in offered if now - self._offered_since[pod.uid] >= _UNUSED_SECONDS]
        for pod in stuck:
            last = self._passed_over.get(pod.uid)
            seconds = 2 * last[1] if last else _FIRST_PASS_OVER_SECONDS
            self._passed_over[pod.uid] = now + seconds, seconds
        return stuck

    def is_gathering(self, now: float, target: Target) -> bool:
        """Whether pods are still arriving for the node, so that one change could serve them all."""
        ages = [now - self._first_seen[pod.uid] for pod in target.pods]
        return bool(ages) and min(ages) < _QUIET_SECONDS and max(ages) < _LONGEST_GATHERING_SECONDS


def is_rested(now: float, failed_at: str) -> bool:
    return now - timestamp(failed_at) >= RETRY_SECONDS


def _is_ready(target: Target) -> bool:
    node = target.node
    is_settled = node.state.stage is Stage.OPEN and not node.is_changing
    return is_settled and target.model == node.model and target.load <= node.working
