"""Cuts a study down to some of its agents."""

from collections.abc import Container

from doubleq.errors import DoubleqError
from doubleq.experiment.views import check_views
from doubleq.manifest import PlannedStudy


def without(study: PlannedStudy, agents: Container[str]) -> PlannedStudy | None:
    """Without any run of these agents or of their swept variants, and with the views that the rest can fill.

    None if nothing is left to show.
    """
    bases = {point.agent: point.base for point in study.sweep}
    runs = tuple(each for each in study.runs if bases.get(each.run.agent, each.run.agent) not in agents)
    sweep = tuple(point for point in study.sweep if point.base not in agents)

    def fills(view: str) -> bool:
        try:
            check_views(PlannedStudy(title=study.title, views=(view,), runs=runs, sweep=sweep))
        except DoubleqError:
            return False
        return True

    views = tuple(filter(fills, study.views)) if runs else ()
    return PlannedStudy(title=study.title, views=views, runs=runs, sweep=sweep) if views else None
