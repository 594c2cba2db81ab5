"""Running a job's script in an Apptainer image, which is pulled into the project's cache."""

import fcntl
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.user_job.environment import TORCHRUN, Python

_OURS = Path("/.rackweave")
_CA_FILES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
# The host's values of these name its own programs and libraries, which the image does not have.
_OF_THE_HOST = re.compile(
    r"(C|LIBRARY_|PYTHON)?PATH|LD_.*|PYTHONHOME|(CUDA|ROCM)_(HOME|PATH)|CC|CXX|SSL_CERT_DIR|APPTAINER.*"
)
_DESCRIBE_PYTHON = """
import json, platform, sys
from importlib import metadata
software = {"python": platform.python_version()}
for torch in list(metadata.distributions(name="torch"))[:1]:
    software["torch"] = torch.version
print(json.dumps([sys.executable, software]))
"""
_DESCRIBE = """
echo; echo "$APPTAINER_CONTAINER"
python=$(command -v python3 || command -v python) && exec "$python" -c "$0"
echo '["python3", {}]'
"""


class Image:
    torchrun = _OURS / TORCHRUN.name

    def __init__(self, order: dict[str, Any], users_variables: Collection[str]) -> None:
        self._name, self._order, self._users_variables = order["image"], order, users_variables
        self._file = re.sub(
            r"^\$RACKWEAVE_VOLUMES", lambda _: os.environ["RACKWEAVE_VOLUMES"], self._name
        )
        self._own = Path(tempfile.mkdtemp())
        self._cache = Path(order["cache"] or self._own) / "images"
        self._ca_files = {
            name: os.environ[name]
            for name in _CA_FILES
            if name not in users_variables and Path(os.environ.get(name, "")).is_file()
        }

    def prepare(self, folder: JobFolder) -> Python:
        """Pull the image if it is not in the cache, and find its Python."""
        is_pulled = not self._file.startswith("/")
        if is_pulled:
            folder.progress("installing")
            print(f"getting {self._name}")
        elif not os.access(self._file, os.R_OK):
            raise WorkloadError(
                f"the job cannot read the image {self._name}. It must be a file in one of the "
                "project's data roots, or on one of the node's volumes"
            )
        self._cache.mkdir(exist_ok=True)
        env = self._variables(os.environ)
        describe = self._exec(["sh", "-c", _DESCRIBE, _DESCRIBE_PYTHON], "/")
        with (self._cache / "lock").open("w") as lock:  # Agents on one machine share the cache.
            fcntl.flock(lock, fcntl.LOCK_EX)
            ran = subprocess.run(describe, env=env, stdout=subprocess.PIPE, check=False)
            if is_pulled:  # The layers would take as much room again as the image made of them.
                clean = ["--silent", "cache", "clean", "--force", "--type=blob"]
                subprocess.run([self._order["apptainer"], *clean], env=env, check=False)
        if ran.returncode != 0:
            raise WorkloadError(f"the image {self._name} cannot be run; the reason is in the log")
        # From here on the file is used, since a tag may move.
        *_, self._file, described = os.fsdecode(ran.stdout).splitlines()
        cached = f", which the project's cache has as {Path(self._file).name}" if is_pulled else ""
        print(f"using the image {self._name}{cached}")
        path, software = json.loads(described)
        return Python(Path(path), software)

    def start(
        self, command: Sequence[str], env: Mapping[str, str], keep: Sequence[int]
    ) -> tuple[subprocess.Popen[bytes], int]:
        """Return Apptainer's process, and the id of the command's own, which signals go to."""
        (told := self._own / "pid").touch()
        command = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(told), *command]
        child = subprocess.Popen(
            self._exec(command, self._order["folder"]), env=self._variables(env), pass_fds=keep
        )
        while not (pid := told.read_text()) and child.poll() is None:
            time.sleep(0.02)
        return child, int(pid or child.pid)

    def _exec(self, command: Sequence[str], cwd: str) -> list[str]:
        same = [*self._order["image_folders"], "/etc/hosts", "/etc/localtime", str(self._own)]
        mounts = {path: path for path in same if os.access(path, os.F_OK)}
        mounts |= {str(_OURS / name): file for name, file in self._ca_files.items()}
        mounts[str(self.torchrun)] = str(TORCHRUN)
        return [
            *(self._order["apptainer"], "--silent", "exec", "--nv", "--cleanenv", "--no-eval"),
            "--userns",  # Or else a setuid installation would have root mount the image.
            "--no-mount=bind-paths,hostfs,cwd",  # The site's own mounts are not in the confinement.
            *(f"--home={os.environ['HOME']}", f"--cwd={cwd}"),
            *(_mount(source, target) for target, source in sorted(mounts.items())),
            self._file,
            *command,
        ]

    def _variables(self, env: Mapping[str, str]) -> dict[str, str]:
        """Apptainer's variables. It passes on those with its prefix, over the image's own."""
        inside = {
            name: value
            for name, value in env.items()
            if name in self._users_variables
            or not (_OF_THE_HOST.fullmatch(name) or name in _CA_FILES)
        }
        inside |= {name: str(_OURS / name) for name in self._ca_files}
        inside.pop("HOME", None)  # Apptainer takes it only as a flag.
        helpers = str(Path(self._order["apptainer"]).parent)
        return {
            **env,
            **{f"APPTAINERENV_{name}": value for name, value in inside.items()},
            "APPTAINER_CACHEDIR": str(self._cache),
            "PATH": os.pathsep.join([helpers, os.defpath, "/usr/local/bin:/usr/sbin:/sbin"]),
        }


def _mount(source: str, target: str) -> str:
    """The flag's value is a line of CSV."""
    fields = ("type=bind", f"source={source}", f"destination={target}")
    return "--mount=" + ",".join('"' + field.replace('"', '""') + '"' for field in fields)
