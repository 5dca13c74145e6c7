"""Tables with a row for each game, or for each agent on each task."""

import textwrap
from collections.abc import Callable, Sequence

import pandas as pd

from doubleq.analysis.latex import LONGEST_UNBROKEN_WORD, escape, floating_table, number
from doubleq.analysis.normalize import published_scores
from doubleq.analysis.paging import even_parts
from doubleq.analysis.study import Study

MOST_COLUMNS = 11
HEADING_WIDTH = 12
# A heading, and the scores by environment.
Column = tuple[str, pd.Series]


def our_columns(study: Study, headings: dict[str, str]) -> list[Column]:
    finals = study.table("final_scores").pivot(index="env", columns="agent", values="value")
    return [(heading, finals[agent]) for agent, heading in headings.items()]


def published_columns(study: Study, table: str, headings: dict[str, str]) -> list[Column]:
    """Those that have a score for at least one of the study's games."""
    scores = published_scores(table).reindex(study.games.values()).set_axis(study.envs)
    return [(heading, scores[name]) for name, heading in headings.items() if scores[name].notna().any()]


def score_table(study: Study, columns: Sequence[Column]) -> str:
    """Columns that do not fit go on in another float."""
    floats = []
    for part in even_parts(columns, MOST_COLUMNS):
        rows = [[escape(study.env_title(env)), *(_cell(each[env]) for _, each in part)] for env in study.envs]
        header = ["Game", *(_stacked(heading) for heading, _ in part)]
        floats.append(floating_table(header, rows, "l" + "r" * len(part)))
    return "".join(floats)


def task_table(
    study: Study, header: Sequence[str], cells: Callable[[str, str], list[str]], noun: str = "Task"
) -> str:
    """`cells(agent, env)` fills the columns of `header`."""
    rows: list[list[str]] = []
    for env in study.envs:
        for index, agent in enumerate(agent for agent in study.agents if (agent, env) in study.cells):
            task = "" if index else r"\addlinespace[3pt]" * bool(rows) + escape(study.env_title(env))
            rows.append([task, rf"\agentcell{{{study.label(agent)}}}", *cells(agent, env)])
    return floating_table([noun, "Agent", *header], rows, "ll" + "r" * len(header))


def _cell(score: float) -> str:
    return number(score, 1 if abs(score) < 1000 else 0)


def _stacked(heading: str) -> str:
    longest_word = min(max(map(len, heading.split()), default=0), LONGEST_UNBROKEN_WORD)
    lines = textwrap.wrap(heading, max(HEADING_WIDTH, longest_word, len(heading) // 8))
    return r"\stacked{" + r"\\".join(map(escape, lines)) + "}"
