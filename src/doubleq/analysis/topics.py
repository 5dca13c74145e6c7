"""What each exact experiment and each study finds, in the report's order."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from doubleq.analysis.captions import study_values
from doubleq.analysis.claims import Claim, Findings
from doubleq.analysis.exact_sections import analysis_of, in_paper_order, title_of
from doubleq.analysis.scope import scope_values
from doubleq.analysis.study import Study, studies_of
from doubleq.analysis.tables import Tables
from doubleq.analysis.views import VIEWS
from doubleq.manifest import Manifest


class Topic(NamedTuple):
    title: str
    findings: Findings
    # Studies can make the same claim, so outside the report theirs need the title to tell them apart.
    claim_prefix: str = ""
    # A study's name, and those of its views that make claims.
    study: str = ""
    judged_views: Sequence[str] = ()


def topics_of(manifest: Manifest, tables: Tables) -> list[Topic]:
    exact = [Topic(title_of(name), analysis_of(name).findings(tables)) for name in in_paper_order(manifest)]
    return exact + [_topic(study) for study in studies_of(manifest, tables)]


def _topic(study: Study) -> Topic:
    """Keys become `study.<name>.<key>`. A claim that two views make is listed once."""
    values = study_values(study) | scope_values(study)
    claims: dict[str, Claim] = {}
    by_view = {view: VIEWS[view].findings(study) for view in study.views}
    for view, found in by_view.items():
        values |= {f"{view}.{key}": value for key, value in found.values.items()}
        claims |= {claim.key: claim for claim in found.claims}
    prefix = f"study.{study.name}."
    findings = Findings(
        {prefix + key: value for key, value in values.items()},
        [dataclasses.replace(claim, key=prefix + key) for key, claim in claims.items()],
    )
    judged = [view for view, found in by_view.items() if found.claims]
    return Topic(study.title, findings, f"{study.title}: ", study.name, judged)
