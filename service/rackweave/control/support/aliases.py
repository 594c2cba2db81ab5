"""Replacing a site's names, addresses and serials, each always by the same alias."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from ipaddress import IPv6Address

from rackweave.domain.common.ids import is_id
from rackweave.drivers.recording import hide_labelled_secrets

_WORD = re.compile(r"[^\W_]+")
_HARDWARE = re.compile("p?cpu|gpu|nvme|ssd|nic|link|fpga|mem|dimm|port|slot|drive|na")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
# What gives itself away by its form, wherever it stands. The first match wins.
_FORMS = re.compile(
    "(?<![a-z0-9])(?:"
    + "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "token": r"rw_[\w-]{8,}",
            "address": r"(?<=://)(?:\[[0-9a-f:.]{2,45}\]|[\w.-]{1,255})",
            "email": r"[\w.+-]{1,64}(?:@|%40)(?!odata\.)[\w-]{1,63}(?:\.[\w-]{1,63})+",
            "uuid": _UUID,
            "mac": r"[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5,19}|[0-9a-f]{4}(?:[.:][0-9a-f]{4}){2,3}(?!:)",
            "serial": r"(?:(?<=nvme:)|(?<=guid:)|(?<=amd:))[\w.:-]{4,100}",
            "ipv4": rf"(?<!\.){_OCTET}(?:\.{_OCTET}){{3}}(?!\.\d)",
            "ipv6": r"[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}",
            "domain": r"(?<![#.])(?-i:(?:[a-z][a-z0-9-]{0,62}\.){2,8}[a-z]{2,20})",
        }.items()
    )
    + ")(?![a-z0-9])",
    re.IGNORECASE,
)
# In a sentence, these too: a word with many digits, as a serial has, and a path of the site's own.
_IN_PROSE = re.compile(
    r"(?P<path>(?<![\w/.:\]-])/(?!(?:redfish|liqid|v1|dev|sys|proc)\b)[\w.-]+/[^\s,;'\")]*)"
    r"|(?P<serial>\b(?=\w{8})(?:[^\W\d]*\d){4}\w*)"
)
_FORMATS: dict[str, Callable[[int], str]] = {
    "address": lambda n: f"address{n:04}.invalid",
    "email": lambda n: f"person{n:04}@example.invalid",
    "uuid": lambda n: f"00000000-0000-4000-8000-{n:012}",
    "mac": lambda n: "02:00:" + n.to_bytes(4).hex(":"),
    "ipv4": lambda n: "240." + ".".join(map(str, n.to_bytes(3))),
    "ipv6": lambda n: f"2001:db8::{n >> 16:x}:{n & 0xFFFF:x}",
}


class Aliases:
    """Learn all names first, and then replace them. An alias says nothing about its name."""

    def __init__(self, vocabulary: Collection[str]) -> None:
        self.vocabulary = vocabulary
        self._aliases: dict[str, str] = {}
        self._given: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._kinds: dict[str, str] = {}  # Of the learnt names.
        # For the first word of the learnt names: where it starts in them, and their lengths.
        self._spans: dict[str, set[tuple[int, int]]] = defaultdict(set)

    def alias(self, kind: str, name: str) -> str:
        key = name.lower()
        if key not in self._aliases:
            self._counts[kind] += 1
            number = self._counts[kind]
            self._aliases[key] = (
                _FORMATS[kind](number) if kind in _FORMATS else f"{kind}{number:04}"
            )
            self._given.add(self._aliases[key])
        return self._aliases[key]

    def learn(self, kind: str, name: str | None) -> None:
        """Have a name replaced wherever it appears, unless it is one of the drivers' own words."""
        name = (name or "").strip().lower()
        # The server's own names, such as `(system)`, are in brackets.
        is_plain = (
            name in self.vocabulary or is_id(name) or re.fullmatch(r"\d{1,4}|.|admin|\(.*\)", name)
        )
        if not (is_plain or name in self._kinds) and (first := _WORD.search(name)):
            form = _FORMS.fullmatch(name)
            is_formed = form and form.lastgroup in _FORMATS and form.lastgroup != "ipv6"
            self._kinds[name] = str(form.lastgroup) if form and is_formed else kind
            self._spans[first[0]].add((first.start(), len(name)))

    def is_generic(self, name: str) -> bool:
        """Whether the name is like `gpu3` or `Zone-1`, which could be at any site."""
        runs = re.findall(r"\d+|[^\W\d_]+", name.lower())
        return len(runs) <= 3 and all(
            len(run) <= 3 if run.isdigit() else self._is_a_word(run) for run in runs
        )

    def _is_a_word(self, run: str) -> bool:
        return bool(_HARDWARE.fullmatch(run)) or (len(run) > 1 and run in self.vocabulary)

    def learn_digests(self, owners: Iterable[str], hosts: Collection[str]) -> None:
        """Drivers name a machine by a digest of its host and the fabric's or the group's name.

        Each such digest becomes that of the aliases, so that a driver still knows its machines.
        """
        for owner in owners:
            for host in hosts:
                for prefix, between in (("", " "), ("rw", "/")):
                    old = prefix + _digest(owner + between + host)
                    new = prefix + _digest(self.text(owner) + between + self.text(host))
                    self._aliases[old] = new
                    self._given.add(new)
                    self.learn("name", old)

    def has_learnt(self, name: str) -> bool:
        return name.lower() in self._kinds

    def is_alias(self, text: str) -> bool:
        return text in self._given

    def text(self, text: str) -> str:
        """Replace the learnt names, and whatever has the form of an address or the like."""
        if self.has_learnt(text):
            return self._learnt_alias(text.lower())
        pieces, end = [], 0
        for found in _FORMS.finditer(text):
            if alias := self._alias_by_form(found):
                pieces += [self._names_in(text[end : found.start()]), alias]
                end = found.end()
        return "".join([*pieces, self._names_in(text[end:])])

    def prose(self, text: str) -> str:
        """Like `text`, for a sentence, which may quote a serial or a path that nothing lists."""

        def replace(found: re.Match[str]) -> str:
            is_ours = is_id(found[0]) or found[0] in self._given or found[0].startswith("0x0000")
            is_ours |= bool(re.fullmatch(r"0{8}\d{0,4}|(address|person)\d{4,}", found[0]))
            return found[0] if is_ours else self.alias(str(found.lastgroup), found[0])

        return _IN_PROSE.sub(replace, self.text(hide_labelled_secrets(text)))

    def _alias_by_form(self, found: re.Match[str]) -> str | None:
        kind, name = str(found.lastgroup), found[0]
        if kind == "token":
            return "[secret]"
        if self.has_learnt(name):
            return self._learnt_alias(name.lower())
        if kind == "ipv6":
            with suppress(ValueError):  # Times and PCI addresses have colons too.
                return self.alias(kind, str(IPv6Address(name)))
            return None
        return self.alias("address" if kind == "domain" else kind, name)

    def _learnt_alias(self, name: str) -> str:
        return self.alias(self._kinds[name], name)

    def _names_in(self, text: str) -> str:
        """Replace whole words only, the longest name first. The cost does not grow with names."""
        pieces, end = [], 0
        for word in _WORD.finditer(text):
            spans = self._spans.get(word[0].lower(), ()) if word.start() >= end else ()
            for offset, length in sorted(spans, key=lambda span: -span[1]):
                start = word.start() - offset
                name, after = text[start : start + length].lower(), start + length
                goes_on = name[-1:].isalnum() and text[after : after + 1].isalnum()
                if start >= end and name in self._kinds and not goes_on:
                    pieces += [text[end:start], self._learnt_alias(name)]
                    end = after
                    break
        return "".join([*pieces, text[end:]])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
