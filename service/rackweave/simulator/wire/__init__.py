"""The simulated director behind Liqid's REST API v2."""

SIMULATED_COMPONENT = "rackweave-simulator"
"""Listed by `GET version`, so that its devices are never taken for real ones."""
