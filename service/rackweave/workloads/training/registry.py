"""The training workloads, by name."""

from rackweave.workloads.training.classification import ResNet50Task, Vgg19Task
from rackweave.workloads.training.language_model import LlmTask
from rackweave.workloads.training.task import Task
from rackweave.workloads.training.translation import TransformerTask

TASKS: dict[str, type[Task]] = {
    "resnet50": ResNet50Task,
    "vgg19": Vgg19Task,
    "transformer": TransformerTask,
    "llm": LlmTask,
}
