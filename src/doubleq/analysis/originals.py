"""The size of a study's runs, and of the published experiments that it follows."""

from collections.abc import Iterator
from typing import NamedTuple

from doubleq.analysis.latex import escape
from doubleq.analysis.study import Study
from doubleq.data import published
from doubleq.rendering import is_mujoco_task


class Network(NamedTuple):
    encoder: str
    hidden_sizes: tuple[int, ...]


class Budget(NamedTuple):
    """What an agent has on each of `tasks` tasks."""

    tasks: int
    seeds: int | None
    length: int  # Frames on Atari, otherwise steps.
    on_atari: bool
    network: Network | None  # An algorithm of the user's own may build any.


class Original(NamedTuple):
    view: str
    citation: str
    part: str
    budget: Budget
    ours: Study  # The agents and tasks that follow it.

    @property
    def name(self) -> str:
        """As LaTeX."""
        return rf"\citet{{{self.citation}}}, {escape(self.part)}"


def budgets(study: Study) -> dict[Budget, list[str]]:
    """The agents that have each budget. An agent whose tasks differ in theirs is under several."""
    agents: dict[Budget, list[str]] = {}
    for agent in study.agents:
        each = [_budget(study, agent, env) for env in study.shared_envs(agent)]
        for budget in dict.fromkeys(each):
            agents.setdefault(budget._replace(tasks=each.count(budget)), []).append(agent)
    return agents


def _budget(study: Study, agent: str, env: str) -> Budget:
    settings = study.settings(agent, env)
    length = settings.steps * (settings.protocol.frame_skip if settings.protocol else 1)
    network = None if settings.algorithm == "own" else Network(settings.encoder, settings.hidden_sizes)
    return Budget(1, len(study.cells[agent, env]), length, bool(settings.protocol), network)


def originals_of(study: Study) -> Iterator[Original]:
    for row in published("originals").values():
        network = Network(row["encoder"], tuple(map(int, row["hidden_sizes"].split())))
        seeds = int(row["seeds"] or 0) or None
        budget = Budget(int(row["tasks"]), seeds, int(row["length"]), network.encoder != "none", network)
        agents = row["agents"].split()
        envs = study.shared_envs(*agents) if row["needs"] == "all" else study.envs
        alike = [
            env
            for (agent, env), (first, *_) in study.cells.items()
            if agent in agents
            and env in envs
            and (first.game if budget.on_atari else is_mujoco_task(first.run))
        ]
        if row["view"] in study.views and alike:
            yield Original(row["view"], row["citation"], row["part"], budget, study.only(agents, alike))
