"""Starting trials, and reading their reports."""

from tests.support.api import SETTLE, eventually

PARTS = ("gpu0", "gpu1", "gpu2", "nvme0")


def try_trial(api, *devices, host="host-1", wait=0, fabric="pod", **spec):
    body = {"host": host, "devices": list(devices or PARTS), **spec}
    return api.attempt("POST", f"fabrics/{fabric}/trials", body, wait=wait)


def start_trial(api, *devices, **spec):
    reply = try_trial(api, *devices, **spec)
    assert reply.status_code == 202, reply.text
    return reply.json()


def ended(api, trial):
    found = api.get(f"trials/{trial['id']}", wait=SETTLE)
    assert found["ended_at"], found["reason"]
    return found


def run_trial(api, *devices, **spec):
    return ended(api, start_trial(api, *devices, **spec))


def held_up(api, trial, words):
    def matching():
        now = api.get(f"trials/{trial['id']}")
        return words in (now["reason"] or "") and now

    return eventually(matching)


def checks_that(outcome, trial):
    return {check["name"] for check in trial["checks"] if check["outcome"] == outcome}
