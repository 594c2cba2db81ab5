import numpy as np
import pytest
import torch
from PIL import Image

from rackweave.workloads import images, parallel_text
from rackweave.workloads.catalogue import TASKS
from rackweave.workloads.order import Folder, WorkloadError, settle
from rackweave.workloads.transformer import PAD, Transformer, TransformerShape
from tests.support.samples import write_images, write_text


def order(**fields):
    return {"workload": "resnet50", "node_gpus": 16, "simulated": True, **fields}


@pytest.mark.parametrize(
    ("workload", "published"), [("resnet50", 25_557_032), ("transformer", 210_882_560)]
)
def test_the_full_presets_are_the_standard_models(workload, published, tmp_path):
    settings = settle(order(workload=workload, preset="full"), visible_gpus=0)

    with torch.device("meta") as device:
        model = TASKS[workload](settings, Folder(tmp_path), device, rank=0).model()

    assert sum(parameter.numel() for parameter in model.parameters()) == published


def test_the_resnet_strides_in_its_three_by_three_convolutions(tmp_path):
    task = TASKS["resnet50"](settle(order(), 0), Folder(tmp_path), torch.device("cpu"), rank=0)

    first_of_second_stage = task.model()[5].residual

    layers = [layer for layer in first_of_second_stage if isinstance(layer, torch.nn.Conv2d)]
    assert [(c.kernel_size[0], c.stride[0]) for c in layers] == [(1, 1), (3, 2), (1, 1)]


def test_the_transformer_sees_neither_the_future_nor_padding():
    model = Transformer(TransformerShape(2, 16, 2, 32, vocabulary=20, dropout=0))

    def first_two(source, previous):
        return model(torch.tensor([source]), torch.tensor([previous]))[0, :2]

    plain = first_two([5, 6], [2, 7, 8])
    assert torch.allclose(plain, first_two([5, 6, PAD, PAD], [2, 7, 9]), atol=1e-5)
    assert not torch.allclose(plain, first_two([5, 9], [2, 7, 8]), atol=1e-5)


def test_defaults_suit_the_hardware_that_is_really_there():
    def chosen(visible, **fields):
        settings = settle(order(**fields), visible)
        return settings.device, settings.processes, settings.preset, settings.precision

    assert chosen(0) == chosen(2, node_gpus=0) == ("cpu", 1, "small", "fp32")
    assert chosen(2) == chosen(4, node_gpus=2, simulated=False) == ("cuda", 2, "full", "amp")
    with pytest.raises(WorkloadError, match="has 16 GPUs but PyTorch sees 2"):
        chosen(2, simulated=False)
    with pytest.raises(WorkloadError, match="more than the 2 GPUs"):
        chosen(2, processes=3)


def test_an_image_folder_may_hold_clutter_and_links_within_the_roots(tmp_path):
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

    found = images.index(folder, [str(tmp_path)])

    assert {name: len(files) for name, files in found.items()} == {"blue": 3, "green": 2, "red": 2}


@pytest.mark.parametrize(("link", "target"), [("red/x.png", "red/1.png"), ("more", "red")])
def test_a_link_may_not_lead_out_of_the_roots(tmp_path, link, target):
    folder, outside = write_images(tmp_path / "in", 2), write_images(tmp_path / "out", 2)
    (folder / link).symlink_to(outside / target)

    with pytest.raises(WorkloadError, match="leaves the agent's data roots"):
        images.index(folder, [str(folder)])


def test_a_folder_without_classes_says_what_is_expected(tmp_path):
    with pytest.raises(WorkloadError, match="a folder of images for each class"):
        images.index(write_images(tmp_path, 2) / "red", [str(tmp_path)])


def test_images_of_every_mode_decode_alike_and_ranks_get_different_ones(tmp_path):
    grey = Image.new("RGB", (30, 20), (128, 128, 128))
    files = {
        "a.png": grey.convert("RGBA"),
        "b.jpg": grey.convert("CMYK"),
        "c.gif": grey.convert("L"),
        "d.png": Image.fromarray(np.full((1, 1), 128 * 256, np.uint16)),
    }
    for name, image in files.items():
        image.save(tmp_path / name)
    images.save_index({name: [str(tmp_path / name)] for name in files}, tmp_path / "index.npy")

    batches = [
        next(iter(images.ImageBatches(tmp_path / "index.npy", 8, 2, 0, r, 2))) for r in (0, 1)
    ]

    assert sorted(label for _, labels, _ in batches for label in labels.tolist()) == [0, 1, 2, 3]
    assert all((pixels.int() - 128).abs().max() <= 2 for pixels, _, _ in batches)


def test_text_as_people_save_it_gives_the_same_pairs(tmp_path):
    source, target = write_text(tmp_path, pairs=20)
    clean, german = parallel_text.read_pairs(source, target), source.read_text("utf-8")

    for saved in (
        german.replace("\n", "\r\n").encode("utf-8-sig"),
        german.encode("utf-16"),
        german.rstrip().encode(),
        (german + "\n\n").encode(),
    ):
        source.write_bytes(saved)
        assert parallel_text.read_pairs(source, target) == clean

    source.write_bytes(german.encode("latin-1"))
    with pytest.raises(WorkloadError, match="not text in UTF-8"):
        parallel_text.read_pairs(source, target)
    source.write_text("eins\n")
    with pytest.raises(WorkloadError, match="source has 1 lines and target has 20"):
        parallel_text.read_pairs(source, target)


def test_an_epoch_of_text_has_every_sentence_once_within_the_token_budget(tmp_path):
    pairs = [*parallel_text.read_pairs(*write_text(tmp_path, 200)), ("", "x"), ("eins " * 300, "x")]

    assert parallel_text.tokenise(pairs, 1000, 0, tmp_path) == 200

    batches = parallel_text.batches(tmp_path, budget=64, seed=0, rank=0, ranks=1)
    epoch = []
    while len(epoch) < 200:
        batch = next(batches)
        assert max(batch.source.size, batch.target.size) <= 64
        epoch += [row[row != PAD].tolist() for row in np.hstack([batch.source, batch.target])]
    lengths = np.load(tmp_path / "lengths.npy").sum(axis=1)
    expected = np.split(np.load(tmp_path / "tokens.npy"), np.cumsum(lengths)[:-1])
    assert sorted(epoch) == sorted(pair.tolist() for pair in expected)
