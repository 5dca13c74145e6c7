"""Operations on batches of images."""

import functools

import torch
from torch import Tensor


def shift(images: Tensor, offsets: Tensor) -> Tensor:
    """Crops each image at (row, column) `offsets`, repeating its edge. [B, H, W, C] and [B, 2]."""
    count, height, width, _ = images.shape
    arange = functools.partial(torch.arange, device=images.device)
    rows = (arange(height) + offsets[:, :1]).clamp(0, height - 1)
    columns = (arange(width) + offsets[:, 1:]).clamp(0, width - 1)
    return images[arange(count)[:, None, None], rows[:, :, None], columns[:, None, :]]


def rescale_to_unit_range(latents: Tensor) -> Tensor:
    """Maps each sample's least element to 0 and its greatest to 1. [B, ...], in single precision."""
    flat = latents.flatten(1).float()
    low, high = flat.amin(1, keepdim=True), flat.amax(1, keepdim=True)
    return ((flat - low) / (high - low + 1e-5)).reshape(latents.shape)
