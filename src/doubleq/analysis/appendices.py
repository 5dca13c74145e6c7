"""The generated lists of hyperparameters, compute and provenance."""

import json
from typing import Any

import pandas as pd

from doubleq.analysis.captions import commit_name, machines, processors, tasks
from doubleq.analysis.latex import escape, flag, floating_table, listing, number, under_topic
from doubleq.analysis.study import Study
from doubleq.analysis.tables import Tables
from doubleq.settings import Settings

OWN_CODE = ("agent_class", "env_factory")


def hyperparameters(studies: list[Study]) -> str:
    r"""An `\item` for each agent's settings. Most are given as changes to the nearest earlier item."""
    uses: dict[tuple[str, Settings], dict[Study, list[str]]] = {}
    for study in studies:
        for agent, env in study.cells:
            uses.setdefault((agent, study.settings(agent, env)), {}).setdefault(study, []).append(env)
    earlier: list[dict[str, Any]] = []
    items = []
    for (agent, settings), places in uses.items():
        flat = pd.json_normalize(settings.model_dump(mode="json")).to_dict("records")[0]
        flat = {key: value for key, value in flat.items() if value or key not in OWN_CODE}
        label = next(iter(places)).label(agent)
        where = listing(_place(study, agent, envs) for study, envs in places.items())
        items.append(rf"\item\textbf{{{label}}} in {where}. {_changes(flat, earlier)}")
        earlier.append(flat)
    return "\n".join(items)


def _place(study: Study, agent: str, envs: list[str]) -> str:
    everywhere = envs == study.shared_envs(agent)
    return rf"\S\ref{{sec:study-{study.name}}}" + ("" if everywhere else f" ({tasks(study, envs)})")


def _changes(settings: dict[str, Any], earlier: list[dict[str, Any]]) -> str:
    differences = {
        item: {key: value for key, value in settings.items() if key not in other or other[key] != value}
        for item, other in enumerate(earlier, 1)
        if other.keys() <= settings.keys() and other["algorithm"] == settings["algorithm"]
    }
    if not differences:
        return _assignments(settings) + "."
    item, changed = min(differences.items(), key=lambda pair: len(pair[1]))
    return f"As item {item}, with {_assignments(changed)}." if changed else f"As item {item}."


def _assignments(settings: dict[str, Any]) -> str:
    def name(key: str) -> str:
        # Part by part, as `escape` would let a long name break anywhere.
        return ".".join(map(escape, key.split(".")))

    return "; ".join(rf"\texttt{{{name(key)}}}~{_spelled(value)}" for key, value in settings.items())


def _spelled(value: Any) -> str:
    if type(value) is int:
        return number(value)
    if value is None:
        return "none"
    return escape(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def compute_values(studies: list[Study], tables: Tables) -> dict[str, str]:
    """A row for each agent of each study, and totals that count a run once however many studies share it."""
    timed = "compute" in tables
    runs = tables["runs"].merge(tables["compute"]) if timed else tables["runs"]

    def cells(part: pd.DataFrame) -> list[str]:
        hours = [number(part["core_hours"].sum(), 2)] if timed else []
        return [number(len(part)), number(part["steps"].sum()), *hours]

    header = ["Agent", "Runs", "Steps", *["Core-hours"] * timed, "Machine"]
    rows = []
    for study in studies:
        own = runs[runs["study"] == study.name]
        by_agent = [
            [rf"\agentcell{{{study.label(str(agent))}}}", *cells(part), listing(machines(part))]
            for agent, part in own.groupby("agent", sort=False)
        ]
        rows += under_topic(study.title, by_agent)
        if len(study.agents) > 1 and len(studies) > 1:
            rows.append([r"\emph{All}", *cells(own), ""])
    rows.append([r"\midrule Total", *cells(runs.drop_duplicates("folder")), ""])
    return {
        "compute": floating_table(header, rows, "L{0.28}" + "r" * (len(header) - 2) + "L{0.33}"),
        "compute.timed": flag(timed),
        "compute.shared": flag(runs["folder"].duplicated().any()),
    }


def provenance(runs: pd.DataFrame) -> str:
    """Under each set of packages, a row for each combination of commit and machine."""
    runs = runs.drop_duplicates("folder").fillna({"commit": "unknown"}).assign(processor=processors)
    columns = ["commit", "processor", "device", "precision", "compiled"]
    rows = []
    for versions, alike in runs.groupby("versions"):
        by_machine = []
        for (commit, *machine, compiled), group in alike.groupby(columns, dropna=False):
            counts = [len(group), group["kept"].sum(), group["published"].sum()]
            described = ", ".join([*map(str, machine), "compiled" if compiled else "eager"])
            by_machine.append([*map(number, counts), commit_name(commit), escape(described)])
        packages = [package.replace(" ", "\N{NO-BREAK SPACE}") for package in str(versions).split(", ")]
        rows += under_topic(", ".join(packages), by_machine)
    return floating_table(["Runs", "Kept", "Published", "Commit", "Machine"], rows, "rrrlL{0.45}")
