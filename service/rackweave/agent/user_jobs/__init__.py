"""Running a script that a user sent: its code, confinement, log, figures and outputs.

All of this runs in the agent, usually as root, and trusts nothing that the job writes. What runs
inside the confinement, as the job's account, is in `workloads/user_job/`.
"""
