"""How a caller logs in to a composition's nodes, or why they cannot, as the API shows it."""

from collections.abc import Sequence
from datetime import datetime

from rackweave.control.logins import orders
from rackweave.domain.identity.access import WRITERS, Principal
from rackweave.domain.logins.login_orders import LoginMode, LoginPerson, LoginReport
from rackweave.domain.logins.logins import SCRATCH_PATH, CompositionLogins, LoginObstacle, NodeLogin
from rackweave.store.records.compositions import CompositionRecord, CompositionSummary, NodeRecord
from rackweave.store.transaction import Tx

Obstacle = tuple[LoginObstacle, str]


def may_share(who: Principal, composition: CompositionSummary) -> bool:
    """Whether the caller is the person or the token that has the composition, or a lead.

    Every member may change a composition that has no owner. But it may be running a program's
    work, such as Slurm's jobs, so not every member may give themselves a shell on it.
    """
    is_its_own = composition.owner_id == who.account_id
    return who.role in WRITERS and (is_its_own or who.leads(composition.project_id))


def logins_view(tx: Tx, who: Principal, composition: CompositionRecord) -> CompositionLogins:
    nodes = [node for node in composition.nodes if node.host_id]
    people = orders.people_of(tx, composition)
    me = next((person for person in people if person.id == who.account_id), None)
    return CompositionLogins(
        id=composition.id,
        name=composition.name,
        owner=composition.owner,
        shared_with=list(composition.shared_with or ()),
        may_share=may_share(who, composition),
        scratch=composition.scratch,
        nodes=[_node_login(tx.now, who, me, composition, node) for node in nodes],
        settled=not any(_is_behind(tx.now, composition, node, people) for node in nodes),
    )


def _is_behind(
    now: datetime, composition: CompositionRecord, node: NodeRecord, people: Sequence[LoginPerson]
) -> bool:
    report = node.host.agent_logins
    if report is None or not node.host.agent_is_online(now):
        return False
    return report.orders_id != orders.for_node(composition, node, people).id


def _node_login(
    now: datetime,
    who: Principal,
    me: LoginPerson | None,
    composition: CompositionRecord,
    node: NodeRecord,
) -> NodeLogin:
    report = node.host.agent_logins
    if why := node.host.lack_of_logins:
        return NodeLogin(host=node.host_name, obstacle=LoginObstacle.LOGINS_OFF, reason=why)
    assert report is not None
    assert report.ssh is not None
    is_ours = report.composition_id == composition.id
    mine = next((each for each in report.accounts if is_ours and each.user == who.name), None)
    obstacle = _obstacle(who, me, composition, report)
    if not obstacle and not (mine and mine.account):
        delay = "it is about to" if node.host.agent_is_online(now) else "its agent is silent"
        why = (mine and mine.problem) or (is_ours and report.problem) or delay
        obstacle = LoginObstacle.NOT_ADMITTED, f"{node.host_name} has not admitted you: {why}"
    return NodeLogin(
        host=node.host_name,
        **report.ssh.model_dump(),
        account=mine.account if mine and not obstacle else None,
        needs_key=report.mode is LoginMode.KEYS,
        obstacle=obstacle[0] if obstacle else None,
        reason=obstacle[1] if obstacle else None,
        scratch_path=SCRATCH_PATH if is_ours and report.scratch_drive else None,
        scratch_problem=_scratch_problem(composition, node, report) if is_ours else None,
    )


def _obstacle(
    who: Principal, me: LoginPerson | None, composition: CompositionRecord, report: LoginReport
) -> Obstacle | None:
    name = composition.name
    if not orders.is_open(composition):
        return LoginObstacle.NOT_READY, f"{name} is {composition.state}"
    if not who.is_person:
        why = f"only people log in, and token '{who.name}' is not a person's"
        return LoginObstacle.NOT_SHARED, why
    if me is None:
        sharer = "you" if may_share(who, composition) else composition.owner or "a project lead"
        why = f"{name} is not shared with you; {sharer} can run `rackweave share {name} {who.name}`"
        return LoginObstacle.NOT_SHARED, why
    if report.mode is LoginMode.KEYS and not me.keys:
        return LoginObstacle.NO_KEY, "you have no SSH key yet; run `rackweave ssh-key add`"
    if report.mode is LoginMode.DIRECTORY and not me.directory_account:
        return LoginObstacle.NO_DIRECTORY_ACCOUNT, (
            "the host has the site's own accounts, and yours is not known; an admin can run "
            f"`rackweave user set {who.name} --directory-account ACCOUNT`"
        )
    return None


def _scratch_problem(
    composition: CompositionRecord, node: NodeRecord, report: LoginReport
) -> str | None:
    is_lacking = composition.scratch and composition.state.settled and not report.scratch_drive
    if is_lacking and not any(d.may_mount for d in orders.scratch_drives(composition, node)):
        return "it has no working pooled drive that is on record as blank or as the project's own"
    return report.scratch_problem
