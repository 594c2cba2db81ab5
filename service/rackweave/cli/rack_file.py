"""A rack file, which remembers its lines so that the server's refusals can name them too."""

import re
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from rackweave.documents import Reader
from rackweave.domain.errors import Code, Refusal, explain, field_path
from rackweave.domain.racks import RackSpec
from rackweave.remote import Json, RemoteError


class RackFile:
    def __init__(self, path: Path) -> None:
        self._reader = Reader(Path("/dev/stdin") if str(path) == "-" else path)
        document = self._reader.convert(self._reader.parse(), ())
        try:
            rack = RackSpec.model_validate(document, strict=False)
        except ValidationError as error:
            found = [{"field": field_path(at), "message": m} for at, m in explain(error.errors())]
            raise Refusal(Code.INVALID_REQUEST, self._describe(found)) from None
        # What is left out must stay so: it is the profile's to give, or stays as it is.
        self.body: Json = rack.model_dump(mode="json", exclude_unset=True)

    def located(self, error: RemoteError) -> Exception:
        """As a refusal of our own, in which fields are not taken for flags."""
        if not error.problem.get("errors") or error.code not in list(Code):
            return error
        detail = self._describe(error.problem["errors"]).replace("force=true", "--force")
        return Refusal(Code(error.code), detail)

    def _describe(self, errors: Iterable[Json]) -> str:
        lines = []
        for error in errors:
            parts = re.findall(r"\[(\d+)\]|([^.\[]+)", error["field"])
            at = tuple(int(n) if n else key for n, key in parts if error["field"] != "body")
            lines.append(self._reader.describe(self._reader.line_of(at), at, error["message"]))
        return "\n".join(lines)
