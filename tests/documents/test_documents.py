import json
import re

import pytest
import yaml

from rackweave import documents
from rackweave.domain.apply.racks import RackSpec
from rackweave.domain.errors import Refusal
from rackweave.domain.sweeps.sweeps import SweepSpec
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
    def load(content, model=Topology):
        path = tmp_path / "rack.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return documents.load(path, model)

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
        pytest.param(CLEAN.replace(": ", ":\t") + "\t# the end", id="tabs that do not indent"),
        pytest.param(CLEAN.replace("\n", "\r"), id="old line ends"),
        pytest.param(f"```yaml\n{CLEAN}```\n", id="copied with its fence"),
        pytest.param(f"---\n# head\n---\n{CLEAN}---\n", id="empty documents"),
        pytest.param(CLEAN.replace("Modèle", "\u201cModèle\u201d"), id="curly quotes"),
        pytest.param(CLEAN.replace("  ", "\xa0 ").replace("tor", "tor\u200b"), id="web page"),
        pytest.param(
            CLEAN.replace("hosts", "Hosts").replace("_gib", "GiB").replace("_", "-"), id="keys"
        ),
        pytest.param(CLEAN.replace("40", "40 GiB").replace("32", "32GB/s"), id="units"),
        pytest.param(CLEAN.replace("40", "40,960 MiB"), id="thousands inside braces"),
        pytest.param(CLEAN.replace("    switch", "    links:\n    switch"), id="empty section"),
        pytest.param(f"# yaml-language-server: $schema=t\n$schema: t\n{CLEAN}", id="schema"),
        pytest.param(AS_JSON, id="JSON with tabs"),
        pytest.param(AS_JSON.replace("8\n", "8,\n").replace("]\n", "],\n"), id="last commas"),
        pytest.param("// a\n/* b\n*/" + AS_JSON.replace("8\n", '8 // "c\n'), id="JSON comments"),
        pytest.param(re.sub('"(.*?)"', "\u201c\\1\u201d", AS_JSON), id="JSON in curly quotes"),
        pytest.param(json.dumps(yaml.safe_load(CLEAN), separators=(",", ":")), id="compact JSON"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, content):
    assert load(content) == load(CLEAN)


def test_text_that_looks_like_something_else_stays_text(load):
    topology = load(CLEAN.replace("host-1", "no").replace("Modèle", "0710"))

    assert (topology.hosts[0].name, topology.devices[0].model) == ("no", "0710")


def test_a_string_in_json_is_left_as_it_is(load):
    model = 'a // b /* "c" */ \U0001f527'
    text = AS_JSON.replace('"Modèle"', json.dumps(model))

    assert load(text).devices[0].model == model


def test_a_suite_may_have_shorthands(load):
    short = """
    timeout_seconds: 1h30m
    devices:
    job:
      workload: ResNet-50
      steps: 1,000
      mode: Time to loss
    matrix: {gpus: 8, batch_size: [64,128,MAX], p2p: Off}
    description: >
      One
      line
    """
    job = {"workload": "resnet50", "steps": 1000, "mode": "time_to_loss"}
    matrix = {"gpus": [8], "batch_size": [64, 128, "max"], "p2p": [False]}

    assert load(short, SweepSpec) == SweepSpec(
        timeout_seconds=5400, job=job, matrix=matrix, description="One line"
    )
    for sizes in ("[4,096]", "[512, 10,240]"):
        with pytest.raises(Refusal, match=r":8: matrix.batch_size: commas part the values"):
            load(short.replace("[64,128,MAX]", sizes), SweepSpec)
    with pytest.raises(Refusal, match=r":8: matrix.gpus: must be a list"):
        load(short.replace("gpus: 8", "gpus: 1 2"), SweepSpec)


def test_labels_keep_their_spelling_and_an_empty_section_is_not_an_empty_list(load):
    line = "{kind: gpu, count: 1, labels: {Rack-Row: 007}}"

    rack = load(f"profiles: [{{name: a, devices: [{line}]}}]\ncompositions:\n", RackSpec)

    assert rack.profiles[0].devices[0].labels == {"Rack-Row": "007"}
    assert "compositions" not in rack.model_fields_set  # Or --prune would release them all.


