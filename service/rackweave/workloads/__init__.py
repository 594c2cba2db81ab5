"""The benchmark workloads. They import nothing else of Rackweave, and run as processes.

`launch` reads the benchmark's spec from `order.json` in the folder that it is given, and answers
with files there: `progress.json`, then `result.json` or `error.json`. In a run on several nodes,
each writes `prepared.json` when it is ready, and waits for `rendezvous.json`, which says where the
first node listens. `stuck.json` says that a process cannot be killed, so that the agent reports the
result without waiting for it to end.
"""
