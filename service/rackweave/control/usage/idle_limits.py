"""The rules for setting a project's idle limit, and for the idle times that it allows.

`control/compositions/leasing.py` applies the limit.
"""

import re

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.domain.common import durations
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import STORAGE_PROJECT
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.transaction import Tx

_SLURM_NODE = re.compile(r"rw-.+-\d+")


def apply_to_existing(tx: Tx, project: ProjectRecord) -> None:
    """Have the project's compositions reviewed under the idle limit that it has just been given."""
    if project.idle_limit_seconds:
        _require_limitable(tx, project)
    store.compositions.review_all(tx, project.id)


def _require_limitable(tx: Tx, project: ProjectRecord) -> None:
    if project.name == STORAGE_PROJECT:
        message = "this project's compositions serve volumes, and are never released for being idle"
        raise Refusal.of_field("idle_limit_seconds", message)
    # We cannot see Slurm's jobs. In turn, Slurm composes no node in a project that has a limit.
    names = store.compositions.names_without_owner(tx, project.id)
    if nodes := [name for name in names if _SLURM_NODE.fullmatch(name)]:
        message = (
            f"{project.name} has Slurm's nodes ({some_of(nodes)}), and a limit would take devices "
            "from running jobs; Slurm releases its own idle nodes"
        )
        raise Refusal.of_field("idle_limit_seconds", message, Code.IN_USE)
    if nodes := store.compositions.managed_names(tx, project.id):
        message = (
            f"{project.name} has nodes that a controller manages ({some_of(nodes)}), and a limit "
            "would take devices from running work; the controller releases its own idle nodes"
        )
        raise Refusal.of_field("idle_limit_seconds", message, Code.IN_USE)


def require_within(composition: CompositionSummary, asked: int | None) -> None:
    """Refuse an idle time that is longer than the project allows. 0 asks for an endless one."""
    limit = composition.idle_limit_seconds
    if limit and asked is not None and not 0 < asked <= limit:
        message = f"project {composition.project} allows at most {durations.humanize(limit)}"
        raise Refusal.of_field("idle_seconds", message)
