"""From tables to figures."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from doubleq.analysis.exact_sections import analysis_of
from doubleq.analysis.study import studies_of
from doubleq.analysis.style import save
from doubleq.analysis.tables import Tables
from doubleq.analysis.views import VIEWS
from doubleq.experiment.folders import replacing_folder
from doubleq.manifest import Manifest


def plot(manifest: Manifest, results: Path) -> None:
    home = manifest.report_folder(results)
    with replacing_folder(home / "figures") as folder:
        for name, figure in _figures(manifest, Tables(home / "tables")):
            save(figure, folder / f"{name}.pdf")


def _figures(manifest: Manifest, tables: Tables) -> Iterator[tuple[str, Figure]]:
    for experiment in manifest.exact:
        yield from analysis_of(experiment).figures(tables).items()
    for study in studies_of(manifest, tables):
        for view in study.views:
            for name, figure in VIEWS[view].figures(study).items():
                yield f"{study.name}-{name}", figure
