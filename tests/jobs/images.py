"""Real images, built from this machine's files, and a registry for them on loopback."""

import gzip
import hashlib
import importlib.util
import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PACKAGES = ("torch", "torch-*.dist-info", "torchgen", "typing_extensions.py")


def apptainer():
    if not (shutil.which("apptainer") and shutil.which("busybox")):
        pytest.skip("needs Apptainer and a static busybox")
    return Path(shutil.which("apptainer")).resolve()


def with_a_shell(root):
    for folder in ("bin", "etc", "tmp"):
        (root / folder).mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), root / "bin")
    for name in subprocess.check_output(["busybox", "--list"], text=True).split():
        if name != "busybox":
            (root / "bin" / name).symlink_to("busybox")
    (root / "bin/bash").write_text('#!/bin/sh\nexec sh "$@"\n')
    (root / "bin/bash").chmod(0o755)
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\n")
    return root


def with_pytorch(root):
    """Add a Python and a PyTorch under /image, where the host has none."""
    python, stdlib = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    (root / "image/bin").mkdir(parents=True)
    shutil.copy(python, root / "image/bin/python3")
    unused = shutil.ignore_patterns("include", "test", "tests", "test_*", "*-packages", "config-*")
    lib = shutil.copytree(stdlib, root / "image/lib" / stdlib.name, ignore=unused)
    torch = Path(importlib.util.find_spec("torch").origin).parent
    for pattern in PACKAGES:
        for path in torch.parent.glob(pattern):
            if path.is_dir():
                shutil.copytree(path, lib / path.name, ignore=unused)
            else:
                shutil.copy(path, lib)
    programs = [python, *stdlib.glob("lib-dynload/*.so"), *torch.glob("lib/*.so")]
    needed = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=False).stdout
    for library in set(re.findall(r"\s(/\S+) \(0x", needed)):
        if not library.startswith(str(torch)):
            (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library[1:])
    (root / ".singularity.d/env").mkdir(parents=True)
    (root / ".singularity.d/env/90-environment.sh").write_text("export PATH=/image/bin:/bin\n")
    return root


def as_sif(root, file):
    program = apptainer()
    env = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}  # For its mksquashfs.
    fast = "--mksquashfs-args=-noI -noD -noF -no-duplicates"
    subprocess.run([program, "--silent", "build", fast, file, root], env=env, check=True)
    shutil.rmtree(root)
    return file


class Registry(ThreadingHTTPServer):
    """Serves one image, under any name, by the OCI distribution protocol."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.contents, self.fetched = {}, []

    def _add(self, kind, content):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        described = {"mediaType": f"application/vnd.oci.image.{kind}", "size": len(content)}
        self.contents[digest] = described["mediaType"], content
        return described | {"digest": digest}

    def publish(self, root, *variables):
        """Make this the image `latest`, and return the digest of its layer."""
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
            tar.add(root, ".")
        layer = self._add("layer.v1.tar+gzip", gzip.compress(packed.getvalue(), 1))
        files = f"sha256:{hashlib.sha256(packed.getvalue()).hexdigest()}"
        config = {"architecture": "amd64", "os": "linux", "config": {"Env": variables}}
        config["rootfs"] = {"type": "layers", "diff_ids": [files]}
        manifest = {"schemaVersion": 2, "layers": [layer]}
        manifest["config"] = self._add("config.v1+json", json.dumps(config).encode())
        manifest["mediaType"] = "application/vnd.oci.image.manifest.v1+json"
        added = self._add("manifest.v1+json", json.dumps(manifest).encode())
        self.contents["latest"] = self.contents[added["digest"]]
        return layer["digest"]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        kind, content = self.server.contents.get(name, ("application/json", b"{}"))
        self.send_response(200 if not name or name in self.server.contents else 404)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Docker-Content-Digest", f"sha256:{hashlib.sha256(content).hexdigest()}")
        self.end_headers()
        return name, content

    def do_GET(self):
        name, content = self.do_HEAD()
        self.server.fetched.append(name)
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def registry():
    with Registry() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
