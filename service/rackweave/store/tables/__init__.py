"""The schema. A change here needs a migration; a test compares the two."""

from rackweave.store.tables.backups import backup_attempts
from rackweave.store.tables.benchmarks import baselines, benchmarks
from rackweave.store.tables.columns import metadata
from rackweave.store.tables.compositions import (
    bookings,
    claims,
    compositions,
    holdings,
    nodes,
    profiles,
)
from rackweave.store.tables.enrolments import enrolments
from rackweave.store.tables.events import events
from rackweave.store.tables.identity import (
    accounts,
    idempotency_keys,
    memberships,
    projects,
    sessions,
    tokens,
)
from rackweave.store.tables.inventory import (
    agents,
    deleted_drives,
    devices,
    driver_states,
    fabric_leases,
    fabrics,
    free_counts,
    hosts,
    switches,
)
from rackweave.store.tables.jobs import jobs, log_lines, runners
from rackweave.store.tables.logins import ssh_keys
from rackweave.store.tables.notifications import deliveries, notification_routes, reported_concerns
from rackweave.store.tables.reservations import maintenance_windows
from rackweave.store.tables.signin import group_mappings, sign_in_codes
from rackweave.store.tables.support import recordings
from rackweave.store.tables.sweeps import sweep_points, sweeps
from rackweave.store.tables.trials import trials
from rackweave.store.tables.usage import prices
from rackweave.store.tables.user_jobs import job_attempts, job_files, job_outputs, user_jobs
from rackweave.store.tables.volumes import arrays, attachments, mounts, volumes
