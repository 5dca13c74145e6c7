"""Where the project's own workflow, config, experiments, paper and published records are."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def exact_experiments() -> list[str]:
    """Their names, found without importing them."""
    return sorted(path.stem for path in (PACKAGE / "exact" / "experiments").glob("[!_]*.py"))


def resource(name: str) -> Path:
    """A wheel carries these inside the package; a checkout has them at its top."""
    packaged = PACKAGE / "pipeline"
    return (packaged if packaged.exists() else PACKAGE.parents[1]) / name
