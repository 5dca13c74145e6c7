"""The command behind each rule of the workflow."""

import pkgutil
from pathlib import Path

from doubleq.cli.main import label_log
from doubleq.errors import DoubleqError
from doubleq.experiment.keys import exact_key, keys_of, manifest_key
from doubleq.files import locked, write_text
from doubleq.manifest import JobOptions, Manifest, PlannedRun
from doubleq.records import RunFolder
from doubleq.tracking.live import mirroring


def run(rule: str, arguments: list[str]) -> None:
    label_log(rule)
    match rule:
        case "train":
            _train(*arguments)
        case "evaluate":
            _evaluate(*arguments)
        case "exact":
            _exact(*arguments)
        case "manifest":
            _manifest(*arguments)
        case "upload":
            _upload(*arguments)
        case "published":
            _published(*arguments)
        case _:
            _analyse(rule, *arguments)


def _check_unchanged(planned_key: str, current_key: str) -> None:
    """A result must never be filed under the key of other code."""
    if planned_key != current_key:
        raise DoubleqError("the code or config changed after snakemake started; run it again")


def _train(description: str, folder: str, job_options: str) -> None:
    from doubleq.training.loop import train

    planned = PlannedRun.model_validate_json(description)
    label_log(str(planned.run))
    if not planned.kept:
        _check_unchanged(planned.code_key, keys_of(planned.run.settings).code)
    options, records = JobOptions.model_validate_json(job_options), RunFolder(Path(folder))
    with mirroring(records, options.tracking):
        train(
            planned.run,
            records,
            planned.code_key,
            wait=True,  # The trainer of a killed snakemake may still be at work here.
            checkpoint_seconds=options.checkpoint_seconds,
            device=options.device,
        )


def _evaluate(description: str, folder: str, job_options: str) -> None:
    from doubleq.training.evaluation import evaluate

    planned = PlannedRun.model_validate_json(description)
    label_log(str(planned.run))
    _check_unchanged(planned.evaluation_key, keys_of(planned.run.settings).evaluation)
    records = RunFolder(Path(folder))
    with mirroring(records, JobOptions.model_validate_json(job_options).tracking):
        evaluate(planned.run, records, planned.evaluation_key, wait=True)


def _exact(scale: str, folder: str) -> None:
    from doubleq.seeds import named_stream

    name, _, key = Path(folder).name.rpartition("-")
    label_log(name)
    smoke = scale == "smoke"
    _check_unchanged(key, exact_key(name, smoke))
    with locked(Path(folder), wait=True):
        tables = pkgutil.resolve_name(f"doubleq.exact.experiments.{name}:run")(
            named_stream("exact", name), smoke
        )
        for table, frame in tables.items():
            write_text(Path(folder, f"{table}.csv"), frame.to_csv(index=False))


def _manifest(config: str, output: str) -> None:
    from doubleq.experiment.config import Config
    from doubleq.experiment.plan import plan

    manifest, path = plan(Config.model_validate_json(config)), Path(output)
    _check_unchanged(path.stem.rpartition("-")[2], manifest_key(manifest))
    with locked(path.parent, wait=True):
        # With only one manifest there, going back to an earlier config rebuilds the report too.
        for other in path.parent.glob("manifest-*.json"):
            other.unlink()
        write_text(path, manifest.model_dump_json())


def _upload(manifest_file: str, job_options: str) -> None:
    from doubleq.tracking.upload import upload_results

    path = Path(manifest_file)
    tracking = JobOptions.model_validate_json(job_options).tracking
    upload_results(Manifest.model_validate_json(path.read_bytes()), path.parent.parent, tracking)


def _published(config: str) -> None:
    from doubleq.experiment.archive_plan import plan_archive
    from doubleq.experiment.config import Config

    user = Config.model_validate_json(config)
    with locked(Path(user.archive), wait=True):
        manifest = plan_archive(user)
        for stage in ("aggregate", "plot", "report"):
            _run_stage(stage, manifest, Path(user.archive))


def _analyse(stage: str, manifest_file: str) -> None:
    path = Path(manifest_file)
    with locked(path.parent, wait=True):
        _run_stage(stage, Manifest.model_validate_json(path.read_bytes()), path.parent.parent)


def _run_stage(stage: str, manifest: Manifest, results: Path) -> None:
    pkgutil.resolve_name(f"doubleq.analysis.{stage}:{stage}")(manifest, results)
