"""Telling people what has happened, by e-mail, Slack or webhook.

`messages` words a message in the transaction that made the change, and the store copies it into
the outbox once for each recipient. `sender` later takes it from there and passes it to `channels`.
"""
