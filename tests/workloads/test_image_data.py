import gzip
import io
import itertools
import random
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image

from rackweave.workloads.data import images, listing
from rackweave.workloads.data.image_index import ImageIndex
from rackweave.workloads.data.loaders import Loaders
from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.rendezvous import Restart
from rackweave.workloads.settings import resolve_settings
from rackweave.workloads.training.device_loader import DeviceLoader
from rackweave.workloads.training.task import LoaderStats
from tests.support.processes import ROOT, environment
from tests.support.samples import write_images, write_shards
from tests.support.workloads import spec, task


def test_an_image_folder_may_hold_system_files_and_links_within_the_roots(tmp_path):
    folder = write_images(tmp_path / "images", each=2)
    for clutter in (
        "red/.DS_Store",
        "red/._0.png",
        "red/Thumbs.db",
        "labels.csv",
        "__MACOSX/a.png",
    ):
        (folder / clutter).parent.mkdir(exist_ok=True)
        (folder / clutter).write_text("clutter")
    (folder / "empty").mkdir()
    (folder / "red/loop").symlink_to(folder / "red")
    (folder / "blue/linked.png").symlink_to(folder / "blue/1.png")

    found = listing.images(folder, [str(tmp_path)])

    assert {name: len(files) for name, files in found.items()} == {"blue": 3, "green": 2, "red": 2}


@pytest.mark.parametrize(("link", "target"), [("red/x.png", "red/1.png"), ("more", "red")])
def test_a_link_may_not_lead_out_of_the_roots(tmp_path, link, target):
    folder, outside = write_images(tmp_path / "in", 2), write_images(tmp_path / "out", 2)
    (folder / link).symlink_to(outside / target)

    with pytest.raises(WorkloadError, match="leaves the agent's data roots"):
        listing.images(folder, [str(folder)])


def test_a_folder_without_classes_says_what_is_expected(tmp_path):
    with pytest.raises(WorkloadError, match="a folder of images for each class"):
        listing.images(write_images(tmp_path, 2) / "red", [str(tmp_path)])


@pytest.mark.parametrize(
    ("mode", "form"),
    [("RGBA", "PNG"), ("CMYK", "JPEG"), ("L", "GIF"), ("I;16", "PNG"), ("RGB", "JPEG")],
)
def test_images_of_every_mode_decode_alike(mode, form):
    grey = Image.new("RGB", (301, 203), (128, 128, 128))
    deep = Image.fromarray(np.full((1, 1), 128 * 256, np.uint16))
    (deep if mode == "I;16" else grey.convert(mode)).save(file := io.BytesIO(), form)

    for rng in (None, random.Random(0)):
        pixels = images.decode(file.getvalue(), 8, rng)
        assert (pixels.shape, np.abs(pixels.astype(int) - 128).max() <= 2) == ((8, 8, 3), True)


def contents(folder):
    index = ImageIndex(folder, cold=True)
    return sorted((index.label(n), index.read(n)) for n in range(len(index)))


@pytest.mark.parametrize("layout", ["webdataset", "folders", "a shard for each class"])
def test_shards_of_every_layout_hold_the_same_as_the_folder(tmp_path, layout):
    folder, packed = write_images(tmp_path / "images", 4), tmp_path / "shards"
    task(tmp_path, data={"images": str(folder)})
    expected = contents(tmp_path)
    if layout == "webdataset":
        write_shards(packed, folder)
    else:
        packed.mkdir()
        for colour in folder.iterdir():
            (colour / "._0.png").write_text("what macOS adds")
            name = colour.name if layout != "folders" else f"part-{len(list(packed.iterdir()))}"
            with tarfile.open(packed / f"{name}.tar", "w") as archive:
                archive.add(colour, f"train/{colour.name}" if layout == "folders" else ".")

    made = task(tmp_path, data={"shards": str(packed)})

    assert (contents(tmp_path), made.dataset["skipped"]) == (expected, 0)


