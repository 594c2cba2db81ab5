from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.sweep_size import SweepSize, check_sweep_size
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_request import DeviceRequest
    from ..models.experiment import Experiment
    from ..models.job_template import JobTemplate
    from ..models.matrix import Matrix
    from ..models.sweep_program import SweepProgram


T = TypeVar("T", bound="SweepSpec")


@_attrs_define
class SweepSpec:
    """A sweep to run: a `suite`, your own `experiments`, or a `matrix` with a `job` or a `program`.

    With a suite or experiments, `job` and `matrix` override theirs wherever they apply.

        Attributes:
            job (JobTemplate | Unset): A job's workload and parameters, all of them optional.
            matrix (Matrix | Unset): The values to try. Every combination is a point.
            fabric (None | str | Unset): Default: any fabric.
            hosts (list[str] | None | Unset): Only these. Default: any whose agent is online.
            gpu_model (None | str | Unset):
            devices (list[DeviceRequest] | Unset): What each node has beside its GPUs.
            allow_power_cycle (bool | Unset):  Default: False.
            timeout_seconds (int | None | Unset): For each point's run.
            agent_wait_seconds (int | Unset): How long to wait for an agent before going on without its host. Default: 120.
            name (None | str | Unset): Unique among the project's live sweeps. Default: the suite's.
            description (None | str | Unset):
            suite (None | str | Unset):
            experiments (list[Experiment] | None | Unset):
            only (list[str] | None | Unset): The experiments to run, by name.
            size (None | SweepSize | Unset): Default: `small` if it has that size and can only run on simulated fabrics.
            max_gpus (int | None | Unset): A point with more GPUs on a node gets this many.
            project (None | str | Unset): Default: the token's project, or `default` for an admin.
            repeat (int | Unset): How often to run each point. The report has the median and spread. Default: 1.
            program (None | SweepProgram | Unset): Run this at every point, in place of a benchmark.
    """

    job: JobTemplate | Unset = UNSET
    matrix: Matrix | Unset = UNSET
    fabric: None | str | Unset = UNSET
    hosts: list[str] | None | Unset = UNSET
    gpu_model: None | str | Unset = UNSET
    devices: list[DeviceRequest] | Unset = UNSET
    allow_power_cycle: bool | Unset = False
    timeout_seconds: int | None | Unset = UNSET
    agent_wait_seconds: int | Unset = 120
    name: None | str | Unset = UNSET
    description: None | str | Unset = UNSET
    suite: None | str | Unset = UNSET
    experiments: list[Experiment] | None | Unset = UNSET
    only: list[str] | None | Unset = UNSET
    size: None | SweepSize | Unset = UNSET
    max_gpus: int | None | Unset = UNSET
    project: None | str | Unset = UNSET
    repeat: int | Unset = 1
    program: None | SweepProgram | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.sweep_program import SweepProgram  # noqa: PLC0415

        job: dict[str, Any] | Unset = UNSET
        if not isinstance(self.job, Unset):
            job = self.job.to_dict()

        matrix: dict[str, Any] | Unset = UNSET
        if not isinstance(self.matrix, Unset):
            matrix = self.matrix.to_dict()

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        hosts: list[str] | None | Unset
        if isinstance(self.hosts, Unset):
            hosts = UNSET
        elif isinstance(self.hosts, list):
            hosts = self.hosts

        else:
            hosts = self.hosts

        gpu_model: None | str | Unset
        if isinstance(self.gpu_model, Unset):
            gpu_model = UNSET
        else:
            gpu_model = self.gpu_model

        devices: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.devices, Unset):
            devices = []
            for devices_item_data in self.devices:
                devices_item = devices_item_data.to_dict()
                devices.append(devices_item)

        allow_power_cycle = self.allow_power_cycle

        timeout_seconds: int | None | Unset
        if isinstance(self.timeout_seconds, Unset):
            timeout_seconds = UNSET
        else:
            timeout_seconds = self.timeout_seconds

        agent_wait_seconds = self.agent_wait_seconds

        name: None | str | Unset
        if isinstance(self.name, Unset):
            name = UNSET
        else:
            name = self.name

        description: None | str | Unset
        if isinstance(self.description, Unset):
            description = UNSET
        else:
            description = self.description

        suite: None | str | Unset
        if isinstance(self.suite, Unset):
            suite = UNSET
        else:
            suite = self.suite

        experiments: list[dict[str, Any]] | None | Unset
        if isinstance(self.experiments, Unset):
            experiments = UNSET
        elif isinstance(self.experiments, list):
            experiments = []
            for experiments_type_0_item_data in self.experiments:
                experiments_type_0_item = experiments_type_0_item_data.to_dict()
                experiments.append(experiments_type_0_item)

        else:
            experiments = self.experiments

        only: list[str] | None | Unset
        if isinstance(self.only, Unset):
            only = UNSET
        elif isinstance(self.only, list):
            only = self.only

        else:
            only = self.only

        size: None | str | Unset
        if isinstance(self.size, Unset):
            size = UNSET
        elif isinstance(self.size, str):
            size = self.size
        else:
            size = self.size

        max_gpus: int | None | Unset
        if isinstance(self.max_gpus, Unset):
            max_gpus = UNSET
        else:
            max_gpus = self.max_gpus

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        repeat = self.repeat

        program: dict[str, Any] | None | Unset
        if isinstance(self.program, Unset):
            program = UNSET
        elif isinstance(self.program, SweepProgram):
            program = self.program.to_dict()
        else:
            program = self.program

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if job is not UNSET:
            field_dict["job"] = job
        if matrix is not UNSET:
            field_dict["matrix"] = matrix
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if hosts is not UNSET:
            field_dict["hosts"] = hosts
        if gpu_model is not UNSET:
            field_dict["gpu_model"] = gpu_model
        if devices is not UNSET:
            field_dict["devices"] = devices
        if allow_power_cycle is not UNSET:
            field_dict["allow_power_cycle"] = allow_power_cycle
        if timeout_seconds is not UNSET:
            field_dict["timeout_seconds"] = timeout_seconds
        if agent_wait_seconds is not UNSET:
            field_dict["agent_wait_seconds"] = agent_wait_seconds
        if name is not UNSET:
            field_dict["name"] = name
        if description is not UNSET:
            field_dict["description"] = description
        if suite is not UNSET:
            field_dict["suite"] = suite
        if experiments is not UNSET:
            field_dict["experiments"] = experiments
        if only is not UNSET:
            field_dict["only"] = only
        if size is not UNSET:
            field_dict["size"] = size
        if max_gpus is not UNSET:
            field_dict["max_gpus"] = max_gpus
        if project is not UNSET:
            field_dict["project"] = project
        if repeat is not UNSET:
            field_dict["repeat"] = repeat
        if program is not UNSET:
            field_dict["program"] = program

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_request import DeviceRequest  # noqa: PLC0415
        from ..models.experiment import Experiment  # noqa: PLC0415
        from ..models.job_template import JobTemplate  # noqa: PLC0415
        from ..models.matrix import Matrix  # noqa: PLC0415
        from ..models.sweep_program import SweepProgram  # noqa: PLC0415

        d = dict(src_dict)
        _job = d.pop("job", UNSET)
        job: JobTemplate | Unset
        if isinstance(_job, Unset):
            job = UNSET
        else:
            job = JobTemplate.from_dict(_job)

        _matrix = d.pop("matrix", UNSET)
        matrix: Matrix | Unset
        if isinstance(_matrix, Unset):
            matrix = UNSET
        else:
            matrix = Matrix.from_dict(_matrix)

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        def _parse_hosts(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                hosts_type_0 = cast(list[str], data)

                return hosts_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        hosts = _parse_hosts(d.pop("hosts", UNSET))

        def _parse_gpu_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        gpu_model = _parse_gpu_model(d.pop("gpu_model", UNSET))

        _devices = d.pop("devices", UNSET)
        devices: list[DeviceRequest] | Unset = UNSET
        if _devices is not UNSET:
            devices = []
            for devices_item_data in _devices:
                devices_item = DeviceRequest.from_dict(devices_item_data)

                devices.append(devices_item)

        allow_power_cycle = d.pop("allow_power_cycle", UNSET)

        def _parse_timeout_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        timeout_seconds = _parse_timeout_seconds(d.pop("timeout_seconds", UNSET))

        agent_wait_seconds = d.pop("agent_wait_seconds", UNSET)

        def _parse_name(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        name = _parse_name(d.pop("name", UNSET))

        def _parse_description(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        description = _parse_description(d.pop("description", UNSET))

        def _parse_suite(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        suite = _parse_suite(d.pop("suite", UNSET))

        def _parse_experiments(data: object) -> list[Experiment] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                experiments_type_0 = []
                _experiments_type_0 = data
                for experiments_type_0_item_data in _experiments_type_0:
                    experiments_type_0_item = Experiment.from_dict(experiments_type_0_item_data)

                    experiments_type_0.append(experiments_type_0_item)

                return experiments_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Experiment] | None | Unset, data)

        experiments = _parse_experiments(d.pop("experiments", UNSET))

        def _parse_only(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                only_type_0 = cast(list[str], data)

                return only_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        only = _parse_only(d.pop("only", UNSET))

        def _parse_size(data: object) -> None | SweepSize | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                size_type_0 = check_sweep_size(data)

                return size_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SweepSize | Unset, data)

        size = _parse_size(d.pop("size", UNSET))

        def _parse_max_gpus(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        max_gpus = _parse_max_gpus(d.pop("max_gpus", UNSET))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        repeat = d.pop("repeat", UNSET)

        def _parse_program(data: object) -> None | SweepProgram | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                program_type_0 = SweepProgram.from_dict(data)

                return program_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SweepProgram | Unset, data)

        program = _parse_program(d.pop("program", UNSET))

        sweep_spec = cls(
            job=job,
            matrix=matrix,
            fabric=fabric,
            hosts=hosts,
            gpu_model=gpu_model,
            devices=devices,
            allow_power_cycle=allow_power_cycle,
            timeout_seconds=timeout_seconds,
            agent_wait_seconds=agent_wait_seconds,
            name=name,
            description=description,
            suite=suite,
            experiments=experiments,
            only=only,
            size=size,
            max_gpus=max_gpus,
            project=project,
            repeat=repeat,
            program=program,
        )

        return sweep_spec
