"""What starts a user's script. It runs as the job's account, inside the job's confinement.

It talks to the agent as a workload does, with three more files. It writes `usage.json` with the
measurements so far, and `exit.json` with the script's status. Each time that the agent writes
`signal.json`, the script gets SIGTERM.
"""
