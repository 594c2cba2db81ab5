"""Our changes to Typer: lazy loading, guessed commands, examples, and no repeated flags."""

import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from inspect import getdoc
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from rackweave.cli import examples, guesses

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
            # An error from the server is reworded with these flags.
            ctx.ensure_object(dict).update({f: p in given for p in self.params for f in p.opts})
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

    def command(self, name: str) -> Any:
        """The real command of this name, ready to run."""
        return self.commands[name]

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if not (ctx.resilient_parsing or args[0].startswith("-")):
            args = self._as_meant(ctx, *args)
        if args[0] in self.commands:
            self.command(args[0])
        return super().resolve_command(ctx, args)

    def _as_meant(self, ctx: Any, word: str, *rest: str) -> list[str]:
        """The arguments, with a guessed word replaced. Fails if the word must not simply run."""
        if word == "version" and ctx.parent is None:
            self.parse_args(ctx, ["--version"])
        if word == "help":
            return self._help(ctx, *rest)
        if ctx.parent and (outer := guesses.outside(ctx.info_name, word)):
            ctx.parent.command._point(ctx.parent, f"{ctx.info_name} {word}", [outer])
        # `show host host-1` has a name too many to be about a composition that is called `host`.
        shows_other = word == "show" and rest[1:] and not any(w.startswith("-") for w in rest[:2])
        if word in self.commands and word not in guesses.LISTING and not shows_other:
            return [word, *rest]
        has_name = bool(rest) and not rest[0].startswith("-")
        if group := self._group_named(word):  # `hosts`, or `hosts show host-1`
            lists = not has_name and "list" in self.command(group).commands
            return [group, "list", *rest] if lists else [group, *rest]
        reading = guesses.reading(word, has_name, self.commands)
        if has_name and (group := self._group_named(rest[0])):  # `get hosts`, or `create volume`
            if reading in (["list"], ["show"]):
                return [group, word, *rest[1:]]
            if meant := self.command(group).commands_for(word):
                self._point(ctx, word, [f"{group} {each}" for each in meant])
        if not reading:
            self._point(ctx, word, self.commands_for(word))
        return [*reading, *rest]

    def _help(self, ctx: Any, *words: str) -> list[str]:
        """The arguments for `help WORDS`. Only commands are kept, so nothing else can run."""
        if not words or words[0].startswith("-") or words[0] == "help":
            typer.echo(ctx.get_help())
            ctx.exit()
        name, *below = self._as_meant(ctx, words[0])
        if isinstance(self.command(name), _Group):
            return [name, "help", *below[:1], *words[1:]]
        return [name, "--help"]

    def _group_named(self, word: str) -> str | None:
        name = guesses.group_named(word, self.commands)
        return name if name and isinstance(self.command(name), _Group) else None

    def commands_for(self, word: str) -> list[str]:
        """The commands below this group that a word may mean."""
        return [word] if word in self.commands else guesses.meanings(word, self.commands)

    def _point(self, ctx: Any, word: str, meant: Sequence[str]) -> NoReturn:
        """Say which commands may be meant, in plain lines that can be copied."""
        lines = [f"error: there is no command {f'{ctx.command_path} {word[:80]}'!r}."]
        if meant:
            lines[0] += f" Did you mean {' or '.join(map(repr, meant))}?"
        for each in meant:
            name, _, below = each.partition(" ")
            command = self.command(name).commands[below] if below else self.commands[name]
            path, summary = f"{ctx.command_path} {each}", str(command.help).partition("\n")[0]
            lines.append(f"  {path}: {summary} {guesses.CAUTIONS.get(path, '')}".rstrip())
        lines.append(f"`{ctx.command_path} --help` lists the commands.")
        typer.echo("\n".join(lines), err=True)
        raise typer.Exit(2)


class _Placeholder(TyperCommand):
    """A name and a summary: enough to list, complete or suggest a command without importing it."""


class Menu(_Group):
    """The top-level group. It imports a command's module only when that command is used."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for panel, commands in _MENU.items():
            for name, (_, summary) in commands.items():
                self.add_command(_Placeholder(name, help=summary, rich_help_panel=panel))

    def command(self, name: str) -> Any:
        self.load(name)
        return self.commands[name]

    def commands_for(self, word: str) -> list[str]:
        """Also finds a command whose group was left out, such as `invite` for `user invite`."""
        # The examples name every command, which spares us importing them all.
        groups = {each.words[1] for each in examples.every() if each.words[2:3] == [word]}
        within = [f"{name} {word}" for name in sorted(groups) if self._group_named(name)]
        return guesses.meanings(word, self.commands, within)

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
