"""Telling people what has happened, by e-mail, Slack or webhook."""
