"""The views that a study can ask the report for, and what each needs."""

from collections.abc import Callable
from typing import Literal

from doubleq.data import published
from doubleq.errors import DoubleqError
from doubleq.manifest import PlannedRun, PlannedStudy
from doubleq.records import snapshot_steps
from doubleq.rendering import is_mujoco_task
from doubleq.settings import OnPolicySettings, Run, Settings

View = Literal[
    "curves",
    "values",
    "median",
    "ablations",
    "statistics",
    "double_gain",
    "bias",
    "games",
    "atari100k",
    "sensitivity",
    "benchmark",
    "wall_clock",
    "critics",
    "gaits",
]
# The runs of each (agent, environment). They differ only in their seeds.
Cells = dict[tuple[str, str], list[PlannedRun]]
Need = Callable[[Cells], None]


def cells_of(study: PlannedStudy) -> Cells:
    cells: Cells = {}
    for planned in study.runs:
        cells.setdefault((planned.run.agent, planned.run.env), []).append(planned)
    return cells


def shared_envs(cells: Cells, *agents: str) -> list[str]:
    """The environments that all of `agents` play; by default, that all the study's agents play."""
    players = set(agents) or {agent for agent, _ in cells}
    envs = dict.fromkeys(env for _, env in cells)
    return [env for env in envs if all((agent, env) in cells for agent in players)]


def has_critic(settings: Settings) -> bool:
    return not isinstance(settings, OnPolicySettings) or settings.has_critic


def benchmark_row(run: Run) -> dict[str, str] | None:
    """Tianshou's result for this preset on any version of this task. It has just one REINFORCE."""
    algorithm = "reinforce" if run.agent == "reinforce_baseline" else run.agent
    row = published("tianshou_returns").get(f"{algorithm}/{run.env.rpartition('-')[0]}")
    return row if row and is_mujoco_task(run) else None


def _some_run(fits: Callable[[Run], object], description: str) -> Need:
    def need(cells: Cells) -> None:
        if not any(fits(runs[0].run) for runs in cells.values()):
            raise DoubleqError(f"needs {description}")

    return need


def _games_in(table: str, description: str) -> Need:
    def need(cells: Cells) -> None:
        for (_, env), runs in cells.items():
            if runs[0].game not in published(table):
                raise DoubleqError(f"needs {description}, and {env} is not one")

    return need


def _shared_env(*agents: str) -> Need:
    def need(cells: Cells) -> None:
        if not shared_envs(cells, *agents):
            raise DoubleqError(f"needs an environment played by {' and '.join(agents) or 'all the agents'}")

    return need


def _same_across_games(what: str, measure: Callable[[list[PlannedRun]], object]) -> Need:
    def need(cells: Cells) -> None:
        first: dict[str, str] = {}
        for (agent, env), runs in cells.items():
            other = first.setdefault(agent, env)
            if measure(runs) != measure(cells[agent, other]):
                raise DoubleqError(f"needs {agent} to have the same {what} on {other} and {env}")

    return need


def _schedule(runs: list[PlannedRun]) -> object:
    protocol = runs[0].run.settings.protocol
    return snapshot_steps(runs[0].run), protocol and protocol.frame_skip


def _ablation(cells: Cells) -> None:
    agents = {agent for agent, _ in cells}
    if not agents > {"rainbow"}:
        raise DoubleqError("needs the agent rainbow and at least one other")


_HUMAN_SCORES = _games_in("human_scores", "Atari games that have a human score")
_SAME_SEEDS = _same_across_games("seeds", lambda runs: {planned.run.seed for planned in runs})
_SAME_SCHEDULE = _same_across_games("steps, snapshots and frame skip", _schedule)
_MEDIAN = [_HUMAN_SCORES, _shared_env(), _SAME_SEEDS, _SAME_SCHEDULE]
_NEEDS: dict[str, list[Need]] = {
    "median": _MEDIAN,
    "ablations": [_ablation, *_MEDIAN],
    "statistics": [_HUMAN_SCORES, _shared_env()],
    "double_gain": [_HUMAN_SCORES, _shared_env("dqn", "double_dqn")],
    "bias": [_shared_env(), _some_run(lambda run: has_critic(run.settings), "an agent with a critic")],
    "benchmark": [
        _some_run(benchmark_row, "a built-in policy-gradient agent on Hopper, Walker2d or HalfCheetah")
    ],
    "critics": [_shared_env("ddpg", "td3")],
    "gaits": [_some_run(is_mujoco_task, "one of Gymnasium's MuJoCo tasks")],
    "atari100k": [_games_in("atari100k_scores", "games of Atari 100k"), _SAME_SEEDS, _SAME_SCHEDULE],
}


def check_views(study: PlannedStudy) -> None:
    """Refuses a view that the study's runs cannot fill, before any of them trains."""
    if not study.views:
        raise DoubleqError("give at least one view, such as 'curves'")
    if "sensitivity" in study.views and not study.sweep:
        raise DoubleqError("the view 'sensitivity' needs a sweep: several values for a setting")
    cells = cells_of(study)
    for view in study.views:
        try:
            for need in _NEEDS.get(view, []):
                need(cells)
        except DoubleqError as error:
            raise DoubleqError(f"the view '{view}' {error}") from None
