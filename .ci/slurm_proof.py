"""Runs the smoke scale on SLURM, and cancels one job in mid-training: slurm_proof.py RESULTS

.ci/run then compares RESULTS/smoke/tables/scores.csv with a local run's.
"""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

ROOT = Path(__file__).absolute().parents[1]
# Its updates are the slowest, and all come after its middle snapshot.
CANCELLED = "runs/spr"


def wait_for[Found](
    find: Callable[[], Found | None], workflow: subprocess.Popen[bytes], pause: float
) -> Found:
    while not (found := find()):
        if workflow.poll() is not None:
            sys.exit("the workflow ended before a job could be cancelled")
        time.sleep(pause)
    return found


def trainer_in(folder: Path) -> psutil.Process | None:
    for process in psutil.process_iter(["cmdline"]):
        if {"job", "train", str(folder)} <= set(process.info["cmdline"] or ()):
            return process
    return None


def cancel_midway(results: Path, workflow: subprocess.Popen[bytes]) -> Path:
    log = wait_for(lambda: next((results / CANCELLED).glob("*/*/logs/train.log"), None), workflow, 0.2)
    folder = log.parents[1]
    trainer = wait_for(lambda: trainer_in(folder), workflow, 0.2)
    job = trainer.environ()["SLURM_JOB_ID"]
    wait_for(lambda: len(list(folder.glob("snapshots/*.pt"))) >= 2, workflow, 0.02)
    # It must not finish before SLURM gets to it. SLURM sends SIGCONT ahead of SIGTERM.
    trainer.suspend()
    subprocess.run(["scancel", job], check=True)
    return log


def main(results: Path) -> None:
    results.mkdir(parents=True)
    command = [
        *(sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"),
        *("--profile", ROOT / "profiles/slurm", "--retries", "1", "--until", "aggregate"),
        # Starting Snakemake on the node takes longer than these evaluations, so they share one job.
        *("--groups", "evaluate=evaluations", "--group-components", "evaluations=100", "--cores", "2"),
        # This cluster keeps no accounts.
        *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
        # With no checkpoint by the clock, the run can resume only from one written on SIGTERM.
        *("--config", "scale=smoke", "exact=roulette", "checkpoint_seconds=1e6", f"results={results}"),
    ]
    workflow = subprocess.Popen(command, cwd=results)
    log = cancel_midway(results, workflow)
    if workflow.wait():
        sys.exit("the workflow failed")
    if not (resumed := re.search(r"resuming from step \d+", log.read_text())):
        sys.exit(f"the cancelled job did not resume:\n{log.read_text()}")
    print(f"The cancelled job carried on, {resumed[0]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
