"""The section `cores`: two jobs on two cores against one alone, and what the hardware itself gives."""

import multiprocessing
from argparse import Namespace
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

from benchmarks import hardware, ours
from benchmarks.output import figure, is_chosen, note, row, spread, start_table
from benchmarks.processes import pinned
from benchmarks.workloads import PPO, TYPICAL, Workload
from doubleq.networks.precision import precision_name
from doubleq.training.machine import prepare_process

# Both sides of the ratio are ours, so no window has to hold a checkpoint.
JOB_SHARE_OF_WINDOW, CONTROL_SHARE_OF_WINDOW = 1 / 3, 1 / 8

Job = Callable[[], float]


def run(options: Namespace) -> None:
    if options.second_core is None:
        note("`cores` is left out, as it needs a second core")
        return
    prepare_process()
    start_table(
        "Two cores",
        f"Steps or products a second, as the median of {options.repeats} turns. The controls have no agent.",
        *("Work", "One job", "Two jobs together", "Ratio", "Over turns"),
    )
    for workload in TYPICAL:
        if is_chosen(workload.name, options.only):
            sized = ours.prepare(
                workload.changed(*options.assignments), options.seconds * JOB_SHARE_OF_WINDOW
            )
            _print_row(workload.name, partial(_training_rate, sized), options)
    seconds = options.seconds * CONTROL_SHARE_OF_WINDOW
    precision = precision_name(PPO.changed("precision=auto").resolve().settings)
    controls = {
        f"Control: matrix products in {precision}": partial(_product_rate, precision, seconds),
        "Control: bare simulator, Hopper": partial(hardware.simulator_rate, PPO.resolve(), seconds),
    }
    for name, job in controls.items():
        _print_row(name, job, options)


def _training_rate(workload: Workload) -> float:
    return ours.train(workload).rate


def _product_rate(precision: str, seconds: float) -> float:
    return hardware.calls_per_second(
        hardware.products(precision, hardware.PRODUCT_SIZES[0])["torch"], seconds
    )


def _on_core(job: Job, core: int) -> float:
    with pinned({core}):
        return job()


def _total_rate(job: Job, cores: Sequence[int]) -> float:
    # Forked copies of one job start at the same moment, so their windows coincide.
    with ProcessPoolExecutor(len(cores), multiprocessing.get_context("fork")) as pool:
        return sum(pool.map(partial(_on_core, job), cores))


def _print_row(name: str, job: Job, options: Namespace) -> None:
    alone, together = [], []
    for turn in range(1, options.repeats + 1):
        alone.append(_total_rate(job, [options.core]))
        together.append(_total_rate(job, [options.core, options.second_core]))
        note(f"turn {turn}, {name}: {figure(alone[-1])} alone, {figure(together[-1])} together")
    ratios = [two / one for one, two in zip(alone, together, strict=True)]
    one, two = median(alone), median(together)
    row(name, figure(one), figure(two), figure(two / one), spread(ratios))
