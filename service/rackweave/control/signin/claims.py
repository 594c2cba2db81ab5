"""Reading a person's identity from a provider's claims, which differ from one to the next."""

from typing import Any

from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.users import is_email
from rackweave.domain.signin import Identity

Claims = dict[str, Any]

_MOST_GROUPS = 2000
_VERIFIED = ("email_verified", "xms_edov")  # Entra ID has only the second.
_USERNAMES = ("preferred_username", "eppn", "email")  # CILogon has `eppn` in place of the first.


def are_complete(id_token: Claims, groups_claim: str) -> bool:
    """Whether the ID token says enough. Some providers put these claims only in userinfo."""
    return groups_claim in id_token and _verified_email(id_token) is not None


def to_identity(id_token: Claims, userinfo: Claims, groups_claim: str) -> Identity:
    if (subject := _text(id_token["sub"])) is None:
        raise _refusal(f"sent a `sub` that is not one line of up to {LONGEST_LINE} characters")
    if userinfo and userinfo.get("sub") != subject:
        raise _refusal("named one person in the ID token, and another in userinfo")
    both = userinfo | id_token
    # An address counts as verified only if one and the same document says both.
    verified = _verified_email(id_token) or _verified_email(userinfo)
    return Identity(
        issuer=id_token["iss"],
        subject=subject,
        email=verified or _text(both.get("email")),
        email_is_verified=verified is not None,
        username=next(filter(None, (_text(both.get(name)) for name in _USERNAMES)), None),
        groups=_groups(both, groups_claim),
    )


def _verified_email(claims: Claims) -> str | None:
    is_verified = any(claims.get(name) in (True, "true") for name in _VERIFIED)
    email = _text(claims.get("email"))
    return email if is_verified and email and is_email(email) else None


def _groups(claims: Claims, name: str) -> list[str]:
    # Entra ID sends a pointer in place of over 200 groups. That must not read as "in no group".
    if name not in claims and (name in claims.get("_claim_names", ()) or claims.get("hasgroups")):
        raise _refusal(
            "left out your groups, because you are in too many; "
            "an admin must have it send only the groups that are assigned to Rackweave"
        )
    sent = claims.get(name) or []
    groups = [sent] if isinstance(sent, str) else sent
    if not isinstance(groups, list) or not all(isinstance(group, str) for group in groups):
        raise _refusal(f"sent a claim '{name}' that is not a list of names")
    if len(groups) > _MOST_GROUPS:
        raise _refusal(f"sent more than {_MOST_GROUPS:,} groups")
    return sorted({group for group in groups if _text(group)})


def _text(value: object) -> str | None:
    """The value, if it is one printable line."""
    if isinstance(value, str) and 0 < len(value) <= LONGEST_LINE and value.isprintable():
        return value
    return None


def _refusal(why: str) -> Refusal:
    return Refusal(Code.FORBIDDEN, f"the identity provider {why}")
