"""The one bridge between NumPy, where agents keep their data, and their tensor-only functions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map

from doubleq.networks.compiler import compile_function, compiler_version
from doubleq.networks.cuda_graphs import compile_for_gpu
from doubleq.networks.devices import CPU


class TensorFunction:
    """Calls `function`, compiled or eagerly, on arrays of the same shapes each time.

    An argument is an array, a number, None, or a flat tuple or dict of those. Floats arrive as fp32.
    The function may read and change the parameters and buffers of `state`, and returns a tuple of tensors.
    It runs on the device of `state`.
    """

    def __init__(
        self, function: Callable[..., Sequence[Tensor]], state: nn.Module, *, compiled: bool
    ) -> None:
        self._function, self._state, self._compiled = function, state, compiled
        self._inputs: list[Any] = []
        self._run: Callable[[], Sequence[Tensor]] | None = None

    def __call__(self, *arguments: Any) -> list[np.ndarray]:
        if self._run is None:
            self._run = self._prepare(arguments)
        for buffer, value in zip(self._inputs, _leaves(arguments), strict=True):
            buffer[...] = value
        # The optimiser's moments for a dead unit would decay to subnormal numbers, which are slow, and stay.
        torch.set_flush_denormal(True)
        try:
            return [output.cpu().numpy() for output in self._run()]
        finally:
            torch.set_flush_denormal(False)

    def _prepare(self, arguments: tuple[Any, ...]) -> Callable[[], Sequence[Tensor]]:
        state = [*self._state.parameters(), *self._state.buffers()]
        device = state[0].device if state else CPU
        buffers = tree_map(lambda value: None if value is None else to_device(value, device), arguments)
        inputs = _leaves(buffers)
        # Arrays go to a GPU through pinned memory, as a graph can include copies from there.
        staged = {
            index: to_device(value, CPU).pin_memory() if tensor.is_cuda else to_device(value, CPU)
            for index, (tensor, value) in enumerate(zip(inputs, _leaves(arguments), strict=True))
            if not (tensor.is_cpu or isinstance(value, Tensor))
        }
        written = [staged.get(index, tensor) for index, tensor in enumerate(inputs)]
        self._inputs = [tensor.numpy() if tensor.is_cpu else tensor for tensor in written]

        def upload(non_blocking: bool = True) -> None:
            for index, tensor in staged.items():
                inputs[index].copy_(tensor, non_blocking)

        def run() -> list[Tensor]:
            # The copy keeps an output from being a view of an input, which the next call overwrites.
            return [output.detach().clone() for output in self._function(*buffers)]

        def run_eagerly() -> list[Tensor]:
            upload(non_blocking=False)
            return run()

        if not (self._compiled and compiler_version()):
            return run_eagerly
        if device == CPU:
            return compile_function(run, [*inputs, *state], self._function.__qualname__)
        return compile_for_gpu(run, [*inputs, *state], self._function.__qualname__, upload)


def to_device(value: Any, device: torch.device) -> Tensor:
    tensor = value if isinstance(value, Tensor) else torch.from_numpy(np.array(value, order="C"))
    dtype = torch.float32 if tensor.is_floating_point() else tensor.dtype
    return tensor.to(device, dtype, copy=True, memory_format=torch.contiguous_format)


def _leaves(arguments: tuple[Any, ...]) -> list[Any]:
    """Flattens one level. A general tree library would take longer than a small network does."""
    leaves: list[Any] = []
    for argument in arguments:
        if isinstance(argument, tuple):
            leaves += argument
        elif isinstance(argument, dict):
            leaves += argument.values()
        else:
            leaves.append(argument)
    return [leaf for leaf in leaves if leaf is not None]
