"""Trials: the drivers' conformance checks, run on spare parts of a registered fabric."""
