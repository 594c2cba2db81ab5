import pytest

from tests.support import receivers
from tests.support.api import with_drives
from tests.support.notifications import SETTINGS, add_route


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def api(serve):
    return serve(**SETTINGS)


@pytest.fixture
def pod(api):
    api.add_fabric(topology=with_drives(2))
    return api


@pytest.fixture
def mailbox():
    with receivers.mailbox() as box:
        yield box


@pytest.fixture
def receiver():
    with receivers.receiver() as server:
        yield server


@pytest.fixture
def ada(mailbox, pod):
    """A member of the project `lab`, on a site whose route `mail` leads to `mailbox`."""
    add_route(pod, "mail", "email", mailbox.url)
    pod.post("projects", {"name": "lab"})
    return pod.as_person("ada@example.org", "lab")
