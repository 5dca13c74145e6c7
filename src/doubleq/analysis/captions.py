"""How a study was run, in words, from the settings of its runs."""

from collections.abc import Callable, Sequence

import pandas as pd

from doubleq.analysis.latex import counted, escape, flag, listing, number
from doubleq.analysis.study import Study
from doubleq.experiment.views import has_critic
from doubleq.manifest import PlannedRun
from doubleq.records import episode_counts, snapshot_steps
from doubleq.settings import OffPolicySettings, OwnSettings, SACSettings, Settings

MOST_NAMED_TASKS = 6
Cell = tuple[str, str]


def study_values(study: Study) -> dict[str, str]:
    runs = study.table("runs")
    archived = runs[runs["published"]]
    commits = archived["commit"].fillna("unknown").unique()
    return {
        "title": escape(study.title),
        "agents": _agents(study),
        "has_published": flag(len(archived)),
        "published": listing(map(study.label, archived["agent"].unique())),
        "published_runs": counted(len(archived), "run"),
        "commits": f"commit{'s' * (len(commits) > 1)} {listing(map(commit_name, commits))}",
        "tasks": tasks(study, study.envs),
        "has_appendix": flag("games" in study.views),
        "runs": counted(sum(map(len, study.cells.values())), "run"),
        "mixed_precision": _mixed_precision(study, runs),
    }


def _mixed_precision(study: Study, runs: pd.DataFrame) -> str:
    """A sentence if only some runs are in bf16, as when different machines shared the work."""
    halved = runs.loc[runs["precision"] == "bf16", "agent"].value_counts(sort=False)
    if halved.sum() in (0, len(runs)):
        return ""
    shares = [f"{counted(count, 'run')} of {study.label(str(agent))}" for agent, count in halved.items()]
    return f"Hidden layers computed in bf16 in {listing(shares)}, and in fp32 in the rest. "


def _agents(study: Study) -> str:
    """A sweep's variants are counted, not named."""
    variants = {point.agent for point in study.sweep}
    names = [study.label(agent) for agent in study.agents if agent not in variants]
    for base, look in study.base_looks.items():
        count = len({point.agent for point in study.sweep if point.base == base})
        names.append(f"{escape(look.label)} in {counted(count, 'variant')}")
    return listing(names)


def commit_name(commit: str) -> str:
    revision, dash, state = commit.partition("-")
    return rf"\texttt{{{escape(revision[:12] + dash + state)}}}"


def processors(runs: pd.DataFrame) -> pd.Series:
    """Of each row of runs.csv, with its instruction set where the record has that."""
    return runs["processor"] + runs["instruction_set"].map(
        lambda name: f" ({name})" if pd.notna(name) else ""
    )


def machines(runs: pd.DataFrame) -> list[str]:
    """What trained these rows of runs.csv: the processor, or else the device."""
    names = runs["device"].where(runs["device"] != "cpu", processors(runs)).unique()
    return [escape(str(name)) for name in names]


def _agents_where(study: Study, fits: Callable[[Settings], bool]) -> list[str]:
    return list(dict.fromkeys(agent for agent, env in study.cells if fits(study.settings(agent, env))))


def without_critic(study: Study) -> list[str]:
    return _agents_where(study, lambda settings: not has_critic(settings))


def value_caveats(study: Study) -> str:
    """Sentences on the agents whose estimate is missing, or is not of the return alone."""
    soft = _agents_where(study, lambda settings: isinstance(settings, SACSettings))
    caveats = [
        (without_critic(study), "There is no critic, and so no estimate, for {}."),
        (soft, "For {}, the estimate includes future entropy bonuses, which the true value leaves out."),
    ]
    return " ".join(text.format(listing(map(study.label, agents))) for agents, text in caveats if agents)


def task_noun(study: Study) -> str:
    return "game" if all(study.games.values()) else "task"


