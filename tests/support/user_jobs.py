"""Users' jobs as tests start them, and an agent for them that is played by the test."""

from tests.support.api import SETTLE, eventually, lines
from tests.support.played_agent import PlayedAgent

CODE = b"a played agent never unpacks this"


def upload(api, content=CODE, **query):
    reply = api.http.post("/v1/uploads", content=content, params=query)
    return reply.raise_for_status().json()["digest"]


def try_job(api, headers=None, **spec):
    nodes = {} if "composition" in spec else {"devices": lines(gpu=1)}
    body = {"script": "train.py", **nodes, **spec}
    return api.attempt("POST", "jobs", {"code": body.get("code") or upload(api), **body}, headers)


def run_job(api, **spec):
    reply = try_job(api, **spec)
    assert reply.status_code == 202, reply.text
    return reply.json()


def ended(api, job):
    return api.get(f"jobs/{job['id']}", wait=SETTLE)


def log_of(api, job):
    return [line["text"] for line in api.items(f"jobs/{job['id']}/logs")]


def outputs_of(api, job):
    """Each output's content, by its path."""
    path = f"jobs/{job['id']}/outputs"
    return {f["path"]: api.attempt("GET", f"{path}/{f['digest']}").content for f in api.items(path)}


class JobAgent(PlayedAgent):
    """An agent that allows jobs, and has called in."""

    def __init__(self, admin, host="host-1", **abilities):
        super().__init__(admin.as_new(f"{host}-job-agent", "agent", host=host))
        self.assignment, self._abilities = None, {"allows_jobs": True, **abilities}
        self.take(**self._abilities)

    def start(self):
        """Wait for the next attempt, and take it."""
        self.assignment = eventually(lambda: self.take(0.2, **self._abilities), every=0)
        return self

    @property
    def attempt(self):
        return self.assignment["benchmark_id"]

    def ask(self, method, path, body=None):
        return self.api.attempt(method, f"agent/jobs/{self.attempt}/{path}", body)

    def try_send(self, content):
        return self.api.http.post(f"/v1/agent/jobs/{self.attempt}/files", content=content)

    def try_save(self, files, removed=()):
        written = [
            {"path": path, **self.try_send(content).raise_for_status().json()}
            for path, content in files.items()
        ]
        return self.ask("POST", "outputs", {"written": written, "removed": list(removed)})

    def save(self, files, removed=()):
        self.try_save(files, removed).raise_for_status()
        return self

    def restored(self):
        """The output folder that the attempt starts with."""
        files = self.ask("GET", "outputs").json()["files"]
        return {each["path"]: self.ask("GET", f"files/{each['digest']}").content for each in files}

    def say(self, **news):
        return self.report({"id": self.attempt}, **news)

    def succeed(self, **news):
        self.say(done=True, exit_status=0, **news)

    def crash(self, status=1):
        self.say(error=f"the script ended with status {status}", cause="error", exit_status=status)

    def die(self):
        """What a real agent reports when it is told to end."""
        self.say(error="the agent was stopped", cause="agent_lost")

    def stop_when_told(self, last_outputs=None):
        eventually(lambda: self.say()["stop"])
        self.save(last_outputs or {}).say(error="stopped at the server's request", exit_status=143)
