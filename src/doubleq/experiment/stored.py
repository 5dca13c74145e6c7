"""What a results folder, or the archive, already holds of a run."""

from pathlib import Path

from doubleq.records import RunFolder, runs_folder
from doubleq.settings import Run


def folders_of(run: Run, root: Path) -> list[RunFolder]:
    """Of this agent, environment and seed, whatever their settings and code."""
    records = (root / runs_folder(run)).glob(f"seed{run.seed}-*/run.json")
    return [RunFolder(record.parent) for record in sorted(records)]


def snapshots_in(folder: RunFolder) -> list[Path]:
    return list(folder.snapshot(0).parent.glob("*.pt"))
