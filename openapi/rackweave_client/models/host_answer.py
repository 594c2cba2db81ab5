from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define

if TYPE_CHECKING:
    from ..models.finding import Finding


T = TypeVar("T", bound="HostAnswer")


@_attrs_define
class HostAnswer:
    """The outcome of a task.

    Attributes:
        task_id (str):
        findings (list[Finding]):
    """

    task_id: str
    findings: list[Finding]

    def to_dict(self) -> dict[str, Any]:
        task_id = self.task_id

        findings = []
        for findings_item_data in self.findings:
            findings_item = findings_item_data.to_dict()
            findings.append(findings_item)

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "task_id": task_id,
                "findings": findings,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.finding import Finding  # noqa: PLC0415

        d = dict(src_dict)
        task_id = d.pop("task_id")

        findings = []
        _findings = d.pop("findings")
        for findings_item_data in _findings:
            findings_item = Finding.from_dict(findings_item_data)

            findings.append(findings_item)

        host_answer = cls(
            task_id=task_id,
            findings=findings,
        )

        return host_answer
