"""References to secrets. A fabric's config holds the reference; the secret is never stored."""

import re
from typing import Self

from pydantic import ConfigDict, RootModel, model_validator


class SecretRef(RootModel[str]):
    """`env:NAME` or `file:/absolute/path`, on the server and allowed by its settings."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="after")
    def _is_a_reference(self) -> Self:
        if not re.fullmatch(r"env:[A-Za-z_]\w*|file:/.+", self.root, re.ASCII):
            raise ValueError(
                "must be a reference, env:NAME or file:/PATH, and not the value itself"
            )
        return self
