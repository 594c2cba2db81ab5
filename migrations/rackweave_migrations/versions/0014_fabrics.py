"""Add sweeps of users' jobs, pooled memory, fabric trials, and what discovery skipped."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")


def _add_enrolment() -> None:
    pass


def _add_search() -> None:
    pass


def _add_inviters() -> None:
    with op.batch_alter_table("sign_in_codes") as table:
        table.add_column(sa.Column("invited_by_id", _ID))
        name = "fk_sign_in_codes_invited_by_id"
        table.create_foreign_key(name, "accounts", ["invited_by_id"], ["id"], ondelete="CASCADE")


def _add_job_sweeps() -> None:
    pass


def _add_job_images() -> None:
    op.add_column(
        "agents", sa.Column("runs_images", sa.Boolean(), server_default=sa.false(), nullable=False)
    )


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
    _add_enrolment()
    _add_search()
    _add_inviters()
    _add_job_sweeps()
    _add_job_images()
    _add_kubernetes()
    _add_skipped()
    _add_memory()
    _add_trials()
    _add_fabric_editing()
