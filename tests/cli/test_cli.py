import pytest
import yaml

from tests.support.api import chassis, names
from tests.support.cli import connected
from tests.support.processes import free_port

TRAINING = "--batch-size 256 --single-gpu-rate 2000"


@pytest.fixture
def cli(local_pod, monkeypatch, capsys):
    return connected(local_pod, monkeypatch, capsys)


def test_an_operator_composes_looks_resizes_and_releases(cli):
    assert "8 in jbog-2" in cli("compose big --gpus 16 --nvme 2 --dry-run").out
    assert "no compositions" in cli("list").err

    composed = cli("compose big --gpus 16 --nvme 2")
    assert ["state", "ready"] in composed.rows
    assert composed.rows[-2][-1] == "gpu8-15"
    assert "big: composing, 0 of 18 attached" in composed.err
    assert ["gpu", "A100-PCIE-40GB", "0", "16"] in cli("capacity").rows
    assert "16 gpu, 2 nvme" in cli("list").out

    assert names(cli("resize big --gpus 1 --nics 1 --json").json) == [
        "gpu0",
        "nvme0",
        "nvme1",
        "nic0",
    ]
    assert names(cli("resize big --nvme 0 --device gpu9 --json").json) == ["gpu0", "gpu9", "nic0"]
    assert names(cli("resize big --gpus 3 --no-p2p --json").json, "gpu") == ["gpu0", "gpu1", "gpu9"]
    assert ["peer-to-peer", "off"] in cli("show big").rows

    assert cli("release big").out == "big is released\n"
    assert [row[4] for row in cli("events big --last 2").rows[1:]] == [
        "composition.release_requested",
        "composition.released",
    ]


