"""The workloads. They import nothing else of Rackweave, and run as processes.

`launch` reads `order.json` in the folder that it is given, and answers with files there:
`progress.json`, then `result.json` or `error.json`. One of several nodes writes `prepared.json`
when it could start, and waits for `meeting.json`, which says where the first node listens.
"""
