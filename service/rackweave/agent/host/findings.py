"""Building the findings that the agent sends to the server about each device."""

from collections.abc import Iterable, Sequence

from rackweave.agent.host.discovery.matching import Match
from rackweave.agent.host.health.checks import Problem
from rackweave.domain.hosts.host_checks import Finding

NOT_ROOT = Problem("cannot be checked for users, because the agent does not run as root")


def report_messages(texts: Iterable[str]) -> list[str]:
    """Deduplicate, sanitise and truncate messages, which may quote any process name or path."""
    return [text.encode(errors="replace").decode()[:1000] for text in dict.fromkeys(texts)][:20]


def finding(
    device_id: str, found: Match, problems: Sequence[Problem] = (), warnings: Iterable[str] = ()
) -> Finding:
    return Finding(
        device_id=device_id,
        identities=sorted(card.identity for card in found.cards) if found.complete else [],
        problems=report_messages(problem.text for problem in problems),
        warnings=report_messages(warnings),
        # If several cards cannot be told apart, we cannot say which device is the faulty one.
        faulty=len(found.cards) == 1 and any(problem.faulty for problem in problems),
    )
