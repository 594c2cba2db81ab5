import json
import socket
import ssl
import stat
import subprocess
import sys
from contextlib import closing

import httpx
import psutil
import pytest
import trustme

from tests.support.api import Api, eventually
from tests.support.postgres import GUARDED
from tests.support.processes import ADMIN_TOKEN, ROOT, await_ready, environment, free_port


def cli(*arguments, **settings):
    command = [sys.executable, "-m", "rackweave", *arguments]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True)


@pytest.mark.system
def test_a_first_start_listens_on_loopback_and_makes_a_token_that_the_cli_finds(
    processes, tmp_path
):
    command = ["sh", "-c", 'ulimit -Sn 256 && exec "$0" -m rackweave serve --port 0']
    server = processes.start([*command, sys.executable], environment())
    eventually((tmp_path / "data/url").exists)

    assert "admin" in cli("whoami").stdout

    token_file = tmp_path / "data/admin-token"
    assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
    assert token_file.read_text().strip() not in server.log.read_text()
    sockets = psutil.Process(server.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
    soft, hard = psutil.Process(server.pid).rlimit(psutil.RLIMIT_NOFILE)
    assert soft == hard > 256
    # In a process of its own, where no test has already completed the description.
    served = Api((tmp_path / "data/url").read_text().strip(), None).http.get("/openapi.json")
    assert served.json() == json.loads((ROOT / "openapi/openapi.json").read_text())


@pytest.mark.system
def test_it_serves_tls_and_the_cli_trusts_only_the_sites_ca(processes, tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    files = ("--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")

    server = processes.rackweave("serve", "--port", port, *files, admin_token=ADMIN_TOKEN)

    url = f"https://127.0.0.1:{port}"
    api = Api(url, None, ssl.create_default_context(cafile=tmp_path / "ca.pem"))
    with closing(api.http):
        await_ready(server, api)
    assert cli("whoami", url=url, token=ADMIN_TOKEN, ca_cert=tmp_path / "ca.pem").returncode == 0
    assert "certificate verify failed" in cli("whoami", url=url, token=ADMIN_TOKEN).stderr
    with pytest.raises(httpx.TransportError):
        Api(url.replace("https", "http"), ADMIN_TOKEN).get("whoami")


@pytest.mark.system
def test_a_start_that_cannot_work_says_why_without_a_traceback_or_a_password(postgres):
    no_database = f"postgresql://rackweave:hunter2@127.0.0.1:{postgres.port}/absent"
    wrong_password = no_database.replace("rackweave:", f"{GUARDED}:")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcomes = {
            "Address already in use": cli("serve", "--port", str(taken.getsockname()[1])),
            "for TLS": cli("serve", "--port", "0", "--tls-cert", "missing.pem"),
            "RACKWEAVE_LEASE_SECONDS": cli("serve", lease_seconds="soon"),
            "RACKWEAVE_DATABASE_URL": cli("serve", database_url="mysql://u:hunter2@127.0.0.1/d"),
            "does not exist": cli("serve", "--port", "0", database_url=no_database),
            "refuses the user or the password": cli(
                "serve", "--port", "0", database_url=wrong_password
            ),
        }

    for cause, outcome in outcomes.items():
        assert outcome.returncode != 0
        assert cause in outcome.stderr
        assert "Traceback" not in outcome.stderr
        assert "not answering" not in outcome.stderr
        assert "hunter2" not in outcome.stderr
