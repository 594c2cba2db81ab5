"""The `check` workload, which tests each GPU by itself. It measures, and the server judges."""
