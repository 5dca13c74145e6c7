"""The experience that an on-policy agent gathers between updates."""

import numpy as np
import torch
from torch import Tensor, nn

from doubleq.envs.base import Spaces


class Rollout(nn.Module):
    """Columns of [steps x envs, ...] for updates to index. `by_step` views them as [steps, envs, ...]."""

    observation: Tensor
    action: Tensor
    log_probability: Tensor
    advantage: Tensor
    value_target: Tensor

    def __init__(self, spaces: Spaces, steps: int, envs: int) -> None:
        super().__init__()
        columns: dict[str, tuple[tuple[int, ...], type]] = {
            "observation": (spaces.observation_shape, spaces.observation_dtype),
            "action": (spaces.action_shape, spaces.action_dtype),
            "log_probability": ((), np.float32),
            "value": ((), np.float32),
            "reward": ((), np.float64),
            "terminal": ((), bool),
            "ended": ((), bool),
            "final_value": ((), np.float32),
            "advantage": ((), np.float32),
            "value_target": ((), np.float32),
        }
        self.by_step: dict[str, np.ndarray] = {}
        for name, (shape, dtype) in columns.items():
            self.register_buffer(name, torch.from_numpy(np.zeros((steps * envs, *shape), dtype)).clone())
            self.by_step[name] = self.get_buffer(name).numpy().reshape(steps, envs, *shape)

    def upload(self) -> None:
        """On a GPU the buffers are copies of `by_step`, and this renews them."""
        for name, buffer in self.named_buffers():
            if not buffer.is_cpu:
                buffer.copy_(torch.from_numpy(self.by_step[name]).view_as(buffer))

    def download(self) -> None:
        for name, buffer in self.named_buffers():
            if not buffer.is_cpu:
                torch.from_numpy(self.by_step[name]).view_as(buffer).copy_(buffer)