def test_a_damaged_shard_gives_what_it_can_and_is_counted(tmp_path):
    packed = write_shards(tmp_path / "shards", write_images(tmp_path / "images"))
    whole = (packed / "train-000.tar").read_bytes()
    (packed / "train-000.tar").write_bytes(whole[: len(whole) // 2])
    (packed / "junk.tar").write_bytes(b"not an archive")
    (packed / "more.tar.gz").write_bytes(gzip.compress(whole))
    with tarfile.open(packed / "train-001.tar", "a") as archive:
        archive.addfile(tarfile.TarInfo("."))

    dataset = task(tmp_path, data={"shards": str(packed)}).dataset

    # Three shards, and the image whose label was cut off.
    assert (dataset["skipped"], dataset["classes"], 18 < dataset["samples"] < 36) == (4, 3, True)


def test_links_within_a_shard_are_read_and_those_that_leave_it_are_counted(tmp_path):
    folder = write_images(tmp_path / "images", 2)
    (folder / "red/hard.png").hardlink_to(folder / "red/1.png")
    (folder / "red/soft.png").symlink_to("hard.png")
    (folder / "red/out.png").symlink_to("/etc/hostname")
    (tmp_path / "shards").mkdir()
    with tarfile.open(tmp_path / "shards/all.tar", "w") as archive:
        archive.add(folder, ".")

    dataset = task(tmp_path, data={"shards": str(tmp_path / "shards")}).dataset

    assert (dataset["samples"], dataset["skipped"]) == (8, 1)
    assert contents(tmp_path).count((2, (folder / "red/1.png").read_bytes())) == 3


def test_a_tar_of_tars_and_the_folder_above_train_say_what_to_give(tmp_path):
    inner = write_shards(tmp_path / "inner", write_images(tmp_path / "all/train", 2))
    write_images(tmp_path / "all/val", 2)
    (tmp_path / "outer").mkdir()
    with tarfile.open(tmp_path / "outer/imagenet.tar", "w") as archive:
        archive.add(inner, ".")

    with pytest.raises(WorkloadError, match="holds other tar files, so unpack it"):
        task(tmp_path, data={"shards": str(tmp_path / "outer")})
    with pytest.raises(WorkloadError, match="train and val are no classes"):
        task(tmp_path, data={"images": str(tmp_path / "all")})


def test_compressed_shards_are_refused_with_the_reason(tmp_path):
    (tmp_path / "train.tar.gz").touch()

    with pytest.raises(WorkloadError, match="only compressed ones"):
        listing.shards(tmp_path, ["/"])


@pytest.mark.parametrize("kind", ["images", "shards"])
def test_in_an_epoch_the_loaders_read_every_image_once_but_for_those_held_out(tmp_path, kind):
    write_shards(tmp_path / "shards", write_images(tmp_path / "images", 13))
    made = task(tmp_path, data={kind: str(tmp_path / kind)}, mode="time_to_loss")
    index, (held_out,) = ImageIndex(tmp_path), made.validation()

    ranks = [Loaders(tmp_path, 8, 1, 2, rank=rank, ranks=2, validates=True) for rank in (0, 1)]
    read = [
        n for r in ranks for loader in (0, 1) for n in itertools.islice(r.numbers(index, loader), 9)
    ]

    assert len(set(read)) == 36
    labels = [*map(index.label, read), *held_out.tensors[1].tolist()]
    assert sorted(labels) == [0] * 13 + [1] * 13 + [2] * 13


def test_chunks_make_whole_batches_and_a_corrupt_file_counts_once(tmp_path):
    folder = write_images(tmp_path / "images", 2)
    (folder / "red/broken.jpg").write_bytes(b"\xff\xd8 not a picture")
    task(tmp_path, data={"images": str(folder)})
    loader = DeviceLoader(Loaders(tmp_path, 8, 3, count=2), reading := LoaderStats())

    batches = list(itertools.islice(loader.batches(4, torch.device("cpu")), 30))

    assert len(reading.skipped) == 1
    for batch in batches:
        pixels, labels = batch.tensors
        # The classes are blue, green and red, so the brightest channel gives the label away.
        assert (2 - pixels.float().mean((1, 2)).argmax(1)).tolist() == labels.tolist()
        assert len(labels) == 4


def test_discarding_drops_every_prefetched_image(tmp_path):
    folder = write_images(tmp_path / "images", 2)
    task(tmp_path, data={"images": str(folder)})
    loader = DeviceLoader(Loaders(tmp_path, 8, 4), LoaderStats())
    batches = loader.batches(4, torch.device("cpu"))
    assert next(batches).tensors[0].any()
    Image.new("RGB", (8, 8)).save(tmp_path / "black.png")
    for file in folder.glob("*/*"):
        shutil.copy(tmp_path / "black.png", tmp_path / "next").replace(file)

    loader.discard_prefetched()

    assert not next(batches).tensors[0].any()


def test_a_large_data_set_that_is_mostly_corrupt_is_refused_long_before_its_end(tmp_path):
    folder = write_images(tmp_path / "images", 100)
    for number in range(2000):
        (folder / f"red/bad-{number}.jpg").write_text("gone")
    task(tmp_path, data={"images": str(folder)})
    loader = DeviceLoader(Loaders(tmp_path, 8, 32), LoaderStats())

    with pytest.raises(WorkloadError, match="more than half"):
        next(loader.batches(128, torch.device("cpu")))


def jpeg(size=(64, 48), mode="RGB", colour="red", **options):
    Image.new("RGB", size, colour).convert(mode).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


def test_only_whole_ordinary_jpeg_files_of_a_moderate_size_are_left_to_the_gpu():
    Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "PNG")
    padded = jpeg()[:-2] + bytes(images.MAX_GPU_FILE_BYTES) + jpeg()[-2:]
    others = [jpeg(mode="CMYK"), jpeg(progressive=True), jpeg((1921, 1080)), jpeg()[:-40], padded]

    for file in (jpeg(), jpeg(mode="L"), jpeg(subsampling=0), jpeg((1920, 1080))):
        assert images.crop_for_gpu(file, random.Random(0))
    for file in (*others, jpeg(keep_rgb=True), png.getvalue(), b"", b"no picture\xff\xd9"):
        assert images.crop_for_gpu(file, random.Random(0)) is None


def test_images_keep_their_labels_whether_the_gpu_decodes_them_refuses_them_or_never_gets_them(
    tmp_path,
):
    for colour in ("blue", "lime", "red"):
        (folder := tmp_path / "images" / colour).mkdir(parents=True)
        (folder / "usual.jpg").write_bytes(jpeg(colour=colour))
        (folder / "refused.jpg").write_bytes(jpeg(colour=colour, comment="unusual"))
        Image.new("RGB", (8, 8), colour).save(folder / "other.png")
    task(tmp_path, data={"images": str(tmp_path / "images")})

    def stand_in_for_the_gpu(files, crops):
        succeeded = [b"unusual" not in file.tobytes() for file in files]
        decoded = [
            images.decode(f.tobytes(), 8, None) for f in itertools.compress(files, succeeded)
        ]
        # At half brightness, so that the test can tell who decoded them.
        return torch.tensor(np.array(decoded, np.uint8).reshape(-1, 8, 8, 3) // 2), succeeded

    with ThreadPoolExecutor(1) as thread:
        decode = partial(thread.submit, stand_in_for_the_gpu)
        loader = DeviceLoader(
            Loaders(tmp_path, 8, 4, gpu_decodes=True), stats := LoaderStats(), decode
        )
        batches = list(itertools.islice(loader.batches(9, torch.device("cpu")), 100))

    pixels, labels = map(torch.cat, zip(*(batch.tensors for batch in batches), strict=True))
    brightest = pixels.float().mean((1, 2)).max(1)
    assert torch.equal(2 - brightest.indices, labels)
    assert (brightest.values < 200).float().mean().item() == pytest.approx(1 / 3, abs=0.02)
    assert not stats.skipped


@pytest.mark.system
def test_the_gpus_kernel_crops_resizes_and_mirrors_as_pillow_does():
    """In a process of its own, since Triton reads this switch as it is imported."""
    pytest.importorskip("triton")
    command = [sys.executable, "-m", "tests.support.resize_check"]

    subprocess.run(command, env=environment() | {"TRITON_INTERPRET": "1"}, cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("gpus", "installed", "asked", "chosen", "note"),
    [
        (1, True, {}, "gpu", None),
        (1, True, {"decode_on": "cpu"}, "cpu", None),
        (1, False, {}, "cpu", "lacks Rackweave's `gpu-decode` extra"),
        (0, True, {}, "cpu", None),
        (0, True, {"decode_on": "gpu"}, "cpu", "has no GPU"),
    ],
)
def test_the_gpu_decodes_where_it_can_and_a_note_says_why_it_does_not(
    monkeypatch, gpus, installed, asked, chosen, note
):
    monkeypatch.setattr("rackweave.workloads.settings.find_spec", lambda _: installed)

    settings, notes = resolve_settings(spec(data={"images": "/data"}, **asked), visible_gpus=gpus)

    assert settings.decode_on == chosen
    assert [note in one for one in notes] == ([True] if note else [])


def test_a_gpu_decoder_that_does_not_work_starts_the_run_again_on_the_cpus(tmp_path):
    made = task(tmp_path, data={"images": str(write_images(tmp_path / "images", 2))})
    made.settings = replace(made.settings, decode_on="gpu")

    with pytest.raises(Restart, match="decoded on the CPUs, since") as restart:
        made.batches()

    assert restart.value.changes == {"decode_on": "cpu"}
