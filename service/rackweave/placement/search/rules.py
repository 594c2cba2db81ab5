"""What a node's GPUs must have in common: a model, a chassis or a CPU socket.

Each rule is met by splitting the GPUs into sets that keep it, and searching each set separately.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rackweave.placement.model import DeviceLine
from rackweave.placement.search.device_groups import IN_HOST, Group, fill


class Rule(NamedTuple):
    one_model: bool
    one_chassis: bool = False
    one_socket: bool = False
    model: str | None = None
    """If set, every node must use this model for the lines that name none."""


def open_lines(lines: Sequence[DeviceLine]) -> int:
    """A bit mask of the lines that name no model."""
    return sum(1 << n for n, line in enumerate(lines) if line.any_model)


def by_model(
    rule: Rule, lines: Sequence[DeviceLine], gpus: list[Group]
) -> Iterator[tuple[int, list[Group]]]:
    """For each model that the open lines could use: the node's number of models, and its GPUs.

    Training runs at the pace of its slowest GPU, so models are mixed only on request.
    """
    if not rule.one_model:
        yield 0, gpus
        return
    stated = {(line.exact or line).model for line in lines}
    named = {model.casefold() for model in stated if model is not None}
    unstated = open_lines(lines)
    if not unstated:
        yield len(named), gpus
        return
    of_model: dict[str, list[Group]] = defaultdict(list)
    for group in gpus:
        if group.lines & unstated:
            of_model[group.model].append(group)
    # A resize adds GPUs of the model that the node has. It never replaces them with another.
    held = [model for model, groups in of_model.items() if any(group.held for group in groups)]
    for model in held or of_model:
        if rule.model not in (None, model):
            continue
        usable = of_model[model]
        if named:  # Other models may still serve the lines that name them.
            usable = [
                group if group.model == model else group._replace(lines=group.lines & ~unstated)
                for group in gpus
                if group.model == model or group.lines & ~unstated
            ]
        yield len(named | {model}), usable


def by_place(
    rule: Rule, wants: Sequence[int], gpus: list[Group], each_chassis: bool
) -> Iterator[list[Group]]:
    """The GPUs of each socket and of each chassis, where the rule asks for only one.

    Without `each_chassis`, all the chassis that could each supply the node come as one set. That
    is quicker, and is safe if the caller then looks for the fewest chassis, which will be one.
    """
    sockets: dict[int | None, list[Group]] = defaultdict(list)
    for group in gpus if rule.one_socket else ():
        if group.socket is not None:
            sockets[group.socket].append(group)
    for groups in sockets.values() if rule.one_socket else [gpus]:
        if not rule.one_chassis:
            yield groups
            continue
        chassis: dict[int, list[Group]] = defaultdict(list)
        for group in groups:
            chassis[group.switch].append(group)
        if IN_HOST in chassis:
            yield chassis.pop(IN_HOST)
        enough = (some for some in chassis.values() if fill(wants, some))
        if each_chassis or any(group.held for group in groups):
            yield from enough
        else:
            yield sorted((group for some in enough for group in some), key=lambda g: g.tier)
