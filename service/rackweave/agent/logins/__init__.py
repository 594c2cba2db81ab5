"""Admitting a composition's people to the host over SSH, and removing all trace of them after."""
