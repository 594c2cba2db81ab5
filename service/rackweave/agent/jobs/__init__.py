"""Running a job of any kind: its account, folders, environment, processes, log and reports.

What differs between kinds of job is behind `job.Job`. Benchmarks are in `agent/benchmarks.py`,
and users' own scripts in `agent/user_jobs/`.
"""
