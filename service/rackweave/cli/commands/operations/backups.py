"""backup and restore, which work on the database itself and not through a server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, times
from rackweave.control.operations import backups
from rackweave.domain.errors import Refusal
from rackweave.settings import ServerSettings, unknown_variables
from rackweave.store.backup.backups import Contents

_LONGEST_PERIOD_DAYS = 366

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup file.")]


def backup(
    file: File,
    keep: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Take FILE as a folder: add a dated backup to it, and keep only so many of those.",
        ),
    ] = None,
    next_in: Annotated[
        int | None,
        times.length(
            help="For a timer: when it runs next, such as 1d, or none if it never will. "
            "Admins are then told of a backup that fails or is overdue."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """It needs the server's RACKWEAVE_DATABASE_URL or RACKWEAVE_DATA_DIR, and no token."""
    if next_in and next_in > _LONGEST_PERIOD_DAYS * 86_400:
        raise typer.BadParameter(f"at most {_LONGEST_PERIOD_DAYS}d", param_hint="--next-in")
    settings = _settings()
    if keep is None:
        _print("wrote", file, backups.back_up(settings, file, next_in), as_json)
    else:
        file, contents, deleted = backups.back_up_and_prune(settings, file, keep, next_in)
        _print("wrote", file, contents, as_json, deleted=[str(old) for old in deleted])
        for old in deleted:
            output.note(f"deleted {old}")
    output.note(f"it is from {backups.database_of(settings)}")


def restore(
    file: File,
    check: Annotated[
        bool, typer.Option("--check", help="Only read the file through; touch no database.")
    ] = False,
    revoke_tokens: Annotated[
        bool, typer.Option("--revoke-tokens", help="Revoke every token that the backup holds.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Every fabric starts paused, and every token and person suspended.

    It needs the server's RACKWEAVE_DATABASE_URL or RACKWEAVE_DATA_DIR, and no token.
    """
    if check:
        _print("checked", file, backups.check(file), as_json)
        return
    done = backups.restore(settings := _settings(), file, revoke_tokens)
    more = {
        "paused_fabrics": done.fabrics,
        "suspended_tokens": done.tokens,
        "left_out": done.left_out,
    }
    _print("restored", file, done.contents, as_json, **more)
    output.note(f"it is now in {backups.database_of(settings)}")
    if revoke_tokens:
        output.note("every token in it is revoked")
    if done.left_out:
        output.note(f"left out tables that are not Rackweave's: {', '.join(done.left_out)}")
    if done.tokens:
        output.note(
            f"the backup's tokens are suspended ({len(done.tokens):,}). Once a server runs, read "
            "`rackweave token list`, revoke those that were revoked since the backup, disable "
            "the people who were disabled since, and then run `rackweave token confirm --all`"
        )
    if done.fabrics:
        output.note(
            "every fabric is paused. Stop the old site for good, start a server, read "
            "`rackweave fabric differences NAME`, and then `rackweave fabric resume NAME`"
        )


def _settings() -> ServerSettings:
    """Refuse unknown variables: a mistyped RACKWEAVE_DATABASE_URL would select the default."""
    settings = ServerSettings.load()
    if settings.database_url is None and (unknown := unknown_variables()):
        raise Refusal.of_field(unknown[0], "is not a setting; correct it, or unset it")
    return settings


def _print(done: str, file: Path, contents: Contents, as_json: bool, **more: Any) -> None:
    header = contents.header
    if as_json:
        facts = {"file": str(file), **header.model_dump(mode="json"), "rows": contents.rows}
        output.print_json(facts | more)
    else:
        rows = sum(contents.rows.values())
        output.say(f"{done} {file}: {rows:,} rows, as of {header.made_at.astimezone():%F %T %Z}")
