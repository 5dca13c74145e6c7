"""From records to tidy tables."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from doubleq.analysis.collect import RunSummary, check_simulators, summarize
from doubleq.analysis.run_tables import run_tables
from doubleq.analysis.study import studies_of
from doubleq.analysis.tables import Tables
from doubleq.analysis.topics import topics_of
from doubleq.analysis.views import VIEWS
from doubleq.errors import DoubleqError
from doubleq.experiment.folders import replacing_folder
from doubleq.manifest import Manifest

RUN_COLUMNS = ["study", "agent", "env", "seed"]
SCORE_COLUMNS = [*RUN_COLUMNS, "step", "score"]
VALUE_COLUMNS = [*RUN_COLUMNS, "step", "value_estimate", "true_value", "valued_states"]
CLAIM_COLUMNS = ["claim", "source", "expected", "measured", "low", "high", "verdict"]


def aggregate(manifest: Manifest, results: Path) -> None:
    summaries = {key: summarize(planned, results) for key, planned in manifest.evaluations.items()}
    members = {
        name: [summaries[planned.folder, planned.evaluation_key] for planned in study.runs]
        for name, study in manifest.studies.items()
    }
    for name, runs in members.items():
        check_simulators(name, runs)
    with replacing_folder(manifest.report_folder(results) / "tables") as folder:
        tables = Tables(folder)
        _write_runs(members, tables)
        # Times differ between trainings, so they go only into a report that shows them anyway.
        if any("wall_clock" in study.views for study in manifest.studies.values()):
            hours = {run.planned.folder: run.core_hours for run in summaries.values()}
            tables.write("compute", pd.DataFrame(hours.items(), columns=["folder", "core_hours"]))
        for experiment in manifest.exact.values():
            _copy_tables(results / experiment, folder)
        _write_by_study(
            {name: run_tables(study, members[name], results) for name, study in manifest.studies.items()},
            tables,
        )
        _write_estimates(manifest, tables)
        _write_claims(manifest, tables)


def _write_runs(members: dict[str, list[RunSummary]], tables: Tables) -> None:
    runs: list[dict[str, Any]] = []
    snapshots: list[dict[str, Any]] = []
    for study, summaries in members.items():
        for summary in summaries:
            run = summary.planned.run
            names = {"study": study, "agent": run.agent, "env": run.env, "seed": run.seed}
            runs.append(names | summary.provenance)
            snapshots += [names | row for row in summary.snapshots.to_dict("records")]
    tables.write("runs", pd.DataFrame(runs, columns=None if runs else RUN_COLUMNS))
    tables.write("scores", pd.DataFrame(snapshots, columns=SCORE_COLUMNS))
    tables.write("values", pd.DataFrame(snapshots, columns=VALUE_COLUMNS))


def _copy_tables(experiment: Path, folder: Path) -> None:
    paths = sorted(experiment.glob("*.csv"))
    if not paths:
        raise DoubleqError(f"{experiment} holds no tables; delete it to run that experiment again")
    for path in paths:
        shutil.copyfile(path, folder / path.name)


def _write_estimates(manifest: Manifest, tables: Tables) -> None:
    estimates = {
        study.name: [named for view in study.views for named in VIEWS[view].estimate(study).items()]
        for study in studies_of(manifest, tables)
    }
    _write_by_study(estimates, tables)


def _write_by_study(made: Mapping[str, Iterable[tuple[str, pd.DataFrame]]], tables: Tables) -> None:
    """Studies' tables of the same name go into one file."""
    parts: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for study, named_tables in made.items():
        for name, table in named_tables:
            parts[name][study] = table
    for name, by_study in parts.items():
        tables.write(name, pd.concat(by_study, names=["study"]).reset_index("study"))


def _write_claims(manifest: Manifest, tables: Tables) -> None:
    rows = [
        (
            topic.claim_prefix + claim.statement,
            claim.source,
            claim.expected.text,
            *claim.measured,
            claim.verdict,
        )
        for topic in topics_of(manifest, tables)
        for claim in topic.findings.claims
    ]
    tables.write("claims", pd.DataFrame(rows, columns=CLAIM_COLUMNS))
