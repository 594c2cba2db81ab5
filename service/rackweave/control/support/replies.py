"""Replacing the names in what a fabric manager has sent, whose fields we cannot know in advance.

So a text is replaced unless there is a reason to keep it: a driver reads it, or its field is of a
kind that only describes hardware.
"""

import re
from typing import Any
from urllib.parse import unquote

from rackweave.control.support.aliases import Aliases
from rackweave.drivers.recording import SECRET, fields


def _keys(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_SERIAL = _keys(
    r"serial|uuid|guid|wwn|eui|nqn|iqn|durable|asset|unique|(^|_)sn$|mac_?addr|servicetag"
)
_HOST = _keys(r"host_?name|fqdn|domain|address|user_?name|principal|login")
_NAME = _keys(r"name$|^id$|client$|owner$")
_FREE_TEXT = _keys(r"desc|location|label|tag|contact|note|comment")
_PROSE = _keys(r"^(message|messageargs|resolution|errors?|detail|reason)$")
_DESCRIBES = _keys(
    r"type$|types$|state$|status$|health|model$|manufacturer|version|revision|protocol|role$|mode$"
    r"|allowablevalues|messageid|severity|^code$|^component$|@odata\.(context|etag)|firmware|fw_rev"
)
_IS_A_VERSION = _keys(r"version|revision|firmware|fw_rev")
_NUMBER_OR_TIME = re.compile(r"-?\d{1,6}(\.\d+)?|0x[0-9a-f]{1,8}|\d{4}-\d\d-\d\dT[\d:.+Z-]+", re.I)
_URL = re.compile(r"(https?://[^/]*)?(/[^\s?#]*)([?#]\S*)?")


class Replies:
    def __init__(self, aliases: Aliases, bodies: list[Any]) -> None:
        """Learn the names in all the bodies, since one may turn up again under any field."""
        self._aliases = aliases
        found = list(fields(bodies))
        texts = {(key, value) for key, value in found if isinstance(value, str) and value != SECRET}
        # A name that is also a field's or a model's identifies nothing, and a driver may need it.
        self._public = {key.lstrip("#").lower() for key, _ in found}
        self._public |= {text.lower() for key, text in texts if _DESCRIBES.search(key)}
        for key, text in sorted(texts):
            if _URL.fullmatch(text):
                self.learn_path(text)
            elif _SERIAL.search(key) and not _DESCRIBES.search(key):
                aliases.learn("serial", text)
            elif _HOST.search(key) or (_NAME.search(key) and not self._is_public(text)):
                aliases.learn("name", text)

    def learn_path(self, url: str) -> None:
        found = _URL.fullmatch(url)
        for part in found[2].split("/") if found else ():
            if not (self._is_public(part) or _NUMBER_OR_TIME.fullmatch(part)):
                self._aliases.learn("name", part)
                self._aliases.learn("name", unquote(part))

    def _is_public(self, text: str) -> bool:
        is_a_machine = re.fullmatch(r"rackweave-[0-9a-f]{12}", text)  # See `learn_digests`.
        return bool(is_a_machine) or text.lower() in self._public or self._aliases.is_generic(text)

    def replaced(self, value: Any, key: str = "") -> Any:
        aliases = self._aliases
        if isinstance(value, dict):
            return {self._key(name): self.replaced(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self.replaced(each, key) for each in value]
        if type(value) is int and value > 9999 and _SERIAL.search(key):
            return aliases.alias("serial", str(value))
        if not isinstance(value, str) or value == SECRET:
            return value
        if not key or _PROSE.search(key):
            return aliases.prose(value)
        if _IS_A_VERSION.search(key) and re.fullmatch(r"[\d.]+", value):
            return value  # It may look like an address.
        replaced = aliases.text(value)
        return replaced if self._may_stay(key, value, replaced) else aliases.alias("text", value)

    def _key(self, name: str) -> str:
        is_an_annotation = re.match(r"\w*@(odata|Redfish|Message)\.", name)
        return name if is_an_annotation else self._aliases.text(name)

    def _may_stay(self, key: str, value: str, replaced: str) -> bool:
        """Whether it is enough to replace the learnt names in the text, rather than all of it."""
        aliases, text = self._aliases, value.strip()
        if aliases.has_learnt(text) or aliases.is_alias(replaced) or _URL.fullmatch(value):
            return True
        if _DESCRIBES.search(key) or _NUMBER_OR_TIME.fullmatch(text) or self._is_public(text):
            return True
        # What a driver reads is a word or a size, and never a phrase that someone typed.
        is_read_by_a_driver = key.lower() in aliases.vocabulary and not _FREE_TEXT.search(key)
        is_read_by_a_driver &= " " not in text or text[:1].isdigit()
        return is_read_by_a_driver or text.lower() in aliases.vocabulary
