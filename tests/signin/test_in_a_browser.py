"""Whole sign-ins in Chromium, under the console's content security policy."""

import re

import pytest
from playwright.sync_api import expect

from tests.signin.steps import invite
from tests.support.api import eventually
from tests.support.chromium import chromium
from tests.support.marks import on_sqlite


@pytest.mark.system
@on_sqlite
def test_a_researcher_signs_a_terminal_in_and_a_guest_accepts_a_link(
    sso, provider, processes, tmp_path
):
    sso.add_fabric()
    sso.post("users", {"name": "guest"})
    provider.knows("ada", "lab")
    home = {"data_dir": tmp_path / "home"}
    login = processes.rackweave("login", provider.public_url, **home)
    shown = r"open (\S+)\s+and enter the code (\S+)\n"
    address, code = eventually(lambda: re.search(shown, login.log.read_text())).groups()

    with chromium(provider.public_url, provider.url) as page:

        def press(name):
            page.get_by_role("button", name=name).click()

        page.goto(address)
        page.get_by_role("link", name="Sign in with your organisation").click()
        page.fill("[name=login]", "ada")
        page.fill("[name=password]", "any")
        press("Sign-in")
        press("Continue")
        page.fill("[name=code]", code)
        press("Continue")
        press("Approve")
        assert login.wait(60) == 0
        assert processes.rackweave("compose", "big", "--gpus", 2, **home).wait(60) == 0

        press("Sign out")
        expect(page).to_have_title("Sign in · Rackweave")
        page.goto(invite(sso, "guest"))
        press("I have none")
        expect(page.locator(".account")).to_contain_text("guest")
        page.goto(invite(sso, "ada@example.org"))
        press("Link my organisation's account")
        expect(page.locator(".account")).to_contain_text("ada@example.org")

    big = sso.get("compositions/big")
    assert (big["owner"], big["project"]) == ("ada@example.org", "vision")
