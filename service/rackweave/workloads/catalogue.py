"""The workloads, by name."""

from rackweave.workloads.classification import ResNet50Task
from rackweave.workloads.task import Task
from rackweave.workloads.translation import TransformerTask

TASKS: dict[str, type[Task]] = {"resnet50": ResNet50Task, "transformer": TransformerTask}
