"""Write openapi.json and the client from the server's routes. With --check, only compare."""

import copy
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from rackweave.api import bodies
from rackweave.api.app import describe

HERE = Path(__file__).resolve().parent
SPEC = "openapi.json"
CLIENT = "rackweave_client"
HAND_WRITTEN = "connection.py"


def with_plain_files(spec: dict[str, Any]) -> dict[str, Any]:
    """Describe file bodies as plain bytes, for tools that know nothing of CSV or xlsx."""
    spec = copy.deepcopy(spec)
    for operations in spec["paths"].values():
        for operation in operations.values():
            body = operation.get("requestBody", {})
            if bodies.ANY_FILE in body.get("content", {}):
                body["content"] = {bodies.ANY_FILE: next(iter(body["content"].values()))}
    return spec


def generate(folder: Path) -> None:
    (folder / SPEC).write_text(json.dumps(with_plain_files(describe())))  # For the generator.
    if folder != HERE:
        (folder / CLIENT).mkdir()
        shutil.copy(HERE / CLIENT / HAND_WRITTEN, folder / CLIENT)
    ruff = ("--quiet", "--no-cache", "--config", HERE.parent / "pyproject.toml", folder / CLIENT)
    for command in (
        (
            # With --overwrite it empties api/ and models/, and leaves our own file beside them.
            *("openapi_python_client", "generate", "--meta=none", "--overwrite"),
            "--fail-on-warning",
            *("--path", folder / SPEC, "--output-path", folder / CLIENT),
            *("--config", HERE / "generator.yaml", "--custom-template-path", HERE / "templates"),
        ),
        ("ruff", "check", "--fix-only", "--select=F,I,UP", *ruff),
        ("ruff", "format", *ruff),
    ):
        subprocess.run([sys.executable, "-m", *command], check=True, cwd=HERE.parent)
    (folder / CLIENT / "py.typed").touch()
    (folder / SPEC).write_text(json.dumps(describe(), indent=2) + "\n")


def contents(folder: Path) -> dict[Path, bytes]:
    files = [folder / SPEC, *(folder / CLIENT).rglob("*.py")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def main() -> int:
    if sys.argv[1:] != ["--check"]:
        generate(HERE)
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        fresh, committed = contents(Path(scratch)), contents(HERE)
    stale = sorted(name for name in fresh | committed if fresh.get(name) != committed.get(name))
    for name in stale:
        print(f"openapi/{name} is stale; run `make openapi`")
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