def test_each_error_is_reported_once_in_the_order_of_the_lines(load):
    text = CLEAN.replace("count: 8", "count: many").replace("    switch", "    swtich")

    with pytest.raises(Refusal) as refused:
        load(text.replace("name: box", "name: a box"))

    assert re.findall(r"yaml:(\d+): (\S+):", str(refused.value)) == [
        ("3", "switches[1].name"),
        ("6", "hosts[0].swtich"),
        ("8", "devices[0].count"),
    ]


BOMB = "devices:\n- &l0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"- &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12)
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
        (CLEAN + "---\n" + CLEAN, ":10: a second document"),
        (CLEAN.replace("count", "cuont"), "did you mean 'count'"),
        (CLEAN.replace("memory_gib", "memory"), "did you mean 'memory_gib'"),
        (CLEAN.replace("parent: tor", "parent: Tor"), ":3: .*unknown switch 'Tor'; did you mean"),
        (CLEAN.replace("name: box", "name: tor"), r":3: switches\[1\].name: duplicate name"),
        (CLEAN.replace("count: 8", "count: 8, Count: 9"), ":8: .*duplicate key"),
        (CLEAN.replace("count: 8", "count:8"), ":8: .*a colon needs a space"),
        (CLEAN.replace("switch: tor", "switch:tor"), ":6: could not find expected ':'"),
        (CLEAN.replace("    switch", "      switch"), ":6: mapping values are not allowed here"),
        (CLEAN.replace("    switch", "   switch"), ":6: expected <block end>.* from line 5"),
        (CLEAN.replace("  - name", "    name"), ":4: hosts: must be a list"),
        (CLEAN.replace("  - name", "  \u2013 name"), ":5: a word processor's dash"),
        (CLEAN.replace("32}", "32"), ":4: expected ',' or '}'.* from line 3"),
        (CLEAN.replace("Modèle", "Big, fast"), ":8: .*a value with a comma needs quotes"),
        (CLEAN.replace("count: 8", "count: "), ":8: .*count: has no value"),
        (CLEAN.replace("count: 8", "count: 1.000"), ":8: .*a whole number with no point"),
        (CLEAN.replace("40", "40,5"), ":8: .*a decimal point, not a comma"),
        (CLEAN.replace("40", "8 TB"), ":8: .*8 TB can mean 8 TiB or 7.276 TiB"),
        (CLEAN.replace("memory_gib: 40", "capacity_gib: 3.84T"), ":8: .*3.84 TiB or 3.492 TiB"),
        (CLEAN.replace("32", "32 Gb/s"), ":3: .*'32 Gb/s' is not a number of GB/s"),
        (CLEAN.replace("box", "b\x1bx"), ":3: holds characters that are not text"),
        (CLEAN.replace("Modèle", r'"\U99999999"'), ":8: an escape that stands for no"),
        (BOMB, ":7: over 200,000 values"),
        (f"a: &a {'x' * 10_000}\nhosts: [{'*a, ' * 800}]", ":2: over 8,000,000 characters"),
        (f"a: &a !{'x' * 10_000} b\nhosts: [{'*a, ' * 800}]", ":2: over 8,000,000 characters"),
        (f"hosts: [&a {{{'k: 1, ' * 500}}}, {'*a, ' * 400}]", ":1: over 200,000 values"),
        (f"a: &a {'[' * 30}{']' * 30}\nhosts: [[[[*a]]]]", "nested deeper than 32"),
        ("switches: &loop [*loop]", ":1: nested deeper than 32"),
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


def test_leniency_never_changes_what_a_file_says(load):
    rack = """
    compositions:
      - &a {name: a, devices: [{kind: gpu, count: 1}], volumes: [{volume: data}]}
      - {<<: *a, name: b, volumes: null}
    """
    topology = "{switches: [{name: t}, {name: s, parent: t, uplink_gbytes_per_s: 31.508}], "
    topology += "hosts: [{name: h, switch: t}], "
    topology += "devices: [{kind: gpu, switch: s, model: 'A /* B */'}]}"

    assert [bool(one.volumes) for one in load(rack, RackSpec).compositions] == [True, False]
    assert load(topology, Topology).devices[0].model == "A /* B */"
    with pytest.raises(Refusal, match=r"write 31508 or 31\.508"):
        load(topology.replace("31.508", "31,508"), Topology)
    with pytest.raises(Refusal, match="batch_size"):
        load("{job: {workload: vgg19}, matrix: {batch_size: [64 128]}}", SweepSpec)
