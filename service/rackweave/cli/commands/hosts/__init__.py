"""Commands that an admin runs on a host itself, and those that let a host join."""
