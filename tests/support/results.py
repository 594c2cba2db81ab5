from tests.support.api import SETTLE, eventually


def succeeded(api, run, patience=2 * SETTLE):
    """Its result, once it has one."""

    def ended():
        now = api.get(f"benchmarks/{run['id']}", wait=SETTLE)
        return now["ended_at"] and now

    benchmark = eventually(ended, patience)
    assert benchmark["state"] == "succeeded", (benchmark["reason"], api.log(run))
    return benchmark["result"]
