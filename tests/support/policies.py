"""An agent's policy, for tests of its parts."""

from rackweave.agent.jobs.accounts import Accounts
from rackweave.agent.jobs.policy import Policy
from rackweave.domain.hosts.agents import DataRoots

PROJECT = {"project": "vision", "project_id": "prj_" + "0" * 22}


def policy_for(folder, *roots):
    own = DataRoots(by_project={PROJECT["project"]: [*map(str, roots)]})
    return Policy(own, [], folder, Accounts(folder / "accounts"))
