from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.composition_state import CompositionState, check_composition_state
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.attachment import Attachment
    from ..models.node import Node
    from ..models.shape import Shape


T = TypeVar("T", bound="Composition")


@_attrs_define
class Composition:
    """One or more nodes, composed and released together.

    Attributes:
        id (str):
        name (str):
        project (str):
        state (CompositionState):
        reason (None | str): Why it failed, is degraded, waits, or was released unasked. While it is `reserved`: why it
            is at risk.
        rolled_back (bool): The latest change could not be made, and is undone.
        request (Shape): The devices and options requested for each node. Exact devices appear by id.
        allow_power_cycle (bool):
        auto_repair (bool):
        node_count (int):
        p2p (bool): Whether GPU peer-to-peer is part of every node.
        nodes (list[Node]): None while it is `queued` or `reserved`.
        created_by (str):
        created_at (datetime.datetime):
        updated_at (datetime.datetime):
        ended_at (datetime.datetime | None):
        profile (None | str | Unset): The one that `request` began from.
        priority (int | Unset):  Default: 0.
        queue_position (int | None | Unset): While `queued`; 1 is next.
        expected_start (datetime.datetime | None | Unset): While `queued`: its turn, if the leases in its way run to
            their ends. Null if one has no end, or the turn is far down the queue.
        starts_at (datetime.datetime | None | Unset): The start of a reservation.
        lease_seconds (int | None | Unset):
        expires_at (datetime.datetime | None | Unset): When its lease ends.
        idle_seconds (int | None | Unset): Its own idle time, or its project's limit if that is shorter.
        idle_limit_seconds (int | None | Unset): Its project's idle limit.
        volumes (list[Attachment] | Unset):
        owner (None | str | Unset): The person whose it is. Null if it is the whole project's.
        shared_with (list[str] | Unset): The people who may log in besides its owner.
        managed_by (None | str | Unset): The program that resizes and releases it, if one does.
    """

    id: str
    name: str
    project: str
    state: CompositionState
    reason: None | str
    rolled_back: bool
    request: Shape
    allow_power_cycle: bool
    auto_repair: bool
    node_count: int
    p2p: bool
    nodes: list[Node]
    created_by: str
    created_at: datetime.datetime
    updated_at: datetime.datetime
    ended_at: datetime.datetime | None
    profile: None | str | Unset = UNSET
    priority: int | Unset = 0
    queue_position: int | None | Unset = UNSET
    expected_start: datetime.datetime | None | Unset = UNSET
    starts_at: datetime.datetime | None | Unset = UNSET
    lease_seconds: int | None | Unset = UNSET
    expires_at: datetime.datetime | None | Unset = UNSET
    idle_seconds: int | None | Unset = UNSET
    idle_limit_seconds: int | None | Unset = UNSET
    volumes: list[Attachment] | Unset = UNSET
    owner: None | str | Unset = UNSET
    shared_with: list[str] | Unset = UNSET
    managed_by: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        project = self.project

        state: str = self.state

        reason: None | str
        reason = self.reason

        rolled_back = self.rolled_back

        request = self.request.to_dict()

        allow_power_cycle = self.allow_power_cycle

        auto_repair = self.auto_repair

        node_count = self.node_count

        p2p = self.p2p

        nodes = []
        for nodes_item_data in self.nodes:
            nodes_item = nodes_item_data.to_dict()
            nodes.append(nodes_item)

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        updated_at = self.updated_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        profile: None | str | Unset
        if isinstance(self.profile, Unset):
            profile = UNSET
        else:
            profile = self.profile

        priority = self.priority

        queue_position: int | None | Unset
        if isinstance(self.queue_position, Unset):
            queue_position = UNSET
        else:
            queue_position = self.queue_position

        expected_start: None | str | Unset
        if isinstance(self.expected_start, Unset):
            expected_start = UNSET
        elif isinstance(self.expected_start, datetime.datetime):
            expected_start = self.expected_start.isoformat()
        else:
            expected_start = self.expected_start

        starts_at: None | str | Unset
        if isinstance(self.starts_at, Unset):
            starts_at = UNSET
        elif isinstance(self.starts_at, datetime.datetime):
            starts_at = self.starts_at.isoformat()
        else:
            starts_at = self.starts_at

        lease_seconds: int | None | Unset
        if isinstance(self.lease_seconds, Unset):
            lease_seconds = UNSET
        else:
            lease_seconds = self.lease_seconds

        expires_at: None | str | Unset
        if isinstance(self.expires_at, Unset):
            expires_at = UNSET
        elif isinstance(self.expires_at, datetime.datetime):
            expires_at = self.expires_at.isoformat()
        else:
            expires_at = self.expires_at

        idle_seconds: int | None | Unset
        if isinstance(self.idle_seconds, Unset):
            idle_seconds = UNSET
        else:
            idle_seconds = self.idle_seconds

        idle_limit_seconds: int | None | Unset
        if isinstance(self.idle_limit_seconds, Unset):
            idle_limit_seconds = UNSET
        else:
            idle_limit_seconds = self.idle_limit_seconds

        volumes: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.volumes, Unset):
            volumes = []
            for volumes_item_data in self.volumes:
                volumes_item = volumes_item_data.to_dict()
                volumes.append(volumes_item)

        owner: None | str | Unset
        if isinstance(self.owner, Unset):
            owner = UNSET
        else:
            owner = self.owner

        shared_with: list[str] | Unset = UNSET
        if not isinstance(self.shared_with, Unset):
            shared_with = self.shared_with

        managed_by: None | str | Unset
        if isinstance(self.managed_by, Unset):
            managed_by = UNSET
        else:
            managed_by = self.managed_by

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "project": project,
                "state": state,
                "reason": reason,
                "rolled_back": rolled_back,
                "request": request,
                "allow_power_cycle": allow_power_cycle,
                "auto_repair": auto_repair,
                "node_count": node_count,
                "p2p": p2p,
                "nodes": nodes,
                "created_by": created_by,
                "created_at": created_at,
                "updated_at": updated_at,
                "ended_at": ended_at,
            }
        )
        if profile is not UNSET:
            field_dict["profile"] = profile
        if priority is not UNSET:
            field_dict["priority"] = priority
        if queue_position is not UNSET:
            field_dict["queue_position"] = queue_position
        if expected_start is not UNSET:
            field_dict["expected_start"] = expected_start
        if starts_at is not UNSET:
            field_dict["starts_at"] = starts_at
        if lease_seconds is not UNSET:
            field_dict["lease_seconds"] = lease_seconds
        if expires_at is not UNSET:
            field_dict["expires_at"] = expires_at
        if idle_seconds is not UNSET:
            field_dict["idle_seconds"] = idle_seconds
        if idle_limit_seconds is not UNSET:
            field_dict["idle_limit_seconds"] = idle_limit_seconds
        if volumes is not UNSET:
            field_dict["volumes"] = volumes
        if owner is not UNSET:
            field_dict["owner"] = owner
        if shared_with is not UNSET:
            field_dict["shared_with"] = shared_with
        if managed_by is not UNSET:
            field_dict["managed_by"] = managed_by

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.attachment import Attachment  # noqa: PLC0415
        from ..models.node import Node  # noqa: PLC0415
        from ..models.shape import Shape  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        project = d.pop("project")

        state = check_composition_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        rolled_back = d.pop("rolled_back")

        request = Shape.from_dict(d.pop("request"))

        allow_power_cycle = d.pop("allow_power_cycle")

        auto_repair = d.pop("auto_repair")

        node_count = d.pop("node_count")

        p2p = d.pop("p2p")

        nodes = []
        _nodes = d.pop("nodes")
        for nodes_item_data in _nodes:
            nodes_item = Node.from_dict(nodes_item_data)

            nodes.append(nodes_item)

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        updated_at = datetime.datetime.fromisoformat(d.pop("updated_at"))

        def _parse_ended_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                ended_at_type_0 = datetime.datetime.fromisoformat(data)

                return ended_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        ended_at = _parse_ended_at(d.pop("ended_at"))

        def _parse_profile(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        profile = _parse_profile(d.pop("profile", UNSET))

        priority = d.pop("priority", UNSET)

        def _parse_queue_position(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        queue_position = _parse_queue_position(d.pop("queue_position", UNSET))

        def _parse_expected_start(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                expected_start_type_0 = datetime.datetime.fromisoformat(data)

                return expected_start_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        expected_start = _parse_expected_start(d.pop("expected_start", UNSET))

        def _parse_starts_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                starts_at_type_0 = datetime.datetime.fromisoformat(data)

                return starts_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        starts_at = _parse_starts_at(d.pop("starts_at", UNSET))

        def _parse_lease_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        lease_seconds = _parse_lease_seconds(d.pop("lease_seconds", UNSET))

        def _parse_expires_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                expires_at_type_0 = datetime.datetime.fromisoformat(data)

                return expires_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        expires_at = _parse_expires_at(d.pop("expires_at", UNSET))

        def _parse_idle_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        idle_seconds = _parse_idle_seconds(d.pop("idle_seconds", UNSET))

        def _parse_idle_limit_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        idle_limit_seconds = _parse_idle_limit_seconds(d.pop("idle_limit_seconds", UNSET))

        _volumes = d.pop("volumes", UNSET)
        volumes: list[Attachment] | Unset = UNSET
        if _volumes is not UNSET:
            volumes = []
            for volumes_item_data in _volumes:
                volumes_item = Attachment.from_dict(volumes_item_data)

                volumes.append(volumes_item)

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        shared_with = cast(list[str], d.pop("shared_with", UNSET))

        def _parse_managed_by(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        managed_by = _parse_managed_by(d.pop("managed_by", UNSET))

        composition = cls(
            id=id,
            name=name,
            project=project,
            state=state,
            reason=reason,
            rolled_back=rolled_back,
            request=request,
            allow_power_cycle=allow_power_cycle,
            auto_repair=auto_repair,
            node_count=node_count,
            p2p=p2p,
            nodes=nodes,
            created_by=created_by,
            created_at=created_at,
            updated_at=updated_at,
            ended_at=ended_at,
            profile=profile,
            priority=priority,
            queue_position=queue_position,
            expected_start=expected_start,
            starts_at=starts_at,
            lease_seconds=lease_seconds,
            expires_at=expires_at,
            idle_seconds=idle_seconds,
            idle_limit_seconds=idle_limit_seconds,
            volumes=volumes,
            owner=owner,
            shared_with=shared_with,
            managed_by=managed_by,
        )

        composition.additional_properties = d
        return composition

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
