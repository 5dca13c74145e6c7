"""The operations of one call, which name its compiled code. Tracing them would import all of Dynamo."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from doubleq.networks.kernels import is_large_fp32_product


@contextmanager
def restoring(tensors: Sequence[Tensor]) -> Iterator[None]:
    """Undoes whatever a trial call does to `tensors`, to their gradients and to torch's generators."""
    before = [(tensor.detach().clone(), tensor.grad, tensor.data_ptr()) for tensor in tensors]
    with torch.random.fork_rng(devices={tensor.device for tensor in tensors if tensor.is_cuda}):
        yield
    for tensor, (value, gradient, address) in zip(tensors, before, strict=True):
        if tensor.data_ptr() != address:
            raise TypeError("a compiled function must change a tensor in place, and not assign to its .data")
        tensor.detach().copy_(value)
        tensor.grad = gradient


class Recording(TorchDispatchMode):
    """Two functions with equal `steps` compute the same from the tensors that they use."""

    def __init__(self, function: Callable[[], Sequence[Tensor]], tensors: Sequence[Tensor]) -> None:
        super().__init__()
        self._function, self._tensors = function, tensors
        self.steps: list[str] = []
        self.has_large_fp32_product = False
        # Holding each tensor keeps its id from passing to another.
        self._numbered: dict[int, tuple[int, Tensor]] = {}
        with restoring(tensors), self:
            self._note(function())
        given = {id(tensor) for tensor in tensors}
        self.used = [tensor for key, (_, tensor) in self._numbered.items() if key in given]
        self.steps.append(repr([self._describe(tensor) for tensor in self.used]))

    def check_repeats(self) -> None:
        if Recording(self._function, self._tensors).steps != self.steps:
            raise TypeError(
                "a compiled function would freeze a number or a branch that changes between calls"
            )

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False

    def __torch_dispatch__(self, operation: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        outputs = operation(*args, **kwargs or {})
        self._note((operation, args, kwargs, tree_leaves(outputs)))
        self.has_large_fp32_product |= is_large_fp32_product(operation, args)
        return outputs

    def _note(self, step: Any) -> None:
        self.steps.append(repr(tree_map_only(Tensor, self._describe, step)))

    def _describe(self, tensor: Tensor) -> tuple[Any, ...]:
        number, _ = self._numbered.setdefault(id(tensor), (len(self._numbered), tensor))
        return number, tensor.shape, tensor.stride(), tensor.dtype
