"""The requests of `rackweave login`, which a person approves in the console, as in RFC 8628."""

import re
import secrets
from datetime import timedelta

from rackweave import store
from rackweave.control.identity import access, users
from rackweave.control.signin import codes, sign_ins
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.signin import CodeKind, LoginRequest, LoginRequestSpec
from rackweave.store.records.signin import SignInCodeRecord
from rackweave.store.transaction import Tx

LIFE = timedelta(minutes=10)
POLL_SECONDS = 2.0
MOST_FROM_AN_ADDRESS = 200
_MOST_WAITING = 10_000
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # With no vowels, a code spells no word and has no O or I.


def start(tx: Tx, spec: LoginRequestSpec, address: str, base_url: str) -> LoginRequest:
    letters = "".join(secrets.choice(_LETTERS) for _ in range(8))
    secret = codes.add(
        tx,
        CodeKind.LOGIN_REQUEST,
        LIFE,
        user_code_digest=access.digest(letters),
        machine=spec.machine,
        address=address,
    )
    if (
        store.sign_in_codes.count_waiting(tx, address) > MOST_FROM_AN_ADDRESS
        or store.sign_in_codes.count_waiting(tx) > _MOST_WAITING
    ):
        raise Refusal(Code.RATE_LIMITED, "too many sign-ins are waiting for approval; try later")
    return LoginRequest(
        device_code=secret,
        user_code=f"{letters[:4]}-{letters[4:]}",
        verification_uri=f"{base_url}/approve",
        expires_in=int(LIFE.total_seconds()),
        interval=POLL_SECONDS,
    )


def find(tx: Tx, who: Principal, user_code: str) -> SignInCodeRecord:
    """Find a waiting request by its code, however the person has spaced and cased that."""
    if not who.is_person:
        detail = f"only a person can sign a machine in, and you are using the token '{who.name}'"
        raise Refusal(Code.FORBIDDEN, detail)
    sign_ins.require_may_start(tx, who)
    letters = re.sub(r"[\s-]", "", user_code).upper()
    if request := store.sign_in_codes.waiting_with_user_code(tx, access.digest(letters)):
        return request
    why = "no sign-in is waiting with this code; check it, or run `rackweave login` again"
    raise Refusal.of_field("code", why, Code.NOT_FOUND)


def decide(tx: Tx, who: Principal, user_code: str, approve: bool) -> SignInCodeRecord:
    """Let the machine that has this code act as the caller, or end its request."""
    account = users.lock(tx, who.account_id)  # This also keeps two people from approving one code.
    if account.disabled_at:
        raise sign_ins.disabled(account)
    request = find(tx, who, user_code)
    if approve:
        request.account_id = account.id
        store.sign_in_codes.save(tx, request)
    else:
        store.sign_in_codes.delete(tx, request)
    return request
