"""Starting, watching and cancelling runs and sweeps in the console."""

from tests.support.api import eventually, names
from tests.support.charts import charts_in
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, measured

PROGRESS = {"step": 7, "total_steps": 70, "loss": 2.5, "rate": 1234.0, "unit": "images/s"}


def titles(page):
    return [chart.title for chart in charts_in(page.reply.text)]


def test_a_run_is_started_from_a_form_and_watched_to_its_result(pod):
    browser = Browser(pod)
    assert "Nothing has been measured yet" in browser.open("/benchmarks").text
    assert "No composition is ready" in browser.open("/benchmarks/new").text
    big = pod.compose(host="host-1")
    assert big["id"] in browser.open("/benchmarks/new").reply.text
    form = "/benchmarks/new?composition=big"
    assert "No agent is online on host-1" in browser.open(form).text
    crew = Crew(pod)
    assert "No agent" not in browser.open(form).text

    refused = browser.try_submit(form, workload="resnet50", batch_size="lots", steps="60")
    assert (refused.status, refused.alert.split(":")[0]) == (422, "Batch per GPU")
    assert {"lots", "60"} <= {tag.get("value") for tag in refused.tags}
    typed = {"batch_size": " 64", "target_loss": "1.5", "timeout_seconds": "2h", "steps": ""}
    page = browser.submit(form, workload="resnet50", images="/data/a", **typed)
    assert "waiting for host-1 to take it" in page.text
    run = crew.start()
    assert (page.path, run["timeout_seconds"]) == (f"/benchmarks/{run['id']}", 7200)
    goal = {"mode": "time_to_loss", "target_loss": 1.5}
    assert run["parameters"] == {"batch_size": 64, "data": {"images": "/data/a"}, **goal}

    for first in (1, 101, 201):
        lines = [f"{MARKUP} {number}." for number in range(first, first + 100)]
        crew.agents["host-1"].report(run, first_line=first, lines=lines, progress=PROGRESS)
    live = browser.open(page.path)
    assert titles(live) == ["Throughput", "Loss"]
    for said in ("training, 7 of 70", "1,234", "The fabric is simulated", f"299. {MARKUP} 300."):
        assert said in live.text
    assert " 100." not in live.text
    assert f"{MARKUP} 100." in browser.open(page.path, cursor=101).text

    crew.finish(run, lambda job: measured(job, 4321, bottleneck="storage", verdict=MARKUP))
    assert f"Limited by storage: {MARKUP}" in browser.open(page.path).text
    assert "4,321 images/s" in browser.open("/benchmarks", workload="resnet50").text
    assert "No run matches" in browser.open("/benchmarks", state="failed").text
    file = pod.attempt("GET", f"benchmarks/{run['id']}/report.html")
    downloaded = browser.open(f"{page.path}/report.html").reply
    assert downloaded.text == file.text
    assert downloaded.headers["content-security-policy"] == file.headers["content-security-policy"]
    assert "already succeeded" in browser.try_submit(f"{page.path}/cancel").alert
    assert ".chart" in browser.open("/static/charts.css").reply.text

    path = f"/benchmarks/{pod.benchmark()['id']}/cancel"
    assert "it will have no result" in browser.open(path).text
    assert "cancelled by admin" in browser.submit(path).text


@on_sqlite
def test_a_sweep_is_planned_started_charted_and_cancelled(pod):
    browser, crew = Browser(pod), Crew(pod)
    assert "No sweeps yet" in browser.open("/sweeps").text
    suite = browser.open("/sweeps/new", suite="orange-pod", only=["scaling", "p2p"])
    assert "4 points to run, at small size" in suite.text
    assert "GPUs per node: must" in browser.open("/sweeps/new", gpus=f"1, {MARKUP}").text
    assert "needs your data" in browser.open("/sweeps/new", storage="staged").text
    strategies = ["replicated", "parameter_server_cpu"]
    plan = browser.open("/sweeps/new", name="mine", gpus="2, 4", strategy=strategies)
    assert "4 points to run" in plan.text
    assert pod.items("sweeps") == []

    shown = [tag for tag in plan.tags if tag.get("type") == "hidden"]
    sent = {t["name"]: [s["value"] for s in shown if s["name"] == t["name"]] for t in shown}
    page = browser.submit("/sweeps/new", **sent)
    assert "already running a sweep 'mine'" in browser.try_submit("/sweeps/new", **sent).alert
    first = crew.finish(crew.start())
    second = crew.start()

    live = browser.open(page.path)
    assert "1 of 4 points ended" in live.text
    assert titles(live) == [f"ResNet-50 throughput by {axis}" for axis in ("GPU count", "strategy")]
    assert {f"/benchmarks/{run['id']}" for run in (first, second)} <= {
        tag.get("href") for tag in live.tags
    }
    assert "mine running 1 of 4" in browser.open("/benchmarks").text
    assert "3 points of 4 will have no result" in browser.open(f"{page.path}/cancel").text
    assert "cancelled by admin" in browser.submit(f"{page.path}/cancel").text
    assert first["id"] in browser.open(f"{page.path}/report.csv").reply.text
    assert titles(browser.open(f"{page.path}/report.html")) == titles(live)


