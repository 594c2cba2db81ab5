"""Users' own jobs: composing for a script, running it, keeping its outputs, and releasing.

Each start of the script is an *attempt*, which `control/jobs/` runs like any other job.
"""
