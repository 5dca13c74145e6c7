"""Times `doubleq train` beside Stable-Baselines3: one pinned core, equal settings, in turn.

Usage: compare.py PEERS_PYTHON [--repeats N] [--only WORD]. docs/performance.md explains the figures.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from doubleq.records import RunFolder, snapshot_steps

# Stable-Baselines3's DQN always uses Adam and clips its gradient, so ours does too.
NATURE = (
    "dqn ALE/Pong-v5 --scale full --steps 3200 --set learning_starts=400 epsilon_steps=1"
    " replay_capacity=20000 optimizer=adam optimizer_epsilon=1e-8 max_gradient_norm=10"
)
WORKLOADS = {
    "PPO, Hopper, 8 environments": "ppo Hopper-v5 --steps 81920 --set batch_size=64",
    "DQN, Pong, Nature network, 1 environment": NATURE,
    "DQN, Pong, Nature network, 8 environments": f"{NATURE} envs=8",
}


def steps_per_second(marks: list[tuple[float, float]]) -> float:
    """From (step, time) at the end of the first quarter, which warms up, and at the end of the run."""
    (first_step, first_time), (last_step, last_time) = marks
    return (last_step - first_step) / (last_time - first_time)


def time_ours(arguments: str, folder: RunFolder) -> float:
    """Snapshots are written as training goes, so their times are the clock."""
    command = [sys.executable, "-m", "doubleq", "train", *arguments.split(), "--set", "snapshots=4"]
    subprocess.run([*command, "--out", folder.path], check=True, capture_output=True)
    steps = snapshot_steps(folder.read_run())
    return steps_per_second([(step, folder.snapshot(step).stat().st_mtime) for step in (steps[1], steps[-1])])


def time_peer(python: str, folder: RunFolder) -> float:
    record, script = folder.read_record(), Path(__file__).with_name("peer_sb3.py")
    command = [python, str(script), record["env"], json.dumps(record["settings"])]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return steps_per_second([(float(step), float(when)) for step, when in map(str.split, lines)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers_python")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="time only the workloads whose name holds this")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

    print("| Work | doubleq | Stable-Baselines3 | Ratio | Ratio in each turn |\n|---|---|---|---|---|")
    for name, workload in WORKLOADS.items():
        if arguments.only not in name:
            continue
        ours, theirs = [], []
        for _ in range(arguments.repeats):
            with tempfile.TemporaryDirectory() as scratch:
                ours.append(time_ours(workload, RunFolder(Path(scratch))))
                theirs.append(time_peer(arguments.peers_python, RunFolder(Path(scratch))))
        turns = ", ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
        ratio = median(ours) / median(theirs)
        print(f"| {name} | {median(ours):,.0f} | {median(theirs):,.0f} | {ratio:.2f} | {turns} |", flush=True)


if __name__ == "__main__":
    main()
