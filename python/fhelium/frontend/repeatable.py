"""Refuses the ops that neither an encrypted program nor a derived material can repeat."""

from collections.abc import Sequence

import torch
from torch._ops import HigherOrderOperator, OpOverload
from torch.fx import Node

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend import ops
from fhelium.frontend.captured import AS_NUMBER
from fhelium.frontend.graph import arguments_of, find_ancestors, name_of
from fhelium.frontend.locations import located


def _check(node: Node) -> None:
    name, target = name_of(node), node.target
    if name in ("item", "_local_scalar_dense"):
        raise FheliumError(AS_NUMBER)
    if isinstance(target, HigherOrderOperator) or name.startswith("as_strided"):
        raise FheliumError(f"'{target}' is not supported; a program may use {ops.SUPPORTED}")
    if isinstance(target, OpOverload) and torch.Tag.nondeterministic_seeded in target.tags:
        arguments = arguments_of(node)
        switches = ("train", "training", "dropout_p", *(["p"] if "dropout" in name else []))
        if any(arguments.get(switch) == 0 for switch in switches):
            return
        if "dropout" in name:
            raise FheliumError("dropout is in training mode; call model.eval() first")
        raise FheliumError(f"'{target}' draws random numbers; draw them outside the model, and pass them in")


def check_repeatable(results: Sequence[Node]) -> None:
    with native.create_context():
        for node in sorted(find_ancestors(results)):
            if node.op == "call_function":
                with located(node):
                    _check(node)
