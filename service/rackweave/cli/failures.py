"""Turning every expected error into a sentence and an exit code."""

from rackweave.cli import exits, output
from rackweave.cli.flags import in_flags
from rackweave.domain.errors import Code, Refusal
from rackweave.remote import RemoteError

EXPECTED = (Refusal, RemoteError, exits.Unsuccessful, OSError, UnicodeError)


def report(error: Exception, as_json: bool) -> int:
    if not isinstance(error, Refusal | RemoteError):
        output.note(f"error: {error}")
        return error.status if isinstance(error, exits.Unsuccessful) else exits.Exit.FAILED
    if isinstance(error, RemoteError):
        problem = error.problem
        said = str(error) if isinstance(error, exits.FileRefused) else in_flags(str(error))
    else:
        # A refusal of our own is about a file or a variable, in which fields are fields.
        problem, said = {"code": error.code, "detail": str(error)}, str(error)
    if as_json:
        output.print_json(problem)
    cause = getattr(error.__cause__, "orig", None) if error.code == Code.UNAVAILABLE else None
    output.note(f"error: {said}" + (f": {cause}" if cause else ""))
    if nearest := problem.get("nearest"):
        output.note(f"nearest: {in_flags(nearest['summary'])}")
    return exits.for_code(error.code)
