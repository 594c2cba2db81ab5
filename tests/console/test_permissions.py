"""Every route of the console, and what each kind of caller is answered.

A new route needs a line in `TABLE`. A `{part}` is a thing of `site.fill`, by its id.
"""

import pytest

from rackweave.console.app import routes
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.routes import (
    ADMINS,
    ITS_COLLEAGUES,
    ITS_LEADS,
    ITS_OWNER,
    ITS_READERS,
    ITS_WRITERS,
    OK,
    READERS,
    ROUTE,
    THE_PERSON,
    WRITERS,
    Row,
    route,
)
from tests.support.site import SETTINGS, fill

OUTSIDERS = ("other", "other_lead", "other_viewer", "newcomer")
# The last of these who may send a form is the one who does.
SIGNED_IN = ("admin", "service", "lead", "colleague", "owner", "viewer", *OUTSIDERS)
HOME = READERS._replace(newcomer=OK)
TESTED_APART = {"GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /live"}
# In tests/signin/. The first four need no session, and only a person can use the last.
TESTED_APART |= {"GET /sign-in/provider", "GET /sign-in/callback", "GET /invitation"}
TESTED_APART |= {"POST /invitation", "POST /approve"}
TESTED_APART |= {"GET /trials/{}/cancel"}  # In tests/trials/, since it needs a trial under way.

