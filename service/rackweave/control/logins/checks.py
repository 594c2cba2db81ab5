"""What a host's logins must have given up before the reconciler may go on. This runs no query."""

from rackweave.control.reconciler.retries import Retries
from rackweave.domain.states import CompositionState, NodePhase


def have_let_go(retries: Retries) -> bool:
    """Whether a release has ended the host's logins, or a resize has had its scratch unmounted.

    If not, this records why through `retries`.
    """
    composition, node = retries.composition, retries.node
    report = node.host.agent_logins
    if report is None or composition.committed_shape is None:
        return True
    if composition.ignore_agent or node.host.trouble or node.phase is not NodePhase.CHANGING:
        return True
    answers = (report.composition_id, report.generation) == (composition.id, composition.generation)
    if composition.state is CompositionState.RELEASING:
        if answers and report.is_clean:
            return True
        if not node.host.agent_is_online(retries.outbox.now):
            retries.ask_host_again(
                "its agent is silent, so its logins cannot be ended; start it, or an admin may "
                "ignore it"
            )
        elif answers and report.problem:
            retries.ask_host_again(f"the host cannot end its logins: {report.problem}")
        else:
            retries.wait("waiting for the host to end its logins")
        return False
    if not any(report.scratch_drive in (d.identities or ()) for d in node.devices if not d.wanted):
        return True
    if answers:
        retries.refused(f"the host cannot let go: {report.scratch_problem}")
    else:
        retries.wait("waiting for the host to unmount its scratch drive")
    return False
