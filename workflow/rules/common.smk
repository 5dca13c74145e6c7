"""Checks the config, and names what the rules share."""

import functools
import gc
import shlex
import threading
import time
from contextlib import contextmanager

from doubleq.errors import DoubleqError
from doubleq.experiment import archive, capacity, cluster
from doubleq.experiment.config import typed_config, with_defaults
from doubleq.experiment.forecast import Forecast
from doubleq.experiment.keys import manifest_key, short_hash
from doubleq.resources import PACKAGE, resource
from doubleq.tex import find_engine

# Imports and planning make many objects and little garbage, so the usual collections only take time.
gc.set_threshold(100_000)


@contextmanager
def one_line_errors():
    try:
        yield
    except DoubleqError as error:
        sys.exit(f"doubleq: {error}")


ASSIGNMENTS = workflow.config_settings.config_args
SUBMITTED = workflow.remote_exec and cluster.handed_over()
with one_line_errors():
    USER, SUBMITTED_MANIFEST = SUBMITTED or (typed_config(ASSIGNMENTS, workflow.overwrite_configfiles), None)

RESULTS = Path(USER.results)
SCALE = RESULTS / USER.scale
REPORT = str(SCALE / "report.pdf")
UPLOADED = str(SCALE / f"uploaded-{short_hash(USER.job_options().tracking.model_dump())}")
ARCHIVE = Path(USER.archive)
# What the jobs need, for Snakemake's records. They run in the Python that runs Snakemake.
ENVIRONMENT = str(resource("environment.yml"))


@functools.cache
def current_plan():
    """Made when a rule first asks, as `published` has another default scale and plans for itself."""
    if SUBMITTED_MANIFEST:
        return SUBMITTED_MANIFEST
    from doubleq.experiment.plan import plan  # Loads the simulators, which a cluster's node can skip.

    with one_line_errors():
        manifest = plan(USER)
        if workflow.output_settings.dryrun:
            warn_of_shortfall(manifest)
    return manifest


@functools.cache
def evaluations_by_key():
    return {key: planned for key, planned in current_plan().evaluations.items() if not planned.published}


@functools.cache
def runs_by_folder():
    return {planned.folder: planned for planned in evaluations_by_key().values()}


@functools.cache
def keyed_manifest():
    return SCALE / f"manifest-{manifest_key(current_plan())}.json"


def manifest_file(wildcards):
    return keyed_manifest()


def job(arguments, first=""):
    """The shell command of a job. Its output goes to the terminal and to its log.

    A scheduler sends SIGTERM to every process, and may kill the rest once the first has gone. So the shell
    and tee sit it out, until the trainer has written its checkpoint.
    """
    path, python = shlex.quote(str(PACKAGE.parent)), shlex.quote(sys.executable)
    start = f"PYTHONPATH={path}${{PYTHONPATH:+:$PYTHONPATH}} {python} -P -m doubleq job"
    literal = start.replace("{", "{{").replace("}", "}}")
    return f"trap : TERM; {first} {literal} {arguments} 2>&1 | (trap '' TERM PIPE; exec tee {{log:q}} >&2)"


def files_in(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return sorted(str(path) for path in paths if path.suffix in (".py", ".csv", ".tex", ".bib"))


def planned_run(wildcards):
    return runs_by_folder()[wildcards.run].model_dump_json()


def planned_evaluation(wildcards):
    return evaluations_by_key()[wildcards.run, wildcards.key].model_dump_json()


def job_options(wildcards):
    return USER.job_options(current_plan().studies_of[wildcards.run]).model_dump_json()


def run_folder(wildcards):
    return str(RESULTS / wildcards.run)


@functools.cache
def markers_to_check():
    """Snakemake spends a millisecond or so on each job, finished or not, and the full scale has 8,000.

    So the newest of the finished stands for them all, unless they are to be forced, listed or reported on.
    """
    markers = [RESULTS / folder / f"done/evaluate-{key}" for folder, key in evaluations_by_key()]
    markers += [RESULTS / folder / "done" for folder in current_plan().exact.values()]
    if not workflow.execution_settings or workflow.dag_settings.forceall or workflow.dag_settings.forcerun:
        return markers
    times = {marker: marker.stat().st_mtime_ns for marker in markers if marker.exists()}
    newest = max(times, key=times.get, default=None)
    return [marker for marker in markers if marker not in times or marker == newest]


def result_markers(wildcards):
    return markers_to_check()


def archive_config():
    return with_defaults(USER, scale=archive.SCALE)


def warn_of_shortfall(manifest):
    """A dry run has no onstart, and tells a cluster only by its number of jobs."""
    training = {RESULTS / folder: each.run for folder, each in manifest.runs.items() if not each.published}
    at_once = workflow.nodes or workflow.resource_settings.cores or 1
    if problem := capacity.shortfall(training, USER, at_once, cluster=bool(workflow.nodes)):
        print(f"doubleq: warning: {problem}", file=sys.stderr)


def prepare_jobs(jobs):
    """Finds what would stop these jobs before any of them starts."""
    names = {each.rule.name for each in jobs}
    if "published" in names:
        from doubleq.experiment.archive_plan import plan_archive

        plan_archive(archive_config())
    if names & {"report", "published"}:
        find_engine()
    if names == {"published"}:
        return
    remote = workflow.non_local_exec
    folders = [each.wildcards.run for each in jobs if each.rule.name == "train"]
    training = {RESULTS / folder: runs_by_folder()[folder].run for folder in folders}
    capacity.check_fits(training, USER, workflow.nodes or workflow.cores, cluster=remote)
    if remote:
        paths = [Path.cwd(), RESULTS, workflow.main_snakefile, *workflow.overwrite_configfiles]
        cluster.check_submittable([*paths, *ASSIGNMENTS])
        cluster.hand_over(USER, current_plan(), Path(".snakemake", "plans"))
    show_time_left()


def show_time_left():
    forecast = Forecast(runs_by_folder().values(), RESULTS)

    def every_minute():
        while True:
            time.sleep(60)
            if line := forecast.line():
                print(f"[workflow] {line}", file=sys.stderr)

    threading.Thread(target=every_minute, daemon=True).start()


wildcard_constraints:
    run="runs/[^/]+/[^/]+/[^/]+",
    experiment="exact/[^/]+",
    key="[0-9a-f]+",
