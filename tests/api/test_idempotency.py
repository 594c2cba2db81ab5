from tests.support.api import SETTLE, lines, refused

KEY = {"Idempotency-Key": "attempt-1"}
BIG = {"name": "big", "devices": lines(gpu=16)}


def test_a_repeated_post_gets_the_first_reply_and_does_nothing_more(api):
    for path, body in [
        ("fabrics", {"name": "pod", "driver": "mock", "config": {"topology": "orange-pod"}}),
        ("compositions", BIG),
        ("benchmarks", {"composition": "big", "workload": "resnet50"}),
        ("projects", {"name": "lab"}),
    ]:
        key = {"Idempotency-Key": path}
        first = api.attempt("POST", path, body, key)
        count = len(api.items(path))

        again = api.attempt("POST", path, dict(reversed(body.items())), key)

        assert first.is_success
        assert (again.status_code, again.json()) == (first.status_code, first.json())
        assert len(api.items(path)) == count


def test_a_repeat_can_wait_for_the_outcome(pod):
    pod.attempt("POST", "compositions", BIG, KEY)

    assert pod.attempt("POST", "compositions", BIG, KEY, wait=SETTLE).json()["state"] == "ready"


def test_a_key_cannot_be_used_for_another_request(pod):
    pod.attempt("POST", "compositions", BIG, KEY)

    reply = pod.attempt("POST", "compositions", {**BIG, "name": "other"}, KEY)

    refused(reply, 422, "idempotency_key_reused")


def test_a_refused_request_can_be_sent_again_with_its_key(pod):
    pod.compose("hog")
    assert pod.attempt("POST", "compositions", BIG, KEY).status_code == 409

    pod.release("hog")

    assert pod.attempt("POST", "compositions", BIG, KEY).status_code == 202


def test_one_tokens_key_does_not_show_its_reply_to_another(pod):
    pod.attempt("POST", "compositions", BIG, KEY)

    reply = pod.as_member("lab").attempt("POST", "compositions", BIG, KEY)

    refused(reply, 409, "insufficient_capacity")
