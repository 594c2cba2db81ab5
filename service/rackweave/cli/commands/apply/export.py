"""`export`: write a site's set-up as a file that `apply` takes."""

from rackweave.cli import output
from rackweave.cli.output import exports
from rackweave.cli.request import connect
from rackweave.documents import to_yaml


def export(file: exports.ToFile = None) -> None:
    """It has the fabrics, hosts' settings, projects, groups, prices, notification routes and
    profiles. It has no secrets, people or compositions, so it is no backup."""
    site = connect().call("GET", "exports", "site")
    exports.write(iter([to_yaml(site)]), file)
    if names := [route["name"] for route in site["notification_routes"] if "url" not in route]:
        output.note(f"left out, since they are secret: the URLs of the routes {', '.join(names)}")
