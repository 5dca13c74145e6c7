import numpy as np
import pytest
import torch
from support import q_settings

from doubleq.networks.optimizers import make_optimizer
from doubleq.networks.tensor_function import TensorFunction


@pytest.mark.parametrize("max_norm", [None, 0.5])
def test_adam_with_clipping_follows_torchs(max_norm):
    generator = torch.Generator().manual_seed(0)
    ours, theirs = ([torch.ones(3, requires_grad=True), torch.ones(2, requires_grad=True)] for _ in range(2))
    optimizer = make_optimizer(
        ours, q_settings(learning_rate=0.05, optimizer_epsilon=1e-2, max_gradient_norm=max_norm)
    )
    reference = torch.optim.Adam(theirs, lr=0.05, eps=1e-2)
    for target in torch.randn(200, 5, generator=generator):
        optimizer.minimize((torch.cat(ours) - target).square().sum())
        reference.zero_grad()
        (torch.cat(theirs) - target).square().sum().backward()
        if max_norm:
            torch.nn.utils.clip_grad_norm_(theirs, max_norm)
        reference.step()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("name", "roots"),
    # With gradient 4 and decay 0.5 the mean square is 8 then 12, and the mean 2 then 3.
    [("rmsprop", [9**0.5, 13**0.5]), ("centered_rmsprop", [5**0.5, 4**0.5])],
)
def test_rmsprop_by_hand_with_epsilon_inside_the_root(name, roots):
    weight = torch.zeros((), requires_grad=True)
    optimizer = make_optimizer(
        [weight], q_settings(optimizer=name, learning_rate=0.2, rmsprop_decay=0.5, optimizer_epsilon=1)
    )
    for _ in roots:
        optimizer.minimize(4 * weight, annealing=0.5)
    assert weight.item() == pytest.approx(-sum(0.4 / root for root in roots))


def test_a_dead_weights_moment_does_not_stay_subnormal():
    weight = torch.zeros((), requires_grad=True)
    optimizer = make_optimizer([weight], q_settings())

    def step():
        optimizer.minimize(0 * weight)
        return ()

    smallest_normal = np.finfo(np.float32).smallest_normal
    optimizer.mean_0.fill_(smallest_normal)
    step()
    assert 0 < optimizer.mean_0.item() < smallest_normal
    TensorFunction(step, optimizer, compiled=False)()
    assert optimizer.mean_0.item() == 0
    assert smallest_normal / 2 > 0, "the simulators keep their own arithmetic"
