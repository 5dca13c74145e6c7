import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from doubleq.maths.distributions import Categorical, Gaussian, SquashedGaussian


def squashed(noise, mean, log_std):
    parts = (torch.tensor(x, dtype=torch.float64).expand(noise.shape) for x in (mean, log_std))
    return SquashedGaussian(*parts).sample(noise)


@given(st.floats(-2, 2), st.floats(-3, 0.5))
def test_the_squashed_density_integrates_to_one_over_the_actions(mean, log_std):
    noise = torch.linspace(-7, 7, 4001, dtype=torch.float64)[:, None]
    action, log_density = squashed(noise, mean, log_std)
    assert torch.trapezoid(log_density.exp(), action[:, 0]).item() == pytest.approx(1, abs=1e-4)


def test_it_does_so_in_two_dimensions():
    line = torch.linspace(-6, 6, 601, dtype=torch.float64)
    action, log_density = squashed(torch.cartesian_prod(line, line), [0.5, -1], [-0.3, 0.1])
    inner = torch.trapezoid(log_density.exp().reshape(601, 601), action[:601, 1])
    assert torch.trapezoid(inner, action[::601, 0]).item() == pytest.approx(1, abs=1e-3)


def test_the_squashed_density_and_its_gradient_stay_finite_at_the_bounds():
    mean = torch.tensor([[50.0]], requires_grad=True)
    action, log_density = SquashedGaussian(mean, torch.zeros(1, 1)).sample(torch.zeros(1, 1))
    assert action.item() == 1
    assert log_density.item() == pytest.approx(stats.norm.logpdf(0) + 100 - np.log(4))
    assert torch.autograd.grad(log_density, mean)[0].item() == pytest.approx(2)


def test_the_gaussian_divergence_is_its_integral_from_old_to_new():
    x = np.linspace(-20, 20, 40_001)
    old, new = stats.norm(0.3, np.exp(-0.5)), stats.norm(-1, np.exp(0.4))
    expected = np.trapezoid(old.pdf(x) * (old.logpdf(x) - new.logpdf(x)), x)
    ours = Gaussian(torch.full((1, 2), -1.0), torch.full((2,), 0.4))
    assert ours.divergence_from(torch.full((1, 2), 0.3), torch.full((2,), -0.5)).item() == pytest.approx(
        2 * expected
    )


def test_the_categorical_divergence_by_hand():
    old, new = torch.tensor([[0.5, 0.5]]).log(), torch.tensor([[0.9, 0.1]]).log() + 3
    assert Categorical(new).divergence_from(old).item() == pytest.approx(np.log(5 / 3))
