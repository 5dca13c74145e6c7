"""The critics of DDPG and TD3 against the true return: Figure 1 of Fujimoto et al. (2018)."""

import pandas as pd
from matplotlib.figure import Figure

from doubleq.analysis.claims import Findings
from doubleq.analysis.drawing import pages
from doubleq.analysis.study import Study
from doubleq.analysis.views import values
from doubleq.analysis.views.double_claims import DDPG_AND_TD3, bias_claims


def _of_the_pair(study: Study) -> Study:
    return study.only(DDPG_AND_TD3.agents, study.shared_envs(*DDPG_AND_TD3.agents))


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    return {"critic_curves": values.value_curves(_of_the_pair(study))}


def findings(study: Study) -> Findings:
    study = _of_the_pair(study)
    claims = bias_claims(study, DDPG_AND_TD3)
    return Findings(values.described(study) | values.compared(study, DDPG_AND_TD3, claims), claims)


def figures(study: Study) -> dict[str, Figure]:
    return pages("critics", values.draw(_of_the_pair(study), study.table("critic_curves")))
