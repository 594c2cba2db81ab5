"""A misspelt name gets the nearest one that the caller may see."""

from tests.support.api import chassis, lines, refused
from tests.support.marks import on_sqlite


def suggested(api, path):
    detail = refused(api.attempt("GET", path), 404, "not_found")["detail"]
    return detail.partition("did you mean ")[2].strip("'?") or None


def test_each_kind_of_name_is_suggested_but_never_from_another_project(pod):
    stranger = pod.as_member("other")
    pod.post("projects", {"name": "vision"})
    ada = pod.as_person("adeline", "vision")
    ada.compose("big", lines(gpu=1))
    pod.post("profiles", {"name": "dl-16", "devices": lines(gpu=16)})
    shared = {"fabrics/pdo": "pod", "hosts/host1": "host-1", "devices/GPU12": "gpu12"}
    private = {"compositions/bgi": "big", "projects/visoin": "vision", "users/adelin": "adeline"}

    for path, meant in (shared | {"profiles/dl16": "dl-16"}).items():
        assert suggested(stranger, path) == meant
    for path, meant in private.items():
        assert [suggested(who, path) for who in (ada, pod, stranger)] == [meant, meant, None]
    for path in ("volumes/big", "sweeps/big", "jobs/big", "devices/banana"):
        assert suggested(ada, path) is None
    assert "did you mean 'tests'" in ada.attempt("DELETE", "tokens/tets").text
    assert "did you mean" not in ada.attempt("DELETE", "tokens/other-membr").text


@on_sqlite
def test_an_old_name_is_found_among_more_than_are_compared(api):
    api.add_fabric(topology=chassis(600))

    assert suggested(api, "devices/gpu12x") == "gpu12"
