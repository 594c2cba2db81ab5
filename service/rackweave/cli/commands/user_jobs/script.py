"""The script that `run` and `sweep run` send: its options, its variables and its upload."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.user_jobs import working_folder
from rackweave.cli.options import in_panel
from rackweave.cli.request import given
from rackweave.domain.user_jobs.user_jobs import is_variable_name
from rackweave.remote import Json, Remote

script_option = in_panel("The script")
_INTERPRETERS = ("python", "python3", "torchrun", "bash", "sh")


@dataclass(frozen=True)
class ScriptOptions:
    folder: Annotated[
        Path | None,
        script_option("The folder to upload. Default: this one.", exists=True, file_okay=False),
    ] = None
    requirements: Annotated[
        Path | None,
        script_option("What to install. Default: the nearest requirements.txt or pyproject.toml."),
    ] = None
    no_install: Annotated[
        bool, script_option("Install nothing, and use the host's own PyTorch.", "--no-install")
    ] = False
    image: Annotated[
        str | None,
        script_option(
            "Run in this Apptainer image: docker://..., or a .sif file's path on the node."
        ),
    ] = None
    env: Annotated[
        list[str] | None, script_option("Set a variable. Repeatable.", metavar="NAME[=VALUE]")
    ] = None
    secret: Annotated[
        list[str] | None,
        script_option(
            "Pass on a variable of yours, and mask it in the log. Repeatable.", metavar="NAME"
        ),
    ] = None

    def working_folder(self, file: Path | None) -> Path:
        return (self.folder or (file.expanduser().parent if file else Path())).resolve()


def with_script(body: Json, folder: Path, command: list[str], options: ScriptOptions) -> Json:
    """Add the script, its environment and its variables to what a file has said of them."""
    if options.requirements and options.no_install:
        raise typer.BadParameter("give either --requirements or --no-install")
    body = dict(body)
    if command:
        typed = Path(command[0])
        script = typed if typed.exists() else folder / typed
        body["arguments"] = command[1:]
    else:
        script = folder / body["script"]
    body["script"] = _within(folder, script)
    _require_runnable(script)

    # A flag for either kind of environment takes the place of the file's.
    from_file, image = body.pop("requirements", None), body.pop("image", None)
    if options.image or options.requirements:
        from_file, image = None, options.image
    requirements = options.requirements or (from_file and folder / from_file)
    if options.no_install:
        requirements = None
    elif requirements is None and image is None:
        requirements = working_folder.find_requirements(folder, script.resolve())
    return body | given(
        requirements=requirements and _within(folder, requirements),
        image=image,
        env=body.get("env", {}) | _variables(options.env or []),
        secrets=_secrets([*body.get("secrets", ()), *(options.secret or ())]),
    )


def _within(folder: Path, file: Path) -> str:
    if not file.is_file():
        hint = "; leave out the interpreter" if file.name in _INTERPRETERS else ""
        raise typer.BadParameter(f"there is no file {file}{hint}")
    if not (real := file.resolve()).is_relative_to(folder):
        raise typer.BadParameter(f"{file} is not in the folder that is uploaded, {folder}")
    return real.relative_to(folder).as_posix()


def _require_runnable(script: Path) -> None:
    """Say now what the node would find only after the wait in the queue."""
    if script.suffix not in (".py", ".sh") and not script.stat().st_mode & stat.S_IXUSR:
        raise typer.BadParameter(
            f"{script.name} is neither a .py file, a .sh file nor executable. "
            "If it describes the run, give it with -f"
        )
    with script.open("rb") as file:
        first_line = file.readline(4096)
    # A shell would take the CR as a part of each line's last word, such as an output's name.
    if first_line.endswith(b"\r\n") and script.suffix != ".py":
        raise typer.BadParameter(
            f"{script.name} has Windows line endings (CRLF), which a shell cannot read; "
            "save it with LF"
        )


def _variables(typed: list[str]) -> dict[str, str]:
    """Read `NAME=VALUE`, and `NAME` alone for the value that it has in this environment."""
    found = {}
    for name, equals, value in (text.partition("=") for text in typed):
        if not (equals or name in os.environ):
            raise typer.BadParameter(f"--env {name}: no such variable is set here; export it")
        found[name] = value if equals else os.environ[name]
    return found


def _secrets(typed: list[str]) -> dict[str, str]:
    """Like `_variables`, but an error repeats nothing that was typed, which may be the value."""
    for number, text in enumerate(typed, start=1):
        name, _, value = text.partition("=")
        # A value in base64 can end with `=`, and must not pass as NAME=VALUE.
        if not (is_variable_name(name) and (value.strip("=") or name in os.environ)):
            raise typer.BadParameter(
                f"secret {number} of {len(typed)} names no variable that is set here. Export it, "
                "and give its name and not its value: --secret HF_TOKEN, with no $"
            )
    return _variables(typed)


def upload(
    remote: Remote, folder: Path, script: Json, project: str | None, outputs: Path | None = None
) -> str:
    """Upload the working folder, without the folder `outputs`, and return its digest."""
    needed = [folder / script[field] for field in ("script", "requirements") if script.get(field)]
    chosen = working_folder.choose(folder, needed, _earlier_outputs(folder, outputs, needed))
    return working_folder.upload(remote, folder, chosen, project)


def _earlier_outputs(folder: Path, to: Path | None, needed: list[Path]) -> list[Path]:
    """The output folder, if it lies in the working folder and so would be uploaded."""
    if to is None or not to.is_dir() or not (real := to.resolve()).is_relative_to(folder):
        return []
    if any(path.is_relative_to(real) for path in needed):
        return []
    output.note(f"{to} is not uploaded, since it is the output folder")
    return [real]
