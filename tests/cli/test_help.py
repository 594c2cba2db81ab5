"""Every command is on the menu, and has examples that the command line accepts."""

import importlib
import pkgutil
import re
import shlex

import pytest
import typer

from rackweave.cli import commands as command_modules
from rackweave.cli import examples
from rackweave.cli.main import every_command, run


@pytest.fixture(scope="module")
def commands():
    return every_command()


def test_every_command_that_is_written_is_on_the_menu(commands):
    offered = {command.callback.__wrapped__ for command in commands.values()}
    for found in pkgutil.walk_packages(command_modules.__path__, "rackweave.cli.commands."):
        for app in vars(importlib.import_module(found.name)).values():
            for info in app.registered_commands if isinstance(app, typer.Typer) else ():
                assert info.callback in offered, f"list {info.callback} in cli/menu.toml"


def test_every_command_has_one_to_three_examples(commands):
    for path, command in commands.items():
        assert 1 <= len(examples.of(path)) <= examples.MOST_SHOWN, f"cli/examples.txt: {path}"
        assert not command.epilog, f"move the example of {path} to cli/examples.txt"


def test_every_example_is_a_valid_command_line(commands, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for example in examples.every():
        (path,) = [
            path for path in commands if example.words[: path.count(" ") + 1] == path.split()
        ]
        typed = re.split(r" [|>] ", example.line.replace("\\\n", "").partition(path)[2])[0]

        commands[path].make_context(path, shlex.split(typed))  # Raises for a bad one.

        assert max(map(len, f"# {example.purpose}\n{example.line}".splitlines())) <= 76, example


def test_help_has_panels_and_examples_that_are_not_wrapped(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")

    assert run(["volume", "create", "--help"]) == run(["--help"]) == 0

    shown = capsys.readouterr().out
    assert "\n   rackweave volume create checkpoints --size 2T --protection raid6\n" in shown
    assert re.search(r"─ Measure ─.*\n│ benchmark +Run workloads", shown)
    assert "rackweave volume seal" not in shown


def test_no_flag_is_cut_short_on_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    assert run(["compose", "--help"]) == 0

    assert {"--allow-power-cycle", "--min-nvme-capacity"} <= set(capsys.readouterr().out.split())


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert run(["relaese"]) == 2
    assert "Did you mean 'release'" in capsys.readouterr().err
