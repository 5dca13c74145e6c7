"""Sizes found from settings alone, against the networks themselves."""

import pytest
import torch

from doubleq.envs.base import Spaces
from doubleq.experiment.sizes import side_read
from doubleq.networks.encoders import CONVOLUTIONS, PixelEncoder


@pytest.mark.parametrize("name", CONVOLUTIONS)
@pytest.mark.parametrize("size", [36, 49, 75, 83, 84, 100])
def test_the_pixels_read_are_those_with_a_gradient(name, size):
    encoder = PixelEncoder(Spaces((size, size, 1), 2), CONVOLUTIONS[name], torch.float32)
    for weights in encoder.parameters():
        torch.nn.init.ones_(weights)  # So that every unit is live.
    frames = torch.ones(1, size, size, 1, requires_grad=True)
    encoder(frames).sum().backward()
    expected = torch.zeros(size, size, dtype=torch.bool)
    expected[: side_read(name, size), : side_read(name, size)] = True
    assert torch.equal(frames.grad[0, :, :, 0] > 0, expected)
