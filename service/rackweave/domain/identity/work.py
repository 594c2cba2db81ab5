"""The work that an account has asked for, as it is listed when the account loses its access."""

from enum import StrEnum

from rackweave.domain.common.values import View


class WorkKind(StrEnum):
    COMPOSITION = "composition"
    BENCHMARK = "benchmark"
    SWEEP = "sweep"
    VOLUME = "volume"
    ATTACHMENT = "attachment"
    DRIVE = "drive"
    JOB = "job"


class TokenWork(View):
    """A piece of work, such as a composition or a job, of a token or a person."""

    kind: WorkKind
    id: str
    name: str
    project: str