def tasks(study: Study, envs: Sequence[str]) -> str:
    if len(envs) > MOST_NAMED_TASKS:
        return counted(len(envs), task_noun(study))
    return listing(escape(study.env_title(env)) for env in envs)


def setup(study: Study, envs: Sequence[str] | None = None, agents: Sequence[str] | None = None) -> str:
    """The end of a caption: the games, seeds, frames and protocol of the runs that it shows."""
    envs, agents = envs or study.envs, agents or study.agents
    cells = [(agent, env) for agent, env in study.cells if agent in agents and env in envs]
    atari = [cell for cell in cells if study.games[cell[1]]]
    by_tasks = {cell: tasks(study, [env for agent, env in cells if agent == cell[0]]) for cell in cells}

    def each(describe: Callable[[list[PlannedRun]], str], chosen: list[Cell] = cells) -> str:
        return _with_exceptions(study, {cell: describe(study.cells[cell]) for cell in chosen})

    seeds = each(lambda runs: counted(len(runs), "seed"))
    single = " One seed gives no band or interval." * any(len(study.cells[cell]) == 1 for cell in cells)
    protocol = f" Protocol: {each(_protocol, atari)}." if atari else ""
    return (
        f"Runs: {_with_exceptions(study, by_tasks)}; {seeds}; {each(_budget)}.{protocol}"
        f" Evaluation: {each(_episodes)}; {each(_actions)}.{single}"
    )


def _with_exceptions(study: Study, descriptions: dict[Cell, str]) -> str:
    """The commonest description, then in brackets the others and whom they apply to."""
    groups: dict[str, list[Cell]] = {}
    for cell, description in descriptions.items():
        groups.setdefault(description, []).append(cell)
    usual = max(groups, key=lambda description: len(groups[description]))

    def whom(cells: list[Cell]) -> str:
        names = []
        for agent in dict.fromkeys(agent for agent, _ in cells):
            envs = [env for player, env in cells if player == agent]
            everywhere = len(envs) == sum(player == agent for player, _ in descriptions)
            names.append(study.label(agent) + ("" if everywhere else f" on {tasks(study, envs)}"))
        return listing(names)

    others = [
        f"{whom(cells)}: {description}" for description, cells in groups.items() if description != usual
    ]
    return f"{usual} ({'; '.join(others)})" if others else usual


def _budget(runs: list[PlannedRun]) -> str:
    run = runs[0].run
    steps, protocol = snapshot_steps(run)[-1], run.settings.protocol
    frames = f", or {counted(steps * protocol.frame_skip, 'frame')}" if protocol else ""
    return counted(steps, "step") + frames


def _protocol(runs: list[PlannedRun]) -> str:
    protocol = runs[0].run.settings.protocol
    assert protocol
    sticky = protocol.sticky_probability
    parts = [
        f"up to {counted(protocol.max_noops, 'no-op')}" if protocol.max_noops else "no no-ops",
        f"sticky actions with probability {sticky:g}" if sticky else "no sticky actions",
        f"frame skip {protocol.frame_skip}",
        f"at most {number(protocol.max_frames)} frames a game",
    ]
    return ", ".join(parts + ["the full action set"] * protocol.full_action_space)


def _episodes(runs: list[PlannedRun]) -> str:
    first, *_, final = episode_counts(runs[0].run).values()
    last = f", {number(final)} for the last" * (final != first)
    return f"{counted(first, 'episode')} a snapshot{last}"


def _actions(runs: list[PlannedRun]) -> str:
    settings = runs[0].run.settings
    if settings.algorithm == "q_learning" or settings.evaluation.epsilon:
        return rf"$\varepsilon = {settings.evaluation.epsilon:g}$"
    if settings.evaluation.sample_actions:
        return "sampled actions"
    if isinstance(settings, OwnSettings):
        return "the agent's own choice of action"
    return (
        "actions without noise"
        if isinstance(settings, OffPolicySettings)
        else "the policy's likeliest action"
    )
