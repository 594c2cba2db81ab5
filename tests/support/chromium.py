"""A real browser that can reach the test's servers and nothing else."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

_PATIENCE = 120_000  # It shares two cores with guests under emulation.


@contextmanager
def chromium(url, *others, **options):
    """A page. At the end, nothing may have been asked of another server, or gone wrong in it."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    faults, allowed = [], tuple(f"{each}/" for each in (url, *others))

    def block(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=program, args=[no_names])
        page = browser.new_page(base_url=url, **options)
        page.set_default_timeout(_PATIENCE)
        expect.set_options(timeout=_PATIENCE)
        page.route(lambda address: not address.startswith(allowed), block)
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert faults == []
