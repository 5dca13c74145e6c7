"""Returns and advantages. Time is the first axis, and an episode's end is a discount of zero."""

import numpy as np


def discounted_sums(x_t: np.ndarray, discount_t: np.ndarray, beyond: np.ndarray | float = 0.0) -> np.ndarray:
    """G_t = x_t + discount_t G_(t+1), where G_T = `beyond`. All [T, ...]."""
    sums, weights = np.array(x_t, float), np.array(discount_t, float)
    sums[-1:] += weights[-1:] * beyond
    # Each pass doubles the steps that a sum covers, so there are log T calls to NumPy rather than T.
    span = 1
    while span < len(sums):
        sums[:-span] += weights[:-span] * sums[span:]
        weights[:-span] *= weights[span:]
        span *= 2
    return sums


def generalized_advantages(
    v_tm1: np.ndarray,
    r_t: np.ndarray,
    discount_t: np.ndarray,
    v_t: np.ndarray,
    ended_t: np.ndarray,
    lambda_: float,
) -> np.ndarray:
    """A_t = delta_t + discount_t lambda A_(t+1), within one episode (Schulman et al. 2016). All [T, ...].

    At a time limit the discount stays and `v_t` values the final observation, but `ended_t` cuts the sum.
    """
    td_errors = r_t + discount_t * v_t - v_tm1
    return discounted_sums(td_errors, discount_t * lambda_ * ~ended_t)
