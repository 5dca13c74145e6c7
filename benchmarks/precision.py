"""The section `precision`: whether bf16 learns as well as fp32, and measures the same overestimation."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.output import figure, is_chosen, note, row, start_table
from benchmarks.processes import DOUBLEQ, ROOT, run_child
from benchmarks.workloads import Workload
from doubleq.analysis.collect import snapshot_means
from doubleq.analysis.intervals import mean_difference
from doubleq.records import RunFolder

# The runs are kept, so that a stopped comparison carries on.
FOLDER = ROOT / "results" / "precision"
SEEDS = range(4)
LATE_SHARE = 0.2
WORKLOADS = (
    Workload("DQN, Ms. Pac-Man, 100,000 steps", "dqn", "ALE/MsPacman-v5", ("steps=100000",)),
    Workload("SAC, HalfCheetah, 40,000 steps", "sac", "HalfCheetah-v5", ("steps=40000",)),
)


def run(options: Namespace) -> None:
    start_table(
        "bf16 against fp32",
        f"{len(SEEDS)} seeds with the desk scale's settings: the training episodes of the last"
        f" {LATE_SHARE:.0%} of the steps, and the last snapshot."
        " The interval is Welch's, at 95%.",
        *("Work", "Quantity", "bf16, by seed", "fp32, by seed", "bf16 less fp32"),
    )
    for workload in WORKLOADS:
        if is_chosen(workload.name, options.only):
            sides = [
                pd.DataFrame([_outcome(workload, precision, seed) for seed in SEEDS])
                for precision in ("bf16", "fp32")
            ]
            for quantity in sides[0]:
                _print_row(workload.name, quantity, *(side[quantity].to_numpy() for side in sides))


def _outcome(workload: Workload, precision: str, seed: int) -> dict[str, float]:
    folder = Path(FOLDER, f"{workload.agent}-{precision}-{seed}")
    settings = [*workload.assignments, f"precision={precision}", "snapshots=1"]
    run_child(
        [*DOUBLEQ, "train", workload.agent, workload.env, "--seed", seed, "--out", folder, "--set", *settings]
    )
    run_child([*DOUBLEQ, "evaluate", folder])
    last = snapshot_means(pd.read_csv(RunFolder(folder).latest_evaluation)).iloc[-1]
    late = pd.read_csv(RunFolder(folder).episodes).query(f"step > {(1 - LATE_SHARE) * last['step']}")
    outcome = {
        "Late training score": late["score"].mean(),
        "Evaluation score": last["score"],
        "Estimate less true value": last["value_estimate"] - last["true_value"],
    }
    note(f"{folder.name}: { {name: figure(value) for name, value in outcome.items()} }")
    return outcome


def _print_row(name: str, quantity: str, bf16: np.ndarray, fp32: np.ndarray) -> None:
    value, low, high = mean_difference([bf16], [fp32])
    by_seed = ("; ".join(map(figure, side)) for side in (bf16, fp32))
    row(name, quantity, *by_seed, f"{figure(value)} [{figure(low)}, {figure(high)}]")
