"""Layers with fp32 weights that compute in a chosen number format."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from doubleq.networks.kernels import stored

FEW_ROWS = 4


class Dense(nn.Module):
    noise_size = 0

    def __init__(self, inputs: int, outputs: int, dtype: torch.dtype, *, shared_bias: bool = False) -> None:
        super().__init__()
        self.dtype = dtype
        bound = 1 / math.sqrt(inputs)
        self.weight = nn.Parameter(torch.empty(outputs, inputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(1 if shared_bias else outputs).uniform_(-bound, bound))

    def forward(self, x: Tensor, noise: Tensor | None = None) -> Tensor:
        return self._affine(x, self.weight, self.bias)

    def _affine(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        # For a few rows, converting the weights takes longer than the product does in fp32.
        dtype = self.dtype if x.numel() > FEW_ROWS * x.shape[-1] else torch.float32
        return x.to(dtype) @ weight.to(dtype).T + bias.to(dtype)


class NoisyDense(Dense):
    """Factorised Gaussian noise on the weights (Fortunato et al. 2018). With no noise given, their means."""

    def __init__(
        self, inputs: int, outputs: int, dtype: torch.dtype, *, scale: float, shared_bias: bool = False
    ) -> None:
        super().__init__(inputs, outputs, dtype, shared_bias=shared_bias)
        self.noise_size = inputs + outputs
        self.weight_std = nn.Parameter(torch.full((outputs, inputs), scale / math.sqrt(inputs)))
        self.bias_std = nn.Parameter(torch.full((outputs,), scale / math.sqrt(inputs)))

    def forward(self, x: Tensor, noise: Tensor | None = None) -> Tensor:
        if noise is None:
            return super().forward(x)
        per_output, per_input = noise.split(list(self.weight.shape))
        weight = self.weight + self.weight_std * per_output[:, None] * per_input
        return self._affine(x, weight, self.bias + self.bias_std * per_output)


def draw_factorized_noise(rng: np.random.Generator, size: int) -> np.ndarray:
    """sign(x) sqrt(|x|) of standard normal x, as `NoisyDense` takes it."""
    normal = rng.standard_normal(size, np.float32)
    return np.copysign(np.sqrt(np.abs(normal)), normal)


class Convolution(Dense):
    """A convolution over [B, height, width, channels], with a kernel that is a multiple of its stride.

    Folding each stride x stride block of pixels into channels leaves a convolution of stride 1, or a
    plain product where kernel and stride are equal. Both are much faster than the strided original.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: int, stride: int, dtype: torch.dtype, padding: int = 0
    ) -> None:
        super().__init__(inputs * kernel**2, outputs, dtype)
        self.stride, self.padding, self.folded_kernel = stride, padding, kernel // stride

    def output_size(self, input_size: int) -> int:
        return input_size // self.stride + 2 * self.padding - self.folded_kernel + 1

    def forward(self, x: Tensor, noise: Tensor | None = None) -> Tensor:
        count, size, stride, kernel = len(x), x.shape[1] // self.stride, self.stride, self.folded_kernel
        blocks = x[:, : size * stride, : size * stride].reshape(count, size, stride, size, stride, -1)
        blocks = blocks.transpose(2, 3).contiguous()
        if stride > 1 and not blocks.requires_grad:
            # The compiler then copies whole runs of pixels. Otherwise it indexes them one by one.
            blocks = stored(blocks)
        folded = blocks.flatten(3)
        if kernel == 1:
            return super().forward(folded)
        weight = self.weight.to(self.dtype).reshape(len(self.weight), kernel, kernel, -1)
        y = F.conv2d(
            folded.to(self.dtype).permute(0, 3, 1, 2), weight.permute(0, 3, 1, 2), padding=self.padding
        )
        return y.permute(0, 2, 3, 1) + self.bias.to(self.dtype)


def share_noise(noise: Tensor | None, parts: Iterable[nn.Module]) -> Sequence[Tensor | None]:
    """Each part's own stretch of `noise`, as long as its `noise_size`."""
    sizes = [int(part.noise_size) for part in parts]  # type: ignore[arg-type]
    return [None] * len(sizes) if noise is None else noise.split(sizes)


class Perceptron(nn.Module):
    """Dense layers, each followed by the activation."""

    def __init__(
        self,
        sizes: Sequence[int],
        dtype: torch.dtype,
        activation: Callable[[Tensor], Tensor] = torch.relu,
        layer: Callable[..., Dense] = Dense,
    ) -> None:
        super().__init__()
        layers = [layer(inputs, outputs, dtype) for inputs, outputs in pairwise(sizes)]
        self.layers = nn.ModuleList(layers)
        self.noise_size = sum(layer.noise_size for layer in layers)
        self._activation = activation

    def forward(self, x: Tensor, noise: Tensor | None = None) -> Tensor:
        for layer, its_noise in zip(self.layers, share_noise(noise, self.layers), strict=True):
            x = self._activation(layer(x, its_noise))
        return x
