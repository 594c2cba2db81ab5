"""Printing an expected error as one message, and choosing its exit code."""

from rackweave.cli import output
from rackweave.cli.errors import exits
from rackweave.cli.errors.exits import Exit
from rackweave.cli.errors.flags import CommandFlags, fields_to_flags, with_flags_of
from rackweave.domain.common.plain_errors import in_plain_words
from rackweave.domain.errors import Code, FieldError, Refusal
from rackweave.integrations.slurm.errors import SlurmError
from rackweave.remote import RemoteError

EXPECTED = (Refusal, RemoteError, exits.Unsuccessful, SlurmError, OSError, UnicodeError)


_BY_CODE: dict[str, Exit] = {
    Code.MALFORMED_REQUEST: Exit.BAD_INPUT,
    Code.INVALID_REQUEST: Exit.BAD_INPUT,
    Code.BODY_TOO_LARGE: Exit.BAD_INPUT,
    Code.AMBIGUOUS_NAME: Exit.BAD_INPUT,
    Code.INSUFFICIENT_CAPACITY: Exit.NO_CAPACITY,
    Code.QUOTA_EXCEEDED: Exit.NO_CAPACITY,
    Code.UNAUTHENTICATED: Exit.DENIED,
    Code.FORBIDDEN: Exit.DENIED,
    Code.NOT_FOUND: Exit.NOT_FOUND,
    Code.NAME_TAKEN: Exit.CONFLICT,
    Code.WRONG_STATE: Exit.CONFLICT,
    Code.IN_USE: Exit.CONFLICT,
    Code.STALE_VERSION: Exit.CONFLICT,
    Code.RATE_LIMITED: Exit.UNREACHABLE,
    Code.FABRIC_UNREACHABLE: Exit.UNREACHABLE,
    Code.UNAVAILABLE: Exit.UNREACHABLE,
}


def exit_code(code: str) -> Exit:
    return _BY_CODE.get(code, Exit.FAILED)


def print_error(error: Exception, as_json: bool, command: CommandFlags) -> int:
    """Print the error, and return the exit code."""
    if not isinstance(error, Refusal | RemoteError):
        output.note(f"error: {error}")
        return error.status if isinstance(error, exits.Unsuccessful) else Exit.FAILED
    if isinstance(error, RemoteError):
        problem, message = error.problem, str(error)
        if not isinstance(error, exits.FileRefused):
            blamed = [*map(FieldError.model_validate, problem.get("errors", ()))]
            for each in blamed:
                message = message.replace(each.message, in_plain_words(each), 1)
            message = with_flags_of(command, message, [each.field for each in blamed])
    else:
        # The CLI's own refusals are about files or variables, so they keep their field names.
        problem, message = {"code": error.code, "detail": str(error)}, str(error)
    if as_json:
        output.print_json(problem)
    cause = getattr(error.__cause__, "orig", None) if error.code == Code.UNAVAILABLE else None
    message = output.with_local_times(message)
    output.note(f"error: {message}" + (f": {cause}" if cause else ""))
    if nearest := problem.get("nearest"):
        summary = nearest["summary"].replace(", without peer-to-peer", ", with --no-p2p")
        output.note(f"nearest: {fields_to_flags(summary)}")
    if projects := problem.get("projects"):
        flags = " or ".join(f"--project {name}" for name in projects[:3])
        output.note(f"add {flags}, or set RACKWEAVE_PROJECT to the one that you usually work in")
    return exit_code(error.code)
