"""Our changes to Typer: lazy loading, examples under `--help`, and no repeated flags."""

import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from inspect import getdoc
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from rackweave.cli import examples

_MENU = tomllib.loads(Path(__file__).with_name("menu.toml").read_text(encoding="utf-8"))


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeated flag, of which Typer would silently keep the last value."""
        if getattr(self.callback, "may_take_a_script", False):
            ctx.allow_interspersed_args = False
            values, _, _ = self.make_parser(ctx).parse_args(list(args))
            (argument,) = (str(p.name) for p in self.params if p.param_type_name == "argument")
            ctx.allow_interspersed_args = not names_a_script(values.get(argument))
        if not ctx.resilient_parsing:  # Tab completion must never fail.
            *_, given = self.make_parser(ctx).parse_args(list(args))
            for option, times in Counter(given).items():
                if times > 1 and not option.multiple:
                    flags = "/".join([*option.opts, *option.secondary_opts])
                    ctx.fail(f"{flags} is given more than once")
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.rich_markup_mode = None  # Rich's table would truncate long flags at 80 columns.
        super().format_help(ctx, formatter)
        typer.echo(formatter.getvalue())
        formatter.buffer.clear()
        examples.print_for(ctx.command_path)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        panels: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = f"{parameter.param_type_name.capitalize()}s"
                panel = getattr(parameter, "rich_help_panel", None) or usual
                panels.setdefault(panel, []).append(record)
        for heading, records in panels.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records, col_max=24)


class _Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        super().format_help(ctx, formatter)
        examples.print_for(ctx.command_path)


class _Placeholder(TyperCommand):
    """A name and a summary: enough to list, complete or suggest a command without importing it."""


class Menu(_Group):
    """The top-level group. It imports a command's module only when that command is used."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for panel, commands in _MENU.items():
            for name, (_, summary) in commands.items():
                self.add_command(_Placeholder(name, help=summary, rich_help_panel=panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        self.load(args[0])
        return super().resolve_command(ctx, args)

    def load(self, name: str) -> None:
        """Replace the placeholder of this name, if there is one, with the real command."""
        placeholder = self.commands.get(name)
        if isinstance(placeholder, _Placeholder):
            panel = str(placeholder.rich_help_panel)
            self.commands[name] = command = _build(name, *_MENU[panel][name])
            command.rich_help_panel = panel


def passes_arguments_on(command: Callable[..., None]) -> Callable[..., None]:
    """Make a command take all that follows its first argument as arguments, even flags."""
    command.context_settings = {"allow_interspersed_args": False}  # type: ignore[attr-defined]
    return command


def may_take_a_script(command: Callable[..., None]) -> Callable[..., None]:
    """Like `passes_arguments_on`, but only when the first argument is a script."""
    command.may_take_a_script = True  # type: ignore[attr-defined]
    return command


def names_a_script(arguments: Sequence[str] | None) -> bool:
    """Whether the first argument is a file's path, such as `train.py` or `./train`."""
    return any(mark in arguments[0] for mark in "./") if arguments else False


def _build(name: str, sources: str, summary: str) -> Any:
    parts = [resolve_name(f"rackweave.cli.commands.{source}") for source in sources.split()]
    group = typer.Typer(cls=_Group, name=name, help=summary, no_args_is_help=True)
    if not isinstance(function := parts[0], typer.Typer):
        text = f"{summary}\n\n{getdoc(function) or ''}".strip()
        settings = getattr(function, "context_settings", None)
        group.command(name, cls=_Command, help=text, context_settings=settings)(function)
        return get_group(group).commands[name]
    for part in parts:
        for info in part.registered_commands:
            info.cls = _Command
        group.add_typer(part)
    return get_group(group)
