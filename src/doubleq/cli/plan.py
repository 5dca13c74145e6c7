"""`doubleq plan`."""

import functools
import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from doubleq.cli.options import given_config
from doubleq.errors import DoubleqError
from doubleq.experiment import capacity, costs
from doubleq.experiment.config import Config
from doubleq.experiment.costs import REPORT_COST, Cost, in_units
from doubleq.experiment.plan import plan as plan_runs
from doubleq.experiment.schedule import simulate
from doubleq.experiment.status import Status, known_episode_steps, status_of
from doubleq.manifest import PlannedRun
from doubleq.records import RunFolder

MOST_ENVS_NAMED = 3
# Each is a run's folder and its evaluation's key.
Key = tuple[str, str]


def plan(configfile: Path | None, config: list[str], cores: int | None) -> None:
    if cores is not None and cores < 1:
        raise DoubleqError(f"--cores must be 1 or more, not {cores}")
    user = given_config(configfile, config)
    cores, results = cores or _usable_cores(), Path(user.results)
    manifest = plan_runs(user)
    evaluations = manifest.evaluations
    statuses = {key: status_of(planned, results) for key, planned in evaluations.items()}
    due = {
        key: evaluations[key] for key in statuses if statuses[key] not in (Status.FINISHED, Status.PUBLISHED)
    }
    exact = [name for name, folder in manifest.exact.items() if not (results / folder / "done").exists()]

    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(statuses.values()).items())
    print(f"Runs at the {user.scale} scale: {counts or 'none'}")
    print(f"Exact experiments to run: {', '.join(exact) or 'none'}")
    runs = {results / planned.folder: planned.run for planned in due.values()}
    if problem := capacity.shortfall(runs, user, cores):
        print(f"Warning: {problem}")
    if not due and not exact:
        return

    left, memory = capacity.costs_left(runs, user), capacity.machine_memory()
    resumed = {key[0]: _checkpoint_step(results / key[0]) for key in due if statuses[key] is Status.RESUMES}
    jobs, evaluating = _timed_jobs(due, left, resumed, user, cores) if due else ({}, 0)
    reasons = {
        key: f"resumes from step {resumed[key[0]]:,}" if key[0] in resumed else statuses[key] for key in due
    }
    _print_runs(due, reasons, jobs)

    everything = [*jobs.values(), *[costs.exact_cost(user.scale)] * len(exact)]
    seconds, peak = simulate(everything, cores, memory)
    lasting, passing = capacity.disk_needed(left, cores, memory)
    total = sum(job.seconds for job in everything) + REPORT_COST.seconds
    print(f"\nCore-hours   {total / 3600:,.2f}")
    print(f"Evaluation   {evaluating / total:.0%} of those")
    print(f"Wall time    {_duration(seconds + REPORT_COST.seconds)} with --cores {cores}")
    print(f"Peak memory  {in_units(peak)} of {in_units(memory)}")
    print(
        f"Disk         {in_units(lasting + REPORT_COST.disk)}, and up to {in_units(passing)} of checkpoints;"
        f" {in_units(capacity.free_disk(results))} is free"
    )


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _checkpoint_step(folder: Path) -> int:
    from doubleq.training import storage

    return int(storage.load(RunFolder(folder).checkpoint)["agent"]["steps"])


def _timed_jobs(
    due: Mapping[Key, PlannedRun],
    left: Mapping[Path, Cost],
    resumed: Mapping[str, int],
    user: Config,
    cores: int,
) -> tuple[dict[Key, Cost], float]:
    """Each run's training and evaluation as one job, and the seconds of all evaluation.

    A run that cannot be timed keeps its rough times.
    """
    from doubleq.training.timing import shortened
    from doubleq.training.timing_cache import timings_of

    memory, untrained = capacity.machine_memory(), dict(left)
    needs = {key: costs.training_cost(shortened(planned.run)).memory for key, planned in due.items()}
    fitting = {key: due[key] for key in due if needs[key] <= memory}
    timings = timings_of(fitting, user.device, max(1, min(cores, memory // max(needs.values()))))
    lengths = functools.cache(lambda run: known_episode_steps(run, user))
    jobs, all_evaluating = {}, 0.0
    for key, planned in due.items():
        run, timing = planned.run, timings.get(key)
        # A run that is evaluated in two ways is trained once.
        training = untrained.pop(Path(user.results, planned.folder), Cost(0, 0))
        evaluation = costs.evaluation_cost(run)
        seconds, evaluating = training.seconds, evaluation.seconds
        if timing:
            episode_steps = lengths(run.model_copy(update={"seed": 0}))
            evaluating = timing.start + costs.evaluation_steps(run, episode_steps) * timing.evaluation_step
            if training.seconds:
                steps = run.settings.steps - resumed.get(planned.folder, 0)
                learning = min(steps, costs.learning_steps(run.settings))
                seconds = (
                    timing.start + learning * timing.learning_step + (steps - learning) * timing.idle_step
                )
        jobs[key] = Cost(
            seconds + evaluating, max(training.memory, evaluation.memory), training.disk + evaluation.disk
        )
        all_evaluating += evaluating
    return jobs, all_evaluating


def _print_runs(due: Mapping[Key, PlannedRun], reasons: Mapping[Key, str], jobs: Mapping[Key, Cost]) -> None:
    """One row for the runs of an agent that have the same length and reason."""
    groups: dict[tuple[str, int, str], list[Key]] = defaultdict(list)
    for key, planned in due.items():
        groups[planned.run.agent, planned.run.settings.steps, reasons[key]].append(key)
    rows = [("Agent", "Environments", "Steps", "Runs", "Why", "Time each", "Memory each", "Disk each")]
    for (agent, steps, reason), keys in groups.items():
        envs = list(dict.fromkeys(due[key].run.env for key in keys))
        named = ", ".join(envs) if len(envs) <= MOST_ENVS_NAMED else f"{envs[0]} and {len(envs) - 1} more"
        time = _duration(sum(jobs[key].seconds for key in keys) / len(keys))
        memory, disk = max(jobs[key].memory for key in keys), max(jobs[key].disk for key in keys)
        rows.append(
            (agent, named, f"{steps:,}", str(len(keys)), reason, time, in_units(memory), in_units(disk))
        )
    if groups:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print("", *("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows), sep="\n")


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
