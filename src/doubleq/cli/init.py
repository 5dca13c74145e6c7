"""`doubleq init`."""

import logging
import shlex
from pathlib import Path

from doubleq.resources import resource

# Without what `snakemake published` makes on the way to its report.
COPIED = {"profiles": ["**/[!.]*"], "results/published": ["runs/**/[!.]*", "exact/**/[!.]*", "report.pdf"]}
# The rules are not copied, as they must match the code of whichever version is installed.
SNAKEFILE = '''"""Runs the pipeline of the installed doubleq. Rules of your own can follow."""

from doubleq.resources import resource


include: resource("Snakefile")


rule workspace:
    default_target: True
    input:
        rules.all.input,
'''

log = logging.getLogger(__name__)


def init(folder: Path) -> None:
    contents = {folder / "Snakefile": SNAKEFILE.encode()}
    for name, patterns in COPIED.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        sources = sorted(path for pattern in patterns for path in resource(name).glob(pattern))
        for source in filter(Path.is_file, sources):
            contents[folder / name / source.relative_to(resource(name))] = source.read_bytes()
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            if not path.is_file() or path.read_bytes() != content:
                log.warning("kept %s, which differs from doubleq's", path)
    log.info("to build the report: cd %s && snakemake", shlex.quote(str(folder)))
