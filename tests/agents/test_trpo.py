import copy

import numpy as np
import pytest
import torch
from probes import aiming, matching
from support import learn, on_policy_settings, play, vector_of
from torch.nn.utils import parameters_to_vector

from doubleq.agents.factory import make_agent
from doubleq.maths.trust_region import natural_step

either = pytest.mark.parametrize("make_env", [aiming, matching])


def actor(agent):
    return parameters_to_vector(agent._actor).detach()


def reference(network, observations):
    """The policy as torch's own distribution."""
    ours = network.distribution(observations)
    if hasattr(ours, "logits"):
        return torch.distributions.Categorical(logits=ours.logits)
    return torch.distributions.Independent(torch.distributions.Normal(ours.mean, ours.log_std.exp()), 1)


@either
@pytest.mark.parametrize("max_kl", [0.01, 1.0])
def test_every_accepted_step_keeps_within_the_bound_and_improves_the_surrogate(make_env, max_kl):
    settings = on_policy_settings("trpo", max_kl=max_kl, damping=1e-3, normalize_advantages=False)
    envs = vector_of(make_env, settings.envs)
    agent, fractions = make_agent(envs.spaces, settings, np.random.default_rng(0)), []
    for _ in range(8):
        before = copy.deepcopy(agent.policy.network)
        rollout = play(agent, envs, 64).rollout
        old, new = (reference(each, rollout.observation) for each in (before, agent.policy.network))
        ratio = (new.log_prob(rollout.action) - old.log_prob(rollout.action)).exp()
        assert torch.distributions.kl_divergence(old, new).mean() <= max_kl * 1.001
        assert ((ratio - 1) * rollout.advantage).mean() >= 0
        fractions.append(agent.diagnostics.take()[2])
    assert max(fractions) > 0
    assert max_kl < 1 or min(fractions) < 1, "the line search was never needed"


@either
@pytest.mark.parametrize("fault", [lambda step: -step, lambda step: step * 1e4, lambda step: step * np.nan])
def test_a_failed_line_search_leaves_the_actor_as_it_was(make_env, fault, monkeypatch):
    agent = learn(make_env, on_policy_settings("trpo", steps=64, max_kl=1e-4))
    monkeypatch.setattr("doubleq.agents.trpo.natural_step", lambda *given: fault(natural_step(*given)))
    before = actor(agent)
    gain, kl, fraction, _ = agent.step_actor()
    assert torch.equal(actor(agent), before)
    assert (gain, kl, fraction) == pytest.approx((0, 0, 0), abs=1e-6)


def test_the_product_is_by_the_fisher_matrix_summed_over_actions():
    agent = learn(matching, on_policy_settings("trpo", steps=128, hidden_sizes=(3,), damping=0.25))
    observations, fisher = agent.rollout.observation, 0
    for log_probability in agent.policy.network.distribution(observations).logits.log_softmax(1).flatten():
        score = parameters_to_vector(torch.autograd.grad(log_probability, agent._actor, retain_graph=True))
        fisher += log_probability.exp().detach() * score.outer(score) / len(observations)
    vector = torch.linspace(-1, 1, len(fisher))
    assert agent.fisher_product(vector.numpy())[0] == pytest.approx(fisher @ vector + 0.25 * vector, abs=1e-5)


def test_the_critics_steps_leave_the_actor_alone():
    agent = learn(aiming, on_policy_settings("trpo", steps=64))
    before, critic = actor(agent), agent.policy.network.critic.bias.clone()
    list(agent.minibatch_updates())
    assert torch.equal(actor(agent), before) and agent.policy.network.critic.bias != critic


@pytest.mark.parametrize("anneal", [False, True])
def test_the_bound_can_shrink_with_the_training_left(anneal):
    agent = learn(aiming, on_policy_settings("trpo", steps=640, anneal_max_kl=anneal, damping=1e-4))
    agent.diagnostics.take()
    agent.steps -= 64
    play(agent, vector_of(aiming, 8), 64)
    assert 0.5 < agent.diagnostics.take()[1] / (0.001 if anneal else 0.01) <= 1
