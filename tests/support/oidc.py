"""npm's oidc-provider, started from the folder that TEST_OIDC_PROVIDER names."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.api import eventually
from tests.support.processes import free_port

SECRET = "a secret: with +/% in it"


class Provider:
    def __init__(self, folder, public_url):
        if "TEST_OIDC_PROVIDER" not in os.environ:
            pytest.skip("TEST_OIDC_PROVIDER does not name a folder with npm's oidc-provider")
        self._port, self._file, self._log = free_port(), folder / "orders.json", folder / "log"
        self.url, self.public_url = f"http://127.0.0.1:{self._port}", public_url
        self.settings = {
            "oidc_issuer": self.url,
            "oidc_client_id": "rackweave",
            "oidc_client_secret": SECRET,
            "public_url": public_url,
        }
        self.reset()

    def start(self):
        script, packages = Path(__file__).with_name("oidc_provider.mjs"), "TEST_OIDC_PROVIDER"
        redirect = f"{self.public_url}/sign-in/callback"
        command = ["node", script, os.environ[packages], str(self._port), redirect, SECRET]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen([*command, self._file], stdout=log, stderr=log)
        eventually(lambda: "listening" in self._log.read_text() or self._process.poll())
        assert self._process.poll() is None, self._log.read_text()

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def reset(self):
        self._orders = {}
        self.order(people={})

    def order(self, **orders):
        """Set what oidc_provider.mjs reads: `only_in_userinfo`, `forge` or `userinfo`."""
        self._orders |= orders
        self._file.write_text(json.dumps(self._orders))

    def knows(self, sub, *groups, **claims):
        """Set a person's claims. A claim of None is left out."""
        usual = {"email": f"{sub}@example.org", "email_verified": True, "groups": groups}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        self.order(people=self._orders["people"] | {sub: claims})

    def authorize(self, http, start, sub):
        """Go through its pages from this address, and return the callback that it ends with."""
        reply = http.get(start, follow_redirects=False)
        while True:
            if reply.is_redirect:
                if (url := str(reply.next_request.url)).startswith(self.public_url):
                    return url
                reply = http.get(url, follow_redirects=False)
            else:
                assert (reply.status_code, reply.url.port) == (200, self._port), reply.text
                prompt = "login" if 'name="login"' in reply.text else "consent"
                form = {"prompt": prompt, "login": sub, "password": "any"}
                reply = http.post(reply.url, data=form, follow_redirects=False)
