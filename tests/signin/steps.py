"""What people do in order to sign in, without a real browser."""

import httpx

from tests.support.api import Api
from tests.support.console import Browser, Page


def visitor(url):
    """A browser that is not signed in."""
    return Browser(Api(url, None))


def arrive(browser, page):
    """Note the page that a sign-in ended on, and the session's token for forms."""
    browser.first, browser.csrf = page, page.hidden.get("csrf")
    return browser


def sign_in(provider, sub, start=None, browser=None):
    browser = browser or visitor(provider.public_url)
    callback = provider.authorize(browser.http, start or "/sign-in/provider", sub)
    return arrive(browser, Page(browser.http.get(callback)))


def open_link(link):
    browser = visitor(link.partition("/invitation")[0])
    return arrive(browser, browser.try_submit("/invitation", link=link))


def is_signed_in(browser):
    return browser.try_open("/approve").path.endswith("/approve")


def invite(api, name):
    return api.post(f"users/{name}/invitations")["secret_link"]


def tokenless(api, step, **body):
    return httpx.post(f"{api.url}/sign-ins/{step}", json=body, trust_env=False)


def claim(api, link_or_code):
    return tokenless(api, "token", secret=link_or_code.rpartition("#")[2], machine="laptop")


def logged_in(api, link_or_code):
    return Api(api.url, claim(api, link_or_code).json()["token"]["secret"])


def roles(api, name):
    person = api.get(f"users/{name}")
    found = {each["project"]: each["role"] for each in person["projects"]}
    return found | ({"site": "admin"} if person["admin"] else {})
