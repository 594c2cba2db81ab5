from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.doctor_finding import DoctorFinding
    from ..models.support_bundle_events_item import SupportBundleEventsItem
    from ..models.support_bundle_fabrics_item import SupportBundleFabricsItem
    from ..models.support_bundle_recordings_item import SupportBundleRecordingsItem
    from ..models.support_bundle_settings import SupportBundleSettings
    from ..models.support_bundle_trials_item import SupportBundleTrialsItem
    from ..models.support_bundle_versions import SupportBundleVersions


T = TypeVar("T", bound="SupportBundle")


@_attrs_define
class SupportBundle:
    """It is meant for people and for replays. What the objects in it hold may change.

    Attributes:
        created_at (datetime.datetime):
        versions (SupportBundleVersions):
        settings (SupportBundleSettings): Of a text or a path, only whether it is set.
        doctor (list[DoctorFinding] | None):
        fabrics (list[SupportBundleFabricsItem]): Each with its hosts, agents and devices.
        trials (list[SupportBundleTrialsItem]):
        events (list[SupportBundleEventsItem]):
        recordings (list[SupportBundleRecordingsItem]): Exchanges with fabric managers.
    """

    created_at: datetime.datetime
    versions: SupportBundleVersions
    settings: SupportBundleSettings
    doctor: list[DoctorFinding] | None
    fabrics: list[SupportBundleFabricsItem]
    trials: list[SupportBundleTrialsItem]
    events: list[SupportBundleEventsItem]
    recordings: list[SupportBundleRecordingsItem]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        created_at = self.created_at.isoformat()

        versions = self.versions.to_dict()

        settings = self.settings.to_dict()

        doctor: list[dict[str, Any]] | None
        if isinstance(self.doctor, list):
            doctor = []
            for doctor_type_0_item_data in self.doctor:
                doctor_type_0_item = doctor_type_0_item_data.to_dict()
                doctor.append(doctor_type_0_item)

        else:
            doctor = self.doctor

        fabrics = []
        for fabrics_item_data in self.fabrics:
            fabrics_item = fabrics_item_data.to_dict()
            fabrics.append(fabrics_item)

        trials = []
        for trials_item_data in self.trials:
            trials_item = trials_item_data.to_dict()
            trials.append(trials_item)

        events = []
        for events_item_data in self.events:
            events_item = events_item_data.to_dict()
            events.append(events_item)

        recordings = []
        for recordings_item_data in self.recordings:
            recordings_item = recordings_item_data.to_dict()
            recordings.append(recordings_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "created_at": created_at,
                "versions": versions,
                "settings": settings,
                "doctor": doctor,
                "fabrics": fabrics,
                "trials": trials,
                "events": events,
                "recordings": recordings,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.doctor_finding import DoctorFinding  # noqa: PLC0415
        from ..models.support_bundle_events_item import SupportBundleEventsItem  # noqa: PLC0415
        from ..models.support_bundle_fabrics_item import SupportBundleFabricsItem  # noqa: PLC0415
        from ..models.support_bundle_recordings_item import SupportBundleRecordingsItem  # noqa: PLC0415
        from ..models.support_bundle_settings import SupportBundleSettings  # noqa: PLC0415
        from ..models.support_bundle_trials_item import SupportBundleTrialsItem  # noqa: PLC0415
        from ..models.support_bundle_versions import SupportBundleVersions  # noqa: PLC0415

        d = dict(src_dict)
        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        versions = SupportBundleVersions.from_dict(d.pop("versions"))

        settings = SupportBundleSettings.from_dict(d.pop("settings"))

        def _parse_doctor(data: object) -> list[DoctorFinding] | None:
            if data is None:
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                doctor_type_0 = []
                _doctor_type_0 = data
                for doctor_type_0_item_data in _doctor_type_0:
                    doctor_type_0_item = DoctorFinding.from_dict(doctor_type_0_item_data)

                    doctor_type_0.append(doctor_type_0_item)

                return doctor_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[DoctorFinding] | None, data)

        doctor = _parse_doctor(d.pop("doctor"))

        fabrics = []
        _fabrics = d.pop("fabrics")
        for fabrics_item_data in _fabrics:
            fabrics_item = SupportBundleFabricsItem.from_dict(fabrics_item_data)

            fabrics.append(fabrics_item)

        trials = []
        _trials = d.pop("trials")
        for trials_item_data in _trials:
            trials_item = SupportBundleTrialsItem.from_dict(trials_item_data)

            trials.append(trials_item)

        events = []
        _events = d.pop("events")
        for events_item_data in _events:
            events_item = SupportBundleEventsItem.from_dict(events_item_data)

            events.append(events_item)

        recordings = []
        _recordings = d.pop("recordings")
        for recordings_item_data in _recordings:
            recordings_item = SupportBundleRecordingsItem.from_dict(recordings_item_data)

            recordings.append(recordings_item)

        support_bundle = cls(
            created_at=created_at,
            versions=versions,
            settings=settings,
            doctor=doctor,
            fabrics=fabrics,
            trials=trials,
            events=events,
            recordings=recordings,
        )

        support_bundle.additional_properties = d
        return support_bundle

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
