"""The calls that set the studies' findings in the abstract and in the closing section."""

from collections.abc import Sequence

from doubleq.analysis.claims_table import tally
from doubleq.analysis.topics import Topic

HEADLINE_VIEWS = ("values", "median", "atari100k", "benchmark")


def summary_values(topics: Sequence[Topic]) -> dict[str, str]:
    """The abstract has each headline from only the first study that judges it, and so stays short."""
    studies = [topic for topic in topics if topic.study]
    firsts = {view: topic.study for topic in reversed(studies) for view in topic.judged_views}
    exact_claims = [claim for topic in topics if not topic.study for claim in topic.findings.claims]
    return {
        "headlines": "".join(
            rf"\showheadline{{{firsts[view]}}}{{{view}}}" for view in HEADLINE_VIEWS if view in firsts
        ),
        "body.scope": "\n".join(
            rf"\showscope{{{topic.study}}}{{{','.join(topic.judged_views)}}}" for topic in studies
        ),
        "claims.exact": tally(exact_claims),
    }
