"""From tables to figures."""

from pathlib import Path

from matplotlib.figure import Figure

from doubleq.analysis.exact_sections import analysis_of
from doubleq.analysis.study import studies_of
from doubleq.analysis.style import save
from doubleq.analysis.tables import Tables
from doubleq.analysis.views import VIEWS
from doubleq.experiment.folders import replacing_folder
from doubleq.manifest import Manifest

PREVIEW_DOTS_PER_INCH = 160


def plot(manifest: Manifest, results: Path) -> None:
    home = manifest.report_folder(results)
    tables, first_figures = Tables(home / "tables"), dict[str, Figure]()
    with replacing_folder(home / "figures") as folder:
        for experiment in manifest.exact:
            for name, figure in analysis_of(experiment).figures(tables).items():
                save(figure, folder / f"{name}.pdf")
        for study in studies_of(manifest, tables):
            for view in study.views:
                for name, figure in VIEWS[view].figures(study).items():
                    save(figure, folder / f"{study.name}-{name}.pdf")
                    first_figures.setdefault(study.name, figure)
    # A README cannot show a PDF.
    if manifest.of_archive:
        with replacing_folder(home / "previews") as folder:
            for name, figure in first_figures.items():
                figure.savefig(folder / f"{name}.png", dpi=PREVIEW_DOTS_PER_INCH)
