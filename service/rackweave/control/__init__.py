"""Use cases, which record intent, and the reconciler, which makes the fabric match it."""
