"""The section `startup`: how long commands take before they do anything."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import ours
from benchmarks.output import figure, is_chosen, note, row, spread, start_table
from benchmarks.processes import DOUBLEQ, pinned, run_child
from benchmarks.workloads import TYPICAL, Workload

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
        _print_row(name, partial(_seconds_of, [*DOUBLEQ, "--help"]), options.repeats)
    if is_chosen(name := f"`snakemake` with nothing to do, {options.scale} scale", options.only):
        _time_idle_snakemake(name, options)
    for workload in TYPICAL:
        if is_chosen(workload.name, options.only):
            _time_first_update(workload.changed(*options.assignments), options.repeats)


def _print_row(name: str, measure: Callable[[], float], repeats: int) -> None:
    turns = []
    for turn in range(1, repeats + 1):
        turns.append(measure())
        note(f"turn {turn}, {name}: {figure(turns[-1])} s")
    row(name, figure(median(turns)), spread(turns))


def _seconds_of(command: Sequence[object]) -> float:
    start = time.perf_counter()
    run_child(command)
    return time.perf_counter() - start


def _time_idle_snakemake(name: str, options: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        results = (options.results or Path(scratch)).absolute()
        config = ["--configfile", options.configfile.absolute()] if options.configfile else []
        config += ["--config", f"scale={options.scale}", f"results={results}"]
        command = [sys.executable, "-m", "snakemake", *config]
        if not options.results:
            note(f"building the {options.scale} scale")
            with pinned(options.all_cores):
                run_child(command)
        # Unfinished results could set off hours of training.
        dry_run = run_child(
            [*command, "--dry-run", "--workflow-profile", "none", "--rerun-triggers", "mtime"]
        )
        if "Nothing to be done" not in dry_run.stdout + dry_run.stderr:
            sys.exit(f"snakemake still has work to do for the {options.scale} scale in {results}")
        _print_row(name, partial(_seconds_of, command), options.repeats)


def _time_first_update(workload: Workload, repeats: int) -> None:
    shortest = ours.until_first_update(workload)
    with TemporaryDirectory() as cache:

        def measure() -> float:
            return ours.train(shortest, dict.fromkeys(CACHE_VARIABLES, cache)).seconds_since_launch[-1]

        _print_row(f"{workload.name}: cold", measure, 1)
        _print_row(f"{workload.name}: cached", measure, repeats)
