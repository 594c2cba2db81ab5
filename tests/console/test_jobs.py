import io
import tarfile

from tests.support.console import Browser
from tests.support.user_jobs import JobAgent, ended, run_job

MARKUP = "<script>alert(1)</script>"
CURVE = [{"step": n, "seconds": n, "loss": 3 / n, "validation_loss": None} for n in (1, 2)]


def test_a_job_is_watched_cancelled_and_downloaded(local_pod):
    agent, browser = JobAgent(local_pod), Browser(local_pod)
    assert "No jobs yet" in browser.open("/jobs").text
    job = run_job(local_pod, name="train", arguments=[MARKUP])
    page = f"/jobs/{job['id']}"
    files = {"a/page.html": MARKUP.encode(), "b.pt": bytes(1000)}
    figures = {"rate": 123.0, "unit": "tokens/s", "curve": CURVE, "metrics": {"accuracy": 0.5}}
    agent.start().save(files).say(lines=[MARKUP], job_measurement=figures)

    shown = browser.open(page).text
    assert all(each in shown for each in ("123", "accuracy", "Loss", "a/page.html", MARKUP))
    assert MARKUP not in browser.http.get(page).text + browser.http.get("/jobs").text

    browser.submit(f"{page}/cancel")
    agent.stop_when_told()
    assert ended(local_pod, job)["state"] == "cancelled"
    with tarfile.open(fileobj=io.BytesIO(browser.http.get(f"{page}/outputs.tar").content)) as tar:
        found = {each.name.partition("/")[2]: tar.extractfile(each).read() for each in tar}
    assert found == files
    digest = local_pod.items(f"jobs/{job['id']}/outputs")[0]["digest"]
    one = browser.http.get(f"{page}/outputs/{digest}", params={"name": 'a "é".pt'})
    saved_as = "attachment; filename*=UTF-8''a%20%22%C3%A9%22.pt"
    assert (one.text, one.headers["content-disposition"]) == (MARKUP, saved_as)
    browser.submit(f"{page}/delete-outputs")
    assert "They were deleted" in browser.open(page).text
