"""What the on-policy agents share: a rollout, its advantages, and gradient steps on minibatches of it.

With one step on the whole rollout this is A2C: A3C (Mnih et al. 2016), its environments stepped together.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doubleq.agents.base import Agent, Diagnostics
from doubleq.agents.rollout import Rollout
from doubleq.agents.stochastic_policy import StochasticPolicy
from doubleq.envs.base import Spaces, Transition
from doubleq.maths.distributions import Categorical, Gaussian
from doubleq.maths.losses import surrogate_loss
from doubleq.maths.returns import discounted_sums, generalized_advantages
from doubleq.networks.optimizers import make_optimizer
from doubleq.settings import OnPolicySettings


class OnPolicyAgent(Agent):
    policy: StochasticPolicy
    settings: OnPolicySettings

    def __init__(self, spaces: Spaces, settings: OnPolicySettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng)
        self.tensors["optimizer"] = self.optimizer = make_optimizer(self.optimized_weights(), settings)
        self.tensors["rollout"] = self.rollout = Rollout(spaces, settings.rollout_steps, settings.envs)
        self.diagnostics = Diagnostics("policy_loss", "value_loss", "entropy", "kl")
        self._row = 0
        self._running_return = np.zeros(settings.envs)
        self.explore = self.tensor_function(self._explore)
        self.update = self.tensor_function(self._update)
        self.value = self.tensor_function(self._value)

    def make_policy(self) -> StochasticPolicy:
        return StochasticPolicy(self.spaces, self.settings)

    def optimized_weights(self) -> list[nn.Parameter]:
        return list(self.policy.parameters())

    def policy_losses(self, ratio: Tensor, advantage: Tensor, remaining: Tensor) -> Tensor:
        """`ratio` is new / old probability of the action, and `remaining` the share of training left."""
        return surrogate_loss(ratio, advantage)

    @torch.no_grad()
    def _explore(self, observation: Tensor, noise: Tensor) -> tuple[Tensor, ...]:
        if self.settings.normalize_observations:
            self.policy.observation_moments.update(observation)
        observation = self.policy.normalize(observation)
        distribution, value = self.policy.network(observation)
        action = distribution.sample(noise)
        return (
            self.policy.within_bounds(action),
            observation,
            action,
            distribution.log_probability(action),
            value,
        )

    @torch.no_grad()
    def _value(self, observation: Tensor) -> tuple[Tensor]:
        return (self.policy.network(self.policy.normalize(observation))[1],)

    def policy_loss(
        self, distribution: Gaussian | Categorical, rows: Tensor | slice, remaining: Any
    ) -> tuple[Tensor, Tensor]:
        """The mean over these rows of the rollout, and log(new / old probability) of each one's action."""
        rollout = self.rollout
        advantage = rollout.advantage[rows]
        if self.settings.normalize_advantages:
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        log_ratio = distribution.log_probability(rollout.action[rows]) - rollout.log_probability[rows]
        return self.policy_losses(log_ratio.exp(), advantage, remaining).mean(), log_ratio

    def value_loss(self, value: Tensor, rows: Tensor) -> Tensor:
        return (value - self.rollout.value_target[rows]).square().mean()

    def descend(self, loss: Tensor, remaining: Tensor) -> None:
        self.optimizer.minimize(loss, remaining if self.settings.anneal_learning_rate else 1.0)

    def _update(self, indices: Tensor, remaining: Tensor) -> tuple[Tensor]:
        settings = self.settings
        distribution, value = self.policy.network(self.rollout.observation[indices])
        policy_loss, log_ratio = self.policy_loss(distribution, indices, remaining)
        value_loss, entropy = self.value_loss(value, indices), distribution.entropy().mean()
        loss = policy_loss + settings.value_weight * value_loss - settings.entropy_weight * entropy
        self.descend(loss, remaining)
        return (torch.stack([policy_loss, value_loss, entropy, (log_ratio.exp() - 1 - log_ratio).mean()]),)

    def act(self, observation: np.ndarray) -> np.ndarray:
        noise = self.policy.network.draw_noise(self.rng, (len(observation), self.spaces.action_size))
        action, *outputs = self.explore(observation, noise)
        for name, output in zip(("observation", "action", "log_probability", "value"), outputs, strict=True):
            self.rollout.by_step[name][self._row] = output
        return action

    def learn(self, transition: Transition) -> None:
        settings, columns, row = self.settings, self.rollout.by_step, self._row
        columns["reward"][row] = transition.reward
        columns["terminal"][row] = transition.terminal
        columns["ended"][row] = transition.ended
        self._row = (row + 1) % settings.rollout_steps
        # After a time limit or the last row, no later row holds the value of the next observation.
        if settings.has_critic and (
            self._row == 0 or np.count_nonzero(transition.ended > transition.terminal)
        ):
            (columns["final_value"][row],) = self.value(transition.next_observation)
        if self._row == 0:
            if settings.normalize_rewards:
                going_on = ~(columns["ended"] | columns["terminal"])
                self._track_returns(columns["reward"], settings.discount * going_on)
            self.learn_from_rollout()

    def learn_from_rollout(self) -> None:
        self.estimate_advantages(self.rollout.by_step)
        self.rollout.upload()
        self.improve()

    def estimate_advantages(self, columns: dict[str, np.ndarray]) -> None:
        """Fills in `advantage` and `value_target`. Time is the columns' first axis."""
        settings = self.settings
        stopped = columns["ended"] | columns["terminal"]
        next_value = columns["final_value"].copy()
        np.copyto(next_value[:-1], columns["value"][1:], where=~stopped[:-1])
        columns["advantage"][:] = generalized_advantages(
            columns["value"],
            columns["reward"] / self.policy.reward_scale,
            settings.discount * ~columns["terminal"],
            next_value,
            stopped,
            settings.gae_lambda,
        )
        columns["value_target"][:] = columns["advantage"] + columns["value"]

    def _track_returns(self, reward: np.ndarray, discount: np.ndarray) -> None:
        """Rewards are scaled by the spread of R_t = r_t + discount_(t-1) R_(t-1) (Engstrom et al. 2020)."""
        earlier_discount = np.concatenate([np.ones_like(discount[:1]), discount[:-1]])
        backwards = discounted_sums(reward[::-1], earlier_discount[::-1], self._running_return)
        self._running_return = backwards[0] * discount[-1]
        moments = self.policy.return_moments
        moments.update(torch.from_numpy(backwards.ravel()).to(moments.mean.device))

    def improve(self) -> None:
        for measurements in self.minibatch_updates():
            self.diagnostics.add(measurements)

    @property
    def remaining(self) -> float:
        """The share of training that was left when the last rollout began."""
        return 1 - (self.steps - len(self.rollout.advantage)) / self.settings.steps

    def minibatch_updates(self) -> Iterator[np.ndarray]:
        """Makes each update of every epoch, and yields its measurements."""
        settings, size, remaining = self.settings, len(self.rollout.advantage), self.remaining
        for _ in range(settings.epochs):
            for indices in self.rng.permutation(size).reshape(-1, settings.batch_size or size):
                yield self.update(indices, remaining)[0]

    def state_dict(self) -> dict[str, Any]:
        self.rollout.upload()
        return super().state_dict() | {"row": self._row, "running_return": self._running_return}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.rollout.download()
        self._row = state["row"]
        self._running_return[:] = state["running_return"]