@on_sqlite
def test_a_language_model_is_started_from_the_form_and_shows_its_utilisation(pod):
    pod.compose(host="host-1")
    browser, crew = Browser(pod), Crew(pod)
    chosen = {"model_size": "8b", "precision": "fp8", "strategy": "sharded"}

    page = browser.submit(
        "/benchmarks/new?composition=big", workload="llm", text="/data/a", **chosen
    )
    run = crew.start()
    crew.finish(run, lambda job: measured(job, 4321, model_flops_utilization=0.57, peak_tflops=989))

    assert run["parameters"] == {"data": {"text": "/data/a"}, **chosen}
    shown = browser.open(page.path).text
    assert ("Model FLOPs utilisation 57" in shown, "989 TFLOP/s" in shown) == (True, True)


def test_ticked_runs_are_compared_and_take_the_less_usual_settings(local_pod):
    local_pod.compose(host="host-1")
    browser, crew = Browser(local_pod), Crew(local_pod)
    form = browser.open("/benchmarks/new?composition=big").filled | {"composition": "big"}
    for seed, rate in (1, 1000), (2, 1250):
        browser.submit("/benchmarks/new", **form | {"seed": seed, "fast": "false"})
        run = crew.start()
        assert run["parameters"] == {"seed": seed, "fast": False}
        crew.finish(run, lambda job, r=rate, s=seed: measured(job, r, settings={"seed": s}))
    ticked = [box["value"] for box in browser.open("/benchmarks").having("tick")]

    shown = browser.open("/benchmarks/compare", id=ticked).text

    assert "against the first 100.0% 80.0%" in shown
    assert "They differ in Seed 2 1" in shown
    assert shown.count("simulated fabric") == 2
    assert "Choose two runs or more" in browser.open("/benchmarks/compare", id=ticked[0]).text


def test_a_sweep_takes_every_axis_and_its_hardware_from_the_form(local_pod):
    Crew(local_pod, "host-1", "host-2")
    typed = {"workload": ["resnet50", "vgg19"], "gpus": "2", "p2p": ["True", "False"]}
    typed |= {"precision": "fp32", "seed": 7, "nvme": 1, "hosts": "host-2", "timeout_seconds": "2h"}

    Browser(local_pod).submit("/sweeps/new", name="mine", **typed)

    points = local_pod.get("sweeps/mine/report")["points"]
    assert {(each["workload"], each["p2p"], each["precision"]) for each in points} == {
        (workload, p2p, "fp32") for workload in typed["workload"] for p2p in (True, False)
    }
    (run,) = eventually(lambda: local_pod.items("benchmarks"))
    assert (run["hosts"], run["timeout_seconds"], run["parameters"]["seed"]) == (
        ["host-2"],
        7200,
        7,
    )
    assert names(local_pod.get(f"compositions/{run['composition_id']}"), "nvme")


def test_the_estimate_page_gives_the_figure_of_the_api(local_pod):
    asked = {"workload": "vgg19", "gpus": 8, "nodes": 2, "batch_size": 64}
    asked |= {"single_gpu_rate": 900, "network_gbits_per_s": 10}
    browser = Browser(local_pod)
    form = browser.open("/estimate").filled

    shown = browser.open("/estimate", **form | asked).text

    assert f"≈ {local_pod.post('estimates', asked)['rate']:,.0f} images/s, estimated" in shown
    assert "Type one GPU's rate" in browser.open("/estimate", gpus=2).text
