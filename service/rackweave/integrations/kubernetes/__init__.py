"""A controller that gives a Kubernetes cluster's nodes the GPUs that its pods ask for.

Each pass reads both sides into a `snapshot`. `sizing` decides what each node should have, and
`steps` what to do next about it. Those three are pure; `controller` reads and acts.
"""
