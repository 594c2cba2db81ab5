"""Commands for signing in, and for letting people in."""
