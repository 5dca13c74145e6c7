"""One step of the training loop, and the state that resumes it. A run's key covers all that this reaches."""

from typing import Any

import torch

from doubleq.agents.factory import make_agent
from doubleq.envs.factory import make_environment
from doubleq.envs.vector import VectorEnvironment
from doubleq.networks.devices import CPU
from doubleq.networks.precision import precision_name
from doubleq.records import RunFolder, snapshot_steps
from doubleq.seeds import draw_seed, run_stream
from doubleq.settings import Run
from doubleq.training.csv_log import CsvLog
from doubleq.training.global_generators import seed_global_generators
from doubleq.training.own_policy import check_policy_is_whole
from doubleq.training.own_state import OwnState
from doubleq.training.snapshots import save_snapshot

DIAGNOSTIC_ROWS = 200


class Trainer:
    def __init__(
        self, run: Run, folder: RunFolder, state: dict[str, Any] | None = None, device: torch.device = CPU
    ) -> None:
        """Starts afresh, or carries on from what `state_dict` returned."""
        self._run, self._folder = run, folder
        count = run.settings.envs
        if run.settings.agent_class:
            seed_global_generators(draw_seed(run_stream(run, "global")))
        self.envs = VectorEnvironment(
            [make_environment(run.env, run.settings) for _ in range(count)],
            [run_stream(run, "environment", index) for index in range(count)],
        )
        on_device = run.settings.model_copy(update={"precision": precision_name(run.settings, device)})
        self.agent = make_agent(self.envs.spaces, on_device, run_stream(run, "agent"))
        self.agent.move_to(device)
        self._agent_state = OwnState(self.agent) if run.settings.agent_class else self.agent
        self.snapshot_steps = set(snapshot_steps(run))
        self.last_step = max(self.snapshot_steps)
        self._diagnostic_period = count * max(1, self.last_step // (count * DIAGNOSTIC_ROWS))

        sizes = state["log_sizes"] if state else [0, 0]
        self._episodes = CsvLog(folder.episodes, ["step", "score", "length"], sizes[0])
        self._diagnostics = CsvLog(folder.diagnostics, ["step", *self.agent.diagnostics.names], sizes[1])
        if state:
            self.envs.load_state_dict(state["envs"])
            self._agent_state.load_state_dict(state["agent"])
        else:
            self._save_snapshot()

    def advance(self) -> None:
        """One step of every environment."""
        transition, finished = self.envs.step(self.agent.act(self.envs.observation))
        self.agent.observe(transition)
        step = self.agent.steps
        for score, length in finished:
            self._episodes.write([step, score, length])
        if step % self._diagnostic_period == 0 and (means := self.agent.diagnostics.take()):
            self._diagnostics.write([step, *(f"{mean:.6g}" for mean in means)])
        if step in self.snapshot_steps:
            self._save_snapshot()

    def _save_snapshot(self) -> None:
        save_snapshot(self._folder.snapshot(self.agent.steps), self._run, self.agent.policy)
        if self._run.settings.agent_class:
            check_policy_is_whole(self.agent, self.envs.observation)

    def state_dict(self) -> dict[str, Any]:
        sizes = [self._episodes.sync(), self._diagnostics.sync()]
        return {"log_sizes": sizes, "envs": self.envs.state_dict(), "agent": self._agent_state.state_dict()}

    def close(self) -> None:
        self._episodes.close()
        self._diagnostics.close()
