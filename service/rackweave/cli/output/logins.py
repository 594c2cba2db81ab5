"""How the way onto a composition's nodes is printed."""

from rackweave.cli import output
from rackweave.remote import Json, Remote


def print_logins(remote: Remote, composition: Json) -> None:
    """Print each node's address for the caller, or why there is none."""
    nodes = composition["nodes"]
    if not any(node.get("address") for node in nodes):
        if why := next(filter(None, (node.get("no_address_reason") for node in nodes)), None):
            output.note(f"no address: {why}")
        return
    logins = remote.call("GET", "compositions", composition["id"], "logins")
    columns: output.Columns = {
        **output.fields("node", "host", "address", "port", "account"),
        "scratch": lambda node: node["scratch_problem"] or node["scratch_path"],
        "log in": lambda node: node["reason"] or _command(composition["name"], node["node"]),
    }
    print()
    output.sparse_table([{"node": n, **node} for n, node in enumerate(logins["nodes"])], columns)


def _command(name: str, index: int) -> str:
    return f"rackweave ssh {name}" + (f" --node {index}" if index else "")
