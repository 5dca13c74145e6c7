"""The table of claims that opens the report, and the verdicts that its prose reads."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import get_args

from doubleq.analysis.claims import Claim, Verdict
from doubleq.analysis.latex import (
    counted,
    escape,
    flag,
    interval,
    listing,
    long_table,
    number,
    significant,
    under_topic,
)
from doubleq.analysis.topics import Topic

VERDICTS = get_args(Verdict)
HEADER = ["Claim", "Source", "Expected", "Measured", "Verdict"]


def claim_values(topics: Sequence[Topic]) -> dict[str, str]:
    claims = [claim for topic in topics for claim in topic.findings.claims]
    rows = [row for topic in topics for row in under_topic(topic.title, _rows(topic.findings.claims))]
    alignment = r"L{0.37}L{0.155}R{0.12}R{0.16}@{\quad}l"
    return {f"verdict.{claim.key}": str(VERDICTS.index(claim.verdict)) for claim in claims} | {
        "claims.any": flag(claims),
        "claims.all": tally(claims),
        "claims.table": long_table(HEADER, rows, alignment),
    }


def tally(claims: Sequence[Claim]) -> str:
    """Such as: 3 claims, with 2 reproduced, 0 contradicted and 1 inconclusive."""
    counts = Counter(claim.verdict for claim in claims)
    verdicts = listing(f"{number(counts[verdict])} {verdict}" for verdict in VERDICTS)
    return f"{counted(len(claims), 'claim')}, with {verdicts}"


def _rows(claims: Sequence[Claim]) -> list[list[str]]:
    return [
        [
            r"\addlinespace[2pt]" * bool(index) + escape(claim.statement),
            escape(claim.source),
            _with_typeset_numbers(claim.expected.text),
            _measured(claim),
            rf"\textcolor{{{claim.verdict}}}{{{claim.verdict}}}",
        ]
        for index, claim in enumerate(claims)
    ]


def _measured(claim: Claim) -> str:
    value, low, high = claim.measured
    if low == high:
        return significant(value, 4)
    beneath = interval(claim.measured) if low < high else "no interval"
    return rf"{significant(value)}\par{{\scriptsize {beneath}}}"


def _with_typeset_numbers(text: str) -> str:
    """True minus signs, and powers of ten in place of `1e-06`."""
    parts = re.split(r"((?<!\w)-?[\d.]+(?:e[-+]\d+)?)", text)
    parts[::2] = map(escape, parts[::2])
    parts[1::2] = (significant(float(part)) if "e" in part else f"${part}$" for part in parts[1::2])
    return "".join(parts)
