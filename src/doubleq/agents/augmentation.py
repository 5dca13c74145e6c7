"""Random changes to what the encoder sees in an update. Each is drawn in NumPy and applied to tensors."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from doubleq.maths.images import shift


def draw_augmentations(
    rng: np.random.Generator, count: int, max_shift: int, intensity_scale: float
) -> np.ndarray:
    """A row shift, a column shift and a brightness for each of `count` stacks (Yarats et al. 2021)."""
    shifts = rng.integers(-max_shift, max_shift + 1, (count, 2))
    return np.column_stack([shifts, 1 + intensity_scale * rng.standard_normal(count).clip(-2, 2)])


def augment(frames: Tensor, augmentations: Tensor) -> Tensor:
    # Pixels move one element at a time, so a stack of four bytes is best taken as one word.
    words = frames.view(torch.int32) if frames.shape[-1] % 4 == 0 else frames
    shifted = shift(words, augmentations[:, :2].long()).view(frames.dtype)
    return shifted * augmentations[:, 2, None, None, None]


def draw_dropout(rng: np.random.Generator, count: int, shapes: Sequence[tuple[int, ...]]) -> np.ndarray:
    """A random byte for each unit of each layer."""
    units = sum(map(math.prod, shapes))
    return np.frombuffer(rng.bytes(count * units), np.uint8).reshape(count, units)


def dropout_multipliers(draws: Tensor, rate: float, shapes: Sequence[tuple[int, ...]]) -> list[Tensor]:
    """Zero for a dropped unit, and for a kept one the factor that preserves the mean."""
    threshold = round(256 * rate)
    multipliers = (draws >= threshold) * (256 / (256 - threshold))
    layers = multipliers.split([math.prod(shape) for shape in shapes], dim=1)
    return [layer.unflatten(1, shape) for layer, shape in zip(layers, shapes, strict=True)]
