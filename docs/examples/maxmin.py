"""Maxmin DQN (Lan et al. 2020): act and bootstrap on the least of several networks' estimates."""

import torch
from torch import nn

from doubleq.agents.base import Diagnostics
from doubleq.agents.own import OwnAgent
from doubleq.agents.replay_agent import ReplayAgent
from doubleq.maths.schedules import linear_schedule
from doubleq.networks.q_network import QNetwork
from doubleq.networks.targets import frozen_copy


def least(networks, observations):
    """min_i Q_i(s, a): [B, actions]."""
    return torch.stack([network(observations)[:, :, 0] for network in networks]).amin(0)


class MaxminDQN(OwnAgent, ReplayAgent):
    def __init__(self, spaces, settings, rng, ensemble: int = 2):
        super().__init__(spaces, settings, rng)
        self.policy.networks = nn.ModuleList(QNetwork(spaces, 1, settings) for _ in range(ensemble))
        self.tensors["targets"] = frozen_copy(self.policy.networks)
        self.optimizer = torch.optim.Adam(self.policy.parameters(), settings.learning_rate)
        self.diagnostics = Diagnostics("loss")

    def decide(self, observations, rngs, evaluation):
        values, actions = least(self.policy.networks, observations).max(1)
        for index, rng in enumerate(rngs):
            if rng.random() < evaluation.epsilon:
                actions[index] = rng.integers(self.spaces.action_size)
        return actions.numpy(), values.numpy()

    def act(self, observation):
        settings = self.settings
        progress = (self.steps - settings.learning_starts) / settings.epsilon_steps
        exploring = self.rng.random(len(observation)) < linear_schedule(1, settings.epsilon_final, progress)
        with torch.no_grad():
            actions = least(self.policy.networks, self.as_tensor(observation)).argmax(1).cpu().numpy()
        actions[exploring] = self.rng.integers(self.spaces.action_size, size=exploring.sum())
        return actions

    def learn_from(self, batch, weights):
        observation, action, reward, discount, following = map(self.as_tensor, batch[:5])
        networks, targets = self.policy.networks, self.tensors["targets"]
        target = reward + discount * least(targets, following).amax(1)
        chosen = networks[self.rng.integers(len(networks))]
        estimate = chosen(observation)[torch.arange(len(action)), action, 0]
        loss = nn.functional.huber_loss(estimate, target)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.diagnostics.add(loss.detach().cpu().numpy()[None])
        if self.updates % max(1, round(self.settings.target_period * self.settings.updates_per_step)) == 0:
            targets.load_state_dict(networks.state_dict())
