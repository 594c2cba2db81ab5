"""A job's Python environment, installed with uv and kept in the project's cache."""

import fcntl
import hashlib
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from rackweave.workloads.job_folder import JobFolder, WorkloadError

# Requirements that name another file or a local package also depend on the rest of the code.
_NAMES_OTHER_FILES = re.compile(
    r"^\s*(-[rcef]|--(requirement|constraint|editable|find-links)|[./]|[\w.-]+/|dynamic\s*=)"
    r"|file:|@\s*[./]|\.(whl|zip|tar\.gz)\b|tool\.uv",
    re.MULTILINE,
)
_HOST_PACKAGES = "rackweave-host.pth"
TORCHRUN = Path(__file__).with_name("start_torchrun.py")


class Python(NamedTuple):
    path: Path
    software: dict[str, str]
    """The versions of Python and, if the environment has it, PyTorch."""


def prepare(order: dict[str, Any], folder: JobFolder) -> Python:
    """Return the Python for the script. The current folder is the job's code."""
    if order["requirements"] is None:
        return Python(Path(sys.executable), _software(sys.path))
    folder.progress("installing")
    requirements = Path(order["requirements"])
    if not requirements.is_file():
        raise WorkloadError(f"the job's code has no file {requirements}")
    cache = Path(order["cache"] or tempfile.mkdtemp())
    venv = cache / "environments" / _digest(requirements.read_bytes(), order["code"])
    venv.parent.mkdir(exist_ok=True)
    with venv.with_suffix(".lock").open("w") as lock:  # Agents on one machine share the cache.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (venv / "complete").exists():
            print(f"using the environment that was installed earlier for {requirements}")
        else:
            print(f"installing {requirements}")
            try:
                _install(requirements, venv, cache / "uv")
            except WorkloadError:
                shutil.rmtree(venv, ignore_errors=True)
                raise
            (venv / "complete").touch()
    os.environ["VIRTUAL_ENV"] = str(venv)
    packages = _site_packages(venv)
    host = sys.path if (packages / _HOST_PACKAGES).exists() else []
    return Python(venv / "bin/python", _software([str(packages), *host]))


def _software(path: Sequence[str]) -> dict[str, str]:
    torch = next(iter(metadata.distributions(name="torch", path=list(path))), None)
    return {"python": platform.python_version()} | ({"torch": torch.version} if torch else {})


def _digest(requirements: bytes, code_digest: str) -> str:
    host = [sys.executable, sys.version, *(info.name for info in _host_packages())]
    # uv also reads what Windows writes: a byte order mark, and UTF-16 with its zero bytes.
    text = requirements.decode("ascii", errors="ignore").replace("\0", "")
    code = code_digest if _NAMES_OTHER_FILES.search(text) else None
    return hashlib.sha256(repr((requirements, code, host)).encode()).hexdigest()[:32]


def _host_packages() -> list[Path]:
    """The metadata folders of the packages that lie beside the host's PyTorch, if it has one."""
    torch = next(iter(metadata.distributions(name="torch")), None)
    return sorted(Path(str(torch.locate_file(""))).glob("*.dist-info")) if torch else []


def _site_packages(venv: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))


def _install(requirements: Path, venv: Path, uv_cache: Path) -> None:
    """Install on top of the host's packages if its PyTorch suits, and else from nothing."""
    if importlib.util.find_spec("uv") is None:
        raise WorkloadError("this host lacks uv, which comes with Rackweave's `train` extra")

    def uv(*arguments: str | Path, output: int | None = None) -> bool:
        options = ["--no-progress", "--no-python-downloads", f"--cache-dir={uv_cache}"]
        command = [sys.executable, "-P", "-m", "uv", *options, *arguments]
        return subprocess.run(command, stdout=output, stderr=output, check=False).returncode == 0

    def start_empty() -> None:
        shutil.rmtree(venv, ignore_errors=True)  # A killed job may have left half of one.
        if not uv("venv", "--quiet", "--no-project", "--python", sys.executable, venv):
            raise WorkloadError("uv cannot make an environment; its reason is in the log")

    install = ["pip", "install", f"--python={venv}", "--no-editable", "--compile-bytecode"]
    install.append(f"--requirements={requirements}")
    start_empty()
    stubs = []
    if host := _host_packages():
        stubs = [_pretend_installed(info, _site_packages(venv)) for info in host]
        version = metadata.version("torch")
        (pin := venv / "host-torch.txt").write_text(f"torch=={version}\n")
        if uv(*install, f"--constraints={pin}", "--dry-run", output=subprocess.DEVNULL):
            print(f"using the host's PyTorch {version}")
            install.append(f"--constraints={pin}")
        else:
            stubs = []
            start_empty()
    if not uv(*install):
        raise WorkloadError(f"{requirements} cannot be installed; uv's reason is in the log")
    if stubs:
        for mark in filter(Path.exists, stubs):
            shutil.rmtree(mark.parent)
        (_site_packages(venv) / _HOST_PACKAGES).write_text(f"{host[0].parent}\n")


def _pretend_installed(info: Path, site_packages: Path) -> Path:
    """Make uv take one of the host's packages as installed, and return a file that marks this.

    uv does not look beyond an environment's own folder. The stub lists none of the package's
    files, so if uv replaces it with another version, it removes nothing of the host's.
    """
    stub = site_packages / info.name
    stub.mkdir()
    names = [name for name in ("METADATA", "WHEEL") if (info / name).exists()]
    for name in names:
        shutil.copyfile(info / name, stub / name)
    (stub / "STUB").touch()
    listed = [*names, "STUB", "RECORD"]
    (stub / "RECORD").write_text("".join(f"{info.name}/{name},,\n" for name in listed))
    return stub / "STUB"
