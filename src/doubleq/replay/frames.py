"""Where replay keeps its observations, one frame to a row."""

import ctypes
import mmap
import sys
from typing import Any

import cv2
import numpy as np
import torch

_PIECE_BYTES = 2**27
_MADV_PAGEOUT = 21


def fill_from_file(rows: Any, saved: Any) -> None:
    """Copies what is mapped from a checkpoint, letting go of each piece, which would else count as memory."""
    saved = torch.as_tensor(saved)
    count = max(1, _PIECE_BYTES * len(saved) // max(1, saved.nbytes))
    for start in range(0, len(saved), count):
        rows[start : start + count] = piece = saved[start : start + count]
        if sys.platform == "linux" and piece.nbytes > _PIECE_BYTES // 2:
            first_page = ctypes.c_void_p(piece.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE)
            ctypes.CDLL(None).madvise(first_page, ctypes.c_size_t(piece.nbytes), _MADV_PAGEOUT)


class HostFrames:
    def __init__(self, rows: np.ndarray) -> None:
        self.rows: Any = rows

    def receive(self, frames: Any) -> Any:
        """`frames` as they can be assigned to rows."""
        return frames

    def gather(self, indices: np.ndarray) -> Any:
        return self.rows.take(indices, axis=0)

    def interleave(self, planes: Any) -> Any:
        """[stack, B, size] to [B, size, stack]."""
        # OpenCV interleaves bytes many times faster than NumPy or a compiled graph does.
        return cv2.merge(list(planes)) if len(planes) > 1 else planes[0]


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
