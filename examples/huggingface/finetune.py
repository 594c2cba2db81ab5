"""Fine-tune a small Hugging Face model to classify sentences.

    rackweave run --gpus 1 --output out finetune.py

It also runs without Rackweave, under `python` or `torchrun`.
"""

import argparse
import csv
import itertools
import os
from pathlib import Path

from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
)

THINGS = ("The film", "This book", "Our dinner", "The concert", "That hotel", "The lecture")
VERDICTS = {
    "good": ("was wonderful", "made my day", "beat all my hopes", "is worth every penny"),
    "bad": ("was dreadful", "ruined my day", "let me down", "is a waste of money"),
}


def read_examples(path):
    """Return (text, label) pairs from a CSV file with those two columns, or made-up reviews."""
    if path is None:
        return [
            (f"{thing} {verdict}.", label)
            for thing, label in itertools.product(THINGS, VERDICTS)
            for verdict in VERDICTS[label]
        ]
    with path.open(newline="", encoding="utf-8") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def last_checkpoint(output):
    """The Trainer writes its state last, so a checkpoint that has one is whole."""
    whole = [state.parent for state in output.glob("checkpoint-*/trainer_state.json")]
    return max(whole, key=lambda folder: int(folder.name.partition("-")[2]), default=None)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--data", type=Path, help="a CSV file with the columns text and label")
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--save-every", type=int, default=100)
    parser.add_argument("--lr", type=float, default=3e-5)
    options = parser.parse_args()
    output = Path(os.environ.get("RACKWEAVE_OUTPUT", "out"))

    examples = read_examples(options.data)
    labels = sorted({label for _, label in examples})
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForSequenceClassification.from_pretrained(
        options.model, id2label=dict(enumerate(labels))
    )
    trainer = Trainer(
        model=model,
        processing_class=tokenizer,
        train_dataset=[
            {**tokenizer(text, truncation=True), "label": labels.index(label)}
            for text, label in examples
        ],
        args=TrainingArguments(
            output_dir=str(output),
            max_steps=options.steps,
            learning_rate=options.lr,
            save_steps=options.save_every,
            save_total_limit=1,
            logging_steps=5,
            report_to="none",
            # This loss is a mean already. The Trainer would multiply it by the number of processes.
            average_tokens_across_devices=False,
        ),
    )
    if checkpoint := last_checkpoint(output):  # An earlier attempt left it.
        print(f"resuming from {checkpoint.name}")
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    trainer.save_model(str(output / "model"))


if __name__ == "__main__":
    main()
