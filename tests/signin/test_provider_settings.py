"""The provider's settings, and the way to it through proxies and a site's own CA."""

import json
import os
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from rackweave.domain.errors import Refusal
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.signin.steps import visitor

CLIENT = {"oidc_client_id": "rackweave", "public_url": "https://rack.test"}


@pytest.mark.parametrize(
    ("settings", "blamed"),
    [
        ({"oidc_issuer": "https://idp.test", "public_url": "https://rack.test"}, "OIDC_CLIENT_ID"),
        ({"oidc_issuer": "https://idp.test", "oidc_client_id": "rackweave"}, "PUBLIC_URL"),
        (CLIENT, "OIDC_ISSUER: required"),
        ({"oidc_issuer": "http://idp.test", **CLIENT}, "OIDC_ISSUER: must start with https"),
        ({"oidc_issuer": "idp.test", **CLIENT}, "OIDC_ISSUER: must start with https"),
    ],
)
def test_incomplete_settings_are_refused_by_name(settings, blamed):
    with pytest.raises(Refusal, match=f"^RACKWEAVE_{blamed}"):
        ServerSettings.load(**settings)


@pytest.fixture
def issuer(tmp_path):
    """A provider's configuration, served under a certificate of the CA in ca.pem."""

    class Configuration(BaseHTTPRequestHandler):
        def do_GET(self):
            ends = ("authorization_endpoint", "token_endpoint", "jwks_uri")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"issuer": url} | dict.fromkeys(ends, url)).encode())

    ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Configuration) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        url = f"https://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield url
        server.shutdown()


def start(**settings):
    with serving(**CLIENT, **settings) as api:
        return visitor(api.url).http.get("/sign-in/provider", follow_redirects=False)


def test_a_provider_needs_a_trusted_certificate_and_its_own_name(issuer, tmp_path):
    trusting = {"ca_cert": tmp_path / "ca.pem"}
    reply = start(oidc_issuer=f"{issuer}/", **trusting)

    assert reply.headers["location"].startswith(f"{issuer}?response_type=code")
    assert "scope=openid+email+profile&" in reply.headers["location"]
    assert reply.headers["set-cookie"].startswith("__Host-")
    assert "CERTIFICATE_VERIFY_FAILED" in start(oidc_issuer=issuer).text
    assert f"calls itself {issuer}" in start(oidc_issuer=f"{issuer}/realm", **trusting).text


def test_a_provider_is_called_through_the_outbound_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", proxy := f"http://127.0.0.1:{dead.getsockname()[1]}")

        assert f"through the proxy {proxy}" in start(oidc_issuer="https://idp.test").text
