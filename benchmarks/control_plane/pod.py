"""The hardware that both systems manage, and what a cycle takes of it."""

HOSTS = 4
DEVICES = {"gpu": 32, "nvme": 16, "nic": 8}
WANTED = {"gpu": 8, "nvme": 2, "nic": 1}
"""With one host."""


def devices_in(pods: int) -> str:
    return f"{pods * sum(DEVICES.values()):,} devices"
