import numpy as np
import pytest
import torch
from probes import Counting, Probe, matching
from pydantic import ValidationError
from support import decide, learn, on_policy_settings, play, vector_of

from doubleq.agents.factory import make_agent
from doubleq.maths.distributions import Categorical

PLAIN = {"normalize_observations": False, "normalize_rewards": False}


def reward(episode, step):
    return 100.0**episode % 7 + step


@pytest.mark.parametrize("baseline", [False, True])
@pytest.mark.parametrize("ending", ["death", "timeout"])
@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 7, 13])
def test_each_step_of_a_finished_episode_is_used_once_with_its_whole_return(baseline, ending, length):
    """The baseline is the step count. Episodes end at every offset in a rollout, and outlast some."""
    settings = on_policy_settings("reinforce", envs=2, rollout_steps=4, baseline=baseline, **PLAIN)
    envs = vector_of(lambda index: Counting(index, [(length + index, ending)], reward), 2)
    agent, seen = make_agent(envs.spaces, settings, np.random.default_rng(0)), []
    if baseline:
        agent.policy.network.forward = lambda x: (Categorical(torch.zeros(len(x), 2)), x[:, 2])
    columns = agent.rollout.observation, agent.rollout.value_target, agent.rollout.advantage
    agent.improve = lambda: seen.extend(zip(*(column.tolist() for column in columns), strict=True))
    play(agent, envs, 2 * 28)

    finished = sum(28 // each * each for each in (length, length + 1))
    assert len({tuple(observation) for observation, *_ in seen}) == len(seen) == finished // 8 * 8
    for (env, episode, step), target, advantage in seen:
        left = int(length + env - step)
        expected = sum(0.9**k * reward(episode, step + k) for k in range(left))
        if baseline and ending == "timeout":
            expected += 0.9**left * (length + env)
        assert (target, advantage) == pytest.approx((expected, expected - baseline * step), abs=1e-4)


def test_on_policy_its_gradient_is_the_return_times_the_score():
    settings = on_policy_settings("reinforce", steps=64, learning_rate=1e-12, **PLAIN)
    agent = learn(matching, settings)
    rollout, weight = agent.rollout, agent.policy.network.actor.weight
    logits = agent.policy.network.distribution(rollout.observation).logits
    returns = (rollout.action == rollout.observation.argmax(1)).float()
    log_probability = torch.distributions.Categorical(logits=logits).log_prob(rollout.action)
    (expected,) = torch.autograd.grad(-(returns * log_probability).mean(), weight)
    index = [each is weight for each in agent.optimized_weights()].index(True)
    torch.testing.assert_close(agent.optimizer.get_buffer(f"mean_{index}") * 10, expected)


@pytest.mark.parametrize(("baseline", "solved"), [(True, True), (False, False)])
def test_only_a_baseline_sees_through_a_large_constant_reward(baseline, solved):
    def offset(_):
        return Probe(lambda s, a, rng: (None, 300.0 + (a == s)), 8, 8, start=lambda rng: rng.integers(8))

    settings = on_policy_settings("reinforce", baseline=baseline, normalize_advantages=baseline, **PLAIN)
    agent = learn(offset, settings)
    assert ([decide(agent, state)[0] for state in np.eye(8)] == list(range(8))) == solved


def test_with_no_baseline_there_is_no_critic_and_no_estimate():
    agent = learn(matching, on_policy_settings("reinforce", steps=8))
    assert not [name for name, _ in agent.policy.named_parameters() if "critic" in name]
    assert np.isnan(decide(agent, [1, 0, 0])[1])


@pytest.mark.parametrize("change", [{"gae_lambda": 0.9}, {"epochs": 2}, {"normalize_advantages": True}])
def test_settings_that_would_make_it_another_algorithm_are_refused(change):
    with pytest.raises(ValidationError, match=r"REINFORCE uses|is a baseline"):
        on_policy_settings("reinforce", **change)
