"""Checks the config, and names what the rules share."""

import shlex
import threading
import time
from contextlib import contextmanager

from doubleq.errors import DoubleqError
from doubleq.experiment.config import user_config
from doubleq.experiment.forecast import Forecast, relative_cost
from doubleq.experiment.keys import manifest_key
from doubleq.experiment.plan import plan
from doubleq.resources import PACKAGE, resource
from doubleq.tex import find_engine


@contextmanager
def one_line_errors():
    try:
        yield
    except DoubleqError as error:
        sys.exit(f"doubleq: {error}")


with one_line_errors():
    USER = user_config(config, workflow.overwrite_configfiles)
    MANIFEST = plan(USER)

EVALUATIONS = {key: planned for key, planned in MANIFEST.evaluations.items() if not planned.published}
RUNS = {planned.folder: planned for planned in EVALUATIONS.values()}
RESULTS = Path(USER.results)
SCALE = RESULTS / USER.scale
REPORT = str(SCALE / "report.pdf")
MANIFEST_FILE = str(SCALE / f"manifest-{manifest_key(MANIFEST)}.json")

# Jobs take one thread each. Their output goes to the terminal and to a log.
JOB = (
    f"PYTHONPATH={shlex.quote(str(PACKAGE.parent))}${{PYTHONPATH:+:$PYTHONPATH}}"
    f" {shlex.quote(sys.executable)} -P -m doubleq job"
)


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


def result_markers(wildcards):
    evaluations = [RESULTS / folder / f"done/evaluate-{key}" for folder, key in EVALUATIONS]
    return evaluations + [RESULTS / folder / "done" for folder in MANIFEST.exact.values()]


def training_cost(wildcards, **_):
    """The longest jobs start first, so that the cores finish together."""
    return round(relative_cost(RUNS[wildcards.run].run.settings))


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
