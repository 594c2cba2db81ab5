"""Add sweeps of users' jobs, pooled memory, fabric trials, and what discovery skipped."""

revision = "0014"
down_revision = "0013"


def _add_job_sweeps() -> None:
    pass


def _add_job_images() -> None:
    pass


def _add_kubernetes() -> None:
    pass


def _add_skipped() -> None:
    pass


def _add_memory() -> None:
    pass


def _add_trials() -> None:
    pass


def _add_fabric_editing() -> None:
    pass


def upgrade() -> None:
    _add_job_sweeps()
    _add_job_images()
    _add_kubernetes()
    _add_skipped()
    _add_memory()
    _add_trials()
    _add_fabric_editing()
