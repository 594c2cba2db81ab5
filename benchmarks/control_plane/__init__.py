"""The control plane's speed, beside OpenStack Placement's.

docs/reference/performance.md has the method.
"""


class Failure(Exception):
    """Something did not work, so there is no figure to give."""
