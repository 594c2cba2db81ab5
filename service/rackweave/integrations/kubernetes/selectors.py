"""Judging the CEL selectors of a DRA request against a GPU that is still in the pool.

Only the driver knows a GPU's attributes, and only once it is attached. The pool knows its model
and memory, so clauses about those are judged here. Any other clause is taken to hold.
"""

import operator
import re
from functools import lru_cache

from rackweave.integrations.kubernetes.quantities import thousandths
from rackweave.integrations.kubernetes.vendors import Model, plain_name

_TEXT = r"""['"]([^'"]*)['"]"""
_PRODUCT = r"device\.attributes\[[^]]*\]\.productName(?:\.lowerAscii\(\))?"
_MEMORY = r"device\.capacity\[[^]]*\]\.memory"
_QUANTITY = r"""\(quantity\(['"](\d{1,15}(?:\.\d+)?(?:[KMGT]i|[kMGT])?)['"]\)\)"""
_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_DEEPEST = 16
_LONGEST = 1000


@lru_cache(maxsize=1024)
def may_select(expression: str, model: Model) -> bool:
    """False only if the expression certainly refuses this model."""
    if len(expression) > _LONGEST:  # Any user can write one, and it must not slow a pass.
        return True
    # Spaces do not matter to any clause below, even inside a model's name.
    return _may_hold("".join(expression.split()), model, _DEEPEST)


def _may_hold(expression: str, model: Model, depth: int) -> bool:
    if not depth or "?" in re.sub(_TEXT, "", expression):
        return True
    for joiner, combine in (("||", any), ("&&", all)):
        if len(parts := _split(expression, joiner)) > 1:
            return combine(_may_hold(part, model, depth - 1) for part in parts)
    if expression.startswith("(") and expression.endswith(")"):
        return _may_hold(expression[1:-1], model, depth - 1)
    return _product_may_hold(expression, model) and _memory_may_hold(expression, model)


def _split(expression: str, joiner: str) -> list[str]:
    """Split at each `joiner` that is outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|&&|\|\||.""", expression):
        depth += (token == "(") - (token == ")")
        if token == joiner and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _product_may_hold(clause: str, model: Model) -> bool:
    name = plain_name(model.name)
    if found := re.fullmatch(rf"{_PRODUCT}(==|!=){_TEXT}", clause):
        return (plain_name(found[2]) == name) == (found[1] == "==")
    if found := re.fullmatch(rf"{_PRODUCT}in\[([^]]*)\]", clause):
        return name in map(plain_name, re.findall(_TEXT, found[1]))
    if found := re.fullmatch(rf"{_PRODUCT}\.(?:contains|matches)\({_TEXT}\)", clause):
        # A user's pattern is never run. The usual kind, such as `^.*a100.*$`, only names a part.
        part = re.sub(r"^\^?(\.\*)?|(\.\*)?\$?$", "", found[1])
        return not re.fullmatch(r"[\w-]*", part) or plain_name(part) in name
    return True


def _memory_may_hold(clause: str, model: Model) -> bool:
    clause = re.sub(r"isGreaterThan(.*)", r"compareTo\1>0", clause)
    clause = re.sub(r"isLessThan(.*)", r"compareTo\1<0", clause)
    found = re.fullmatch(rf"{_MEMORY}\.compareTo{_QUANTITY}([<>]=?)0", clause)
    if not found or model.memory_gib is None:
        return True
    asked = thousandths(found[1]) / 1000
    return bool(_COMPARISONS[found[2]](model.memory_gib * 2**30, asked))
