"""Text, numbers and tables as LaTeX."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from doubleq.analysis.characters import as_latex
from doubleq.analysis.claims import Estimate
from doubleq.analysis.paging import even_parts

LONGEST_UNBROKEN_WORD = 24
ROWS_A_PAGE = 60


def escape(text: str) -> str:
    """LaTeX that prints `text` as it stands."""

    def word(match: re.Match[str]) -> str:
        joint = r"\allowbreak{}" if len(match[0]) > LONGEST_UNBROKEN_WORD else ""
        return joint.join(map(as_latex, match[0]))

    latex = re.sub(r"\S+|\s+", word, unicodedata.normalize("NFC", text))
    # Doubled, these would merge into dashes and quotation marks.
    return re.sub(r"([-',])(?=\1)", r"\1\\kern0pt{}", latex)


def listing(items: Iterable[str]) -> str:
    """A, B and C; with semicolons if an item has a comma of its own."""
    *most, last = list(items) or [""]
    comma, conjunction = ("; ", "; and ") if ", " in "".join([*most, last]) else (", ", " and ")
    return comma.join(most) + conjunction + last if most else last


def counted(count: int, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def flag(condition: object) -> str:
    r"""The digit that the paper's `\when` tests."""
    return "1" if condition else "0"


def number(value: float, decimals: int = 0, *, signed: bool = False) -> str:
    """A number with a true minus sign and thousands separators; a dash if it is missing."""
    if math.isnan(value):
        return "--"
    digits = f"{value:{'+' if signed else ''}z,.{decimals}f}"
    return r"\ensuremath{" + digits.replace(",", "{,}") + "}"


def significant(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, with a power of ten if the number is tiny or huge."""
    if math.isinf(value):
        return rf"\ensuremath{{{'-' if value < 0 else ''}\infty}}"
    if math.isnan(value) or value == 0:
        return number(value)
    mantissa, exponent = f"{value:.1e}".split("e")
    if not -4 <= int(exponent) < 7:
        return rf"\ensuremath{{{mantissa.removesuffix('.0')}{{\times}}10^{{{int(exponent)}}}}}"
    return number(value, max(0, digits - 1 - int(exponent)))


def interval(estimate: Estimate) -> str:
    """The estimate's interval; a dash if the data give none."""
    if math.isnan(estimate.low):
        return "--"
    return rf"\mbox{{[{significant(estimate.low)},}} \mbox{{{significant(estimate.high)}]}}"


def percent_span(shares: Sequence[float]) -> str:
    """From the least to the greatest, or one number if they round alike."""
    ends = [min(shares), max(shares)] if shares else []
    return " to ".join(dict.fromkeys(rf"{significant(100 * end, 2)}\%" for end in ends))


def with_interval(estimate: Estimate) -> str:
    value = significant(estimate.value)
    return value if math.isnan(estimate.low) else f"{value} {interval(estimate)}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str, *, long: bool = False) -> str:
    """A booktabs table of cells that are already LaTeX. A long one breaks across pages."""
    kind = "longtable" if long else "tabular"
    head = " & ".join(header) + r" \\ \midrule" + (r" \endhead" if long else "")
    body = [" & ".join(row) + r" \\" for row in rows]
    opening = rf"\begin{{{kind}}}{{@{{}}{alignment}@{{}}}} \toprule"
    return "\n".join([opening, head, *body, rf"\bottomrule \end{{{kind}}}"])


def under_topic(title: str, rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """`rows` beneath a heading that stays on their page. With no rows there is no heading."""
    headed = [[rf"\tabletopic{{{len(row)}}}{{{escape(title)}}}" + row[0], *row[1:]] for row in rows[:1]]
    return [*headed, *rows[1:]]


def floating_table(header: Sequence[str], rows: Sequence[Sequence[str]], alignment: str) -> str:
    r"""A table for the paper's `\floattab`: one float for each page of rows."""
    parts = (table(header, part, alignment) for part in even_parts(rows, ROWS_A_PAGE))
    return "".join(rf"\tablefloat{{{part}}}" for part in parts)


def long_table(header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> str:
    r"""A table that breaks across pages, under the caption that the paper's `\longtab` gives it."""
    head = r"\toprule " + " & ".join(header) + r" \\ \midrule"
    opening = rf"\begin{{longtable}}{{@{{}}{alignment}@{{}}}}"
    heads = rf"\tablecaption {head} \endfirsthead {head} \endhead \bottomrule \endfoot"
    body = [" & ".join(row) + r" \\" for row in rows]
    return "\n".join([opening, heads, *body, r"\end{longtable}"])


def definitions(values: Mapping[str, str]) -> str:
    r"""The file from which the paper's `\val{key}` reads."""
    return "".join(f"\\defval{{{key}}}{{{value}}}\n" for key, value in values.items())
