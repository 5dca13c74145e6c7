"""Saved policies, each complete with its normaliser and protocol."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike

from doubleq.agents.base import Policy
from doubleq.agents.factory import make_policy
from doubleq.envs.base import Spaces
from doubleq.errors import DoubleqError
from doubleq.settings import Evaluation, Run
from doubleq.training import storage


def save_snapshot(path: Path, run: Run, policy: Policy) -> None:
    if not all(weight.isfinite().all() for weight in policy.parameters()):
        raise DoubleqError("training diverged: the policy has weights that are not finite")
    spaces = dataclasses.asdict(policy.spaces)
    storage.save(path, {"run": run.model_dump_json(), "spaces": spaces, "weights": policy.state_dict()})


class Snapshot:
    """A frozen policy. `run.settings.protocol` says how Atari's frames are to be prepared for it."""

    def __init__(self, path: Path | str, agent_class: str | None = None) -> None:
        """A file never chooses code to run, so a user's own agent must be named here, as `file.py:Name`."""
        content = storage.load(Path(path))
        self.run = Run.model_validate_json(content["run"])
        if (needed := self.run.settings.agent_class) and not agent_class:
            raise DoubleqError(f"{path} needs its agent's code; if you trust it, give agent_class={needed!r}")
        # The weights are fp32, and acting in it makes a policy the same whatever the processor offers.
        in_fp32 = self.run.settings.model_copy(
            update={"precision": "fp32", "agent_class": needed and agent_class}
        )
        with torch.random.fork_rng(devices=[]):
            self.policy = make_policy(Spaces(**content["spaces"]), in_fp32)
        try:
            self.policy.load_state_dict(content["weights"])
        except RuntimeError as error:
            raise DoubleqError(f"{path} does not fit the network as it is now defined") from error

    @torch.no_grad()
    def decide(
        self, observations: ArrayLike, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> tuple[np.ndarray, np.ndarray]:
        """An action and a value estimate for each of a batch of observations."""
        batch = torch.from_numpy(np.array(observations, self.policy.spaces.observation_dtype))
        return self.policy.decide(batch, rngs, evaluation)

    def act(self, observation: ArrayLike) -> np.ndarray:
        """The best action for one observation, with no exploration."""
        return self.decide(np.asarray(observation)[None], [np.random.default_rng(0)], Evaluation())[0][0]
