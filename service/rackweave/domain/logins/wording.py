"""What the CLI and the console both say about logins."""

LOST_AT_RELEASE = (
    "the processes of those who logged in are ended, and the home folders that Rackweave made for "
    "them are deleted"
)
