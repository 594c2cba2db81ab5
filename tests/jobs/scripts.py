"""Sending a script to a real server, and reading what became of it."""

import io
import tarfile
import textwrap

from tests.support.api import SETTLE, eventually


def archive(files, *members):
    """A gzipped tar of these texts by name, and of further members that have no content."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            member, content = tarfile.TarInfo(name), textwrap.dedent(text).encode()
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
        for member in members:
            tar.addfile(member)
    return packed.getvalue()


class Script:
    """A job that runs the first of its files on the composition `big`."""

    def __init__(self, api, files, **spec):
        headers = {"Content-Type": "application/octet-stream"}
        upload = api.http.post("/v1/uploads", content=archive(files), headers=headers)
        code = upload.raise_for_status().json()["digest"]
        body = {"code": code, "script": next(iter(files)), "composition": "big", **spec}
        self._api, self.path = api, f"jobs/{api.post('jobs', body)['id']}"

    def ended(self, seconds=SETTLE):
        def has_ended():
            job = self._api.get(self.path, wait=5)
            return job["ended_at"] and job

        job = eventually(has_ended, seconds)
        print(*self.log()[-100:], sep="\n")  # Shown if the test failed.
        return job

    def log(self):
        lines = []
        while page := self._api.items(
            f"{self.path}/logs", after=lines[-1]["number"] if lines else 0
        ):
            lines += page
        return [line["text"] for line in lines]

    def await_line(self, text, seconds=SETTLE):
        def is_there():
            job = self._api.get(self.path)
            found = any(text in line for line in self.log())
            assert found or not job["ended_at"], "\n".join([job["reason"] or "", *self.log()])
            return found

        eventually(is_there, seconds)

    def outputs(self):
        return {
            file["path"]: self._api.attempt("GET", f"{self.path}/outputs/{file['digest']}").text
            for file in self._api.items(f"{self.path}/outputs")
        }

    def cancel(self):
        self._api.post(f"{self.path}/cancel")
