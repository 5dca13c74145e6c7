"""The one bridge between NumPy, where agents keep their data, and their tensor-only functions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map

from doubleq.networks.compiler import compile_function, compiler_version
from doubleq.networks.devices import CPU, capture_graph


def can_compile(device: torch.device) -> bool:
    return device.type == "cuda" or compiler_version() is not None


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
        self._inputs: list[np.ndarray | _DeviceInput] = []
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
        self._inputs = [tensor.numpy() if device == CPU else _DeviceInput(tensor) for tensor in inputs]

        def run() -> list[Tensor]:
            # The copy keeps an output from being a view of an input, which the next call overwrites.
            return [output.detach().clone() for output in self._function(*buffers)]

        if not (self._compiled and can_compile(device)):
            return run
        if device == CPU:
            return compile_function(run, [*inputs, *state], self._function.__qualname__)
        return capture_graph(run, state)


class _DeviceInput:
    """Takes assignments as an array does."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __setitem__(self, _: Any, value: Any) -> None:
        self._tensor.copy_(_as_tensor(value))


def _as_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else torch.from_numpy(np.array(value, order="C"))


def to_device(value: Any, device: torch.device) -> Tensor:
    tensor = _as_tensor(value)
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
