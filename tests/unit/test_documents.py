import json

import pytest
import yaml

from rackweave import documents
from rackweave.domain.errors import Refusal
from rackweave.simulator.topology import Topology

CLEAN = """\
switches:
  - {name: tor}
  - {name: box, parent: tor, uplink_gbytes_per_s: 32}
hosts:
  - name: host-1
    switch: tor
devices:
  - {kind: gpu, model: Modèle, memory_gib: 40, switch: box, count: 8}
"""
AS_JSON = json.dumps(yaml.safe_load(CLEAN), indent="\t", ensure_ascii=False)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "rack.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return documents.load(path, Topology)

    return load


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), id="Notepad"),
        pytest.param(CLEAN.encode("utf-16"), id="PowerShell"),
        pytest.param(CLEAN.encode("cp1252"), id="Windows-1252"),
        pytest.param(CLEAN.replace("\n", " \t\n\n"), id="trailing blanks"),
        pytest.param("---\n# the rack\n" + CLEAN.rstrip(), id="marker and comment"),
        pytest.param(CLEAN.replace("gpu", "GPU").replace("8", "'8'"), id="case and quotes"),
        pytest.param(CLEAN.replace("{name: tor}", "{name: tor, parent: ~}"), id="null"),
        pytest.param(CLEAN.replace("{kind: gpu,", "{<<: {kind: gpu, count: 1},"), id="merge"),
        pytest.param(
            CLEAN.replace("name: tor", "name: &t tor").replace("h: tor", "h: *t"), id="alias"
        ),
        pytest.param(AS_JSON, id="JSON with tabs"),
        pytest.param(json.dumps(yaml.safe_load(CLEAN), separators=(",", ":")), id="compact JSON"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, content):
    assert load(content) == load(CLEAN)


def test_text_that_looks_like_something_else_stays_text(load):
    topology = load(CLEAN.replace("host-1", "no").replace("Modèle", "0710"))

    assert (topology.hosts[0].name, topology.devices[0].model) == ("no", "0710")


BOMB = "l0: &l0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("switch: box", "switch: bxo"), r":8: devices\[0\].switch: unknown switch"),
        (CLEAN.replace("    switch: tor\n", ""), r":5: hosts\[0\].switch: required"),
        (CLEAN.replace("count", "cuont"), r":8: devices\[0\].cuont: unknown field"),
        (CLEAN + "hosts: []\n", ":9: hosts: duplicate key"),
        (AS_JSON.replace('"count": 8', '"count": 8, "count": 9'), r"count: duplicate key"),
        (CLEAN.replace("    switch", "\tswitch"), ":6: a tab"),
        (CLEAN + "---\n" + CLEAN, ":9: expected a single document"),
        (BOMB, "l5: aliases expand to over 200,000 values"),
        ("switches: &loop [*loop]", "switches: nested deeper than 32"),
        ("[" * 5000, "nested deeper than 32"),
        ("a: !!python/object/apply:os.system [id]", "a: unknown field"),
        ("# nothing\n", "the file is empty"),
        ("just words", "must be an object"),
        (b"\x00\x01\x02", "not text"),
        (b"#" * (2**21 + 1), "larger than 2 MiB"),
    ],
    ids=lambda value: None if len(value) < 50 else "file",
)
def test_a_bad_file_is_refused_with_its_line_and_field(load, content, message):
    with pytest.raises(Refusal, match=message):
        load(content)
