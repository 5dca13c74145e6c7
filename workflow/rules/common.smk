"""Checks the config, and names what the rules share."""

import functools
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


@contextmanager
def one_line_errors():
    try:
        yield
    except DoubleqError as error:
        sys.exit(f"doubleq: {error}")


def planned_here():
    from doubleq.experiment.plan import plan  # Loads the simulators, which a cluster's node can skip.

    user = typed_config(ASSIGNMENTS, workflow.overwrite_configfiles)
    return user, plan(user)


ASSIGNMENTS = workflow.config_settings.config_args
with one_line_errors():
    USER, MANIFEST = (workflow.remote_exec and cluster.handed_over()) or planned_here()

EVALUATIONS = {key: planned for key, planned in MANIFEST.evaluations.items() if not planned.published}
RUNS = {planned.folder: planned for planned in EVALUATIONS.values()}
RESULTS = Path(USER.results)
SCALE = RESULTS / USER.scale
REPORT = str(SCALE / "report.pdf")
MANIFEST_FILE = str(SCALE / f"manifest-{manifest_key(MANIFEST)}.json")
UPLOADED = str(SCALE / f"uploaded-{short_hash(USER.job_options().tracking.model_dump())}")
ARCHIVE = Path(USER.archive)
# What the jobs need, for Snakemake's records. They run in the Python that runs Snakemake.
ENVIRONMENT = str(resource("environment.yml"))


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
    return RUNS[wildcards.run].model_dump_json()


def planned_evaluation(wildcards):
    return EVALUATIONS[wildcards.run, wildcards.key].model_dump_json()


def job_options(wildcards):
    return USER.job_options(MANIFEST.studies_of[wildcards.run]).model_dump_json()


def run_folder(wildcards):
    return str(RESULTS / wildcards.run)


@functools.cache
def markers_to_check():
    """Snakemake spends a millisecond or so on each job, finished or not, and the full scale has 8,000.

    So the newest of the finished stands for them all, unless they are to be forced, listed or reported on.
    """
    markers = [RESULTS / folder / f"done/evaluate-{key}" for folder, key in EVALUATIONS]
    markers += [RESULTS / folder / "done" for folder in MANIFEST.exact.values()]
    if not workflow.execution_settings or workflow.dag_settings.forceall or workflow.dag_settings.forcerun:
        return markers
    times = {marker: marker.stat().st_mtime_ns for marker in markers if marker.exists()}
    newest = max(times, key=times.get, default=None)
    return [marker for marker in markers if marker not in times or marker == newest]


def result_markers(wildcards):
    return markers_to_check()


def archive_config():
    return with_defaults(USER, scale=archive.SCALE)


def by_folder(folders):
    return {RESULTS / folder: RUNS[folder].run for folder in folders}


def prepare_jobs(jobs):
    """Finds what would stop these jobs before any of them starts."""
    names = {each.rule.name for each in jobs}
    if "published" in names:
        from doubleq.experiment.archive_plan import plan_archive

        plan_archive(archive_config())
    if names & {"report", "published"}:
        find_engine()
    remote = workflow.non_local_exec
    training = by_folder(each.wildcards.run for each in jobs if each.rule.name == "train")
    capacity.check_fits(training, USER, workflow.nodes or workflow.cores, cluster=remote)
    if remote:
        paths = [Path.cwd(), RESULTS, workflow.main_snakefile, *workflow.overwrite_configfiles]
        cluster.check_submittable([*paths, *ASSIGNMENTS])
        cluster.hand_over(USER, MANIFEST, Path(".snakemake", "plans"))


def show_time_left():
    forecast = Forecast(RUNS.values(), RESULTS)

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
