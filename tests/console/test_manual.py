"""The server shows the manual itself, and the console's errors lead into it."""

import re

import httpx

from rackweave.domain.errors import Code
from tests.support.console import Browser
from tests.support.processes import ROOT


def test_the_manual_needs_no_sign_in_and_nothing_from_another_host(local_pod):
    page = httpx.get(f"{local_pod.url}/manual", follow_redirects=True)

    assert page.status_code == 200
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
    needed = re.findall(r'<(?:script|link|img)[^>]* (?:src|href)="([^"]+)"', page.text)
    assert len(needed) >= 3
    for address in map(page.url.join, [*needed, "search/search_index.json"]):
        assert address.netloc == page.url.netloc
        assert httpx.get(address).status_code == 200


def test_an_error_links_to_its_explanation(local_pod):
    refused = Browser(local_pod).try_open("/compositions/gone")

    (link,) = [tag["href"] for tag in refused.tags if "errors.html" in tag.get("href", "")]

    assert link == "/manual/reference/errors.html#not_found"
    explained = httpx.get(local_pod.url + link).text
    assert [code for code in Code if f'id="{code}"' not in explained] == []


def test_every_link_from_a_template_leads_to_a_page_of_the_manual():
    templates = ROOT.glob("service/rackweave/console/templates/**/*.html")
    links = [
        link for t in templates for link in re.findall(r"url\('manual', (.*?)\)", t.read_text())
    ]
    pages = [ROOT.joinpath("docs", *re.findall(r"'(.*?)'", link)) for link in links]

    assert len(pages) >= 3
    assert [page for page in pages if not page.with_suffix(".md").exists()] == []
