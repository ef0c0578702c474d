"""Sends a call through its PyTorch custom op when PyTorch has to see it, or through `jax.jit`.

Other calls go straight to the library, and are spared the time of PyTorch's dispatcher.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from ._jax import compiled

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def is_traced(*arguments: Any) -> bool:
    """Whether autograd, a compiler or a tracer is following a call with these arguments."""
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    tensors = [it for it in arguments if isinstance(it, torch.Tensor)]
    return len(tensors) > 0 and bool(
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack()  # as under make_fx, or with fake tensors
        or (torch.is_grad_enabled() and any(it.requires_grad for it in tensors))
    )


def traceable(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """For a function that has a namesake in `autotune.torch`."""
    name = function.__name__

    @functools.wraps(function)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if is_traced(*arguments, *keywords.values()):
            from . import torch

            chosen = getattr(torch, name)
        else:
            chosen = compiled(function, arguments, keywords)
        result: Result = chosen(*arguments, **keywords)
        return result

    return call
