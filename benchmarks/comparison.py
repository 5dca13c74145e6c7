"""The sections `agents` and `wide`: our training beside the peers', and against the machine's limits."""

import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from benchmarks import hardware, ours
from benchmarks.output import ABSENT, figure, is_chosen, note, row, spread, start_table
from benchmarks.peers import train_peer
from benchmarks.work import Work, count_work
from benchmarks.workloads import HEADLINE, PEERS, WIDE, Group, Workload
from doubleq.networks.precision import precision_name
from doubleq.settings import ReplaySettings

SIMULATOR = "bare simulator"
# Only our window has to be long enough to hold a checkpoint.
PEER_SHARE_OF_WINDOW, SIMULATOR_SHARE_OF_WINDOW = 1 / 3, 1 / 10


@dataclass
class Entry:
    """One row. `rates` has a figure a turn for each of our precisions, each peer and the simulator."""

    name: str
    work: Work
    by_precision: dict[str, Workload]  # The default comes first.
    rates: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    @property
    def precision(self) -> str:
        return next(iter(self.by_precision))

    def median_rate(self, who: str) -> float:
        return median(self.rates[who])


def headline(options: Namespace) -> None:
    _compare("Agents", HEADLINE, options)


def wide(options: Namespace) -> None:
    _compare("Inputs not tuned to", WIDE, options)


def _compare(title: str, groups: Sequence[Group], options: Namespace) -> None:
    if not (options.peers / "bin" / "python").exists():
        sys.exit(f"{options.peers} is not the peers' environment; `make bench` installs it")
    start_table(
        title,
        f"Agent steps a second, as the median of {options.repeats} turns. Ratios are to the faster peer, and"
        " TRPO's peer is sb3-contrib. An agent marked * is set against the peers' plain DQN.",
        *("Work", "doubleq", "doubleq in fp32", *PEERS, "Ratio", "Over turns", "Ratio in fp32", "Over turns"),
    )
    finished: list[Entry] = []
    best_gflops: dict[str, float] = defaultdict(float)
    warnings: set[str] = set()
    for group in groups:
        if not (entries := _prepare(group, options)):
            continue
        for turn in range(1, options.repeats + 1):
            warnings.update(_take_turn(turn, entries, group.peers, options))
        for entry in entries:
            _print_ratios(entry, has_own_peer=entry is entries[0])
        for precision in {entry.precision for entry in entries} | {"fp32"}:
            gflops = hardware.best_gflops(precision)
            note(f"products in {precision}: {figure(gflops)} GFLOP/s")
            best_gflops[precision] = max(best_gflops[precision], gflops)
        finished += entries
    for warning in sorted(warnings):
        print(f"\n**Warning:** {warning}.")
    _print_limits(title, finished, best_gflops)


def _prepare(group: Group, options: Namespace) -> list[Entry]:
    chosen = [workload for workload in group.workloads if is_chosen(workload.name, options.only)]
    entries = []
    # The peers take their settings from a run of the first, so any of the others brings it along.
    for workload in dict.fromkeys([group.workloads[0], *chosen]) if chosen else ():
        default = workload.changed(*options.assignments)
        variants = {precision_name(default.resolve().settings): default}
        if group.peers:
            variants.setdefault("fp32", default.changed("precision=fp32"))
        sized = {precision: ours.prepare(each, options.seconds) for precision, each in variants.items()}
        work = count_work(default)
        note(f"{workload.name}: {work}")
        entries.append(Entry(workload.name, work, sized))
    return entries


def _take_turn(turn: int, entries: Sequence[Entry], peers: Sequence[str], options: Namespace) -> list[str]:
    """Adds a figure to each of the entries' rates. Returns whatever makes the comparison less than fair."""
    first, warnings = entries[0], []
    records = []
    for entry in entries:
        for precision, workload in entry.by_precision.items():
            training = ours.train(workload)
            records.append(training.record)
            entry.rates[precision].append(training.rate)
            timed = f"{figure(training.rate)} over {training.window_seconds:.1f} s"
            note(f"turn {turn}, {entry.name}: doubleq in {precision} {timed}")
            if not training.window_has_checkpoint:
                warnings.append(f"{entry.name}: no checkpoint fell due in a window in {precision}")

    rates = {}
    for peer in peers:
        theirs = train_peer(options.peers, peer, records[0], options.seconds * PEER_SHARE_OF_WINDOW)
        note(f"turn {turn}, {first.name}: {peer} {theirs}")
        warnings += [
            f"{first.name}: {peer} has {difference}" for difference in theirs.differences(first.work)
        ]
        rates[peer] = theirs.rate
    run = first.by_precision[first.precision].resolve()
    if isinstance(run.settings, ReplaySettings):
        rates[SIMULATOR] = hardware.simulator_rate(run, options.seconds * SIMULATOR_SHARE_OF_WINDOW)
        note(f"turn {turn}, {first.name}: {SIMULATOR} {figure(rates[SIMULATOR])}")
    for entry in entries:
        for who, rate in rates.items():
            entry.rates[who].append(rate)
    return warnings


def _print_ratios(entry: Entry, *, has_own_peer: bool) -> None:
    precisions = (entry.precision, "fp32")
    rates = [
        figure(entry.median_rate(who)) if who in entry.rates else ABSENT for who in (*precisions, *PEERS)
    ]
    faster = max((peer for peer in PEERS if peer in entry.rates), key=entry.median_rate, default=None)
    ratios = []
    for precision in precisions:
        if faster:
            turns = [we / they for we, they in zip(entry.rates[precision], entry.rates[faster], strict=True)]
            ratios += [figure(entry.median_rate(precision) / entry.median_rate(faster)), spread(turns)]
        else:
            ratios += [ABSENT, ABSENT]
    row(entry.name if has_own_peer else f"{entry.name} *", *rates, *ratios)


def _print_limits(title: str, entries: Sequence[Entry], best_gflops: dict[str, float]) -> None:
    start_table(
        f"{title}, against the limits",
        f"{hardware.SIMULATOR_EXPLANATION} Our share of its rate is the share of our time that it takes."
        " The section `simulator` has that share for the on-policy agents."
        " FLOPs are the model's matrix products and convolutions, acting included. The processor's rate is"
        " its best on a large square product in the same precision.",
        *("Work", "Precision", "doubleq", "Bare simulator", "Share of it"),
        *("MFLOP a step", "GFLOP/s", "The processor's", "Share of it"),
    )
    for entry in entries:
        simulator = entry.median_rate(SIMULATOR) if SIMULATOR in entry.rates else None
        flops = entry.work.flops_per_step
        for precision in entry.by_precision:
            rate, best = entry.median_rate(precision), best_gflops[precision]
            gflops = rate * flops / 1e9
            simulated = (figure(simulator), f"{rate / simulator:.0%}") if simulator else (ABSENT, ABSENT)
            row(
                *(entry.name, precision, figure(rate), *simulated),
                *(figure(flops / 1e6), figure(gflops), figure(best), f"{gflops / best:.0%}"),
            )
