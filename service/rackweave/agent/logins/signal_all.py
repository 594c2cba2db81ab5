"""A program that root runs to signal all of one account's processes.

    signal_all.py UID UNUSED_UID SIGNAL...

It calls `kill(-1)` with the account's rights. The kernel does that in one step, so a process cannot
escape by forking.
"""

import os
import sys
from contextlib import suppress


def main(uid: int, unused_uid: int, *signals: int) -> None:
    # Only the effective id is the account's. So this process can signal theirs, but they cannot
    # stop or kill it first, as they could a `kill` that ran wholly as the account.
    os.setresuid(unused_uid, uid, unused_uid)
    with suppress(PermissionError):
        os.kill(os.getppid(), 0)
        sys.exit("it has kept root's right to signal every process, so it signals none")
    for signal in signals:
        with suppress(ProcessLookupError):
            os.kill(-1, signal)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
