"""The section `analysis`: `aggregate` and `plot` on made-up records of the full scale."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import made_up
from benchmarks.output import figure, row, start_table
from benchmarks.processes import DOUBLEQ, run_child

SHARES_OF_ENVIRONMENTS = (0.25, 0.5, 1)


def run(options: Namespace) -> None:
    start_table(
        "Analysis",
        "The real jobs, once each, on a quarter, a half and all of each study's environments.",
        *("Runs", "Stage", "Seconds", "Peak MB"),
    )
    with TemporaryDirectory() as scratch:
        for share in SHARES_OF_ENVIRONMENTS:
            manifest = made_up.share_of_full_scale(share)
            for planned in manifest.runs.values():
                made_up.write_run(planned, Path(scratch))
            path = made_up.write_manifest(manifest, Path(scratch))
            for stage in ("aggregate", "plot"):
                child = run_child([*DOUBLEQ, "job", stage, path])
                row(f"{len(manifest.runs):,}", f"`{stage}`", figure(child.seconds), figure(child.megabytes))
