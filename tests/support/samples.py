"""Small data sets on disk, each with something that a model can learn."""

import random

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
