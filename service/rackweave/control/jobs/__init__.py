"""Running jobs on a composition's nodes: their order, their agents, their logs and their end.

This package does not know what a job computes. It asks each kind's `hooks` about that.
"""
