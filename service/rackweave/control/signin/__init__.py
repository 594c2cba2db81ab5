"""Signing in: through an OpenID provider, with a one-time link, or with `rackweave login`."""
