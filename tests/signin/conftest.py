import httpx
import pytest

from tests.support import oidc, proxy


@pytest.fixture(scope="session")
def front():
    """A reverse proxy, whose address the provider can be told before any server has one."""
    with proxy.running() as running:
        yield running


@pytest.fixture(scope="session")
def started_provider(front, tmp_path_factory):
    provider = oidc.Provider(tmp_path_factory.mktemp("oidc"), f"{front.url}/rw")
    provider.start()
    yield provider
    provider.stop()


@pytest.fixture
def provider(started_provider):
    started_provider.reset()
    return started_provider


@pytest.fixture
def serve_sso(serve, provider, front):
    """Starts a server with the provider, under the path /rw. The group `lab` is in `vision`."""

    def start(**settings):
        api = serve(**provider.settings | settings)
        front.point_at(httpx.URL(api.url).port)
        if "vision" not in [project["name"] for project in api.items("projects")]:
            api.post("projects", {"name": "vision"})
            api.call("POST", "group-mappings", {"group": "lab", "project": "vision"})
        return api

    return start


@pytest.fixture
def sso(serve_sso):
    return serve_sso()
