"""The rule by which the CLI and the console lay typed values over a profile or a composition."""

import pytest

from rackweave.domain.compositions import overlay

A100 = {"kind": "gpu", "count": 2, "model": "A100", "labels": {"rack": "B4"}}
NIC = {"kind": "nic", "count": 1}
MEMORY = {"kind": "memory", "total_gib": 512}


@pytest.mark.parametrize(
    ("request_", "changes", "expected"),
    [
        ([A100, NIC], {"gpu": {"count": 8}}, [A100 | {"count": 8}, NIC]),
        ([A100, NIC], {"gpu": {"count": 0}}, [NIC]),
        ([NIC], {"gpu": {"count": 0, "model": "A100"}}, [NIC]),
        ([A100], {"gpu": {"model": None, "labels": {"rack": ""}}}, [{"kind": "gpu", "count": 2}]),
        ([A100], {"gpu": {"labels": {"u": "7"}}}, [A100 | {"labels": {"rack": "B4", "u": "7"}}]),
        ([MEMORY], {"memory": {"count": 2}}, [{"kind": "memory", "count": 2}]),
        ([MEMORY], {"memory": {"model": "CXL"}}, [MEMORY | {"model": "CXL"}]),
        ([A100, {"device": "held"}], {"gpu": {"model": "H"}}, [A100 | {"count": 3, "model": "H"}]),
        ([{"device": "other"}], {"nic": {"count": 1}}, [{"device": "other"}, NIC]),
    ],
)
def test_only_what_is_mentioned_changes(request_, changes, expected):
    assert overlay.overlaid(request_, changes, {"held": "gpu"}) == expected


def test_what_cannot_be_said_in_one_line_is_refused():
    with pytest.raises(overlay.SeveralWays):
        overlay.overlaid([A100, A100 | {"model": "V100"}], {"gpu": {"count": 1}}, {})
    with pytest.raises(overlay.NoAmount):
        overlay.overlaid([NIC], {"gpu": {"model": "A100"}}, {})
