"""Where the project's own workflow, config, paper and published records are."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def resource(name: str) -> Path:
    """A wheel carries these inside the package; a checkout has them at its top."""
    packaged = PACKAGE / "pipeline"
    return (packaged if packaged.exists() else PACKAGE.parents[1]) / name
