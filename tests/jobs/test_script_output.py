"""What the agent makes of a script's printed output: its log, and its figures."""

import tempfile

import pytest

from rackweave.agent.user_jobs.figures import Figures
from rackweave.agent.user_jobs.log import Log
from rackweave.domain.hosts.agents import LONGEST_LOG_LINE
from rackweave.domain.user_jobs.agents import JobMeasurement


def read(text, secrets=()):
    figures = Figures()
    log = Log(secrets, figures.observe)
    with tempfile.TemporaryFile(buffering=0) as output:
        output.write(text.encode())
        output.seek(0)
        log.read(output)
    log.hand_on(everything=True)
    return log.lines, figures


def test_a_progress_bar_is_logged_as_it_was_last_drawn():
    bar = "".join(f"\r\x1b[32m{step}/5000\x1b[0m" for step in range(1, 5001))

    assert read(f"a\r\n\n{bar}\nb\r\nc\rd\r")[0] == ["a", "", "5000/5000", "b", "d"]


def test_a_flood_of_lines_keeps_its_end_and_says_what_is_missing():
    lines, _ = read("".join(f"{number}\n" for number in range(25_000)))

    assert lines == [
        "[20,000 lines came too fast, and are left out]",
        *map(str, range(20_000, 25_000)),
    ]


def test_secrets_are_masked_wherever_a_line_or_a_read_is_cut():
    key = "first-line-of-key\nsecond-line-of-key\n"
    at_the_cut = "x" * (LONGEST_LOG_LINE - 10) + "hf_sesame" + "x" * 500_000
    text = f"{'y' * (2**16 - 5)}\nhf_sesame\n{key}{key!r}\n{at_the_cut}\n"

    lines, _ = read(text, secrets=["hf_sesame", key, ""])

    assert lines[1:5] == ["***", "***", "***", "'***\\n'"]
    assert lines[5].endswith("x***x [...]")


TRAINER = (
    "Map: 100%|##| 64/64 [00:00<00:00, 9000.10 examples/s]\n"
    "\r  0%|   | 0/20 [00:00<?, ?it/s]\r  5%|   | 1/20 [00:00<00:09,  2.00it/s]"
    "\r 50%|#  | 10/20 [00:05<00:05,  2.00it/s]\r    \r{'loss': '2.5', 'epoch': '0.5'}\n"
    "\r100%|###| 20/20 [00:10<00:00,  2.00it/s]\r    \r{'loss': 1.5, 'epoch': 1.0}\n"
    "{'eval_loss': 9.0, 'eval_samples_per_second': 99.0}\n"
)
RESUMED = "\r  0%| | 0/20 [00:00<?, ?it/s]\r 30%| | 6/20 [00:00]\r100%|#| 20/20 [00:10]\n"
SUMMARY = "{'train_runtime': 10.0, 'train_samples_per_second': 16.0, 'train_loss': 2.0}\n"


@pytest.mark.parametrize(
    ("text", "step", "loss", "rate", "unit"),
    [
        ("no figures, at a loss for words", 0, None, None, ""),
        ("loss=0.5\nloss=0.12 val_loss=3\ntest loss: 4", 2, 0.12, None, ""),
        ("step 30/100 | Loss: 1.2e-3 | 1,234.5 tokens/sec", 30, 0.0012, 1234.5, "tokens/s"),
        ("\r 5%|#| 5/100 [00:10<03:10,  2.00s/it, loss=0.7]", 5, 0.7, 0.5, "steps/s"),
        (TRAINER, 20, 1.5, 2, "steps/s"),
        (TRAINER + SUMMARY, 20, 1.5, 16, "samples/s"),
        # Another bar happens to be as long as the Trainer's.
        (TRAINER.replace("64/64", "20/20") + SUMMARY, 20, 1.5, 16, "samples/s"),
        # It resumed after step 5, and its summary counts all 20 steps.
        (TRAINER.replace("| 1/20", "| 6/20") + SUMMARY, 20, 1.5, 12, "samples/s"),
        # The same, but it ended before it had logged a loss, and drew a bar as it saved.
        (
            RESUMED + "Writing model shards: 100%|#| 1/1 [00:00]\n" + SUMMARY,
            0,
            None,
            12,
            "samples/s",
        ),
        ('rackweave: {"step": 4, "loss": 1, "rate": 8, "unit": "x/s"}\nloss=9', 4, 1, 8, "x/s"),
        (
            'rackweave: {"step": 1e99, "loss": NaN, "rate": "9"}\nloss=1e999',
            2**31 - 1,
            None,
            None,
            "",
        ),
    ],
)
def test_figures_are_read_from_what_scripts_usually_print(text, step, loss, rate, unit):
    progress = read(text)[1].progress("running")

    assert [progress[name] for name in ("step", "loss", "rate", "unit")] == [step, loss, rate, unit]


def test_the_curve_spans_a_long_run_and_other_figures_are_kept():
    reports = (f'rackweave: {{"loss": {n}, "accuracy": {n}, "m{n}": 0}}\n' for n in range(3000))

    measured = JobMeasurement(**read("".join(reports))[1].measurement())

    assert (measured.first_loss, measured.last_loss) == (0, 2999)
    assert len(measured.curve) <= 500
    assert (measured.curve[0].loss, measured.curve[-1].loss > 2990) == (0, True)
    assert measured.metrics["accuracy"] == 2999