# Each POST is sent by the callers who are refused, and then by one who is allowed. The rows are
# ordered so that every allowed POST can succeed.
# fmt: off
TABLE = [Row(*line) for line in [
    (HOME,        "GET /"),
    (READERS,     "GET /fabrics/{fabric}"),
    (READERS,     "GET /fabrics/{fabric}?composition={composition}"),
    (ADMINS,      "POST /fabrics/{fabric}/discover"),
    (ADMINS,      "GET /fabrics/{fabric}/trials"),
    (ADMINS,      "POST /fabrics/{fabric}/trials", {"host": "host-13", "devices": "gpu22"}),
    (ADMINS,      "GET /trials/{trial}"),
    (ADMINS,      "POST /trials/{trial}/cancel"),
    (ADMINS,      "GET /backups"),
    (ADMINS,      "GET /support"),
    (ADMINS,      "GET /support/bundle"),
    (READERS,     "GET /devices"),
    (READERS,     "GET /devices/{device}"),
    (ADMINS,      "POST /devices/{device}", {"in_service": "true"}),
    (ADMINS,      "POST /devices/{device}/check"),
    (ADMINS,      "POST /devices/{device}/check/cancel"),
    (ADMINS,      "GET /devices/selected?id={device}"),
    (ADMINS,      "POST /devices/selected?action=enable&id={device}"),
    (ADMINS,      "GET /hosts/selected?id={host}"),
    (ADMINS,      "POST /hosts/selected?action=enable&id={host}"),
    (READERS,     "GET /hosts"),
    (READERS,     "GET /hosts/{host}"),
    (ADMINS,      "POST /hosts/{host}", {"in_service": "true"}),
    (ADMINS,      "GET /hosts/{host}/agentless"),
    (ADMINS,      "POST /hosts/{host}/agentless"),
    (READERS,     "GET /devices/{drive}"),
    (ADMINS,      "GET /devices/{drive}/declare-blank"),
    (ADMINS,      "GET /devices/{drive}/erase"),
    (ADMINS,      "GET /fabrics/{fabric}/declare-blank"),
    (ADMINS,      "GET /fabrics/{fabric}/erase"),
    (ADMINS,      "POST /devices/{drive}/declare-blank"),
    (ADMINS,      "POST /devices/{drive}/erase"),
    (ADMINS,      "POST /fabrics/{fabric}/declare-blank"),
    (ADMINS,      "POST /fabrics/{fabric}/erase"),
    (READERS,     "GET /advice?workload=llm&tokens=2e9"),
    (READERS,     "GET /estimate?gpus=2&single_gpu_rate=100"),
    (READERS,     "GET /estimate?composition={composition}&single_gpu_rate=100"),
    (READERS,     "GET /compose?gpu=1"),
    (READERS,     "GET /compose?gpu=1&host={host}"),
    (WRITERS,     "POST /compose", {"name": "new", "gpu": "1"}),
    (READERS,     "GET /compositions"),
    (ITS_READERS, "GET /compositions/{composition}"),
    (ITS_OWNER,   "GET /compositions/{composition}/renew"),
    (ITS_OWNER,   "POST /compositions/{composition}/renew", {"lease_seconds": "2d"}),
    (ITS_OWNER,   "GET /compositions/{idle}/resize?gpu=2"),
    (ITS_OWNER,   "POST /compositions/{idle}/resize", {"gpu": "2"}),
    (ITS_OWNER,   "GET /compositions/{broken}/repair"),
    (ITS_OWNER,   "POST /compositions/{broken}/repair"),
    (ITS_WRITERS, "GET /compositions/{composition}/share"),
    (ITS_OWNER,   "POST /compositions/{composition}/share", {"user": "{user}"}),
    (ITS_WRITERS, "GET /compositions/{composition}/unshare/{user}"),
    (ITS_OWNER,   "POST /compositions/{composition}/unshare/{user}"),
    (ITS_OWNER,   "POST /compositions/{composition}/scratch"),

    # Benchmarks and sweeps
    (READERS,     "GET /benchmarks"),
    (WRITERS,     "GET /benchmarks/new"),
    (ITS_OWNER,   "GET /benchmarks/new?composition={composition}"),
    (ITS_READERS, "GET /benchmarks/compare?id={result}&id={running}"),
    (ITS_READERS, "GET /benchmarks/{result}"),
    (ITS_READERS, "GET /benchmarks/{result}/report.html"),
    (ITS_OWNER,   "GET /benchmarks/{running}/cancel"),
    (READERS,     "GET /sweeps"),
    (WRITERS,     "GET /sweeps/new"),
    (ITS_READERS, "GET /sweeps/{sweep}"),
    (ITS_READERS, "GET /sweeps/{sweep}/report.html"),
    (ITS_READERS, "GET /sweeps/{sweep}/report.csv"),
    (ITS_OWNER,   "GET /sweeps/{sweep}/cancel"),
    (ITS_OWNER,   "POST /benchmarks/new", {"composition": "{composition}", "workload": "vgg19"}),
    (ITS_WRITERS, "POST /sweeps/new", {"project": "{project}", "name": "new"}),
    (ITS_OWNER,   "POST /sweeps/{sweep}/cancel"),
    (ITS_OWNER,   "POST /benchmarks/{running}/cancel"),

    # Jobs
    (READERS,     "GET /jobs"),
    (ITS_READERS, "GET /jobs/{job}"),
    (ITS_WRITERS, "GET /jobs/{job}/outputs/{output}"),
    (ITS_WRITERS, "GET /jobs/{job}/outputs.tar"),
    (ITS_OWNER,   "GET /jobs/{job}/cancel"),
    (ITS_OWNER,   "POST /jobs/{job}/cancel"),
    (ITS_OWNER,   "GET /jobs/{ended_job}/delete-outputs"),
    (ITS_OWNER,   "POST /jobs/{ended_job}/delete-outputs"),

    # Profiles, baselines, and the settings of hosts and devices
    (READERS,     "GET /profiles"),
    (READERS,     "GET /profiles/{profile}"),
    (ADMINS,      "GET /profiles/new"),
    (ADMINS,      "POST /profiles/new", {"name": "new", "gpu": "2"}),
    (ADMINS,      "GET /profiles/{profile}/edit"),
    (ADMINS,      "POST /profiles/{profile}/edit", {"gpu": "2"}),
    (ADMINS,      "GET /profiles/{profile}/remove"),
    (ADMINS,      "POST /profiles/{profile}/remove"),
    (READERS,     "GET /baselines"),
    (ITS_WRITERS, "GET /benchmarks/{result}/baseline"),
    (ITS_WRITERS, "POST /benchmarks/{result}/baseline"),
    (ITS_WRITERS, "POST /benchmarks/{result}/baseline/remove"),
    (ADMINS,      "GET /hosts/{storage_host}/settings"),
    (ADMINS,      "POST /hosts/{storage_host}/settings"),
    (ADMINS,      "POST /hosts/{storage_host}/forget-agent"),
    (ADMINS,      "GET /devices/{device}/settings"),
    (ADMINS,      "POST /devices/{device}/settings"),

    # Sheets
    (ADMINS,      "GET /fabrics/{fabric}/import"),
    (ADMINS,      "POST /fabrics/{fabric}/import", "name,row\ngpu0,7"),
    (READERS,     "GET /exports/devices.csv?fabric={fabric}"),
    (READERS,     "GET /exports/hosts.csv"),
    (ADMINS,      "GET /exports/site.yaml"),
    (WRITERS,     "GET /apply"),
    (WRITERS,     "POST /apply", "compositions: []"),
    (WRITERS,     "POST /apply/step", "no ticket"),
    (ITS_READERS, "GET /exports/usage.csv?project={project}"),
    (READERS,     "GET /exports/benchmarks.csv"),

    # Idle GPUs, costs and prices
    (READERS,     "GET /idle"),
    (ITS_READERS, "GET /idle?project={project}"),
    (READERS,     "GET /costs"),
    (ITS_READERS, "GET /costs?project={project}"),
    (ITS_READERS, "GET /exports/costs.csv?project={project}"),
    (READERS,     "GET /prices"),
    (ADMINS,      "POST /prices", {"kind": "gpu", "per_hour": "2"}),
    (ADMINS,      "GET /prices/{price}/remove"),
    (ADMINS,      "POST /prices/{price}/remove"),

    # The queue, projects, volumes, events, tokens and attention
    (READERS,     "GET /attention"),
    (READERS,     "GET /queue"),
    (READERS,     "GET /search?q=a"),
    (READERS,     "GET /events"),
    (ITS_READERS, "GET /events?project={project}"),
    (READERS,     "GET /projects"),
    (ITS_READERS, "GET /projects/{project}"),
    (ADMINS,      "GET /projects/new"),
    (ADMINS,      "POST /projects/new", {"name": "new"}),
    (ADMINS,      "POST /projects/{project}", {"highest_priority": "1"}),
    (ADMINS,      "GET /enrolments"),
    (ADMINS,      "POST /enrolments", {"fabric": "pod"}),
    (ADMINS,      "POST /enrolments/{enrolment}/withdraw"),
    (ADMINS,      "GET /tokens"),
    (ADMINS,      "GET /tokens?name={token}"),
    (ADMINS,      "GET /tokens/new"),
    (ADMINS,      "POST /tokens/new", {"name": "new", "role": "viewer"}),
    (ADMINS,      "GET /tokens/confirm"),
    (ADMINS,      "POST /tokens/confirm"),
    (ADMINS,      "POST /tokens/{token}/confirm"),
    (ADMINS,      "GET /tokens/{token}/revoke"),
    (ADMINS,      "POST /tokens/{token}/revoke"),
    (READERS,     "GET /volumes"),
    (WRITERS,     "GET /volumes/new"),
    (WRITERS,     "POST /volumes/new", {"name": "new", "size_gib": "1", "fabric": "{fabric}"}),
    (ITS_READERS, "GET /volumes/{volume}"),
    (ITS_WRITERS, "GET /volumes/{volume}/attach"),
    (ITS_OWNER,   "POST /volumes/{volume}/attach", {"composition": "{composition}"}),
    (ITS_OWNER,   "GET /volumes/{volume}/detach/{attachment}"),
    (ITS_OWNER,   "POST /volumes/{volume}/detach/{attachment}"),
    (ITS_OWNER,   "GET /volumes/{volume}/seal"),
    (ITS_OWNER,   "POST /volumes/{volume}/seal"),
    (ITS_OWNER,   "GET /volumes/{spare_volume}/grow"),
    (ITS_OWNER,   "POST /volumes/{spare_volume}/grow", {"size_gib": "101"}),
    (ITS_OWNER,   "GET /volumes/{spare_volume}/delete"),
    (ITS_OWNER,   "POST /volumes/{spare_volume}/delete"),

    # People
    (READERS,     "GET /people"),
    (ITS_COLLEAGUES, "GET /people/{user}"),
    (ADMINS,      "GET /people/new"),
    (ADMINS,      "POST /people/new", {"name": "new"}),
    (ADMINS,      "GET /people/{spare_user}/edit"),
    (ADMINS,      "POST /people/{spare_user}/edit", {"email": "spare@example.org"}),
    (THE_PERSON,  "GET /people/{user}/ssh-keys/new"),
    (THE_PERSON,  "POST /people/{user}/ssh-keys/new", {"public_key": "{public_key}"}),
    (THE_PERSON,  "GET /people/{user}/ssh-keys/{ssh_key}/remove"),
    (THE_PERSON,  "POST /people/{user}/ssh-keys/{ssh_key}/remove"),
    (THE_PERSON,  "GET /people/{user}/tokens/new"),
    (THE_PERSON,  "POST /people/{user}/tokens/new", {"name": "own"}),
    (ITS_LEADS,   "GET /projects/{project}/members"),
    (ITS_LEADS,   "POST /projects/{project}/members", {"user": "{spare_user}"}),
    (ITS_LEADS,   "GET /projects/{project}/members/{spare_user}/remove"),
    (ITS_LEADS,   "POST /projects/{project}/members/{spare_user}/remove"),
    (ADMINS,      "GET /people/{spare_user}/disable"),
    (ADMINS,      "POST /people/{spare_user}/disable"),
    (ADMINS,      "POST /people/{spare_user}/enable"),
    (ITS_OWNER,   "GET /people/{user}/handover"),
    (ITS_OWNER,   "POST /people/{user}/handover", {"work": "{idle}", "to_project": "on"}),

    # Notifications
    (THE_PERSON,  "GET /people/{user}/mail"),
    (THE_PERSON,  "POST /people/{user}/mail"),
    (ADMINS,      "GET /notifications"),
    (ADMINS,      "GET /notifications/new"),
    (ADMINS,      "POST /notifications/new", {"name": "new"} | ROUTE),
    (ADMINS,      "GET /notifications/{route}"),
    (ADMINS,      "POST /notifications/{route}"),
    (ADMINS,      "GET /notifications/{route}/test"),
    (ADMINS,      "POST /notifications/{route}/test"),
    (ADMINS,      "GET /notifications/{route}/remove"),
    (ADMINS,      "POST /notifications/{route}/remove"),

    # Signing in
    (HOME,        "GET /approve"),
    (ADMINS,      "POST /people/{spare_user}/invite"),
    (ADMINS,      "GET /groups"),
    (ADMINS,      "POST /groups", {"group": "lab", "project": "{project}"}),
    (ADMINS,      "GET /groups/{mapping}/remove"),
    (ADMINS,      "POST /groups/{mapping}/remove"),

    # The timeline and maintenance windows
    (READERS,     "GET /timeline"),
    (READERS,     "GET /timeline?fabric={fabric}&span=month"),
    (ADMINS,      "GET /maintenance/new?fabric={fabric}&starts_at=1h&ends_at=1h"),
    (ADMINS,      "POST /maintenance/new", {"fabric": "spare", "starts_at": "1h", "ends_at": "1h"}),
    (READERS,     "GET /maintenance/{window}"),
    (ADMINS,      "GET /maintenance/{window}/remove"),
    (ADMINS,      "POST /maintenance/{window}/remove"),

    # Registering, configuring, adopting, deleting and removing
    (ADMINS,      "GET /fabrics/new"),
    (ADMINS,      "GET /fabrics/new/{driver}"),
    (ADMINS,      "POST /fabrics/new/{driver}", {"name": "more", "config-topology": "shared-nvme"}),
    (ADMINS,      "GET /fabrics/{spare_fabric}/settings"),
    (ADMINS,      "POST /fabrics/{spare_fabric}/settings", {"config-topology": "orange-pod"}),
    (ADMINS,      "GET /hosts/{foreign_host}/adopt"),
    (ADMINS,      "POST /hosts/{foreign_host}/adopt", {"name": "legacy"}),
    (ADMINS,      "GET /devices/{missing_device}/delete"),
    (ADMINS,      "POST /devices/{missing_device}/delete"),
    (ADMINS,      "GET /hosts/{missing_host}/delete"),
    (ADMINS,      "POST /hosts/{missing_host}/delete"),
    (ADMINS,      "GET /fabrics/{fabric}/missing"),
    (ADMINS,      "POST /fabrics/{fabric}/missing"),
    (ADMINS,      "GET /fabrics/{spare_fabric}/remove"),
    (ADMINS,      "POST /fabrics/{spare_fabric}/remove"),

    # Releasing the owner's compositions
    (ITS_OWNER,   "GET /compositions/{stray}/release"),
    (ITS_OWNER,   "POST /compositions/{stray}/release"),

    # Last, since the other rows would fail after these
    (ADMINS,      "GET /fabrics/{fabric}/pause"),
    (ADMINS,      "POST /fabrics/{fabric}/pause"),
    (ADMINS,      "GET /fabrics/{fabric}/forget"),
    (ADMINS,      "GET /compositions/{composition}/forget"),
    (ADMINS,      "POST /compositions/{composition}/forget"),
    (ADMINS,      "GET /fabrics/{fabric}/resume"),
    (ADMINS,      "POST /fabrics/{fabric}/resume"),
]]
# fmt: on


