"""Small data sets on disk, each with something that a model can learn."""

import io
import random
import tarfile

from PIL import Image

COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}
NUMBERS = dict(
    zip(
        ["eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zwölf"],
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "twelve"],
        strict=True,
    )
)


def write_images(folder, each=12):
    rng = random.Random(0)
    for name, colour in COLOURS.items():
        (folder / name).mkdir(parents=True)
        for number in range(each):
            size = (rng.randint(40, 120), rng.randint(40, 120))
            noise = Image.frombytes("RGB", size, rng.randbytes(3 * size[0] * size[1]))
            image = Image.blend(Image.new("RGB", size, colour), noise, 0.4)
            image.save(folder / name / f"{number}.{'png' if number % 3 else 'JPEG'}")
    return folder


def write_text(folder, pairs=400):
    rng = random.Random(0)
    sentences = [rng.choices(list(NUMBERS), k=rng.randint(2, 9)) for _ in range(pairs)]
    folder.mkdir(parents=True, exist_ok=True)
    source, target = folder / "train.de", folder / "train.en"
    source.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    target.write_text("".join(" ".join(map(NUMBERS.get, words)) + "\n" for words in sentences))
    return source, target


def write_shards(folder, images, shards=2):
    """WebDataset's layout, with the classes shuffled."""
    files = sorted(images.glob("*/*"))
    random.Random(0).shuffle(files)
    folder.mkdir(parents=True)
    for shard in range(shards):
        with tarfile.open(folder / f"train-{shard:03}.tar", "w") as archive:
            for number, file in enumerate(files[shard::shards]):
                archive.add(file, f"{number:05}{file.suffix}")
                label = tarfile.TarInfo(f"{number:05}.cls")
                label.size = len(text := f"{file.parent.name}\n".encode())
                archive.addfile(label, io.BytesIO(text))
    return folder
