"""The claims that an agent's runs score as the published ones of Atari 100k do."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from doubleq.analysis import bootstrap
from doubleq.analysis.claims import Claim, Estimate, above
from doubleq.analysis.intervals import Samples, mean_over_tasks
from doubleq.analysis.latex import escape, interval, listing, significant
from doubleq.analysis.normalize import human_normalized
from doubleq.analysis.study import Study
from doubleq.data import published
from doubleq.seeds import named_stream

SOURCE = "Agarwal et al. 2021"
GAMES = len(published("atari100k_scores"))
# The benchmark's number. With few, a bootstrap over episodes would be too narrow.
EPISODES = 100
# How far below the published IQM ours may fall and still count as reproducing it.
TOLERANCE = 0.05


class Check(NamedTuple):
    """One of our results against its bar. The words are LaTeX."""

    subject: str
    published: str
    bar_origin: str
    over_seeds: Claim | None
    # With one run a game, the episodes still give an interval for those runs, though not for the method.
    over_episodes: Claim | None

    @property
    def claims(self) -> list[Claim]:
        return [claim for claim in (self.over_seeds, self.over_episodes) if claim]

    @property
    def headline(self) -> str:
        basis = "one run a game; " if self.over_episodes else ""
        return f"{self.subject} is {significant(self.claims[0].measured.value)} ({basis}{self.published})"

    @property
    def verdicts(self) -> str:
        scopes = {"the method": self.over_seeds, "what we trained": self.over_episodes}
        return listing(f"{claim.verdict} for {scope}" for scope, claim in scopes.items() if claim)

    @property
    def conclusion(self) -> str:
        bar = significant(self.claims[0].expected.low)
        return f"The claim that {self.subject} exceeds {bar} is {self.verdicts}."

    @property
    def account(self) -> str:
        claim = self.claims[-1]
        side = "above" if claim.measured.value > claim.expected.low else "not above"
        unit = "evaluation episodes" if self.over_episodes else "seeds"
        evidence = f" Its interval over {unit} is {interval(claim.measured)}."
        return (
            f"{self.subject} is {significant(claim.measured.value)}, which is {side} the bar of"
            f" {significant(claim.expected.low)} ({self.bar_origin})."
            f"{'' if math.isnan(claim.measured.low) else evidence} The claim is {self.verdicts}."
        )


def checks(study: Study, agent: str) -> Iterator[Check]:
    """For an agent that has the benchmark's steps and protocol."""
    envs = study.shared_envs(agent)
    if len(envs) == GAMES and agent in published("atari100k_agents"):
        yield _iqm(study, agent)
    for env in envs:
        row = published("atari100k_percentiles").get(f"{agent}/{study.games[env]}")
        # A percentile of single runs is too low a bar for a mean over several.
        if row and len(study.cells[agent, env]) == 1:
            yield _score(study, agent, env, row)


def _episodes(study: Study, agent: str, column: str) -> dict[str, np.ndarray]:
    """By environment, for an agent with one seed."""
    rows = study.table("final_episodes")
    rows = rows[rows["agent"] == agent]
    rows = rows.assign(
        normalized=human_normalized(rows["score"].set_axis(rows["env"].map(study.games))).array
    )
    return {env: part[column].to_numpy() for env, part in rows.groupby("env", sort=False)}


def _iqm(study: Study, agent: str) -> Check:
    games, iqm = study.finals("normalized", agent, study.envs), published("atari100k_agents")[agent]["iqm"]
    label, bar = study.looks[agent].label, above(float(iqm) - TOLERANCE)
    statement = f"{label} is within {TOLERANCE} of its published IQM of {iqm}, or above it"
    over_episodes = None
    if len(games[0]) == 1:
        episodes = list(_episodes(study, agent, "normalized").values())
        over_episodes = Claim(
            f"{agent}_runs_iqm",
            f"These {GAMES} runs of {label}, one a game, clear that bar (interval over episodes, not seeds)",
            SOURCE,
            bar,
            _iqm_over_episodes(episodes),
        )
    return Check(
        f"{study.label(agent)}'s interquartile mean",
        f"published: {iqm}",
        f"the published {iqm} less {TOLERANCE}",
        Claim(f"{agent}_iqm", statement, SOURCE, bar, _iqm_over_seeds(games)),
        over_episodes,
    )


def _iqm_over_seeds(games: Samples) -> Estimate:
    """The interval is that of the seeds' own IQMs, centred on the IQM of all runs."""
    by_seed = mean_over_tasks([bootstrap.interquartile_mean([seeds[:, None] for seeds in games])])
    return Estimate(*(np.array(by_seed) - by_seed.value + bootstrap.interquartile_mean(games)))


def _iqm_over_episodes(games: Samples) -> Estimate:
    def iqm(episodes: Samples) -> np.ndarray:
        return bootstrap.interquartile_mean([game.mean(-1, keepdims=True) for game in episodes])

    value, low, high = bootstrap.bootstrap(iqm, games, named_stream("episodes"))
    sound = min(map(len, games)) >= EPISODES and low < high
    return Estimate(value, low, high) if sound else Estimate(value, math.nan, math.nan)


def _score(study: Study, agent: str, env: str, row: dict[str, str]) -> Check:
    label, game = study.looks[agent].label, study.env_title(env)
    origin = f"the {row['percentile']}th percentile of its {row['runs']} published runs"
    claim = Claim(
        f"{agent}_{study.games[env]}",
        f"{label} on {game} scores above {origin} (one run; interval over episodes, not seeds)",
        SOURCE,
        above(float(row["score"])),
        mean_over_tasks([_episodes(study, agent, "score")[env]]),
    )
    return Check(
        f"{study.label(agent)}'s score on {escape(game)}",
        f"published mean: {published('atari100k_scores')[str(study.games[env])][agent]}",
        origin,
        over_seeds=None,
        over_episodes=claim,
    )
