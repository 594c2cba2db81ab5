import pytest

from tests.support.api import chassis


@pytest.fixture
def pool(api):
    """Two chassis of four A100s (gpu0-3 and gpu4-7), two drives and six hosts."""
    topology = chassis(4, 4, hosts=6)
    drives = {"kind": "nvme", "model": "SSD", "capacity_gib": 1000, "switch": "tor", "count": 2}
    api.add_fabric(topology=topology | {"devices": [*topology["devices"], drives]})
    return api
