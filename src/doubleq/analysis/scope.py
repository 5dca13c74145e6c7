"""The closing section: each study's budget beside its originals', and what follows from the gaps."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from doubleq.analysis.captions import task_noun
from doubleq.analysis.latex import counted, flag, floating_table, listing, number, percent_span, under_topic
from doubleq.analysis.originals import Budget, Original, budgets, originals_of
from doubleq.analysis.study import Study
from doubleq.experiment.sizes import side_read

ENCODERS = {"nature": "Nature; ", "data_efficient": "Data-efficient; ", "none": ""}
MOST_NAMED_AGENTS = 5
# With fewer, Student's interval is over half as wide again as it would be if the spread were known.
ENOUGH_SEEDS = 5
# As a share of the screen's height, from the top.
BREAKOUT_PADDLE_TOP = 189 / 210


class Pair(NamedTuple):
    """An original, and the budget of some of our agents that follow it."""

    original: Original
    budget: Budget
    agents: list[str]

    @property
    def share(self) -> float:
        return self.budget.length / self.original.budget.length


def scope_values(study: Study) -> dict[str, str]:
    """The keys that paper/views/scope.tex reads."""
    originals = list(originals_of(study))
    return {
        "scope.followed": ",".join(dict.fromkeys(original.view for original in originals)),
        "scope.gaps": " ".join(_gaps(study, originals)),
        "scope.unread": " ".join(_unread_pixels(study)),
    }


def budget_values(studies: Sequence[Study]) -> dict[str, str]:
    rows, cited = [], False
    for study in studies:
        ours, theirs = budgets(study), list(originals_of(study))
        named = [
            ("Ours" if len(ours) == 1 else f"Ours: {_agents(study, agents)}", budget)
            for budget, agents in ours.items()
        ] + [(original.name, original.budget) for original in theirs]
        rows += under_topic(study.title, [[name, *_cells(budget)] for name, budget in named])
        cited |= bool(theirs)
    table = floating_table(["Runs", "Tasks", "Seeds", "Length of a run", "Network"], rows, "L{0.41}rrrl")
    seeds = {len(runs) for study in studies for runs in study.cells.values()}
    return {
        "budgets": table,
        "has.originals": flag(cited),
        "has.one_seed": flag(1 in seeds),
        "has.few_seeds": flag(any(1 < count < ENOUGH_SEEDS for count in seeds)),
        "enough_seeds": number(ENOUGH_SEEDS),
    }


def _agents(study: Study, agents: Sequence[str]) -> str:
    return (
        listing(map(study.label, agents))
        if len(agents) <= MOST_NAMED_AGENTS
        else counted(len(agents), "agent")
    )


def _cells(budget: Budget) -> list[str]:
    network = budget.network
    return [
        number(budget.tasks),
        number(budget.seeds) if budget.seeds else "--",
        counted(budget.length, "frame" if budget.on_atari else "step"),
        ENCODERS[network.encoder] + ", ".join(map(str, network.hidden_sizes)) if network else "--",
    ]


def _gaps(study: Study, originals: Sequence[Original]) -> Iterator[str]:
    """A sentence for each way in which our runs differ from the originals."""
    pairs = [Pair(each, *ours) for each in originals for ours in budgets(each.ours).items()]

    def whom(chosen: Sequence[Pair]) -> str:
        return _agents(study, list(dict.fromkeys(agent for pair in chosen for agent in pair.agents)))

    if short := [pair for pair in pairs if pair.share < 1]:
        shares = percent_span([pair.share for pair in short])
        yield (
            f"Runs that are {shares} as long as those of {_cited(short)} show an earlier stage of learning,"
            " and can neither confirm nor refute where theirs end."
        )
    if longer := [pair for pair in pairs if pair.share > 1]:
        yield f"Runs that are longer than those quoted from {_cited(longer)} do not compare on equal terms."
    if other := [pair for pair in pairs if pair.budget.network not in (None, pair.original.budget.network)]:
        yield (
            f"Our network for {whom(other)} is not that of {_cited(other)}, which could by itself explain"
            " a different result."
        )
    if fewer := [pair for pair in pairs if len(pair.original.ours.envs) < pair.original.budget.tasks]:
        yield (
            f"For {whom(fewer)} we have fewer {task_noun(study)}s than {_cited(fewer)}, and so cannot speak"
            " of their whole set."
        )


def _unread_pixels(study: Study) -> Iterator[str]:
    """A sentence for each way in which encoders miss the edges of their frames."""
    cropped: dict[tuple[int, int], list[tuple[str, str]]] = {}
    for agent, env in study.cells:
        settings = study.settings(agent, env)
        if settings.protocol and settings.algorithm != "own":
            size = settings.protocol.screen_size
            if (read := side_read(settings.encoder, size)) < size:
                cropped.setdefault((read, size), []).append((agent, env))
    for (read, size), cells in cropped.items():
        agents = list(dict.fromkeys(agent for agent, _ in cells))
        whose = "" if agents == study.agents else f" of {_agents(study, agents)}"
        blind = read / size <= BREAKOUT_PADDLE_TOP and any(study.games[env] == "breakout" for _, env in cells)
        paddle = ", and with them the paddle in Breakout" if blind else ""
        yield (
            f"The encoder{whose} reads only the first {number(read)} of a frame's {number(size)} rows and"
            f" columns, so it misses the bottom and right edges{paddle}."
        )


def _cited(pairs: Iterable[Pair]) -> str:
    return listing(dict.fromkeys(rf"\citet{{{pair.original.citation}}}" for pair in pairs))
