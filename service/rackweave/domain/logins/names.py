"""The forms of the names that reach an `ssh` command line. None can be taken for an option."""

ADDRESS = r"^[A-Za-z0-9:][A-Za-z0-9._:-]{0,252}$"
"""A host name, or an IPv4 or IPv6 address."""

ACCOUNT = r"^[A-Za-z0-9_][A-Za-z0-9._@-]{0,127}$"
"""The name of an account on a host. It is also safe as the name of a file."""

PUBLIC_KEY = r"^(ssh|ecdsa|sk)-[a-z0-9@.-]+ [A-Za-z0-9+/]+=*$"
"""A key's type and its base64 text, with no room for an option, a comment or a second line."""
