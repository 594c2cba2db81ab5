"""An editor that has a file's schema agrees with the command that reads the file."""

import json
import re

import jsonschema_rs
import pytest
import yaml

from rackweave import documents
from rackweave.cli.commands.apply.schema import MODELS
from rackweave.cli.main import run
from rackweave.domain.errors import Refusal
from rackweave.experiments import suites
from rackweave.simulator.topology import bundled_files
from tests.support.processes import ROOT

PAGES = {
    "topology": "guides/simulator.md",
    "suite": "guides/experiments.md",
    "rack": "guides/apply.md",
}
BUNDLED = {"topology": bundled_files().values(), "suite": list(suites.FOLDER.glob("*.yaml"))}
PLAIN = {
    "topology": "switches: [{name: t}]\nhosts: [{name: h, switch: t}]\n"
    "devices: [{kind: gpu, model: m, switch: t, count: 8}]",
    "suite": "job: {workload: resnet50}\nmatrix: {gpus: [8]}",
    "rack": "compositions: [{name: a, lease: 8h, devices: [{kind: gpu, count: 8}]}]",
}
CHANGES = {
    # For each kind: what to replace, with what, and whether the file is still good.
    "topology": [
        ("gpu", "GPU", True),
        ("model: m", "model: 710", True),
        ("count: 8", "count: '1,024', memory_gib: 40 GiB", True),
        ("name: h", "name: h, links: {network_gbits_per_s: 100 Gb/s}, role: ~", True),
        ("switches", "$schema: topology.schema.json\nswitches", True),
        ("gpu", "tpu", False),
        ("count: 8", "cuont: 8", False),
        ("count: 8", "count: 0", False),
        ("count: 8", "count: 8 GiB", False),
        ("model: m, ", "", False),
        ("name: h", "name: h, links: {speed: 1}", False),
    ],
    "suite": [
        ("[8]", "8, p2p: 'on', batch_size: [32, MAX], storage: in-place", True),
        ("resnet50", "ResNet-50", True),
        ("job", "timeout_seconds: 2h\ndevices:\nhosts: host-1\njob", True),
        ("[8]", "[eight]", False),
        ("[8]", "[]", False),
        ("matrix", "matirx", False),
    ],
    "rack": [
        ("8h", "0, idle: none, queue: 'yes'", True),
        ("count: 8", "count: '8', labels: {rack: 4, spare: no}", True),
        ("compositions", "profiles:\ncompositions", True),
        ("lease: 8h", "lease_seconds: 8h, volumes: [{volume: v, access: read-write}]", True),
        ("lease", "lese", False),
        ("name: a", "name: a b", False),
        ("name: a", "name: a, project: p", False),
    ],
}


@pytest.fixture(params=list(PAGES))
def kind(request):
    return request.param


@pytest.fixture
def schema(kind, capsys):
    assert run(["schema", kind]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_bundled_files_and_the_manuals_are_valid(kind, schema):
    manual = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / PAGES[kind]).read_text(), re.S)

    jsonschema_rs.meta.validate(schema)
    assert manual
    for text in [*manual, *(path.read_text() for path in BUNDLED.get(kind, ()))]:
        jsonschema_rs.validate(schema, yaml.safe_load(text))


def test_the_schema_and_the_reader_agree(kind, schema, tmp_path):
    for old, new, good in CHANGES[kind]:
        (file := tmp_path / "file.yaml").write_text(text := PLAIN[kind].replace(old, new))
        try:
            read = bool(documents.load(file, MODELS[kind]))
        except Refusal:
            read = False

        assert read == jsonschema_rs.is_valid(schema, yaml.safe_load(text)) == good, text


def test_every_key_is_described_and_no_other_is_allowed(schema):
    for part in [schema, *schema["definitions"].values()]:
        assert part["additionalProperties"] is False
        assert [
            key for key, about in part["properties"].items() if "description" not in about
        ] == []
