"""One study's runs and tables, in the shapes that its views use."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from doubleq.analysis.latex import escape
from doubleq.analysis.looks import looks_of
from doubleq.analysis.normalize import game_title, human_normalized
from doubleq.analysis.tables import Tables
from doubleq.experiment.views import Cells, cells_of, shared_envs
from doubleq.manifest import Manifest
from doubleq.settings import Settings


class Study:
    def __init__(self, name: str, manifest: Manifest, tables: Tables, cells: Cells | None = None) -> None:
        plan = manifest.studies[name]
        self.name, self.title, self.views, self._tables = name, plan.title, plan.views, tables
        self._manifest, self.cells, self.sweep = manifest, cells or cells_of(plan), plan.sweep
        self.agents = list(dict.fromkeys(agent for agent, _ in self.cells))
        self.games = {env: runs[0].game for (_, env), runs in self.cells.items()}
        self.envs = list(self.games)
        self.looks = looks_of(manifest, self.agents)
        self.base_looks = looks_of(manifest, dict.fromkeys(point.base for point in self.sweep))

    def only(self, agents: Sequence[str], envs: Sequence[str]) -> Study:
        """The part of the study that has these agents on these environments."""
        cells = {
            (agent, env): runs for (agent, env), runs in self.cells.items() if agent in agents and env in envs
        }
        return Study(self.name, self._manifest, self._tables, cells)

    def table(self, name: str) -> pd.DataFrame:
        table = self._tables[name]
        return table[table["study"] == self.name].drop(columns="study")

    def shared_envs(self, *agents: str) -> list[str]:
        return shared_envs(self.cells, *agents)

    def settings(self, agent: str, env: str) -> Settings:
        return self.cells[agent, env][0].run.settings

    def label(self, agent: str) -> str:
        """As LaTeX."""
        return escape(self.looks[agent].label)

    def env_title(self, env: str) -> str:
        game = self.games[env]
        return game_title(game) if game else env

    @cached_property
    def snapshots(self) -> pd.DataFrame:
        """Scores and values, with `normalized`, `bias`, and `time`: frames on Atari, otherwise steps."""
        rows = self.table("scores").merge(self.table("values"))
        rows = rows[rows["agent"].isin(self.agents) & rows["env"].isin(self.envs)]
        protocols = {cell: self.settings(*cell).protocol for cell in self.cells}
        skips = {cell: protocol.frame_skip if protocol else 1 for cell, protocol in protocols.items()}
        return rows.assign(
            time=rows["step"] * [skips[cell] for cell in zip(rows["agent"], rows["env"], strict=True)],
            normalized=human_normalized(rows["score"].set_axis(rows["env"].map(self.games))).to_numpy(),
            bias=rows["value_estimate"] - rows["true_value"],
        )

    @cached_property
    def _last_snapshots(self) -> dict[tuple[str, str], pd.DataFrame]:
        last = self.snapshots.sort_values(["seed", "step"]).groupby(["agent", "env", "seed"]).tail(1)
        return dict(iter(last.groupby(["agent", "env"])))

    def finals(self, column: str, agent: str, envs: Sequence[str]) -> list[np.ndarray]:
        """For each environment, the last snapshot's `column` in the order of the seeds."""
        return [self._last_snapshots[agent, env][column].to_numpy() for env in envs]


def studies_of(manifest: Manifest, tables: Tables) -> list[Study]:
    return [Study(name, manifest, tables) for name in manifest.studies]
