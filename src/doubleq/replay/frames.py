"""Where replay keeps its observations, one frame to a row."""

from typing import Any

import cv2
import numpy as np
import torch


class HostFrames:
    def __init__(self, rows: np.ndarray) -> None:
        self.rows: Any = rows

    def receive(self, frames: Any) -> Any:
        """`frames` as they can be assigned to rows."""
        return frames

    def gather(self, indices: np.ndarray) -> Any:
        return self.rows[indices]

    def interleave(self, planes: Any) -> Any:
        """[stack, B, size] to [B, size, stack]."""
        # OpenCV interleaves bytes many times faster than NumPy or a compiled graph does.
        return cv2.merge(list(planes))


class DeviceFrames(HostFrames):
    """On a GPU, so that a batch costs a transfer of indices rather than of pixels."""

    def __init__(self, empty: np.ndarray, device: torch.device) -> None:
        self.rows = torch.zeros_like(torch.from_numpy(empty), device=device)

    def receive(self, frames: Any) -> torch.Tensor:
        return torch.as_tensor(frames, device=self.rows.device)

    def gather(self, indices: np.ndarray) -> torch.Tensor:
        return self.rows[self.receive(indices)]

    def interleave(self, planes: torch.Tensor) -> torch.Tensor:
        return planes.permute(1, 2, 0)
