"""The section `startup`: how long commands take before they do anything."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import made_up, ours
from benchmarks.output import figure, is_chosen, note, row, spread, start_table
from benchmarks.processes import DOUBLEQ, run_child
from benchmarks.workloads import TYPICAL, Workload
from doubleq.experiment.config import Config
from doubleq.experiment.plan import plan
from doubleq.resources import resource

# Torch keeps its precompiled headers under TMPDIR, whatever its own variable says.
CACHE_VARIABLES = ("XDG_CACHE_HOME", "TORCHINDUCTOR_CACHE_DIR", "TMPDIR")


def run(options: Namespace) -> None:
    start_table(
        "Start-up",
        f"The median of {options.repeats} turns, but for a cold start, which is timed once. Training is timed"
        " from the start of its process to the end of its first update, with the fewest steps before that.",
        *("Command", "Seconds", "Over turns"),
    )
    if is_chosen(name := "`doubleq --help`", options.only):
        _print_row(name, lambda: run_child([*DOUBLEQ, "--help"]).seconds, options.repeats)
    for scale in ("desk", "full"):
        if is_chosen(name := f"`snakemake` with nothing to do, {scale} scale", options.only):
            _time_idle_snakemake(name, scale, options.repeats)
    for workload in TYPICAL:
        if is_chosen(workload.name, options.only):
            _time_first_update(workload.changed(*options.assignments), options.repeats)


def _print_row(name: str, measure: Callable[[], float], repeats: int) -> None:
    turns = []
    for turn in range(1, repeats + 1):
        turns.append(measure())
        note(f"turn {turn}, {name}: {figure(turns[-1])} s")
    row(name, figure(median(turns)), spread(turns))


def _time_idle_snakemake(name: str, scale: str, repeats: int) -> None:
    snakemake = (sys.executable, "-m", "snakemake", "--snakefile", resource("Snakefile"))
    command = [*snakemake, "--config", f"scale={scale}"]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        made_up.mark_all_done(plan(Config(scale=scale)), folder / "results")
        # A real run would set about training if a marker were missing.
        if "Nothing to be done" not in run_child([*command, "--dry-run"], cwd=folder).output:
            sys.exit(f"snakemake finds work to do at the {scale} scale")
        _print_row(name, lambda: run_child(command, cwd=folder).seconds, repeats)


def _time_first_update(workload: Workload, repeats: int) -> None:
    shortest = ours.until_first_update(workload)
    with TemporaryDirectory() as cache:

        def measure() -> float:
            return ours.train(shortest, dict.fromkeys(CACHE_VARIABLES, cache)).seconds_since_launch[-1]

        _print_row(f"{workload.name}: cold", measure, 1)
        _print_row(f"{workload.name}: cached", measure, repeats)
