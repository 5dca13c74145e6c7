"""Times doubleq beside its peers and against the machine's limits. docs/performance.md explains the figures.

Markdown tables go to standard output, and each turn's raw figures to standard error.
"""

import argparse
import os
import pkgutil
from pathlib import Path

SECTIONS = {
    "agents": "benchmarks.comparison:headline",
    "wide": "benchmarks.comparison:wide",
    "simulator": "benchmarks.simulator:run",
    "startup": "benchmarks.startup:run",
    "analysis": "benchmarks.analysis:run",
    "replay": "benchmarks.replay:run",
    "cores": "benchmarks.cores:run",
    "precision": "benchmarks.precision:run",
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add, several = parser.add_argument, {"action": "extend", "nargs": "+", "default": []}
    add("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; default: all")
    add("--only", **several, metavar="WORD", help="time only the rows whose name has one of these words")
    add("--repeats", type=int, default=3, metavar="N", help="turns to take the median of; default: 3")
    add("--set", **several, dest="assignments", metavar="KEY=VALUE", help="a setting for our runs")
    add("--seconds", type=float, default=12, metavar="S", help="our timed window; a peer's is a third of it")
    add("--core", type=int, metavar="N", help="the core to pin to; default: the first")
    add("--second-core", type=int, metavar="N", help="for the second job of `cores`; default: the next")
    add("--peers", type=Path, default=Path(".venv/peers"), metavar="DIR", help="their virtual environment")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)!r}")
    if options.repeats < 1 or options.seconds <= 0:
        parser.error("--repeats and --seconds must be positive")
    all_cores = os.sched_getaffinity(0)
    if options.core is None:
        options.core = min(all_cores)
    if options.second_core is None:
        options.second_core = min(all_cores - {options.core}, default=None)
    return options


def main() -> None:
    options = parse_options()
    # Children inherit all this. Libraries read it as they load, so sections are imported afterwards.
    os.sched_setaffinity(0, {options.core})
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for slower_kernels in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(slower_kernels, None)
    for section in options.sections or SECTIONS:
        pkgutil.resolve_name(SECTIONS[section])(options)


if __name__ == "__main__":
    main()
