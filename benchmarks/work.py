"""Counts what an agent does in a step, by running it eagerly."""

from collections import Counter
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from benchmarks.ours import cycle_steps, until_first_update
from benchmarks.workloads import Workload
from doubleq.agents.factory import make_agent
from doubleq.envs.factory import make_environment
from doubleq.envs.vector import VectorEnvironment
from doubleq.networks.optimizers import Optimizer

LEAST_COUNTED_UPDATES = 8


class Work(NamedTuple):
    flops_per_step: float  # In matrix products and convolutions.
    updates_per_step: float  # By the busiest optimiser, which is the critics' where there are several.
    weights: int


class FlopCounter(TorchDispatchMode):
    """Torch's formulas without its `FlopCounterMode`, whose hooks on modules fail under `autograd.grad`."""

    flops = 0

    def __torch_dispatch__(self, operator: Any, _: Any, arguments: Any = (), options: Any = None) -> Any:
        output = operator(*arguments, **(options or {}))
        if formula := flop_registry.get(operator.overloadpacket):
            self.flops += formula(*arguments, **(options or {}), out_val=output)
        return output


def count_work(workload: Workload) -> Work:
    run = until_first_update(workload).changed("compile=false", "steps=1e6").resolve()
    settings, rng = run.settings, np.random.default_rng(0)
    simulators = [make_environment(run.env, settings) for _ in range(settings.envs)]
    envs = VectorEnvironment(simulators, rng.spawn(settings.envs))
    agent = make_agent(envs.spaces, settings, rng)

    def train_until(least_updates: int) -> tuple[int, int]:
        """Trains for whole cycles. Returns their steps and updates."""
        steps, updates, minimize = 0, Counter[Optimizer](), Optimizer.minimize

        def counting(optimizer: Optimizer, *arguments: Any, **options: Any) -> Any:
            updates[optimizer] += 1
            return minimize(optimizer, *arguments, **options)

        with mock.patch.object(Optimizer, "minimize", counting):
            while max(updates.values(), default=0) < least_updates or steps % cycle_steps(settings):
                agent.observe(envs.step(agent.act(envs.observation))[0])
                steps += settings.envs
        return steps, max(updates.values())

    train_until(1)
    with FlopCounter() as counter:
        steps, updates = train_until(LEAST_COUNTED_UPDATES)
    weights = sum(weight.numel() for weight in agent.policy.parameters())
    return Work(counter.flops / steps, updates / steps, weights)
