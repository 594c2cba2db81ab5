"""Add hosts' links and devices' sockets, as a fabric reports them and as an admin states them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("hosts", sa.Column("links", sa.JSON()))
    op.add_column("hosts", sa.Column("stated_links", sa.JSON()))
    op.add_column("devices", sa.Column("socket", sa.Integer()))
    op.add_column("devices", sa.Column("stated_socket", sa.Integer()))
