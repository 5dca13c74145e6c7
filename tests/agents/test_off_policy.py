import functools

import numpy as np
import pytest
import torch
from probes import Counting, Probe, aiming, endless, mortal
from scipy import stats
from support import decide, learn, off_policy_settings, play, vector_of
from torch.nn.utils import parameters_to_vector

from doubleq.agents.factory import make_agent
from doubleq.envs.base import Spaces
from doubleq.replay.buffer import Batch

every = pytest.mark.parametrize("name", ["ddpg", "td3", "sac"])
LINE = {"actions": 1, "bounds": ((-1,), (1,))}
NO_ENTROPY = {"initial_temperature": 1e-6, "temperature_rate": 1e-9}


def flat(module):
    return parameters_to_vector(module.parameters()).detach()


def untrained(name, **overrides):
    spaces = Spaces((1,), 1, (-1,), (1,))
    return make_agent(spaces, off_policy_settings(name, **overrides), np.random.default_rng(0))


@every
@pytest.mark.parametrize(("make_env", "value"), [(endless, 10), (mortal, 1 / (1 - 0.9 * 0.8))])
def test_the_critic_bootstraps_through_time_limits_and_not_through_deaths(name, make_env, value):
    own = NO_ENTROPY if name == "sac" else {}
    settings = off_policy_settings(name, steps=4000, batch_size=256, target_rate=0.4, **own)
    agent = learn(functools.partial(make_env, **LINE), settings)
    assert decide(agent, [1])[1] == pytest.approx(value, rel=0.1)


@every
@pytest.mark.parametrize(("learning_rate", "found"), [(3e-3, True), (1e-9, False)])
def test_it_finds_the_best_action_within_asymmetric_bounds_and_only_by_learning(name, learning_rate, found):
    own = {"initial_temperature": 0.01} if name == "sac" else {"exploration_noise": 0.3}
    settings = off_policy_settings(
        name, learning_rate=learning_rate, hidden_sizes=(64, 64), steps=3200 if found else 800, **own
    )
    error = (decide(learn(aiming, settings), [1])[0] - [7, -1.5]) / [4, 1]
    assert (np.abs(error).max() < 0.15) == found


@every
def test_credit_reaches_an_action_whose_reward_comes_later(name):
    def rule(state, action, rng):
        return (
            (1 + (action[0] > rng.uniform(-1, 1)), -0.3 * action[0])
            if state == 0
            else (None, 2.0 * (state == 2))
        )

    far, near = (
        learn(
            lambda _: Probe(rule, 3, **LINE),
            off_policy_settings(
                name, steps=3200 if discount else 1200, discount=discount, learning_rate=3e-3
            ),
        )
        for discount in (0.9, 0)
    )
    assert decide(near, [1, 0, 0])[0] < 0 < decide(far, [1, 0, 0])[0]


def batch_of(observation):
    return Batch(None, None, torch.tensor([1.0, 2.0]), torch.tensor([0.5, 0.0]), observation)


@pytest.mark.parametrize(
    ("name", "actor", "noise", "value"),
    # The critics are 10 a + 4 and 10 a + 3, and the actor's output is before its tanh.
    [
        ("ddpg", 0, 9, 4),
        ("td3", 0, 1, 10 * 0.2 + 3),
        ("td3", 0, -9, 10 * -0.5 + 3),
        ("td3", 20, 1, 10 * 1 + 3),
    ],
)
def test_targets_by_hand(name, actor, noise, value):
    agent = untrained(name)
    agent.target_actor.forward = lambda x: torch.full((2, 1), float(actor))
    for offset, critic in zip((4, 3), agent.target_critics.members, strict=False):
        critic.forward = lambda pair, offset=offset: 10 * pair[:, 1:] + offset
    targets = agent.targets(batch_of(torch.zeros(2, 1)), torch.full((2, 1), float(noise)))
    assert targets.tolist() == pytest.approx([1 + 0.5 * value, 2])


