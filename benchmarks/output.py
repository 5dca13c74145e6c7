"""Prints each figure as soon as it is known, so that a stopped run loses nothing."""

import re
import sys
from collections.abc import Sequence

ABSENT = "n/a"


def is_chosen(name: str, words: Sequence[str]) -> bool:
    """Matches whole words, so that `Ant` does not choose `constant`. With none, all is chosen."""
    return not words or any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", name, re.I) for word in words)


def start_table(title: str, explanation: str, *columns: str) -> None:
    print(f"\n## {title}\n\n{explanation}\n")
    row(*columns)
    print("|" + "---|" * len(columns), flush=True)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def note(text: str) -> None:
    print(f"    {text}", file=sys.stderr, flush=True)


def figure(value: float) -> str:
    """At least three significant digits."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def spread(values: Sequence[float]) -> str:
    return f"{figure(min(values))} to {figure(max(values))}"
