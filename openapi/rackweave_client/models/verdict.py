from typing import Literal, cast

Verdict = Literal["faulty", "inconclusive", "passed", "slow"]


def check_verdict(value: str) -> Verdict:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Verdict, value)
