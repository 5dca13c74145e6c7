"""TRPO's step (Schulman et al. 2015, appendix C), on flat vectors of weights."""

from collections.abc import Callable

import numpy as np

Product = Callable[[np.ndarray], np.ndarray]


def conjugate_gradient(product: Product, b: np.ndarray, iterations: int) -> np.ndarray:
    """Approaches the x with A x = b, given only `product(v)` = A v for a positive definite A."""
    x, residual, direction = np.zeros_like(b), b, b
    square = first_square = b @ b
    for _ in range(iterations):
        if square <= 1e-12 * first_square:
            break
        moved = product(direction)
        length = square / (direction @ moved)
        x, residual = x + length * direction, residual - length * moved
        square, previous_square = residual @ residual, square
        direction = residual + square / previous_square * direction
    return x


def natural_step(fisher_product: Product, gradient: np.ndarray, max_kl: float, iterations: int) -> np.ndarray:
    """The step s along F^-1 g whose KL divergence is `max_kl` to second order: s F s / 2 = max_kl."""
    direction = conjugate_gradient(fisher_product, gradient, iterations)
    # Each iterate of conjugate gradients has x F x = x g, which saves a product.
    curvature = direction @ gradient
    return direction * np.sqrt(2 * max_kl / curvature) if curvature > 0 else np.zeros_like(gradient)


def line_search(acceptable: Callable[[float], bool], shrink: float, tries: int) -> float:
    """The first acceptable fraction of the step among 1, shrink, shrink^2, ..., or 0 if there is none."""
    return next(filter(acceptable, (shrink**power for power in range(tries))), 0.0)
