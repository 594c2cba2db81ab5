"""Tables, the typed records that stand for their rows, and the queries that load and save those.

The same SQL runs on SQLite and on PostgreSQL. A use case calls the queries through this package,
as in `store.compositions.load_for_update(tx, composition_id)`.
"""

from rackweave.store.queries import (
    apply,
    arrays,
    checks,
    drives,
    enrolments,
    events,
    logins,
    names,
    paging,
    search,
    support,
    sweeps,
    trials,
    volumes,
)
from rackweave.store.queries.benchmarks import baselines, benchmarks, measurements
from rackweave.store.queries.compositions import compositions, profiles
from rackweave.store.queries.identity import (
    accounts,
    idempotency_keys,
    owned_work,
    projects,
    sessions,
    tokens,
)
from rackweave.store.queries.inventory import devices, fabrics, fleet, hosts, labels
from rackweave.store.queries.jobs import jobs, runners
from rackweave.store.queries.notifications import deliveries, notification_routes, reported_concerns
from rackweave.store.queries.operations import attention, backup_attempts, retention, site_counts
from rackweave.store.queries.reconciler import due_work, fabric_leases, fabric_states
from rackweave.store.queries.reservations import reservations, windows
from rackweave.store.queries.scheduling import bookings, free_counts, pools, queue
from rackweave.store.queries.signin import group_mappings, sign_in_codes
from rackweave.store.queries.usage import held_gpus, prices, usage
from rackweave.store.queries.user_jobs import attempts, job_files, user_jobs
