import numpy as np
import pytest
import torch
from probes import Counting, aiming, endless, matching, mortal
from support import decide, learn, on_policy_settings, play, vector_of

from doubleq.agents.factory import make_agent
from doubleq.maths.distributions import Categorical

WITH_CRITIC = ["ppo", "a2c", "trpo", "reinforce_baseline"]
with_critic = pytest.mark.parametrize("algorithm", WITH_CRITIC)
every = pytest.mark.parametrize("algorithm", [*WITH_CRITIC, "reinforce"])


def quick(algorithm, **overrides):
    """TRPO's steps cost more and do not shrink by themselves."""
    if algorithm == "trpo":
        overrides = {"rollout_steps": 32, "epochs": 4, "anneal_max_kl": True, "max_kl": 0.03} | overrides
    return on_policy_settings(algorithm, **overrides)


def rollout_with_step_count_as_value(script, reward=lambda episode, step: 1.0, rollouts=1, **overrides):
    plain = {"normalize_observations": False, "normalize_rewards": False}
    settings = on_policy_settings(envs=1, rollout_steps=8, batch_size=8, **plain | overrides)
    envs = vector_of(lambda index: Counting(index, script, reward), 1)
    agent = make_agent(envs.spaces, settings, np.random.default_rng(0))
    agent.policy.network.forward = lambda x: (Categorical(torch.zeros(len(x), 2)), x[:, 2])
    agent.update = lambda *_: [np.zeros(4)]
    return play(agent, envs, 8 * rollouts)


@pytest.mark.parametrize(("ending", "last_target"), [("timeout", 1 + 0.9 * 5), ("death", 1)])
def test_a_time_limit_bootstraps_from_the_final_observation_and_a_death_does_not(ending, last_target):
    targets = rollout_with_step_count_as_value([(5, ending)], gae_lambda=0).rollout.value_target
    assert targets.tolist() == pytest.approx([1.9, 2.8, 3.7, 4.6, last_target, 1.9, 2.8, 3.7])


@pytest.mark.parametrize("ending", ["timeout", "death"])
@pytest.mark.parametrize("length", range(1, 8))
def test_the_next_episodes_rewards_never_reach_this_ones_advantages(ending, length):
    poor, rich = (
        rollout_with_step_count_as_value([(length, ending)], lambda episode, _, x=x: x if episode else 1.0)
        for x in (0.0, 1e6)
    )
    assert torch.equal(poor.rollout.advantage[:length], rich.rollout.advantage[:length])
    assert rich.rollout.advantage[length] > 1e5


def test_the_reward_scale_counts_every_step_and_carries_no_return_into_the_next_episode():
    agent = rollout_with_step_count_as_value(
        [(3, "timeout"), (3, "death")], rollouts=2, normalize_rewards=True
    )
    assert agent.policy.return_moments.count == 16
    assert agent.policy.reward_scale == pytest.approx(np.std(([1, 1.9, 2.71] * 6)[:16]))


@with_critic
@pytest.mark.parametrize(("make_env", "value"), [(endless, 10), (mortal, 1 / (1 - 0.9 * 0.8))])
def test_the_critic_learns_the_true_value_in_the_environments_own_units(algorithm, make_env, value):
    settings = quick(algorithm, steps=20_000, learning_rate=0.1)
    assert decide(learn(make_env, settings), [1])[1] == pytest.approx(value, rel=0.06)


@every
def test_it_learns_discrete_actions_that_depend_on_the_state(algorithm):
    agent = learn(matching, quick(algorithm, steps=3000))
    assert [decide(agent, state)[0] for state in np.eye(3)] == [0, 1, 2]


@every
@pytest.mark.parametrize(("learning_rate", "expected"), [(1e-2, [7, -1.5]), (1e-9, [6, -1])])
def test_it_finds_the_best_action_within_asymmetric_bounds_and_only_by_learning(
    algorithm, learning_rate, expected
):
    frozen = {"steps": 2000} | ({"max_kl": 1e-9} if algorithm == "trpo" else {})
    length = frozen if learning_rate < 1e-3 else {"steps": 16_000}
    agent = learn(aiming, quick(algorithm, learning_rate=learning_rate, initial_log_std=-1, **length))
    assert decide(agent, [1])[0] == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize(("anneal", "loss"), [(False, -1.2), (True, -1.05)])
def test_the_clip_range_can_shrink_with_the_learning_rate(anneal, loss):
    agent = learn(mortal, on_policy_settings(steps=8, anneal_clip_range=anneal))
    one = torch.ones(1)
    assert agent.policy_losses(one.exp(), one, remaining=torch.tensor(0.25)).item() == pytest.approx(loss)


def test_the_first_minibatch_is_on_policy_although_the_normaliser_has_moved():
    settings = on_policy_settings(steps=64, epochs=1)
    agent = learn(lambda index: Counting(index, [(5, "death")]), settings)
    assert agent.policy.observation_moments.count == 64
    assert dict(zip(agent.diagnostics.names, agent.diagnostics.take(), strict=True))["kl"] < 1e-7
