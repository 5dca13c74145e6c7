import numpy as np
import pytest
import torch
from support import learn, play, q_settings, vector_of

from doubleq.agents.augmentation import augment, draw_augmentations, draw_dropout, dropout_multipliers
from doubleq.agents.factory import make_agent
from doubleq.agents.spr import project
from doubleq.envs.base import Environment, Spaces
from doubleq.maths.losses import cosine_distance
from doubleq.settings import AtariProtocol

SCENES = (
    np.random.default_rng(0).integers(2, size=(6, 3, 3, 1)).repeat(12, 1).repeat(12, 2).astype(np.uint8) * 255
)


class Carousel(Environment):
    """Six scenes, paying nothing. The action turns them one way or the other, unless they are shuffled."""

    spaces, time_limit = Spaces((36, 36, 1), 2), 10_000

    def __init__(self, shuffled=False):
        self._shuffled = shuffled

    def reset(self, seed):
        self._rng, self._scene = np.random.default_rng(seed), 0
        return SCENES[0]

    def step(self, action):
        self._scene = self._rng.integers(6) if self._shuffled else (self._scene + 2 * action - 1) % 6
        return SCENES[self._scene], 0.0, 0.0, False, False, False


def spr_settings(**overrides):
    spr = {"spr_steps": 2, "encoder": "nature", "protocol": AtariProtocol(), "dueling": True, "augment": True}
    small = {"max_shift": 1, "batch_size": 16, "learning_rate": 1e-3, "epsilon_final": 1, "target_period": 0}
    return q_settings(**spr | small | overrides)


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_loss_falls_and_predictions_single_out_the_next_scene_if_there_is_one(shuffled):
    """A collapsed representation has a low loss too, but cannot tell the scenes apart."""
    envs = vector_of(lambda _: Carousel(shuffled), 4)
    agent = make_agent(envs.spaces, spr_settings(), np.random.default_rng(0))
    first = play(agent, envs, 120).diagnostics.take()[-1]
    play(agent, envs, 1200).diagnostics.take()
    assert play(agent, envs, 100).diagnostics.take()[-1] < 0.05 * first

    scenes, actions = torch.arange(12) % 6, torch.arange(12) // 6
    with torch.no_grad():
        latents = agent.online.encode(torch.tensor(SCENES))
        predictions = agent.spr.predictor(
            project(agent.online, agent.spr.transition(latents[scenes], actions))
        )
        nearest = cosine_distance(predictions[:, None], project(agent.online, latents)).argmin(1)
    right = (nearest == (scenes + 2 * actions - 1) % 6).sum()
    assert right <= 5 if shuffled else right >= 9


def test_steps_past_an_episodes_end_add_nothing():
    agent = make_agent(Carousel.spaces, spr_settings(), np.random.default_rng(0))
    scenes, actions = torch.tensor(SCENES), torch.zeros(3, 2, dtype=int)

    def losses(futures, valid):
        latent = agent.online.encode(scenes[:3])
        return agent.spr.losses(
            agent.online, latent, actions, scenes[futures], torch.tensor(valid), None
        ).tolist()

    valid = [[True, True], [True, False], [False, False]]
    before, after = losses([0, 1, 2, 3, 4, 5], valid), losses([0, 5, 2, 0, 1, 1], valid)
    assert before[0] != after[0]
    assert before[1] == after[1] > 0
    assert before[2] == after[2] == 0


def test_the_target_encoder_is_a_moving_average_that_takes_no_gradient():
    settings = spr_settings(spr_target_decay=0.75, augment=False, dropout=0.5, steps=104)
    first = make_agent(Carousel.spaces, settings, np.random.default_rng(0)).online.encoder.layers[0].weight
    agent = learn(lambda _: Carousel(), settings)
    online, target = (network.encoder.layers[0].weight for network in (agent.online, agent.spr.target))
    assert agent.updates == 1 and not torch.equal(online, first)
    torch.testing.assert_close(target, 0.75 * first + 0.25 * online, atol=1e-7, rtol=0)


def test_augmentation_shifts_by_up_to_four_and_scales_by_up_to_a_tenth():
    draws = draw_augmentations(np.random.default_rng(0), 5000, max_shift=4, intensity_scale=0.05)
    assert len(np.unique(draws[:, :2], axis=0)) == 81 and np.abs(draws[:, :2]).max() == 4
    assert [draws[:, 2].min(), draws[:, 2].max()] == pytest.approx([0.9, 1.1])
    frames = torch.tensor([[0, 10], [20, 30]], dtype=torch.uint8).reshape(1, 2, 2, 1)
    assert augment(frames, torch.tensor([[1, 0, 0.5]])).flatten().tolist() == [10, 15, 10, 15]


def test_dropout_keeps_the_mean():
    shapes = [(5, 5, 8), (2, 2, 4)]
    layers = dropout_multipliers(
        torch.tensor(draw_dropout(np.random.default_rng(0), 500, shapes)), 0.25, shapes
    )
    assert [layer.shape[1:] for layer in layers] == shapes
    assert [(layers[0] == 0).float().mean(), layers[0].mean()] == pytest.approx([0.25, 1], abs=0.01)


@pytest.mark.parametrize("stack", [3, 4, 8])
def test_augmentation_moves_every_frame_of_a_stack_alike(stack):
    frames = np.random.default_rng(0).integers(256, size=(1, 6, 6, stack), dtype=np.uint8)
    augmented = augment(torch.from_numpy(frames), torch.tensor([[1, -2, 0.5]]))
    padded = np.pad(frames, ((0, 0), (0, 1), (2, 0), (0, 0)), "edge")
    assert np.array_equal(augmented, 0.5 * padded[:, 1:, :6])