def test_the_soft_target_by_hand():
    agent = untrained("sac", initial_temperature=0.25)
    agent.policy.actor.forward = lambda x: torch.tensor([[0.2, np.log(0.5)]] * 2, dtype=torch.float32)
    for offset, critic in zip((3, 4), agent.target_critics.members, strict=True):
        critic.forward = lambda pair, offset=offset: 10 * pair[:, 1:] + offset
    action = np.tanh(0.7)
    log_density = stats.norm(0.2, 0.5).logpdf(0.7) - np.log(1 - action**2)
    targets = agent.targets(batch_of(torch.zeros(2, 1)), torch.ones(2, 1))
    assert targets.tolist() == pytest.approx([1 + 0.5 * (10 * action + 3 - 0.25 * log_density), 2])


@pytest.mark.parametrize(("name", "moves"), [("ddpg", [1, 1, 1, 1]), ("td3", [0, 1, 0, 1])])
def test_the_actor_and_the_targets_move_together_and_td3_delays_them(name, moves):
    settings = off_policy_settings(name, learning_starts=16)
    envs = vector_of(aiming, 8)
    agent = play(make_agent(envs.spaces, settings, np.random.default_rng(0)), envs, 16)
    parts = agent.policy.actor, agent.policy.critics, agent.target_actor, agent.target_critics
    for moved in moves:
        actor, critics, *targets = map(flat, parts)
        play(agent, envs, 8)
        assert torch.equal(actor, flat(parts[0])) != moved and not torch.equal(critics, flat(parts[1]))
        for before, online, target in zip(targets, parts[:2], parts[2:], strict=True):
            torch.testing.assert_close(flat(target), before + 0.2 * moved * (flat(online) - before))


@pytest.mark.parametrize("target", [-1.0, 0.0])
def test_the_temperature_brings_the_entropy_to_its_target(target):
    agent = learn(
        aiming, off_policy_settings("sac", steps=3200, target_entropy=target, temperature_rate=0.05)
    )
    agent.diagnostics.take()
    play(agent, vector_of(aiming, 8), 800)
    assert agent.diagnostics.take()[2] == pytest.approx(2 * target, abs=0.2)


def test_the_soft_value_includes_the_entropy_to_come():
    """With a constant reward the best policy is uniform, whose entropy is log 2."""
    settings = off_policy_settings("sac", steps=4000, initial_temperature=1, temperature_rate=1e-9)
    agent = learn(functools.partial(endless, **LINE), settings)
    assert decide(agent, [1])[1] == pytest.approx((1 + 0.9 * np.log(2)) / 0.1, rel=0.05)


@every
def test_actions_are_uniform_until_learning_starts_and_then_the_actors(name):
    agent = untrained(name)
    uniform = stats.uniform(-1, 2).cdf
    assert stats.kstest(agent.act(np.ones((4000, 1)))[:, 0], uniform).pvalue > 0.01
    agent.steps = agent.settings.learning_starts
    assert stats.kstest(agent.act(np.ones((4000, 1)))[:, 0], uniform).pvalue < 1e-6


@pytest.mark.parametrize("ending", ["death", "timeout"])
def test_replay_holds_real_steps_with_the_final_observation_and_the_action_that_was_taken(ending):
    taken = {}

    class Recording(Counting):
        spaces = Spaces((3,), 1, (2,), (10,))

        def step(self, action):
            taken[tuple(self._observe())] = action[0]
            return super().step(action)

    settings = off_policy_settings("td3", envs=2, steps=40)
    replay = learn(lambda index: Recording(index, [(3 + index, ending)]), settings).replay
    batch = replay.batch(np.array(replay.ready))
    last = batch.observation[:, 2] == 2 + batch.observation[:, 0]
    assert (batch.next_observation - batch.observation).tolist() == [[0, 0, 1]] * 38
    assert batch.discount.tolist() == np.where(last & (ending == "death"), 0, 0.9).tolist()
    assert 6 + 4 * batch.action[:, 0] == pytest.approx([taken[tuple(row)] for row in batch.observation])