def test_the_table_knows_every_route():
    served = {route(method, r.path) for r in routes() for method in r.methods - {"HEAD"}}

    assert served == {row.route for row in TABLE} | TESTED_APART


@pytest.mark.system
@on_sqlite
def test_pages_and_forms_allow_what_the_api_does(serve):
    site = fill(serve(**SETTINGS))
    browsers = {who: Browser(site.callers[who]) for who in (*SIGNED_IN, "nobody", "agent")}
    found = []

    for row in TABLE:
        method, url, fields = row.filled(site.references("id"))

        def send(who, method=method, url=url, fields=fields, **forged):
            browser = browsers[who]
            if method == "GET":
                return browser.try_open(url)
            browser.http.headers["X-CSRF-Token"] = forged.get("csrf", browser.csrf or "")
            if isinstance(fields, str):
                return browser.try_upload(url, fields)
            shown = browser.try_open(url).hidden  # Such as what a confirmation was about.
            return browser.try_submit(url, **{**shown, **(fields or {}), **forged})

        found += [f"{w}: {url}" for w in ("nobody", "agent") if send(w).path != "/sign-in"]
        if method == "POST" and send("admin", csrf=browsers["owner"].csrf).status != 403:
            found.append(f"{url} takes another session's CSRF token")
        admitted = [who for who in SIGNED_IN if getattr(row.answers, who) == OK]
        refused = [who for who in SIGNED_IN if who not in admitted]
        if method == "POST":
            admitted = [who for who in admitted if who not in OUTSIDERS][-1:]
        for who in refused + admitted:
            page = send(who)
            # A caller who may neither see nor change a thing can get 403 or 404.
            if page.status not in ((200,) if who in admitted else (403, 404)):
                found.append(f"{who}: {method} {url} was answered {page.status}: {page.alert}")
            if who in OUTSIDERS:
                sent, text = f"{url} {fields}", page.reply.text
                told = [word for word in site.secrets() if word in text and word not in sent]
                found += [f"{who}: {method} {url} was told of {word}" for word in told]

    assert not found, "\n".join(found)


@pytest.mark.system
@on_sqlite
def test_no_page_links_to_one_that_its_reader_is_refused(serve):
    site = fill(serve(**SETTINGS))
    requests = [row.filled(site.references("id")) for row in TABLE]
    found = []

    for who in ("lead", "colleague", "newcomer", "viewer"):
        browser = Browser(site.callers[who])
        pages = {url: browser.try_open(url) for method, url, _ in requests if method == "GET"}
        links = {
            tag["href"]: url
            for url, page in pages.items()
            for tag in page.tags
            if tag["tag"] == "a" and "href" in tag
        }
        # /docs and /manual are open to all, and the devices' pages are many and alike.
        for link, url in links.items():
            if link.startswith("/") and not link.startswith(("/docs", "/manual", "/devices/")):
                page = pages.get(link) or browser.try_open(link)
                found += [f"{who}: {url} links to {link}"] if page.status in (403, 404) else []

    assert not found, "\n".join(found)
