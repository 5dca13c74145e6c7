"""Optimisers whose state is all tensors, so that their step compiles with the loss."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn

from doubleq.networks.kernels import stored
from doubleq.settings import AgentSettings

# Takes a gradient, updates its running mean and mean square, and returns the step for a learning rate of 1.
Direction = Callable[[Tensor, Tensor, Tensor], Tensor]


class Optimizer(nn.Module):
    """Clips the gradient's norm and keeps its running mean and mean square."""

    learning_rate: Tensor

    def __init__(self, parameters: Iterable[Tensor], settings: AgentSettings, learning_rate: float) -> None:
        super().__init__()
        # As a tensor it is no part of the compiled code, which runs that differ only in it then share.
        self.register_buffer("learning_rate", torch.tensor(learning_rate), persistent=False)
        self._weights = list(parameters)
        self._epsilon, self._max_norm = settings.optimizer_epsilon, settings.max_gradient_norm
        for index, weight in enumerate(self._weights):
            self.register_buffer(f"mean_{index}", torch.zeros_like(weight))
            self.register_buffer(f"square_{index}", torch.zeros_like(weight))

    def minimize(self, loss: Tensor, annealing: Tensor | float = 1.0) -> None:
        learning_rate = stored(self.learning_rate * annealing)
        gradients = torch.autograd.grad(loss, self._weights)
        with torch.no_grad():
            if self._max_norm:
                norm = torch.stack([gradient.square().sum() for gradient in gradients]).sum().sqrt()
                factor = stored((self._max_norm / (norm + 1e-6)).clamp(max=1))
                gradients = tuple(gradient * factor for gradient in gradients)
            direction = self._begin_step()
            for index, (weight, gradient) in enumerate(zip(self._weights, gradients, strict=True)):
                mean, square = self.get_buffer(f"mean_{index}"), self.get_buffer(f"square_{index}")
                weight -= learning_rate * direction(gradient, mean, square)

    def _begin_step(self) -> Direction:
        raise NotImplementedError


class Adam(Optimizer):
    """Kingma and Ba (2015), with their decay rates."""

    mean_mass: Tensor
    square_mass: Tensor

    def __init__(self, parameters: Iterable[Tensor], settings: AgentSettings, learning_rate: float) -> None:
        super().__init__(parameters, settings, learning_rate)
        self.register_buffer("mean_mass", torch.zeros(()))
        self.register_buffer("square_mass", torch.zeros(()))

    def _begin_step(self) -> Direction:
        # These equal 1 - decay^steps. Written as powers, they would be worked out again for every weight.
        self.mean_mass += 0.1 * (1 - self.mean_mass)
        self.square_mass += 0.001 * (1 - self.square_mass)
        mean_correction, square_correction = stored(1 / self.mean_mass), stored(1 / self.square_mass)

        def direction(gradient: Tensor, mean: Tensor, square: Tensor) -> Tensor:
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient.square() - square)
            return mean * mean_correction / ((square * square_correction).sqrt() + self._epsilon)

        return direction


class RMSProp(Optimizer):
    """Epsilon is inside the square root, as in DQN and A3C. PyTorch's own puts it outside."""

    def __init__(self, parameters: Iterable[Tensor], settings: AgentSettings, learning_rate: float) -> None:
        super().__init__(parameters, settings, learning_rate)
        self._rate, self._centered = 1 - settings.rmsprop_decay, settings.optimizer == "centered_rmsprop"

    def _begin_step(self) -> Direction:
        return self._direction

    def _direction(self, gradient: Tensor, mean: Tensor, square: Tensor) -> Tensor:
        square += self._rate * (gradient.square() - square)
        if self._centered:
            mean += self._rate * (gradient - mean)
            square = (square - mean.square()).clamp(min=0)
        return gradient / (square + self._epsilon).sqrt()


def make_optimizer(
    parameters: Iterable[Tensor], settings: AgentSettings, learning_rate: float | None = None
) -> Optimizer:
    kind = Adam if settings.optimizer == "adam" else RMSProp
    return kind(parameters, settings, learning_rate or settings.learning_rate)
