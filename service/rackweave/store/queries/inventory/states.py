"""SQL expressions for the states of hosts and devices that follow from several tables."""

from enum import StrEnum

import sqlalchemy as sa

from rackweave.domain.inventory.inventory import NO_SWITCH
from rackweave.domain.states import Contents, DeviceState, Health, HostState
from rackweave.store.tables import devices, hosts, nodes


def constant(value: StrEnum) -> sa.ColumnElement[str]:
    """Write a value into the SQL as a literal, so that the query planner can use it."""
    return sa.literal_column(f"'{value}'", sa.Text)


_OWN = devices.alias()
# A built-in drive cannot leave its host, so the host's next user could read it.
HAS_UNCLEANED_DRIVE = (
    sa.exists()
    .where(_OWN.c.attached_host_id == hosts.c.id, _OWN.c.built_in, _OWN.c.erasable)
    .where(_OWN.c.contents != constant(Contents.BLANK))
    .correlate(hosts)
)
HOSTS_AND_NODES = hosts.outerjoin(nodes, nodes.c.host_id == hosts.c.id)
HOST_STATE = sa.case(
    (nodes.c.id.is_not(None), constant(HostState.COMPOSED)),
    (~hosts.c.present | hosts.c.trial_id.is_not(None), constant(HostState.UNAVAILABLE)),
    (hosts.c.is_foreign | hosts.c.has_devices, constant(HostState.FOREIGN)),
    (~hosts.c.in_service | HAS_UNCLEANED_DRIVE, constant(HostState.UNAVAILABLE)),
    else_=constant(HostState.FREE),
)
HOST_IS_FREE = HOST_STATE.in_([constant(HostState.FREE)])

IS_PRESENT = devices.c.health != constant(Health.MISSING)
# Appending '' stops the database from using the index on `state`. With that index, a query for one
# fabric's free devices might read those of the whole site.
IS_FREE = devices.c.state.concat(sa.literal_column("''")) == constant(DeviceState.FREE)
IS_IN_A_BUSY_HOST = (
    devices.c.built_in
    & IS_FREE
    & ~sa.exists()
    .select_from(HOSTS_AND_NODES)
    .where(hosts.c.id == devices.c.attached_host_id, HOST_IS_FREE)
    .correlate(devices)
)
SHOWN_STATE = sa.case((IS_IN_A_BUSY_HOST, constant(DeviceState.UNAVAILABLE)), else_=devices.c.state)
"""The SQL equivalent of `DeviceRecord.shown_state`."""


def is_on_switch(switch: sa.ColumnElement[str], name: str) -> sa.ColumnElement[bool]:
    return switch.is_(None) if name == NO_SWITCH else switch == name


def is_shown_as(state: DeviceState) -> sa.ColumnElement[bool]:
    return SHOWN_STATE.in_([constant(state)])
