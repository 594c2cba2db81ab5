"""What was tried lately without success, and when to try it again.

None of it bears on safety. A new controller starts without it, and merely tries once more.
"""

from collections import Counter, defaultdict

from rackweave.integrations.kubernetes.marks import Stage
from rackweave.integrations.kubernetes.pods import Pod, timestamp
from rackweave.integrations.kubernetes.sizing import Plan, Target
from rackweave.integrations.kubernetes.snapshot import PoolView, Refused, Request, short_name

RETRY_SECONDS = 30
# Growth is refused for want of room, which can change at any moment, and asking costs little.
_SOONER = {Request.GROW: 3}
_UNUSED_SECONDS = 60
_FIRST_PASS_OVER_SECONDS = 60
_QUIET_SECONDS = 0.5
_LONGEST_GATHERING_SECONDS = 3


class Backoff:
    def __init__(self) -> None:
        self._refusals: dict[tuple[str, Request], tuple[float, Refused]] = {}
        self._first_seen: dict[str, float] = {}
        self._offered_since: dict[str, float] = {}
        self._passed_over_until: dict[str, float] = {}
        self.tried: dict[str, Counter[str]] = {}
        """By pod id and node name, how often a pod has left its GPUs unused."""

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
            elif composition["rolled_back"] and not may_retry(now, composition["updated_at"]):
                found[node] |= dict.fromkeys(
                    (Request.GROW, Request.SHRINK, Request.REPAIR), refused
                )
        return found

    def passed_over(self, now: float) -> set[str]:
        return {uid for uid, until in self._passed_over_until.items() if until > now}

    def review(self, now: float, pods: list[Pod], plan: Plan) -> list[Pod]:
        """Note the waiting pods. Returns those that have now left their GPUs unused for too long.

        Something that we do not judge keeps such a pod off its node. Each time, it is passed over
        for four times as long, and is then offered another node if there is one.
        """
        self._first_seen = {pod.uid: self._first_seen.get(pod.uid, now) for pod in pods}
        for uid in self.tried.keys() - self._first_seen.keys():
            del self.tried[uid], self._passed_over_until[uid]
        offered = {pod: t.node.name for t in plan.targets if _is_ready(t) for pod in t.pods}
        self._offered_since = {pod.uid: self._offered_since.get(pod.uid, now) for pod in offered}
        stuck = [pod for pod in offered if now - self._offered_since[pod.uid] >= _UNUSED_SECONDS]
        for pod in stuck:
            tries = self.tried.setdefault(pod.uid, Counter())
            self._passed_over_until[pod.uid] = now + _FIRST_PASS_OVER_SECONDS * 4 ** tries.total()
            tries[offered[pod]] += 1
        return stuck

    def is_gathering(self, now: float, target: Target) -> bool:
        """Whether pods are still arriving for the node, so that one change could serve them all."""
        ages = [now - self._first_seen[pod.uid] for pod in target.pods]
        return bool(ages) and min(ages) < _QUIET_SECONDS and max(ages) < _LONGEST_GATHERING_SECONDS


def may_retry(now: float, failed_at: str) -> bool:
    return now - timestamp(failed_at) >= RETRY_SECONDS


def _is_ready(target: Target) -> bool:
    node = target.node
    is_settled = node.state.stage is Stage.OPEN and not node.is_changing
    return is_settled and target.model == node.model and target.load <= node.working