def test_a_terminal_gets_a_progress_bar_in_place_of_lines(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")

    composed = cli("compose big --gpus 2 --json")

    assert "\N{BOX DRAWINGS HEAVY HORIZONTAL}" in composed.err
    assert composed.json["state"] == "ready"


def test_flags_say_where_devices_come_from(cli):
    cli("device label gpu9 rack=B4")
    cli("device label nvme1 tier=fast")
    asked = "--gpus 1 --label rack=B4 --nvme 1 --label nvme:tier=fast --nvme-from pool"

    assert names(cli(f"compose big {asked} --same-chassis required --json").json) == [
        "gpu9",
        "nvme1",
    ]
    nearest = "2 gpu and 1 pooled nvme labelled tier=fast would fit, without the label rack=B4\n"
    assert nearest in cli("resize big --gpus 2", 3).err
    said = cli("resize big --gpus 9 --label rack=", 3).err
    assert "the composition has --same-chassis required; --same-chassis preferred allows" in said
    shown = "1 gpu (rack=B4), 1 pooled nvme (tier=fast); same chassis required"
    assert shown in cli("show big").out
    assert "nvme:rack=B4" in cli("compose a --nvme 1 --label rack=B4", 2).err
    assert "wanted 1 built-in nvme" in cli("resize big --nvme-from host", 3).err
    assert "not 'disk:a=b'" in cli("resize big --label disk:a=b", 2).err
    grown = cli("resize big --gpus 9 --label rack= --same-chassis any --json").json
    assert len(names(grown, "gpu")) == 9


def test_an_estimate_is_printed_as_one(cli):
    alone = cli(f"estimate resnet50 {TRAINING} --gpus 8 --storage-gbytes-per-s 1")
    planned = cli(f"compose big --gpus 8 --dry-run --workload resnet50 {TRAINING}")

    assert alone.rows[:2] == [
        ["rate", "5,000", "images/s", "(estimated)"],
        ["bottleneck", "storage"],
    ]
    assert ["bottleneck", "compute"] in planned.rows


def test_a_refused_estimate_speaks_of_flags_and_composes_nothing(cli):
    dry_run = "compose big --gpus 8 --dry-run --workload vgg19 --batch-size 64"

    assert "error: --single-gpu-rate: required" in cli(dry_run, expect=2).err
    assert "--dry-run" in cli(f"compose big --gpus 8 --workload vgg19 {TRAINING}", expect=2).err
    assert cli("list --json").json == []


def test_an_admin_states_links_and_sockets_and_takes_them_back(cli):
    assert "edge_switch=a" in cli("host configure host-1 --edge-switch a").out
    assert ["socket", "0"] in cli("device configure gpu0 --socket 0").rows

    links = cli("host configure host-1 --forget-links --network ib --json").json["links"]

    assert (links["edge_switch"], links["network"]) == (None, "ib")
    assert cli("device configure gpu0 --forget-socket --json").json["socket"] is None


def test_json_is_what_the_api_says(cli, local_pod):
    cli("compose big --gpus 2")

    assert cli("show big --json").json == local_pod.get("compositions/big")
    assert cli("device list --kind GPU --json").json == local_pod.items("devices", kind="gpu")
    assert cli("compose more --gpus 99 --json", 3).json["shortages"][0]["free"] == 14


def test_exit_codes_tell_causes_apart(cli, local_pod, monkeypatch):
    local_pod.configure(faults=[{"call": "reprogram"}])
    assert "reprogram failed" in cli("compose doomed --gpus 1", 1).err
    cli("compose big --gpus 1")

    assert "at least one device" in cli("compose empty", 2).err
    assert "with --gpus" in cli("compose x --gpu-model H100", 2).err
    assert "name: 'a b': use letters" in cli("compose 'a b' --gpus 1", 2).err
    assert "wanted 20 gpu, 15 free" in cli("compose huge --gpus 20", 3).err
    assert "no composition '..'" in cli("show ..", 5).err
    assert "already has" in cli("compose big --gpus 1", 6).err
    local_pod.configure(foreign_edit=True)
    assert "it goes on" in cli("compose slow --gpus 1 --wait-timeout 0.1", 8).err
    monkeypatch.setenv("RACKWEAVE_TOKEN", "wrong")
    assert "unknown or was revoked" in cli("list", 4).err
    monkeypatch.setenv("RACKWEAVE_TOKEN", "")
    assert "set, but empty" in cli("list", 4).err
    monkeypatch.setenv("RACKWEAVE_TOKEN", "wrong")
    monkeypatch.setenv("RACKWEAVE_URL", f"http://127.0.0.1:{free_port()}")
    assert "cannot reach" in cli("list", 7).err
    monkeypatch.setenv("RACKWEAVE_URL", "localhost:8700")
    assert "RACKWEAVE_URL must start with" in cli("list", 2).err


def test_a_rolled_back_resize_is_a_failure_though_the_node_is_ready(cli, local_pod):
    cli("compose big --gpus 2")
    cli("""fabric configure pod --set 'faults=[{"call": "reprogram"}]'""")

    assert "the change was rolled back" in cli("resize big --gpus 4", 1).err


def test_the_local_admin_token_is_not_offered_to_another_machine(cli, monkeypatch, tmp_path):
    (tmp_path / "data/admin-token").write_text("secret")
    monkeypatch.delenv("RACKWEAVE_TOKEN")
    monkeypatch.setenv("RACKWEAVE_URL", "https://rackweave.invalid")

    assert "set RACKWEAVE_TOKEN" in cli("list", 4).err


def test_a_fabric_comes_from_the_users_own_file(cli, tmp_path):
    rack = tmp_path / "my rack.yaml"
    rack.write_text(yaml.safe_dump(chassis(3)))

    added = cli(f"fabric add mine --driver mock --topology '{rack}' --set reprogram_seconds=0.5")

    assert ["box-0", "tor", "-", "3"] in added.rows
    assert cli("fabric show mine --json").json["config"]["reprogram_seconds"] == 0.5
    assert "names several hosts" in cli("host show host-1", 2).err
    cli("fabric discover mine")
    cli("fabric remove mine")
    assert [row[0] for row in cli("fabric list").rows] == ["NAME", "pod"]
    rack.write_text(rack.read_text().replace("count: 3", "count: 0"))
    assert (
        f"{rack}:2: devices[0].count"
        in cli(f"fabric add x --driver mock --topology '{rack}'", 2).err
    )
    assert "neither a file nor" in cli("fabric add x --driver mock --topology orange", 2).err


def test_a_host_name_that_fits_no_host_is_pointed_out(cli, simulate):
    names = """'host_names={"pcpu0": "ada", "pcup1": "grace"}'"""

    added = cli(f"fabric add rack --driver liqid --set url={simulate().url} --set {names}")

    assert "ada, pcpu1" in added.out
    assert added.err == "host_names: the fabric lists no host 'pcup1' to call grace\n"


def test_an_admin_services_hardware_and_text_stays_text(cli):
    assert ["note", "[red]ECC[/red]", ":smile:"] in cli(
        "device disable gpu3 --note '[red]ECC[/red] :smile:'"
    ).rows
    assert cli("device list --state unavailable").rows[1][0] == "gpu3"
    assert ["state", "free"] in cli("device enable gpu3").rows
    assert ["labels", "rack=B4"] in cli("device label gpu3 rack=B4 old=").rows
    cli("host disable host-1")
    assert cli("host list --state free").rows[1][0] == "host-2"


def test_an_admin_adopts_repairs_and_power_cycles(cli):
    cli("""fabric configure pod --set 'foreign_machines={"host-2": ["gpu4", "gpu5"]}'""")
    assert cli("adopt legacy --host host-2").rows[-1][-1] == "gpu4-5"

    cli("""fabric configure pod --set 'failed_devices=["gpu4"]' --observe-seconds 60""")
    assert names(cli("repair legacy --json").json) == ["gpu0", "gpu5"]
    assert cli("resize legacy --auto-repair --json").json["auto_repair"]

    assert ["hot-plug", "no"] in cli("host configure host-2 --no-hot-plug --max-devices 8").rows
    cli("host forget-agent host-2")
    assert "needs --allow-power-cycle" in cli("release legacy", 6).err
    cli("release legacy --allow-power-cycle")


def test_tokens_are_issued_for_scripts_and_revoked(cli, monkeypatch):
    cli("project create vision")
    secret = cli("token create ci --role member --project vision").out

    assert secret.strip() not in cli("token list").out
    with monkeypatch.context() as patch:
        patch.setenv("RACKWEAVE_TOKEN", secret)
        assert ["project", "vision"] in cli("whoami").rows
        assert cli("project list").rows[1][0] == "vision"
        cli("token list", 4)
    assert cli("token revoke ci --json").json["revoked_at"]


@pytest.mark.system
def test_a_benchmark_is_followed_to_its_result(cli, local_pod, processes):
    cli("compose big --gpus 2")
    queued = cli("benchmark run big transformer --no-wait --json").json
    assert ["state", "cancelled"] in cli(f"benchmark cancel {queued['id']}").rows
    processes.agent(local_pod)

    followed = cli("benchmark run big resnet50 --preset small --steps 3 --warmup-steps 1")

    assert "step 4/4" in followed.err
    assert "images/s (measured)" in followed.out
    assert "the fabric is simulated" in followed.out
    run_id = cli("benchmark list --state succeeded").rows[1][0]
    assert cli(f"benchmark show {run_id}").out == followed.out
    assert cli(f"benchmark logs {run_id} -f").out.splitlines() == local_pod.log({"id": run_id})
    assert "it has none" in cli("benchmark run big resnet50 --images /data", 2).err


def test_a_benchmarks_options_reach_the_server_under_their_names_in_the_api(cli):
    cli("compose big --gpus 2")
    options = "--target-loss 1.5 --patience 3 --batch-size 8 --no-wait --json"

    spec = cli(f"benchmark run big transformer {options}").json["parameters"]

    assert (spec["mode"], spec["patience"], spec["batch_size"]) == ("time_to_loss", 3, 8)


def test_a_log_cannot_drive_the_terminal(cli, local_pod):
    cli("compose big --gpus 2")
    queued, agent = local_pod.benchmark(), local_pod.as_agent()
    agent.post("agent/work", {"instance": "i", "version": "1"})
    agent.post(
        f"agent/benchmarks/{queued['id']}/reports", {"instance": "i", "lines": ["\x1b[2Jhi"]}
    )

    assert cli(f"benchmark logs {queued['id']}").out == "?[2Jhi\n"


def test_a_profile_is_not_offered_named_devices_and_shows_its_kinds_in_one_order(cli):
    for command in ("create", "set"):
        assert "--device " not in cli(f"profile {command} --help").out
    assert "--device " in cli("compose --help").out

    cli("profile create dl --nics 1")

    assert "2 gpu, 1 nvme, 1 nic" in cli("profile set dl --nvme 1 --gpus 2").out


def test_a_site_shares_its_pool_by_profile_quota_lease_and_queue(cli):
    cli("profile create dl-8 --gpus 8 --nvme 1 --same-chassis required")
    assert "8 gpu, 2 nvme; same chassis required" in cli("profile set dl-8 --nvme 2").out
    cli("project set default --quota GPU=12 --quota nic=1 --longest-lease 1d")
    assert "gpu 0 of 12\n" in cli("project set default --quota nic=none").out
    assert (
        "--lease: project default allows at most 1d" in cli("compose a --gpus 1 --lease 25h", 2).err
    )
    assert "write 90m" in cli("compose a --gpus 1 --lease 8", 2).err

    first = cli("compose first --profile dl-8 --nvme 1 --lease 2h --json").json
    assert (len(names(first)), first["request"]["same_chassis"]) == (9, "required")
    assert "quota of 12" in cli("compose second --gpus 8", 3).err
    assert "number 1" in cli("compose second --gpus 8 --queue --wait-timeout 0", 8).err
    assert ["state", "queued"] in cli("resize second --priority 3").rows
    assert cli("queue").rows[1][:8] == ["1", "second", "default", "3", "1", "8", "gpu", "1d"]
    assert "8 gpu" in cli("list --state queued").out
    assert ["lease", "1h30m"] in cli("renew first --lease 90m").rows
    assert [row[1] for row in cli("usage --since 1h").rows[1:]] == ["gpu", "nvme"]
    assert "nothing was held" in cli("usage --until 2020-01-01").err


@pytest.mark.system
def test_a_data_set_is_filled_sealed_and_shared_and_mistakes_leave_nothing_behind(cli):
    cli("host configure host-2 --role storage")
    cli("project set default --volume-quota 150")
    cli("compose loader --gpus 1")
    create = "volume create set --size 100 --protection raid1"
    cli(f"{create} --from /data", 2)
    cli(f"{create} --from data --on loader", 2)
    cli(f"{create} --from /data --on lodaer", 5)
    cli(f"{create} --on loader --node 7", 2)
    assert (
        "for raid5, 2 free; it would fit with --protection raid1"
        in cli("volume create set --size 1", 3).err
    )

    made = cli(f"{create} --from /data --on loader")
    assert "nvme0-1, with 100 GiB on each" in made.out
    assert "it holds no data" in made.out
    assert "quota of 150 GiB" in cli("volume create more --size 51", 3).err
    assert "100 of 150 GiB" in cli("project show default").out
    assert ["sealed", "yes"] in cli("volume seal set").rows
    assert "can only be read" in cli("volume attach set loader --write", 6).err
    assert cli("volume attach set loader").rows[1][:3] == ["loader", "read_only", "attached"]
    assert "detach it first" in cli("volume delete set", 6).err
    cli("volume detach set loader typo", 5)
    assert "loader" in cli("volume list").out
    cli("release loader")
    cli("volume unseal set")
    assert cli("volume delete set").out == "set is deleted\n"


@pytest.mark.system
def test_show_tells_fabrics_apart_and_lists_volumes(cli, local_pod):
    local_pod.volume(protection="none", drives=1)
    local_pod.add_fabric("annex")
    local_pod.compose(node_count=3, volumes=[{"volume": "data"}])

    rows = cli("show big").rows

    assert {"pod", "annex"} == {row[0] for row in rows if row[1:2] in (["host-1"], ["host-2"])}
    assert rows[-1][:3] == ["data", "read_only", "attached"]
    assert rows[-1][3].endswith("/data")
